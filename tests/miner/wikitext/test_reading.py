import mwparserfromhell
import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.wikitext.prose import read_prose
from miner.wikitext.reading import _words, plain_words, visible
from miner.wikitext.site import Site


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("The <b>old</b> ship <i>[[Marigold (ship)|Marigold]]</i> sank.", "The old ship Marigold sank."),
        ("It holds H<sub>2</sub>O.<ref>See <i>Notes</i></ref>", "It holds H2O."),
        ("Type <nowiki>[[a]]</nowiki><ref name=a /> or <code>b</code>.", "Type [[a]] or b."),
        ("It is {{convert|3|km}}{{efn|" + "long " * 200 + "}} away.", "It is 3 km away."),
        ("It holds CO<sub>2</sub><ref>" + "long " * 200 + "</ref> too.", "It holds CO2 too."),
        ("A cliff<!-- <b>no</b> -->[[File:A.jpg|<b>A</b> cliff]].", "A cliff."),
    ],
)
def test_a_quoted_sentence_keeps_the_words_in_inline_tags(text, seen):
    assert visible(Site(), read_prose(Site(), text), 0, len(text)) == seen


PIECES = st.lists(st.sampled_from([*"a é'|-=*#;:/&_!", "//", "----", "&amp;", "http", "\n"]), max_size=6).map("".join)


@given(PIECES, PIECES, st.sampled_from(["{}{}", "[[{}{}]]", "[[{}|{}]]"]))
def test_a_link_or_heading_that_skips_the_parser_reads_the_same(first, second, shape):
    text = shape.format(first, second)
    assert plain_words(Site(), text) == _words(Site(), mwparserfromhell.parse(text, skip_style_tags=True))
