"""Where an article's list of related articles is, or goes. The articles are made up."""

import random

import pytest

from bot.venues.see_also import Customs
from bot.venues.userscript.place import line_fingerprint
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site

BODY = "'''Bay''' is a bay.\n\n== Geology ==\nIt has cliffs.\n\n"


def section_in(text, language="en", wiki=()):
    site = Site(language=language)
    return Customs.learn(site, wiki).section_in(site, read_prose(site, text))


def assert_goes(above, below, heading, **wiki):
    found = section_in(above + below, **wiki)
    assert found.new_heading == heading
    assert found.place == (below and line_fingerprint(above + below, len(above)))


def articles(*headings):
    return ["A place.\n" + "".join(f"\n== {it}\n" for it in headings) + f"[[Category:{name}]]" for name in "ABCD"]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", ""),
        ("", "== Notes ==\n{{notelist}}\n\n== References ==\n<references/>\n\n== External links ==\n* [http://a.b c]"),
        ("", "== Notes and references ==\n=== Books ===\n* A book\n\n== Gallery ==\n<gallery>\nA.png\n</gallery>"),
        ("== Discography ==\n* ''Waves'' (1999)\n\n", "== References ==\n{{reflist}}"),
        ("== Sources ==\nThe river has two.\n\n== Course ==\nIt runs north.\n\n", "== References ==\n{{reflist}}"),
        ("", "{{Bays\n| list =\n* [[Cove]]\n}}\n<!-- Sorted -->\n{{DEFAULTSORT:Bay}}\n[[Category:Bays]]\n[[de:Bucht]]"),
        ("== Towns ==\n{{div col}}\n* [[Cove]]\n{{div col end}}\n\n", "{{Bays}}\n__NOTOC__"),
        ("== Climate ==\n{{Weather box}}\n\n", "{{Bays}}"),
        ("<!--\n== See also ==\n-->\nMore.\n\n", "[[Category:Bays]]"),
    ],
)
def test_a_new_section_goes_before_notes_boxes_and_categories(above, below):
    assert_goes(BODY + above, below, "== See also ==")


def test_a_new_heading_is_written_like_the_others():
    assert_goes("A bay.\n===Geology===\nCliffs.\n", "===References===\n<references/>", "===See also===")


@pytest.mark.parametrize("name", ["See also", "see Also", "'''See also'''", "Related pages", "Siehe auch"])
def test_a_section_that_is_there_is_used(name):
    assert section_in(f"{BODY}=={name}==\n* [[Cove]]\n\n== References ==") == (name, 2, "", "")


@pytest.mark.parametrize(("language", "name"), [("de", "Siehe auch"), ("pt-br", "Ver também"), ("ja", "関連項目")])
def test_a_wiki_with_no_habit_gets_its_languages_heading(language, name):
    assert section_in(BODY, language).name == name


def test_the_wikis_own_heading_and_order_come_first():
    assert section_in(BODY, wiki=articles("Related pages ==\n* [[Cove]]")).name == "Related pages"
    wiki = articles("Note ==\n<references/>", "Voci correlate ==\n* [[Cala]]", "Altri progetti ==\n{{interprogetto}}")
    above, below = f"{BODY}== Note ==\n<references/>\n\n", "== Altri progetti ==\n{{interprogetto}}"
    assert_goes(above, below, "== Voci correlate ==", language="it", wiki=wiki)


def test_the_heading_of_an_unknown_language_is_learned_and_never_english():
    years = [f"A year.\n== Nasementu ==\n* [[Ana]]\n[[Category:Aña]] {year}" for year in range(20)]
    towns = articles("Pueblonan ==" + "\n* [[Playa]]" * 12)
    assert section_in(BODY, "pap", years + towns) is None
    assert section_in(BODY, "pap", years + towns + articles("Mira tambe ==\n* [[Boka]]")).name == "Mira tambe"


def test_a_section_that_only_holds_others_gets_one_more():
    wiki = articles("Voir aussi ==\n=== Articles connexes ===\n* [[Anse]]\n=== Liens externes ===\n* [http://a.b c]")
    above = f"{BODY}== Voir aussi ==\n=== Bibliographie ===\n* ''Un livre''\n\n"
    assert_goes(
        above, "=== Liens externes ===\n* [http://a.b c]", "=== Articles connexes ===", language="fr", wiki=wiki
    )
    assert section_in(wiki[0], "fr", wiki) == ("Articles connexes", 2, "", "")


def test_a_section_that_was_made_is_found_whatever_the_page_holds():
    pieces = ["Words.", "", "== Notes ==", "=== More ===", "{{Box\n== Inside ==\n}}", "<!--\n== Hid ==\n-->", "* [[A]]"]
    pieces += ["[[Category:A]]", "{{Reflist}}", "{|\n| cell\n|}", "<nowiki>\n{{\n</nowiki>", "= Top ="]
    for chance in map(random.Random, range(300)):
        text = "\n".join(chance.choices(pieces, k=chance.randint(1, 8)))
        new, lines = section_in(text), text.split("\n")
        places = [line_fingerprint(text, len("\n".join([*lines[:at], ""]))) for at in range(len(lines))]
        lines.insert(places.index(new.place) if new.place else len(lines), f"{new.new_heading}\n* [[Cove]]")
        assert not section_in("\n".join(lines)).new_heading, text
