"""Rows and pages as text."""

import html
import unicodedata
from pathlib import Path

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.venues.talk import post, replies
from bot.venues.worklist.inert import inert
from bot.venues.worklist.render import worklist_text
from bot.venues.worklist.rows import read_row, table_row
from bot.venues.worklist.sheet import rewrite, rows_of
from miner.wikitext.site import Site
from tests.storage.samples import proposal

SITE = Site(article_url="https://wiki.example/wiki/$1")
LIVELY = [
    *["[[Category:Alive]]", "{{Alive}}", "~~~~", "~", "[[Alive]]", "__NOINDEX__", "_", "'''", "'", "ISBN 0306406152"],
    *[
        "PMID 1",
        "RFC 1",
        "http://alive.example",
        "mailto:a@alive.example",
        "[//alive.example x]",
        "<ref>x</ref>",
        "<!--",
    ],
    *[
        "</span>",
        "</nowiki>",
        "||",
        "!!",
        "|}",
        "&amp;",
        "-{x}-",
        '"',
        "== x ==",
        "* ",
        " ",
        "{{subst:Alive}}",
        "e\u0301",
    ],
]
TEXT = st.lists(st.sampled_from(LIVELY) | st.text(st.characters(categories=["L", "N", "P", "S"])), max_size=5).map(
    "".join
)


def page_of(*numbers):
    return rewrite(SITE, "Intro", put=lines(*numbers), drop=(), archived=())


def lines(*numbers, **fields):
    return {proposal(number).key: table_row(SITE, proposal(number, **fields)) for number in numbers}


@given(TEXT)
def test_inert_text_still_says_the_same(text):
    assert html.unescape(inert(text)) == unicodedata.normalize("NFC", text)


@given(TEXT, TEXT, TEXT)
def test_a_row_gives_back_what_renders_it(before, anchor, after):
    line = table_row(SITE, proposal(before=before * 9, anchor=anchor, after=after * 9))
    row = read_row(line)
    assert row.untouched
    assert table_row(SITE, row.proposal("")) == line


@pytest.mark.parametrize("form", ["worklist", "talk"])
def test_nothing_quoted_comes_alive_on_a_real_wiki(module_mediawiki, form):
    module_mediawiki.configure("$wgEnableMagicLinks = ['ISBN' => true, 'PMID' => true, 'RFC' => true];")
    site = Site(article_url=f"{module_mediawiki.url}/index.php?title=$1")
    titles = ["''Til'' & co", "/dev/null", "Halo: Reach", "~~"]
    proposals = [
        proposal(number, titles[number % 4], titles[number % 4 - 1], before=text, anchor=text, after=text + text)
        for number, text in enumerate(LIVELY)
    ]
    text = (
        worklist_text(site, [one.suggestion for one in proposals])
        if form == "worklist"
        else post.post_text(site, "Bot", proposals)
    )
    text = text.removesuffix("~~~~")
    module_mediawiki.human.edit(f"User:Human/{form}", text)
    assert module_mediawiki.text(f"User:Human/{form}") == text.rstrip()

    parsed = module_mediawiki.render(text, f"User:Human/{form}")
    assert (parsed["categories"], parsed["templates"], parsed["properties"]) == ([], [], {})
    assert {link["title"] for link in parsed["links"]} == set(titles)
    page = lxml.html.fromstring(parsed["text"])
    assert all(url.startswith(("/", module_mediawiki.url)) for url in page.xpath("//a/@href"))
    shown = [span.text_content() for span in page.find_class("desirelines-context")]
    assert shown == [unicodedata.normalize("NFC", text * 4) for text in LIVELY]
    assert not page.xpath("//*[@class='desirelines-context']//*[not(self::mark)]")


def test_a_row_is_refreshed_around_its_comment():
    page = page_of(1, 2).replace("</span>\n|-", "</span> Why?\n:Because.\n|-")
    moved = rewrite(SITE, page, put=lines(1, source="Saltings"), drop=(), archived=())
    [first, _] = rows_of(moved)
    assert (first.proposal("").pair.source, first.notes) == ("Saltings", " Why?\n:Because.")


def test_a_row_with_words_on_it_goes_only_once_archived():
    page = page_of(1, 2).replace("[[Otter 1]]", "[[Otter 1]] (really?)")
    kept = rewrite(SITE, page, put={}, drop=lines(1, 2), archived=())
    assert [row.key.target for row in rows_of(kept)] == [1]
    assert rewrite(SITE, page, put={}, drop=lines(1, 2), archived=rows_of(kept)) == page_of()


@given(st.data())
def test_however_a_page_is_mangled_no_word_is_lost_and_each_row_is_there_once(data):
    page = page_of(1, 2, 3).split("\n")
    for number in range(data.draw(st.integers(1, 6))):
        at = data.draw(st.integers(0, len(page) - 1))
        word, line = f"word{number}", page[at]
        options = [[line, word], [line + word], [line, f"== {word} =="], [f"<s>{word}{line}"]]
        page[at : at + 1] = data.draw(st.sampled_from(options if "word" in line else [*options, [""], [line, line]]))
    before = "\n".join(page)
    after = rewrite(SITE, before, put=lines(2, 3, 4), drop=lines(1), archived=())
    assert all(f"word{number}" in after for number in range(6) if f"word{number}" in before)
    assert {2, 3, 4} <= {row.key.target for row in rows_of(after)}
    untouched = [row.key.target for row in rows_of(after) if row.untouched]
    assert len(untouched) <= len(set(untouched)) + before.count("|-word")
    assert rewrite(SITE, after, put=lines(2, 3, 4), drop=lines(1), archived=()) == after


def test_pages_in_the_first_format_stay_readable():
    worklist, talk = Path(__file__).with_name("format_1.wikitext").read_text(encoding="utf-8").split("\n\n", 1)
    rows = rows_of(worklist) + replies.rows_of(talk)
    assert [(row.key, row.intact, row.notes.strip(), row.proposal("").pair) for row in rows] == [
        ((1000, 1), True, "{{not done}} too common", ("Salt marsh", "Otter 1")),
        ((1000, 2), True, "", ("Salt marsh", "Otter 2")),
    ]
