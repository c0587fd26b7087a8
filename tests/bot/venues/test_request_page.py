from hypothesis import given
from hypothesis import strategies as st

from bot.venues.request_page import _threads
from miner.wikitext.site import Site

PIECES = [
    "\n",
    "* ",
    ":",
    "[[",
    "]]",
    "Otter",
    "end:",
    "<!--",
    "-->",
    "<nowiki>",
    "</nowiki>",
    "<pre>",
    "</pre>",
    "{{",
    "}}",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_threads_hold_every_line_from_the_first_request_on(text):
    threads, lines = _threads(Site(), text), text.split("\n")
    assert [line for one in threads for line in one.lines] == (lines[threads[0].start :] if threads else [])
    assert all(lines[one.start] == one.lines[0] != "" for one in threads)
