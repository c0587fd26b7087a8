"""A surname alone is a doubtful mention of a person, and none where the page says whose it is. All is made up."""

import pytest

from config.rules import rules_for
from miner.knowledge.whole import WholeWiki
from miner.mentions.page import Checks, Hit, SourcePage
from miner.mentions.rejections import DOUBTS, Rejection
from miner.mentions.spelling import Speller
from miner.mentions.targets import Origin, Phrase, Target
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site

SPELLER = Speller(rules_for("en"))
PERSON = "'''Ada Holmqvist''' was a chemist.\n[[Category:1901 births]]"


def doubts(text, article=PERSON, source="Dyes"):
    """About the last use of the surname. None if it is no mention."""
    target, start = Target(Site(), "Ada Holmqvist", lambda: article), text.rindex("Holmqvist")
    fit = SPELLER.fit(target, Phrase("Holmqvist", Origin.SURNAME), "Holmqvist")
    page = SourcePage(Checks(Site()), source, read_prose(Site(), text))
    checked = fit and page.check(target, Hit(start, start + len("Holmqvist"), fit), DOUBTS)
    return checked and checked.rejections


@pytest.mark.parametrize(
    ("title", "surname"),
    [("Ada Holm", "Holm"), ("A. J. O'Holm", "O'Holm"), ("Holm", ""), ("Ada of Kent", ""), ("Henry VIII", "")],
)
def test_which_titles_have_one(title, surname):
    assert SPELLER.surname(title) == surname


def test_it_is_left_to_the_ranker():
    assert doubts("The dye was found by Holmqvist in May.") == [Rejection.LONE_SURNAME]


def test_only_a_person_has_one():
    assert doubts("The dye was found by Holmqvist in May.", article="'''Ada Holmqvist''' is a ship.") is None


@pytest.mark.parametrize("name", ["Ada Holmqvist", "Per Holmqvist", "[[Per Holmqvist|Per]]", "Holmqvist College"])
def test_not_on_a_page_with_a_longer_name(name):
    assert doubts(f"It began with {name} in April. The dye was found by Holmqvist in May.") is None


def test_not_on_a_namesakes_page():
    assert doubts("The dye was found by Holmqvist in May.", source="Per Holmqvist") is None


def test_the_end_of_a_long_article_is_read_behind_an_open_comment():
    article = "'''Ada Holmqvist''' was a chemist.<!--" + "note " * 3000 + "-->" + "Words. " * 3000
    assert Target(Site(), "Ada Holmqvist", lambda: article + "[[Category:1901 births]]").traits.is_person


def test_the_lexicon_has_the_surnames_that_few_titles_share():
    people = ["Ada Holmqvist", *(f"{name} Lind" for name in ("Ann", "Bo", "Cal", "Di"))]
    pages = [Page("Dyes", "It was found by Holmqvist, and sold by Lind."), *(Page(name, PERSON) for name in people)]
    lexicon = WholeWiki(build_corpus(Site(), pages)).every_name
    hits = lexicon.hits(lexicon.reader.read([pages[0].text]))
    assert [lexicon.targets[target].title for target in hits["target"]] == ["Ada Holmqvist"]
