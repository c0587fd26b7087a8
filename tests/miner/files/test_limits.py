"""The limits are lowered here, so that the files can be small."""

import gzip
from pathlib import Path

import pytest

from bot.inputs import read_demand
from config.errors import InputError
from config.settings import Settings
from miner.files import limits
from miner.pages import dump, offline
from miner.traces import games, paths
from miner.traces.clickstream import rows
from miner.traces.logs import events
from tests.miner.pages.exports import corpus_of, export, page, revision, texts_of, write

LINES = {
    "paths": (games, "PATHS", b"A;B;C\n"),
    "clickstream": (rows, "CLICKSTREAM", b"A\tB\tlink\t10\n"),
    "logs": (events, "LOG", b'192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET /wiki/A HTTP/1.1" 200 5 "-" "Lynx"\n'),
}


@pytest.mark.parametrize("kind", LINES)
def test_a_trace_is_refused_past_its_limit(kind, monkeypatch):
    module, name, line = LINES[kind]

    def mine(content):
        return read_demand(Settings(**{kind: [write("trace", content)]}), None)

    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over 150 times its size"):
        mine(gzip.compress(line * 50_000))
    monkeypatch.setattr(module, name, limits.Limit("this", 10**6, 100))
    mine(line * 100)
    with pytest.raises(InputError, match="the limit for this is 100 lines"):
        mine(line * 101)


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        (page("A", revision("word " * 2000)) * 300, "over 150 times"),
        (page("A", revision("")) * 20_000, "over 150 times"),
        (page("A", revision("word " * 300_000)), "a page is too large"),
        ("<a/>" * 400_000, "a page is too large"),
    ],
    ids=range(4),
)
def test_a_dump_is_refused_past_its_limits(inside, cause, monkeypatch):
    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", 2 * 10**6)
    monkeypatch.setattr(dump, "PAGE_BYTES", 10**6)
    with pytest.raises(InputError, match=cause):
        corpus_of(write("pages.xml.gz", gzip.compress(export(page("B", revision("b")), inside))))


def test_a_long_history_is_not_held_in_memory():
    history = [revision(f"In {year}", f"{year}-01-01T00:00:00Z") + "<junk/>" for year in range(1000, 2020)]
    path = write("pages.xml", export(page("A", *history[500:], *history[:500])))
    [(held, _, first_saved)] = [
        (len(element), *rest) for element, *rest in dump._newest_revisions(dump.read_elements(path, lambda _: None, 1))
    ]
    assert held < 12
    assert first_saved.startswith("1000")
    assert texts_of(corpus_of(path)) == {"A": "In 2019"}


def test_a_plain_text_is_refused_past_its_limit(monkeypatch):
    monkeypatch.setattr(offline, "PAGE_BYTES", 10)
    write("texts/A.txt", b"more than ten")
    with pytest.raises(InputError, match="the limit for a page"):
        corpus_of("texts", links=write("links.tsv", b"A\tB\n"))


def test_a_hub_gives_only_its_largest_flows(monkeypatch):
    monkeypatch.setattr(paths, "MOST_FLOWS", 2000)
    lines = [f"Start;From {number};Hub;To {number % 100}" for number in range(500)] + ["Start;Busy;Hub;Wanted"] * 500
    Path("paths.txt").write_text("\n".join(lines))
    flows = paths.path_demand(games.read_games([Path("paths.txt")])).pairs.drop_nulls("two_click")
    assert len(flows) <= 2000
    assert flows.filter(source="Busy", target="Wanted")["two_click"].item() == 250
