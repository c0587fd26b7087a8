import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from bot.venues.userscript.place import fingerprint
from tests.bot.venues.userscript.scene import WORKLIST, run_bot, set_up, visit
from tests.browser import chromium_page
from tests.mediawiki.install import HUMAN

PATIENCE = 60_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bot")


@pytest.fixture(scope="module")
def wiki(module_mediawiki, folder):
    set_up(module_mediawiki, folder)
    return module_mediawiki


@pytest.fixture(scope="module")
def tab():
    with chromium_page() as page:
        page.set_default_timeout(PATIENCE)
        yield page


def click(tab, target, button):
    row = tab.locator("tr, li", has=tab.locator(f'.desirelines-row[data-target="{target}"]')).first
    row.get_by_role("button", name=button).click()
    return row


def answer(tab, button="Save"):
    tab.get_by_role("dialog").get_by_role("button", name=button).click()


def shows(row, text):
    expect(row.get_by_role("status")).to_contain_text(text, timeout=PATIENCE)


def test_the_next_run_records_what_the_buttons_did(wiki, tab, folder):
    before = wiki.text("River Linn")
    visit(tab, wiki)

    row = click(tab, "Otter", "Add")
    assert tab.locator("dialog ins").inner_text() == "[[Otter]]s"
    answer(tab, "Cancel")
    assert wiki.text("River Linn") == before
    click(tab, "Otter", "Add")
    tab.get_by_role("dialog").wait_for()
    wiki.admin.append("River Linn", "\n\nAdded meanwhile.")
    answer(tab)
    shows(row, "Added")
    assert wiki.text("River Linn") == before.replace("Otters hunt", "[[Otter]]s hunt") + "\n\nAdded meanwhile."
    assert wiki.history("River Linn")[-1]["user"] == HUMAN

    row = click(tab, "Kipper", "Decline")
    tab.get_by_label("Reason").fill("Common || word {{done}}")
    answer(tab)
    shows(row, "Declined")

    run_bot(wiki, folder)
    with closing(sqlite3.connect(folder / "store.sqlite")) as store:
        query = "SELECT target, status, changed_by, reason FROM suggestions WHERE status IN ('accepted', 'declined')"
        [declined, accepted] = sorted(store.execute(query))
    assert declined == ("Kipper", "declined", HUMAN, "Common || word {{done}}")
    assert accepted[:2] == ("Otter", "accepted")


def test_a_changed_article_is_reported_and_left_alone(wiki, tab):
    visit(tab, wiki)
    changes = {
        ("Nine Sisters", "Stone circle"): ("are a stone circle", "are no stone circle", "sentence has changed"),
        ("Teal Marsh", "Salt marsh"): ("only salt marsh", "only [[Tide|salt marsh]]", "sentence has changed"),
        ("Averil Light", "Fresnel lens"): ("Its lamp", "See [[Fresnel lens]]. Its lamp", "already has this link"),
    }
    for (source, target), (old, new, notice) in changes.items():
        wiki.admin.edit(source, wiki.text(source).replace(old, new))
        shows(click(tab, target, "Add"), notice)
        assert wiki.history(source)[-1]["user"] == "Admin"


@pytest.mark.parametrize("replacement", ["[[basalt]] is bad", "[[Otter|basalt]]"])
def test_an_altered_row_saves_nothing(wiki, tab, replacement):
    copy = wiki.text(WORKLIST).replace(
        'replacement="&#91;&#91;basalt&#93;&#93;"', f'replacement="{entities(replacement)}"'
    )
    wiki.admin.edit("Project:Altered", copy)
    before = wiki.contributions(HUMAN)
    visit(tab, wiki, "Project:Altered")
    shows(click(tab, "Basalt", "Add"), "has been altered")
    tab.wait_for_load_state("networkidle")
    assert tab.get_by_role("dialog").count() == 0
    assert wiki.contributions(HUMAN) == before


def entities(text):
    return "".join(f"&#{ord(character)};" for character in text)


def test_the_script_finds_the_place_that_python_named(wiki, tab):
    """In a talk page's list, beyond the basic plane, in a twin sentence that is longer than the checksum's reach."""
    sentence = "𠮷" * 1200 + "[[Tide|潮]]のobsidianは" + "🦦" * 1200 + "。"
    text = f"obsidian。{sentence}\n{sentence}"
    start = text.rindex("obsidian")
    data = {"source": "Twins", "target": "Obsidian", "anchor": "obsidian", "replacement": entities("[[obsidian]]")}
    data["place"] = fingerprint(text, start, start + len("obsidian"))
    attributes = " ".join(f'data-{name}="{value}"' for name, value in data.items())
    wiki.admin.edit("Twins", text)
    wiki.admin.edit("Talk:Twins", f'* <span class="desirelines-row" {attributes}>Obsidian</span>')

    visit(tab, wiki, "Talk:Twins")
    row = click(tab, "Obsidian", "Add")
    answer(tab)
    shows(row, "Added")
    assert wiki.text("Twins") == text[:start] + text[start:].replace("obsidian", "[[obsidian]]")
