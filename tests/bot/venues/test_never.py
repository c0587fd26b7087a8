import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.venues.never import NeverEntry, NeverList, Phrases, entries, own_part
from miner.wikitext.site import Site

SITE = Site()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("* target: [[salt_water]] everyone knows it [[User:Ann|Ann]]", ("target", "Salt water")),
        ("*Targets:[[:Sea|the sea]]", ("target", "Sea")),
        ("# '''Source''': Port Averil", ("source", "Port Averil")),
        ("* source: Port Averil -- [[User:Ann|Ann]]", ("source", "Port Averil")),
        ("* [[Sea]] too common: [[User:Ann|Ann]]", ("target", "Sea")),
        ("[[Sea]]", ("target", "Sea")),
        ("== Sources ==\n* [[Port Averil]]", ("source", "Port Averil")),
        ("== Sources ==\n* target: [[Salt]]", ("target", "Salt")),
        ('* phrase: "The  Island" is vague', ("phrase", "the island")),
        ("* PHRASE: long ago", ("phrase", "long ago")),
        ("* phrase: long ago [[User:Ann|Ann]] 12:00, 2 January 2027 (UTC)", ("phrase", "long ago")),
        ("* phrase: [[long ago]]", ("phrase", "long ago")),
        ('* target: "long ago"', ("phrase", "long ago")),
        ('* "the island"', ("phrase", "the island")),
        ("== Phrases ==\n* long ago", ("phrase", "long ago")),
        ("* note: [[Other]]", ("", "* note: [[Other]]")),
        ("* Water", ("", "* Water")),
        ("* target: [[…]]", ("", "* target: [[…]]")),
        ("== See also ==\n* [[Basalt]]", ("", "* [[Basalt]]")),
        ("Use <code>* target: [[Example]]</code>.", None),
        ("<!-- * target: [[Hidden]] -->", None),
        ("<pre>\n* target: [[Hidden]]\n</pre>", None),
        ("[[Sea]] is a word that we discussed.\n*: I agree", ("target", "Sea")),
        (": [[Sea]] is a word that we discussed.", None),
        ('"the island" is vague', ("phrase", "the island")),
        ("== Phrases ==\nThese are too vague.\nlong ago", ("phrase", "long ago")),
        ("* [[:category:cold_bays]] too many", ("category", "Category:Cold bays")),
        ("[[Category:Cold bays]]", ("category", "Category:Cold bays")),
        ("Category:Cold bays", ("category", "Category:Cold bays")),
        ("== Categories ==\n* Cold bays", ("category", "Category:Cold bays")),
        ("* source: [[:Category:Cold bays]]", ("source", "Category:Cold bays")),
        ("* prefix: List_of* -- no lists", ("prefix", "list of")),
        ('* section: "Early life"', ("section", "early life")),
        ("section: == Plot ==", ("section", "plot")),
        ("* section: [[Sea#Salt]]", ("", "* section: [[Sea#Salt]]")),
        ("#REDIRECT [[Sea]]", None),
    ],
)
def test_lines_as_people_write_them(text, expected):
    assert list(entries(SITE, text)) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("language", "phrase", "words", "is_barred"),
    [
        ("en", "byte", "Bytes", True),
        ("en", "bytes", "byte", True),
        ("en", "grey wolf", "grey wolves", True),
        ("en", "universe", "university", False),
        ("en", "byte", "byte order", False),
        ("en", "art school", "arts school", False),
        ("es", "puerto grande", "puertos grandes", True),
        ("pl", "pies", "psem", True),
        ("tr", "kale", "kalem", False),
        ("fa", "قلعه", "قلعه\u200cای", True),
    ],
)
def test_a_phrase_bars_its_inflections(language, phrase, words, is_barred):
    assert (words in Phrases(language, [phrase])) == is_barred


@pytest.mark.parametrize("language", ["en", "de", "es", "fr"])
@given(
    st.lists(
        st.sampled_from(
            [
                "* ",
                "target: ",
                "phrase: ",
                "category: ",
                "prefix: ",
                "section: ",
                "[[",
                "]]",
                '"',
                "a",
                ":",
                "'",
                "&",
                "~",
                "\n",
                "=",
            ]
        )
    ).map("".join)
)
def test_the_bots_own_part_has_no_entries_but_those_that_it_restores(language, text):
    site = Site(language=language)
    found = tuple(dict.fromkeys(entries(site, text)))
    readable = tuple(entry for entry in found if entry.kind)
    never = NeverList(ignored=tuple(("untrusted", entry) for entry in found), missing=readable)
    assert tuple(entries(site, own_part(site, never))) == readable


@pytest.mark.parametrize("repeated", ["<pre>", "<nowiki>", "<!--", "* ", '"', "[[", " "])
def test_a_hostile_page_of_the_largest_size_is_read(repeated):
    """A step that took quadratic time would take half an hour."""
    found = list(entries(SITE, "* [[Sea]]\n" + repeated * (2_000_000 // len(repeated))))
    assert [entry for entry in found if entry.kind] == [NeverEntry("target", "Sea")]
