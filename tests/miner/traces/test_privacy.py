"""Nothing from a trace is shown unless it is an article's title."""

import json
import re

import pytest

from bot.inputs import read_demand
from bot.mining import Miner
from config.settings import Settings
from miner.studies.patterns.find import find_patterns
from miner.traces.games import read_games
from tests.conftest import SAMPLE
from tests.miner.pages.exports import write
from tests.miner.traces.logs.traffic import Log

PRIVATE = [
    "Special:Search/some secret words",
    "Spezial:Suche/secret",
    "User:Secret",
    "Benutzerin Diskussion:Secret",
    "user_talk:Secret",
    "198.51.100.77",
    "2001:db8::77",
    "secret@example.org",
    "https://example.org/?q=secret",
    "Käyttäjä:Secret",
]
SECRET = re.compile(r"secret|100\.77|db8", re.IGNORECASE)
PATHS = [["Seabird", "Organ Cliffs", "Volcano", "Basalt"], ["Volcano", "Seabird", "Kittiwake", "Puffin"]] * 2


def settings_for(kind, step, **more):
    """Readers go from Organ Cliffs through the step to Basalt, and to Otter, which the cliffs never mention."""
    trails = [["Puffin", "Kittiwake", "Seabird", "Organ Cliffs", step, target] for target in ("Basalt", "Otter")] * 40
    if kind == "logs":
        log = Log().walks(400, step)
        for trail in trails:
            log.walks(1, *trail)
        return Settings(logs=[log.write()], cache_dir="cache", **more)
    if kind == "clickstream":
        rows = [("Organ Cliffs", step), (step, "Basalt"), (step, "Otter")]
        text = "".join(f"{source}\t{target}\tlink\t90\n" for source, target in rows)
        return Settings(clickstream=[write("rows.tsv", text.encode())], cache_dir="cache", **more)
    others = ["# target: unknown", *[f"Puffin;{step}"] * 400] if kind == "paths with no target" else []
    text = "\n".join([*["Otter;Puffin"] * 200, *others, *map(";".join, trails)])
    return Settings(paths=[write("paths.txt", text.encode())], cache_dir="cache", **more)


@pytest.mark.parametrize("step", [PRIVATE[0], PRIVATE[5], "Secret plans", "Volcano#secret"])
@pytest.mark.parametrize("kind", ["paths", "paths with no target", "clickstream", "logs"])
def test_the_pages_decide_what_is_shown(kind, step):
    settings = settings_for(kind, step, pages=[SAMPLE / "pages.xml"], ranker="frequency", limit=0)
    miner = Miner(settings)
    found = miner.for_wiki()
    patterns = find_patterns(settings, miner.pages, ["Seabird"])
    tables = [table.rows() for table in vars(patterns).values() if table is not None]
    assert not SECRET.search(repr([found, tables]))
    if (kind, step) != ("logs", PRIVATE[0]):
        assert ("Organ Cliffs", "Basalt") in [suggestion.pair for suggestion in found]
        assert ("Organ Cliffs", "Otter") in patterns.should_mention["source", "target"].rows()


@pytest.mark.parametrize("step", PRIVATE)
@pytest.mark.parametrize("kind", ["paths", "clickstream"])
def test_without_pages_only_what_looks_like_a_title_is_shown(kind, step):
    pairs = read_demand(settings_for(kind, step), None).pairs
    assert ("Organ Cliffs", "Basalt") in pairs["source", "target"].rows()
    assert not SECRET.search(repr(pairs.rows()))


@pytest.mark.parametrize(("step", "shown"), [("Re:Zero", True), ("Query:Secret", False), ("Asked:secret", False)])
def test_a_colon_on_a_path(step, shown):
    assert (step in read_demand(settings_for("paths", step), None).pairs["source"]) is shown


@pytest.mark.parametrize("step", ["Ann Secret", "Query:Secret", "Asked:secret", "Volcano#secret"])
def test_mine_prints_no_name_from_the_middle_of_a_path(desirelines, step):
    known = "--pages", SAMPLE / "pages.xml"
    shown = desirelines("mine", "--paths", *settings_for("paths", step).paths, *known, "--limit=0", "--format=jsonl")
    assert not SECRET.search(shown.stdout + shown.stderr)
    rows = map(json.loads, shown.stdout.splitlines())
    assert ("Organ Cliffs", "Basalt") in [(row["source"], row["target"]) for row in rows if "paths" in row["evidence"]]


def test_a_live_wiki_decides_too(desirelines, mediawiki):
    mediawiki.add_pages(dict.fromkeys(["Organ Cliffs", "Basalt", "Re:Zero"], "Text."))
    paths = write("paths.txt", b"Otter;Organ Cliffs;Ann Secret;Re:Zero;Basalt")
    command = ["mine", "--paths", paths, "--wiki", mediawiki.api_url, "--format=jsonl"]
    shown = desirelines(*command).stdout
    assert "Organ Cliffs" in shown and "Re:Zero" in shown and not SECRET.search(shown)


def test_unusual_titles_of_a_clickstream_stay():
    titles = ["Re:Zero", "iPod", "Special relativity", "2001: A Space Odyssey", "Specials: Live", "Folding@home"]
    text = "".join(f"Otter\t{title}\tother\t90\n" for title in titles)
    settings = Settings(clickstream=[write("rows.tsv", text.encode())], cache_dir="cache")
    assert set(read_demand(settings, None).pairs["target"]) == set(titles)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("user,step 1,step 2,step 3,step 4,notes", "Secret {n},{commas},A secret"),
        ("User;Path;Notes", "Secret {n};{semicolons};A secret"),
        ("Paths of May\nsession\tuser_name\tpath\tcomment", "{n}\tSecret\t{semicolons}\t"),
        ("user,path", "Secret,{arrows}"),
        ("Benutzer;Schritt 1;Schritt 2;Schritt 3;Ziel", "Secret;{semicolons}"),
        ("start;second;third;target", "{semicolons}"),
        ("", "secret{n};2026-03-01 10:0{n};{semicolons};asked about a secret"),
        ("", "{n},secret{n}@example.org,{commas}"),
    ],
)
def test_a_header_and_other_columns_are_no_steps(header, row):
    rows = [
        row.format(n=number, commas=",".join(path), semicolons=";".join(path), arrows=" -> ".join(path))
        for number, path in enumerate(PATHS)
    ]
    assert read_games([write("paths.csv", "\n".join([header, *rows]).encode())])["steps"].to_list() == PATHS


def test_a_path_through_pages_named_like_headings_is_a_path():
    paths = [["Start", "Source", "Middle", "Target"], ["Otter", "Source", "Target"]]
    assert read_games([write("paths.txt", "\n".join(map(";".join, paths)).encode())])["steps"].to_list() == paths


def test_mine_prints_no_names_or_notes_that_have_no_header(desirelines):
    notes = ["", ";secret", ";Was told the secret by Ann", ""]
    rows = [f"Secret {number};{';'.join(path)}{notes[number]}" for number, path in enumerate(PATHS)]
    shown = desirelines("mine", "--paths", write("paths.txt", "\n".join(rows).encode()), "--format", "jsonl")
    assert not SECRET.search(shown.stdout + shown.stderr)
    assert ("Organ Cliffs", "Basalt") in [
        (row["source"], row["target"]) for row in map(json.loads, shown.stdout.splitlines())
    ]


def test_numbered_steps_may_stand_in_any_order():
    games = read_games([write("paths.csv", b"step 3,user,step 1,step 2\nC,Secret,A,B\n")])
    assert games["steps"].to_list() == [["A", "B", "C"]]
