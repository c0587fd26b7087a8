"""A large wiki in small: 400 wanted pairs from as many sources, of which every tenth has a mention."""

import logging
import time
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

from bot.mining import Miner
from bot.wiki.live import LivePages
from bot.wiki.live.cache import DAY
from config.settings import Settings
from miner.selection.shortlist import Terms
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
    monkeypatch.setattr("miner.selection.reading.LARGEST_ROUND", 50)
    monkeypatch.setattr("miner.selection.reading.LEADING_PAIRS", 10)


def suggested(wiki, **settings):
    """The sample is drawn beforehand, so that the requests are the reading's."""
    settings = Settings(**{"wiki": wiki.api_url, "ranker": "frequency", "limit": 0, "sample_articles": 1} | settings)
    found = pl.DataFrame({"source": SOURCES, "target": "Basalt", "unlinked": range(10_000, 9_600, -1)})
    miner = Miner(settings)
    assert len(miner.ranker.knowledge.sample.titles) == 1
    wiki.requests.clear()
    demand = Demand(demand_table(found.with_columns(demand="unlinked")))
    return [suggestion.source for suggestion in miner.suggest(demand, Terms(settings.limit), miner.scope)]


def read(wiki):
    asked = (request.params for request in wiki.requests if "content" in request.params.get("rvprop", ""))
    return {title for params in asked for title in params["titles"].split("|")} & set(SOURCES)


def test_reading_stops_when_the_list_is_full_and_deep_enough(wiki):
    assert suggested(wiki, limit=5, sources_a_row=20) == MENTIONING[:5]
    assert read(wiki) - set(SOURCES[:100]) == set() and len(read(wiki)) >= 99  # one may be the sample


def test_a_spent_budget_gives_what_was_found_and_the_next_run_goes_on(wiki, caplog):
    caplog.set_level(logging.INFO)
    first = suggested(wiki, max_requests=14)
    assert "within a budget of 14 requests, 200 MB or 60 minutes" in caplog.text
    assert "max_requests = 14 is" in caplog.text
    assert first == MENTIONING[: len(first)]
    assert 0 < len(first) < len(MENTIONING)
    read_first = read(wiki)

    assert len(suggested(wiki, max_requests=14)) > len(first)
    assert read(wiki).isdisjoint(read_first)


def test_the_time_is_limited_too(wiki, caplog):
    assert suggested(wiki, max_minutes=1e-9) == []
    assert "max_minutes" in caplog.text


def test_what_gave_nothing_is_not_read_again_until_it_changes_or_a_month_has_passed(wiki, monkeypatch, request):
    request.addfinalizer(lambda: [wiki.human.edit(SOURCES[n], TEXTS.get(n, "A cliff.")) for n in (0, 4, 304)])
    wiki.human.append(SOURCES[0], "{{Rocks}}")
    assert suggested(wiki) == MENTIONING[1:]

    for number in (4, 304):
        wiki.human.edit(SOURCES[number], f"Cliff number {number} is basalt all over.")
    assert set(suggested(wiki)) == {*MENTIONING[1:], SOURCES[4]}
    assert read(wiki) == {SOURCES[4]}

    later = time.time() + 32 * DAY
    for module in ("cache", "memory"):
        monkeypatch.setattr(f"bot.wiki.live.{module}.time", SimpleNamespace(time=lambda: later))
    assert SOURCES[304] in suggested(wiki)


def test_the_budget_counts_replies_as_they_are_sent(wiki):
    client = wiki.connect(login=False)
    client.budget.restart()
    wiki.requests.clear()
    client.pages(SOURCES[:50], prop="info")
    [request] = wiki.requests
    assert client.budget._bytes == request.reply_bytes < request.uncompressed_bytes


def test_a_small_wiki_that_is_over_the_budget_is_read_as_a_large_one(mediawiki, caplog):
    mediawiki.add_pages({"Long": "word " * 200_000}, links=False)
    pages = LivePages(mediawiki.connect(login=False), Path("cache"), Settings(max_megabytes=0.2))
    assert pages.whole() is None
    assert "over the budget" in caplog.text
