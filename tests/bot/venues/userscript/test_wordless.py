"""Editors add links whose words are not there yet, in real browsers. Each test takes articles of its own."""

from contextlib import chdir

import pytest
from playwright.sync_api import expect

from tests.bot.run.harness import STOP
from tests.bot.run.wordless import FOOT, SHORE, UNMENTIONED, WordlessBot
from tests.bot.venues.userscript.scene import install, like_wikipedia, new_context, publish
from tests.bot.venues.userscript.test_script import fits, picture, press, row, shows
from tests.browser import chromium
from tests.mediawiki.install import ADMIN, HUMAN

ADD, WRITE = "Add to “See also”", "Write a sentence"


@pytest.fixture(scope="module")
def bot(module_mediawiki, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("bot")):
        bot = WordlessBot(module_mediawiki, sources=8)
    like_wikipedia(bot.wiki)
    publish(bot.wiki, bot.folder)
    install(bot.wiki, ADMIN)
    bot.run()
    return bot


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(bot, browser):
    contexts, errors = [], []

    def page(title=UNMENTIONED, name=ADMIN, **options):
        contexts.append(new_context(browser, bot.wiki, name, **options))
        tab = contexts[-1].new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(bot.wiki.page_url(title))
        return tab

    yield page
    for context in contexts:
        context.close()
    assert errors == []


def test_a_see_also_line_and_a_sentence_are_both_accepted(bot, visit):
    listed, written = bot.pairs.pop(0), bot.pairs.pop(0)
    before, tab = [bot.wiki.text(source) for source, _ in (listed, written)], visit()
    shows(press(row(tab, listed), ADD), "Added")
    assert bot.wiki.text(listed[0]) == before[0].replace(FOOT, f"== See also ==\n* [[{listed[1]}]]\n\n{FOOT}")

    box = press(row(tab, written), WRITE)
    expect(box.locator(".desirelines-paragraph")).to_have_text(SHORE)
    expect(press(box, "Save").get_by_role("alert")).to_contain_text("Write some words around")
    sentence = f"The [[{written[1]}]] is the commonest."
    box.get_by_role("textbox").fill(sentence)
    picture(tab, "wordless-list")
    shows(press(box, "Save"), "Added")
    shows(press(box, "Undo").page.locator("td", has_text=listed[0]), "Added")
    expect(press(box, WRITE).get_by_role("textbox")).to_have_value(sentence)
    assert bot.wiki.text(written[0]) == before[1]
    tab.keyboard.press("Enter")
    shows(box, "Added")
    assert bot.wiki.text(written[0]) == before[1].replace(SHORE, f"{SHORE} {sentence}")

    bot.run()
    assert [bot.verdict(pair) for pair in (listed, written)] == [("accepted", "", ADMIN)] * 2


# What is between § and § is what the script adds, with @ for the link.
LISTS = [
    "§== See also ==\n* @\n\n§",
    "== See also ==\n* [[Auk]]\n** [[Zebra auk]]\n§* @\n§* ''[[Tern]]'', a book\n\n",
    "==See also==\n*[[Tern]]\n*[[Auk]]<ref>{{cite\n|a=A}}</ref>\n**[[Puffin]]§\n*@§\n\n{{Box\n|list=\n* [[Yak]]\n}}\n",
    "== See also ==\n{{Portal|Birds}}\n{{div col}}\n* [[Auk]]\n* [[Zoo|Éider]]§\n* @§\n{{div col end}}\n\n",
    "== See also ==\n{{columns-list|colwidth=20em|\n* [[Auk]]\n* {{annotated link|Eider}}§\n* @§}}\n\n",
    "== See also ==\n{{columns-list|§* @\n§* [[Skua]]\n* [[Tern]]\n}}\n\n",
    "== See also == <!-- Sorted\n* [[Zoo]] -->\n{{Portal|Birds}}§\n* @§\n\n",
]


