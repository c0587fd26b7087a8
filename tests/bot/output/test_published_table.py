"""The four triangles of West, Paranjape, Leskovec and Zia (2015), with their counts. The texts are made up."""

import json

import pytest

from tests.miner.studies.patterns.wiki import dump_of
from tests.miner.traces.logs.traffic import Log

LEAGUE, CLUB, SEASON = "2014–15 Bundesliga", "FC Bayern Munich", "2014–15 FC Bayern Munich season"
KEEPER, TEAM, RIVAL = "Wojciech Szczęsny", "Poland national football team", "Artur Boruc"
ROWS = {
    (LEAGUE, CLUB, SEASON): (451, 1946, 4599, 91_948),
    (KEEPER, TEAM, RIVAL): (122, 536, 571, 12_803),
    ("2008 World Series", "2007 World Series", "2006 World Series"): (200, 249, 241, 2694),
    ("Federal republic", "Federation", "Latin"): (368, 1848, 389, 23_702),
}
TEXTS = {
    LEAGUE: f"A season of [[football]], won by [[{CLUB}]]. It was the high point of the {SEASON} at home.",
    CLUB: f"A club in [[Munich]]. Its latest year is the [[{SEASON}]].",
    SEASON: f"A year of the club [[{CLUB}]] in the [[{LEAGUE}]].",
    KEEPER: f"A [[goalkeeper]] of the [[{TEAM}]].",
    TEAM: f"A team that plays [[football]], with [[{KEEPER}]] and [[{RIVAL}]].",
    RIVAL: f"A [[goalkeeper]] of the [[{TEAM}]].",
    "2008 World Series": "In [[baseball]], it came after the [[2007 World Series]]. It was like the 2006 World Series.",
    "2007 World Series": "In [[baseball]], it came after the [[2006 World Series]].",
    "2006 World Series": "A final in [[baseball]].",
    "Federal republic": "A '''federal republic''' is a [[federation]] of states. The word comes from Latin roots.",
    "Federation": "{{Distinguish|Confederation}}\nA '''federation''' (from [[Latin]]: foedus) is a [[union]].",
    "Latin": "An old [[language]].",
}


@pytest.fixture(scope="module")
def access_log(tmp_path_factory):
    log = Log()
    for trail, counts in ROWS.items():
        log.triangle(*trail, counts)
    return log.write(tmp_path_factory.mktemp("logs") / "access.log")


def test_only_the_first_row_is_suggested(desirelines, access_log):
    done = desirelines("suggest", "--logs", access_log, "--pages", dump_of(TEXTS), "--format", "jsonl")
    (suggestion,) = map(json.loads, done.stdout.splitlines())
    assert (suggestion["source"], suggestion["target"]) == (LEAGUE, SEASON)
    assert "23% (451 of 1,946)" in done.stdout
    assert "5% (4,599 of 91,948)" in done.stdout


def test_the_others_are_patterns(desirelines, access_log):
    done = desirelines("patterns", "--logs", access_log, "--pages", dump_of(TEXTS), "--format", "json")
    found = json.loads(done.stdout)
    assert [(row["source"], row["target"]) for row in found["should_mention"]] == [(KEEPER, RIVAL)]
    for name, (trail, counts) in zip(["lists", "first_links"], list(ROWS.items())[2:], strict=True):
        assert [tuple(row.values()) for row in found[name]] == [trail + counts]
