"""A large wiki in small: 400 wanted pairs from as many sources, of which every tenth has a mention."""

import logging
import time
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from miner.suggest import suggest

from bot.wiki.live import LivePages
from bot.wiki.live.cache import DAY
from config.settings import Settings
from miner.traces.demand import Demand, demand_table

SOURCES = [f"Cliff {number}" for number in range(400)]
TEXTS = {
    0: "The rock is basalt all over.",
    1: "It is made of traprock all over.",  # by a redirect
    2: "It has [[Basalt|dark]] rock, and the basalt is old.",
    3: "Nothing to see.<ref>On basalt</ref>",
}
MENTIONING = [title for number, title in enumerate(SOURCES) if number % 20 < 2]


@pytest.fixture(scope="module")
def wiki(module_mediawiki):
    texts = {title: TEXTS.get(number % 20, "A cliff.") for number, title in enumerate(SOURCES)}
    module_mediawiki.add_pages(texts | {"Basalt": "A rock."}, links=False)
    module_mediawiki.add_pages({"Traprock": "#REDIRECT [[Basalt]]", "Template:Rocks": "[[Basalt]]"})
    module_mediawiki.claim_pages(1_000_000)
    return module_mediawiki


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr("miner.descent.SOURCES_A_STEP", 50)
    monkeypatch.setattr("bot.wiki.live.sieve.SOURCES_RECHECKED", 10)
    monkeypatch.setattr("miner.descent.MARGIN", 0)


def suggested(wiki, remember=False, **settings):
    settings = Settings(**{"ranker": "frequency", "limit": 0} | settings)
    found = pl.DataFrame({"source": SOURCES, "target": "Basalt", "unlinked": range(10_000, 9_600, -1)})
    pages = LivePages(wiki.connect(login=False), Path("cache"), settings)
    wiki.requests.clear()
    demand = Demand(demand_table(found.with_columns(demand="unlinked")))
    return [suggestion.source for suggestion in suggest(demand, pages, settings, remember=remember)]


def read(wiki):
    asked = (request.params for request in wiki.requests if "content" in request.params.get("rvprop", ""))
    return {title for params in asked for title in params["titles"].split("|")} & set(SOURCES)


def test_reading_stops_when_the_rest_cannot_change_the_list(wiki):
    assert suggested(wiki, limit=5) == MENTIONING[:5]
    assert read(wiki) == set(SOURCES[:100])


def test_a_spent_budget_gives_what_was_found_and_the_next_run_goes_on(wiki, caplog):
    caplog.set_level(logging.INFO)
    first = suggested(wiki, max_requests=6)
    assert "all 400 sources, within a budget of 6 requests, 200 MB or 60 minutes" in caplog.text
    assert "max_requests is nearly reached" in caplog.text
    assert first == MENTIONING[: len(first)]
    assert 0 < len(first) < len(MENTIONING)
    read_first = read(wiki)

    assert len(suggested(wiki, max_requests=8)) > len(first)
    assert read(wiki).isdisjoint(read_first)


@pytest.mark.parametrize("setting", ["max_megabytes", "max_minutes"])
def test_the_other_limits(wiki, caplog, setting):
    assert suggested(wiki, **{setting: 1e-9}) == []
    assert setting in caplog.text


def test_what_gave_nothing_is_not_read_again_until_it_changes_or_a_month_has_passed(wiki, monkeypatch, request):
    monkeypatch.setattr("miner.descent.MOST_IN_A_ROUND", 15)
    request.addfinalizer(lambda: [wiki.human.edit(SOURCES[n], TEXTS.get(n, "A cliff.")) for n in (0, 4, 304)])
    wiki.human.append(SOURCES[0], "{{Rocks}}")
    assert suggested(wiki, remember=True) == MENTIONING[1:]

    for number in (4, 304):
        wiki.human.edit(SOURCES[number], f"Cliff number {number} is basalt all over.")
    assert set(suggested(wiki)) == {*MENTIONING[1:], SOURCES[4]}
    assert read(wiki) == {SOURCES[4]}
    assert not any(
        SOURCES[0] in sent.params["titles"].split("|") for sent in wiki.requests if "pltitles" in sent.params
    )

    later = time.time() + 32 * DAY
    monkeypatch.setattr("bot.wiki.live.cache.time", SimpleNamespace(time=lambda: later))
    assert SOURCES[304] in suggested(wiki)


def test_near_the_end_of_the_bytes_a_long_article_waits_for_the_next_run(wiki, monkeypatch, request):
    monkeypatch.setattr("bot.wiki.live.sieve.THRIFTY_FROM", 1e-6)
    request.addfinalizer(lambda: wiki.human.edit(SOURCES[20], TEXTS[0]))
    wiki.human.append(SOURCES[20], " It is long." * 100)
    assert SOURCES[20] not in suggested(wiki)
    assert SOURCES[20] not in read(wiki)
    monkeypatch.setattr("bot.wiki.live.sieve.THRIFTY_FROM", 1)
    assert suggested(wiki) == MENTIONING


def test_the_budget_counts_replies_as_they_are_sent(wiki):
    client = wiki.connect(login=False)
    before, _ = client.usage, wiki.requests.clear()
    client.pages(SOURCES[:50], prop="info")
    [request] = wiki.requests
    assert client.usage.bytes - before.bytes == request.reply_bytes < request.uncompressed_bytes


def test_a_small_wiki_that_is_over_the_budget_is_read_as_a_large_one(mediawiki, caplog):
    mediawiki.add_pages({"Long": "word " * 200_000}, links=False)
    pages = LivePages(mediawiki.connect(login=False), Path("cache"), Settings(max_megabytes=0.2))
    assert not pages.corpus(pl.DataFrame(schema={"source": pl.String, "target": pl.String})).complete
    assert "over the budget" in caplog.text
