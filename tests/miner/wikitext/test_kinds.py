from importlib.resources import files

import pytest

from config.rules import rules_for
from miner.mentions.page import Checks
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.kinds import DisambiguationTemplates, PageKind
from miner.wikitext.reading import short_description
from miner.wikitext.site import Site


@pytest.mark.parametrize(
    ("language", "text", "living"),
    [
        ("en", "[[Category:Living people]]", True),
        ("en", "[[category: living_people|Holm]]", True),
        ("en", "[[Category:1950 births]][[Category:2001 deaths]]", False),
        ("en", "<!-- [[Category:Living people]] --> [[:Category:Living people]]", False),
        ("de", "[[Kategorie:Geboren 1950]]", True),
        ("de", "[[Kategorie:Geboren 1950]][[Kategorie:Gestorben 2001]]", False),
        ("ja", "[[Category:存命人物]]", True),
    ],
)
def test_living_people(language, text, living):
    assert PageKind(Site(language=language), "", text).is_living_person == living


@pytest.mark.parametrize(
    "title",
    ["Malcolm X", "X", "1984 (novel)", "U2", "Apollo 11", "Foot (band)", "Asia (band)", "3D", "V8", "I-95", "The 1975"],
)
def test_titles_that_only_look_like_everyday_ones(title):
    assert not PageKind(Site(), title, "").is_everyday


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("{{Short description|Volcanic [[rock]]}}\n'''Basalt''' is dark.", "Volcanic rock"),
        (
            "{{short description|none}}\n'''Basalt''' (from (old) Latin) is a [[rock]].<ref>A</ref> It is.",
            "Basalt is a rock.",
        ),
        ("Basalt columns Enlarge\n\nSee below. Basalt is a rock.", "Basalt is a rock."),
        ("{{Infobox}}\nIt is dark.\n== Uses ==\nBasalt is used.", "It is dark."),
        ("== Uses ==\nIt paves roads.", "It paves roads."),
        ("'''Basalt'''\n\n== Uses ==\n{{Stub}}", ""),
        ("''For the town, see [[Basalt, Idaho]].''\n\nIt is a rock.", "It is a rock."),
        ("This article is about basalt. It has a twin.\n\nIt is a rock.", "It is a rock."),
        ('"Trap" redirects here.\n\nIt is a rock.', "It is a rock."),
        ("'''{{PAGENAME}}''' is a rock.", "Basalt is a rock."),
        ("{{Short description|{{Other}}}}\n'''Basalt''' is a rock.", "Basalt is a rock."),
        ("{{Infobox|" + "a = {{b|c}} |" * 2000 + "}}\n'''Basalt''' is a rock.", "Basalt is a rock."),
        ("{{Infobox|" + "a = {{b|c}} |" * 121 + "}}\n'''Basalt''' is a rock.", "Basalt is a rock."),
        ("Basalt |density = 3 |colour = black.\n\nIt is a rock.", "It is a rock."),
        ("'''Basalt''' (named ca. 1546) is a rock. It is dark.", "Basalt is a rock."),
        ("'''Basalt''' {{IPA|b}}, or trap, is a rock {{fact}}.", "Basalt, or trap, is a rock."),
        ("Basalt is " + "very " * 60 + "dark.", "Basalt is " + "very " * 25 + "very…"),
    ],
    ids=lambda text: text[:30],
)
def test_short_descriptions(text, description):
    assert short_description(Site(), text, "Basalt (rock)") == description


def test_every_rule_file_loads_and_its_patterns_compile():
    shipped = {file.name.removesuffix(".toml") for file in files("config.rules").iterdir() if len(file.name) == 7}
    assert shipped >= {"en", "de", "fr", "es", "it", "pt", "pl", "ru", "fa", "ja", "zh"}
    for language in shipped:
        assert Checks(Site(language=language)).rules.end_sections >= rules_for("xx").end_sections


def test_a_variant_takes_its_languages_rules():
    assert rules_for("pt-br").end_sections == rules_for("pt").end_sections


def test_disambiguation_templates_are_found_among_the_template_pages():
    found = DisambiguationTemplates(Site())
    found.add("Template:Short", "", redirect="Template:Roads")
    for name, text in {
        "Box": "<includeonly>{{#if:{{{nocat|}}}||__DISAMBIG__}}</includeonly>",
        "Roads": "{{box|text=Roads of one name}}<noinclude>{{Documentation}}</noinclude>",
        "Documentation": "Text<noinclude>{{Box}} __DISAMBIG__</noinclude>",
        "Explained": "<nowiki>__DISAMBIG__</nowiki> <!-- {{Box}} -->",
        "Infobox": "{{#if:{{{several|}}}|{{Box}}}}",
    }.items():
        found.add(f"Template:{name}", text)
    assert found.names() == {"box", "roads", "short"}
    assert PageKind(Site(disambiguation_templates=found.names()), "Mill Lane", "Two.\n{{Short}}").is_disambiguation


def test_without_template_pages_they_are_known_by_the_shape_of_their_pages():
    senses = [Page(name, f"* [[{name} (a)]]\n* [[{name} (b)]]\n{{{{Db}}}}{{{{Stub}}}}") for name in ("A", "B", "C")]
    stubs = [Page(f"Stub {number}", "Words. {{Stub}}") for number in range(9)]
    corpus = build_corpus(Site(), [*senses, Page("D", "Two things. {{db}}"), *stubs])
    assert corpus.site.disambiguation_templates == {"db"}
