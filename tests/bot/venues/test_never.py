import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.venues.never import NeverEntry, NeverList, entries, own_part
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
        ("[[Sea]] is a word that we discussed.\n*: I agree", None),
        ("#REDIRECT [[Sea]]", None),
    ],
)
def test_lines_as_people_write_them(text, expected):
    assert list(entries(SITE, text)) == ([expected] if expected else [])


@pytest.mark.parametrize("language", ["en", "de", "es", "fr"])
@given(
    st.lists(st.sampled_from(["* ", "target: ", "phrase: ", "[[", "]]", '"', "a", ":", "'", "&", "~", "\n", "="])).map(
        "".join
    )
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
