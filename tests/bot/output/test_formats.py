import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest
from rich.cells import cell_len

from bot.output.suggestions import WIDEST, print_suggestions
from miner.records import Mention, Suggestion
from miner.wikitext.site import Site

SITE = Site("skerrowwiki", article_url="https://skerrow.example/wiki/$1")
HOSTILE = '=1+1 <img src=x onerror="document.title=1"> [red]\x1b[2J '


def suggestion(source, score, before="Among ", clicks=None):
    context, start = f"{before}otters.", len(before)
    mention = Mention("otters", 6, 12, "[[otter]]s", context, (start, start + 6), 1, "Animals")
    return Suggestion(source, "Otter", mention, score, clicks, 12, "paths", "12 readers.", {"paths": 12}, "A mammal")


SUGGESTIONS = [suggestion("Tide", 0.5, clicks=9), suggestion("Zoë", 0.9, HOSTILE, 100), suggestion("Kelp", 0.7)]


@pytest.fixture
def printed(capsys):
    def print_as(output_format, suggestions=SUGGESTIONS):
        print_suggestions(suggestions, SITE, output_format)
        return capsys.readouterr().out

    return print_as


def test_jsonl_has_the_documented_fields(printed):
    row = json.loads(printed("jsonl").splitlines()[1])
    documented = (Path(__file__).parents[3] / "docs/reference/commands.md").read_text().partition("| Field |")[2]
    assert [name for name in row if f"`{name}`" not in documented] == []
    assert (row["source"], row["context"], row["evidence"]) == ("Zoë", f"{HOSTILE}otters.", {"paths": 12})


def test_csv_keeps_formulas_as_text(printed):
    rows = list(csv.DictReader(io.StringIO(printed("csv"))))
    assert [row["context"] for row in rows] == ["Among otters.", f"'{HOSTILE}otters.", "Among otters."]


def test_the_terminal_shows_what_to_paste_and_obeys_no_article(printed):
    text = printed("table")
    assert "Tide § Animals → Otter" in text
    assert "Among [[otter]]s." in text
    assert "[red]" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(("output_format", "start"), [("table", "No sugg"), ("csv", "source,"), ("html", "<!doctype")])
def test_an_empty_list(printed, output_format, start):
    assert printed(output_format, []).startswith(start)


def test_the_page_sorts_and_filters_in_a_browser(printed, tab, tmp_path):
    (tmp_path / "page.html").write_text(printed("html"), encoding="utf-8")
    tab.goto((tmp_path / "page.html").as_uri())

    def articles():
        return tab.locator("tbody tr:visible td:nth-child(2) a").all_inner_texts()

    assert articles() == ["Tide", "Zoë", "Kelp"]
    assert tab.locator("img").count() == 0
    for heading, order in [("Clicks", ["Zoë", "Tide", "Kelp"]), ("Article", ["Kelp", "Tide", "Zoë"])]:
        tab.get_by_role("button", name=heading).click()
        assert articles() == order
    tab.get_by_label("Filter").fill("otter KELP")
    assert articles() == ["Kelp"]


def test_the_page_sorts_by_titles_alone_and_links_the_section(printed, tab, tmp_path):
    def row(title, heading):
        one = suggestion(title, 0.5)
        return replace(one, target=title, description=heading, mention=replace(one.mention, heading=heading))

    rows = [row("Electronics", ""), row("Electron", "Uses & 50% more")]
    (tmp_path / "page.html").write_text(printed("html", rows), encoding="utf-8")
    tab.goto((tmp_path / "page.html").as_uri())
    links = tab.locator("tbody td:nth-child(2) a")
    for heading in ("Article", "Target"):
        tab.get_by_role("button", name=heading).click()
        assert links.all_inner_texts() == ["Electron", "Electronics"]
    pages = [link.get_attribute("href").rpartition("/")[2] for link in links.all()]
    assert pages == ["Electron#Uses_%26_50%25_more", "Electronics"]


@pytest.mark.parametrize("before", ["word " * 60, "玄武岩" * 60, "x" * 300])
def test_long_sentences_wrap_within_the_width_and_lose_nothing(printed, before):
    lines = printed("table", [suggestion("Tide", 0.5, before)]).splitlines()[2:]
    assert max(map(cell_len, lines)) <= WIDEST
    assert "".join("".join(lines).split()) == "".join(f"{before}[[otter]]s. 12 readers.".split())


def test_back_from_an_article_finds_the_page_as_it_was_left(printed, tab, tmp_path):
    (tmp_path / "page.html").write_text(printed("html"), encoding="utf-8")
    (tmp_path / "article.html").write_text("An article")
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto((tmp_path / "page.html").as_uri())
    tab.get_by_role("button", name="Article").click()
    tab.get_by_label("Filter").fill("among")
    tab.goto((tmp_path / "article.html").as_uri())
    tab.go_back()
    assert tab.get_by_label("Filter").input_value() == "among"
    assert tab.locator("tbody tr:visible td:nth-child(2) a").all_inner_texts() == ["Kelp", "Tide"]
    assert tab.locator("#suggestions").bounding_box()["width"] < 360
