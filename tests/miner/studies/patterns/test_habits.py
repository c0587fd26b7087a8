from pathlib import Path

import polars as pl
import pytest

from miner.traces.logs.habits import FIRST_LINKS, LIST, in_series, with_habits
from tests.miner.pages.exports import pages_of, write
from tests.miner.studies.patterns.wiki import wiki_of
from tests.miner.traces.logs.traffic import Log


@pytest.mark.parametrize(
    ("titles", "language", "expected"),
    [
        ("1998 Harbour Cup|1994 Harbour Cup|1990 Harbour Cup", "en", True),
        ("1998–99 Island League|1999–2000 Island League|2000–01 Island League", "en", True),
        ("Saga (season 9)|Saga (season 10)|Saga (season 11)", "en", True),
        ("1700s|1800s|1900s", "en", True),
        ("1935 election|1945 election|1950 election", "en", True),
        ("21st Regatta|22nd Regatta|23rd Regatta", "en", True),
        ("Olaf IX|Olaf VIII|Olaf VII", "en", True),
        ("List of birds: B|List of birds: C|List of birds: D", "en", True),
        ("First Kelp War|Second Kelp War|Third Kelp War", "en", True),
        ("December 2007|January 2008|February 2008", "en", True),
        ("January 30|January 31|February 1", "en", True),
        ("März|April|Mai", "de", True),
        ("2008年の日本|2007年の日本|2006年の日本", "ja", True),
        ("۱۳۹۹|۱۳۹۸|۱۳۹۷", "fa", True),
        ("1998 Harbour Cup|1990 Harbour Cup|1994 Harbour Cup", "en", False),
        ("Route 5|Route 66|Route 101", "en", False),
        ("Vitamin A|Vitamin B|Vitamin E", "en", False),
        ("2008 Harbour Cup|2007 Island League|2006 Harbour Cup", "en", False),
        ("2014 Island League|Skerrow Rovers|2014 Skerrow Rovers season", "en", False),
        ("Battle of Hay|Battle of Ide|Battle of Kew", "xx", False),
    ],
)
def test_series(titles, language, expected):
    assert in_series(titles.split("|"), language) is expected


def habit(pages):
    return with_habits(pl.DataFrame({"source": ["Otter"], "middle": ["Sea"], "target": ["Kelp"]}), pages)["habit"][0]


@pytest.mark.parametrize(
    ("sea", "expected"),
    [
        ("The sea has [[kelp]] and [[salt]].", FIRST_LINKS),
        ("The sea has [[Seaweed|weeds]] and [[salt]].", FIRST_LINKS),
        ("The sea (from [[kelp]]) has [[salt]].", FIRST_LINKS),
        ("The sea (from [[Latin]]) of ''[[Homer]]'' has [[kelp]].", FIRST_LINKS),
        (
            "{{Box|a=[[Salt]]}}\n:''See [[Bay]].''\n[[File:A.png|[[Salt]]]]It<ref>[[Pliny]]</ref> has [[kelp]].",
            FIRST_LINKS,
        ),
        ("The sea [[Help:IPA|si:]] [[wikt:wet|is wet]] and has [[kelp]].", FIRST_LINKS),
        ("The sea has [[salt]] and [[kelp]].", None),
        ("{{Infobox|a=[[Kelp]]}}The sea has [[salt]].", None),
        ("{{Infobox|next2 = ''[[Kelp]]''}}The sea has [[salt]].", LIST),
    ],
)
def test_habits_that_need_the_pages(sea, expected):
    texts = {"Otter": "{{Infobox\n| next = [[Sea]]\n}}An otter lives in the [[sea]].", "Sea": sea, "Kelp": "A weed."}
    assert habit(wiki_of(texts, {"Seaweed": "Kelp"})) == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("{{{{Series\n| previous = {0}\n| next = {1}\n}}}}", LIST),
        ("{{{{Series|[[{0}|back]]|[[{1}]]}}}}", LIST),
        ("Previous chapter: [[{0}]] · '''Next chapter:''' [[{1}]]", LIST),
        ("← [[{0}]] | [[{1}]] →", LIST),
        ("See also: [[{1}]]\n\nSee also: [[{0}]]", None),
        ("Like [[{0}]] and [[{1}]].", None),
    ],
)
def test_a_list_that_its_titles_do_not_show(form, expected):
    texts = {"Otter": form.format("Salt", "Sea"), "Sea": form.format("Otter", "Kelp"), "Kelp": "A.", "Salt": "B."}
    assert habit(wiki_of({title: f"It has [[salt]].\n\n{text}" for title, text in texts.items()})) == expected


def test_both_clicks_must_be_first_links():
    assert habit(wiki_of({"Otter": "A [[mammal]] of the [[sea]].", "Sea": "Has [[kelp]].", "Kelp": "A weed."})) is None


def test_first_links_of_plain_texts():
    for title, text in {
        "Otter": "Lives in the sea, on salt.",
        "Sea": "Has kelp and salt.",
        "Kelp": "A.",
        "Salt": "B.",
    }.items():
        write(f"texts/{title}.txt", text.encode())
    links = write("links.tsv", b"Otter\tSalt\nOtter\tSea\nSea\tKelp\nSea\tSalt\n")
    assert habit(pages_of(Path("texts"), links=links)) == FIRST_LINKS


def test_a_dumps_redirects_are_counted_with_their_articles():
    pages = wiki_of({"Otter": "A.", "Sea": "B.", "Kelp": "C."}, {"Seaweed": "Kelp", "Brown algae": "Kelp"})
    log = Log().walks(6, "Otter", "Sea", "Seaweed").walks(6, "Otter", "Sea", "Brown algae").walks(50, "Sea")
    assert log.wanted() == {}
    assert log.wanted(pages) == {("Otter", "Kelp"): (12, 12, 12, 62)}
