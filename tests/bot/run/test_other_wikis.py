"""Whole runs on a wiki with two scripts, on one that keeps its text in lists, and with a redirect to a section."""

import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import pytest

from tests.bot.run.harness import Bot

WORKLIST = "User:TestBot/Worklist"


@pytest.fixture
def run(mediawiki, desirelines):
    def statuses(*pairs):
        rows = [f"other-search\t{source}\texternal\t9000\n{source}\t{target}\tother\t500\n" for source, target in pairs]
        Path("clicks.tsv").write_text("".join(rows), encoding="utf-8")
        desirelines("run", "--clickstream", "clicks.tsv", "--ranker", "frequency", env=mediawiki.env)
        with closing(sqlite3.connect("desirelines.sqlite")) as store:
            return dict(store.execute("SELECT source, status FROM suggestions"))

    return statuses


def test_a_link_in_the_other_script_is_posted_and_accepted(mediawiki, run):
    mediawiki.configure("$wgLanguageCode = 'zh';")
    sources = {"甲岛": "海裡有鯨魚。", "乙岛": "海裡有[[鯨魚|大魚]]。这些鲸鱼很大。"}
    mediawiki.add_pages({"鲸鱼": "一种动物。"} | sources)
    pairs = [(source, "鲸鱼") for source in sources]
    assert run(*pairs) == {"甲岛": "posted"}
    assert "[[鯨魚]]" in mediawiki.render(mediawiki.text(WORKLIST))["text"].replace("&#91;", "[").replace("&#93;", "]")
    mediawiki.human.edit("甲岛", "海裡有[[鯨魚]]。")
    assert run(*pairs) == {"甲岛": "accepted"}


def test_a_suggestion_in_a_list_stays_open_and_is_posted_in_the_operators_words(mediawiki, run):
    mediawiki.configure("$wgExtraNamespaces = [3000 => 'Handbook']; $wgContentNamespaces = [0, 3000];")
    mediawiki.add_pages({"Handbook:Expenses": "A policy.", "Travel": "* Tickets\n* Other expenses"})
    Path("desirelines.toml").write_text('lists_and_tables = true\nmessages_file = "texts.toml"')
    Path("texts.toml").write_text('[worklist]\nupdate_summary = "Our own words"')
    pair = "Travel", "Handbook:Expenses"
    assert run(pair) == {"Travel": "posted"}
    assert "Our own words" in mediawiki.history(WORKLIST)[0]["comment"]
    mediawiki.human.edit("Travel", "* Hotels\n* Tickets\n* Other expenses")
    assert run(pair) == {"Travel": "posted"}
    mediawiki.human.edit("Travel", "* Hotels\n* Tickets\n* Other [[Handbook:Expenses|expenses]]")
    assert run(pair) == {"Travel": "accepted"}


def test_a_link_to_a_section_keeps_it_while_the_pages_change(some_wiki):
    bot = Bot(some_wiki, sources=1)
    texts = {"Rigs": "== Gaff ==\nA sail.", "Gaff sail": "#REDIRECT [[Rigs#Gaff]]", "Kestrel": "She has a gaff sail."}
    some_wiki.add_pages(texts)
    clicks = [bot.clickstream("2020-02", [("Kestrel", "Rigs", "other", 900)])]
    for text in ("She has a gaff sail.", "A cutter. She has a gaff sail."):
        some_wiki.human.edit("Kestrel", text)
        bot.run(clickstream=clicks)
        assert 'data-replacement="[[gaff sail]]"' in unescape(some_wiki.text(WORKLIST))
    some_wiki.human.edit("Kestrel", "A cutter. She has a [[gaff sail]].")
    bot.run(clickstream=clicks)
    assert bot.having("accepted") == [("Kestrel", "Rigs")]
