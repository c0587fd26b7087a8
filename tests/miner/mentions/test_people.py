import pytest

from miner.mentions.people import knows_biographies, may_be_living
from miner.wikitext.site import Site
from tests.miner.studies.patterns.wiki import FILLER


@pytest.mark.parametrize(("language", "known"), [("en", True), ("de", True), ("pt-br", True), ("xx", False)])
def test_a_language_without_rules_cannot_tell_who_lives(language, known):
    assert knows_biographies(language) is known


@pytest.mark.parametrize(
    ("title", "text", "living"),
    [
        ("Ann Quick", "'''Ann Quick''' is a singer. [[Category:Singers]]", True),
        ("Bo van Stern (banker)", "A banker.", True),
        ("Quilla", "'''Quilla''' is a singer. Her first song was a hit.", True),
        ("Quilla", f"{{{{Box|a={FILLER}}}}}\n'''Quilla''' (* 4 May 1980) is a singer.", True),
        ("Quilla", "{{Infobox singer|birth_date=1980}}A singer.", True),
        ("Quilla", "A singer. {{DEFAULTSORT:Quick, Ann}}", True),
        ("Di Olde", "'''Di Olde''' (1700 – 3 May 1760) was a queen. She had gout.", False),
        ("Quilla", "'''Quilla''' (born 1980, active 1999–2004) is a singer.", True),
        ("Di Olde", "{{Infobox person}}'''Di Olde''' (born 3 May 1700) was a queen.", False),
        ("Pact", "A '''pact''' binds the members of NATO.", False),
        ("Organ Cliffs", "{{Infobox landform}}Cliffs of basalt.", False),
        ("Salt marsh", "A '''salt marsh''' (or saltings) is wet land.", False),
    ],
)
def test_a_biography_without_its_category(title, text, living):
    assert may_be_living(Site(), title, text, []) is living