def test_a_line_takes_the_lists_order_and_style_and_undo_leaves_no_trace(bot, visit):
    pair = source, target = bot.pairs.pop(0)
    plain, box = bot.wiki.text(source), row(visit(), pair)
    for case in LISTS:
        parts = case.replace("@", f"[[{target}]]").split("§")
        before, after = (plain.replace(FOOT, "".join(some) + FOOT) for some in (parts[::2], parts))
        bot.wiki.human.edit(source, before)
        shows(press(box, ADD), "Added")
        assert bot.wiki.text(source) == after
        expect(press(box, "Undo").get_by_role("button", name=ADD)).to_be_visible()
        assert bot.wiki.text(source) == before

    bot.wiki.human.edit(source, plain)
    shows(press(box, ADD), "Added")
    bot.reword(source, f"* [[{target}]]", f"* [[{target}]]\n* [[Tern]]")
    expect(press(box, "Undo").get_by_role("button", name=ADD)).to_be_visible()
    assert bot.wiki.text(source) == plain.replace(FOOT, f"== See also ==\n* [[Tern]]\n\n{FOOT}")


def test_nothing_is_saved_at_a_place_that_has_gone_or_under_a_forged_heading(bot, visit):
    moved, forged = bot.pairs.pop(0), bot.pairs.pop(0)
    line = bot.row(forged)
    bot.reword(UNMENTIONED, line, line.replace("See also ==", "See also == Rubbish"))
    bot.reword(moved[0], "== References ==", "== Notes ==")
    before, tab = [bot.wiki.text(source) for source, _ in (moved, forged)], visit()
    shows(press(row(tab, forged), ADD), "has been altered")
    shows(press(row(tab, moved), ADD), "edit it by hand")
    expect(row(tab, moved).locator(".desirelines-ways")).to_be_visible()
    assert [bot.wiki.text(source) for source, _ in (moved, forged)] == before
    bot.run()


def test_in_the_article_on_a_phone(bot, visit):
    pair = source, target = bot.pairs.pop(0)
    tab = visit(source, phone=True)
    review = press(tab, "Suggested links: 1").get_by_role("dialog")
    expect(review).to_contain_text("A guess at its place: in the section Birds")
    expect(review.get_by_role("button", name=WRITE)).to_be_enabled()
    picture(tab, "wordless-article-phone")
    press(review, WRITE)
    tab.keyboard.type("One of them is the ")
    picture(tab, "wordless-sentence-phone")
    expect(press(press(review, "Save"), "Save in one edit (1)")).to_contain_text("Added")
    assert f"{SHORE} One of them is the [[{target}]]\n" in bot.wiki.text(source)
    bot.run()
    assert bot.verdict(pair)[0] == "accepted"


def test_the_review_declines_with_a_reason_that_fits(bot, visit):
    tab = visit()
    review, pair = press(tab, "Review one by one").get_by_role("dialog"), bot.listed(UNMENTIONED)[0]
    expect(review.get_by_role("button", name=ADD)).to_be_enabled()
    picture(tab, "wordless-review")
    tab.keyboard.type("d2")
    shows(review, "Declined")
    bot.run()
    assert bot.verdict(pair) == ("declined", "Not related enough", ADMIN)


@pytest.mark.parametrize("phone", [False, True])
def test_by_hand_on_a_list_whose_bot_is_stopped(bot, visit, phone):
    pair = source, target = bot.pairs.pop()
    bot.wiki.human.append(STOP, "\nPlease wait.")
    bot.wiki.human.api("purge", titles=UNMENTIONED, forcelinkupdate=1)  # Else a copy from this second would do.
    tab = visit(name=HUMAN, phone=phone)
    expect(tab.locator(".desirelines-stopped")).to_contain_text("The bot is stopped")
    assert fits(tab, tab.locator(".desirelines-stopped")) and fits(tab, row(tab, pair))
    picture(tab, f"wordless-stopped-{'phone' if phone else 'desktop'}")
    row(tab, pair).scroll_into_view_if_needed()
    picture(tab, f"wordless-by-hand-{'phone' if phone else 'desktop'}")
    bot.wiki.admin.edit(STOP, "")

    ways = row(tab, pair).locator(".desirelines-ways")
    lines = ways.locator("code").inner_text()
    ways.get_by_role("link", name="edit source").click()
    box = tab.locator("#wpTextbox1")
    box.fill(f"{box.input_value()}\n{lines}")
    with tab.expect_navigation():
        tab.locator("#wpSave").click()
    assert bot.wiki.text(source).endswith(f"== See also ==\n* [[{target}]]\n\n{FOOT}")
    bot.run()
    assert bot.verdict(pair) == ("accepted", "", HUMAN)
