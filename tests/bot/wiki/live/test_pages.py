import json
import time
from pathlib import Path

import polars as pl
import pytest

from bot.mining import Miner
from bot.wiki.live import LivePages
from bot.wiki.live.cache import DAY
from config.errors import InputError, TemporaryError
from config.settings import LiveSettings, Settings
from miner.records import Pair
from miner.selection.shortlist import Terms
from miner.traces.demand import Demand, demand_table
from tests.mediawiki import made_up

PAGES = {
    "Template:Coast": "[[Tidal marsh]]",
    "Harbour": "A harbour by the salt marsh, with otters and a lighthouse. {{Coast}}",
    "Cliff": "A cliff of basalt above the [[Harbour]].",
    "Salt marsh": "Wet land.",
    "Tidal marsh": "#REDIRECT [[Salt marsh]]",
    "Otter": "An animal.",
    "Basalt": "A rock.",
    "Lighthouse": "A tower, or a film. __DISAMBIG__",
    "River": "Home of the [[Otter|water dog]].",
    "Elsewhere": "#REDIRECT [[Project:About]]",
    "Project:About": "Not an article.",
}


@pytest.fixture(params=["small", "large"])
def wiki(request, mediawiki):
    mediawiki.add_pages(PAGES)
    if request.param == "large":
        mediawiki.claim_pages(1_000_000)
    return mediawiki


def new_run(wiki):
    pages = LivePages(wiki.connect(login=False), Path("cache"), LiveSettings())
    wiki.requests.clear()
    return pages


def anchors(wiki, *pairs):
    """Of the wanted pairs that have a mention. A large wiki's sample is one article."""
    miner = Miner(Settings(wiki=wiki.api_url, ranker="frequency", sample_articles=1))
    wanted = pl.DataFrame(pairs, ["source", "target"], orient="row").with_columns(unlinked=50, demand=50)
    return {
        one.source: one.mention.anchor for one in miner.suggest(Demand(demand_table(wanted)), Terms(0), miner.scope)
    }


def texts(corpus, *titles):
    return [corpus.text(page) if page >= 0 else None for page in corpus.ids(pl.Series(titles))]


def fetched_texts(wiki):
    asked = (request.params for request in wiki.requests if "content" in request.params.get("rvprop", ""))
    return [title for params in asked for title in params["titles"].split("|")]


def days_later(monkeypatch, days):
    later = time.time() + days * DAY
    monkeypatch.setattr("bot.wiki.live.cache.time.time", lambda: later)


def test_a_corpus_holds_the_articles_under_all_their_names(wiki):
    others = ["Lighthouse", "Missing", "Elsewhere", "Project:About", "A|B", "wikt:otter"]
    corpus = new_run(wiki).corpus(["harbour", "Salt_marsh", *others, "", None])

    assert texts(corpus, "Harbour", "Tidal marsh") == [PAGES["Harbour"], "Wet land."]
    assert texts(corpus, *others) == [None] * len(others)


def test_words_that_are_part_of_another_title_are_not_suggested(wiki):
    wiki.add_pages({"Marsh": "Any wet land.", "Bay": "A bay with a marsh in it."})
    assert anchors(wiki, ("Harbour", "Marsh"), ("Bay", "Marsh")) == {"Bay": "marsh"}


def test_no_pairs_cost_a_large_wiki_no_request(mediawiki):
    mediawiki.claim_pages(1_000_000)
    pages = new_run(mediawiki)
    assert (len(pages.corpus([]).titles), pages.linked([]), mediawiki.requests) == (0, set(), [])


def test_what_is_no_article_is_not_kept(mediawiki):
    mediawiki.claim_pages(1_000_000)
    assert new_run(mediawiki).article_titles(pl.Series(["Jo Bloggs", "Special:Search/secret"])).null_count() == 2
    assert "secret" not in str(mediawiki.requests)
    [file] = Path("cache/live").glob("*.sqlite")
    assert b"Bloggs" not in file.read_bytes()


def test_anchors_are_learned_from_pages_that_link_to_the_target(wiki):
    wiki.add_pages({"Lake": "A [[Otter|water dog]] swims.", "Bay": "In the bay a water dog hunts for fish."})
    # The sample is Lake, and its one link is too few to go by.
    assert anchors(wiki, ("Bay", "Otter")) == {"Bay": "water dog"}


def test_the_link_table_sees_templates_and_redirects(wiki):
    linked = {Pair("Harbour", "Salt marsh"), Pair("Harbour", "Tidal marsh"), Pair("Cliff", "Harbour")}
    assert new_run(wiki).linked([*linked, Pair("Harbour", "Otter"), Pair("Missing", "Otter")]) == linked


def test_a_rerun_fetches_only_what_changed_and_never_a_stale_source(wiki):
    titles = ["Harbour", "Otter", "Cliff", "Basalt", "River"]
    new_run(wiki).corpus(titles)
    new_run(wiki).corpus(titles)
    assert fetched_texts(wiki) == []

    wiki.human.edit("Cliff", "Rewritten.")
    wiki.admin.delete("Otter")
    wiki.human.move("Harbour", "Port")
    wiki.human.append("Port", " Moved.")
    corpus = new_run(wiki).corpus(titles)
    assert texts(corpus, "Cliff", "Otter", "Harbour") == ["Rewritten.", None, PAGES["Harbour"] + " Moved."]
    assert sorted(fetched_texts(wiki)) in (["Cliff", "Harbour"], ["Cliff", "Port"])


def test_the_next_days_run_sees_changed_targets(wiki, monkeypatch):
    titles = ["Cliff", "Basalt", "Otter", "Gull"]
    new_run(wiki).corpus(titles)
    wiki.admin.delete("Basalt")
    wiki.human.edit("Lutra", "#REDIRECT [[Otter]]")
    wiki.human.edit("Gull", "A bird.")
    days_later(monkeypatch, 1)
    assert texts(new_run(wiki).corpus(titles), "Basalt", "Lutra", "Gull") == [None, "An animal.", "A bird."]


def test_a_target_that_was_just_deleted_is_gone(wiki):
    titles = ["Cliff", "Basalt", "Harbour"]
    new_run(wiki).corpus(titles)
    wiki.admin.delete("Basalt")
    assert texts(new_run(wiki).corpus(titles), "Basalt", "Harbour") == [None, PAGES["Harbour"]]


def test_the_cache_drops_what_is_no_longer_used(mediawiki, monkeypatch):
    mediawiki.add_pages({"Long": " ".join(map(str, range(50_000)))}, links=False)
    new_run(mediawiki).corpus(["Long", "Main Page"])
    [file] = Path("cache/live").glob("*.sqlite")
    size = file.stat().st_size
    days_later(monkeypatch, 15)
    new_run(mediawiki)
    assert file.stat().st_size < size / 3


def test_a_faulty_cache(mediawiki):
    new_run(mediawiki)
    [file] = Path("cache/live").glob("*.sqlite")
    file.write_text("damaged" * 999)
    assert texts(new_run(mediawiki).corpus(["Main Page", "Otter"]), "Main Page") != [None]
    with pytest.raises(InputError, match="cache"):
        LivePages(mediawiki.connect(login=False), file, LiveSettings())


def test_a_wiki_that_is_larger_than_it_says(mediawiki):
    mediawiki.add_pages(PAGES)
    mediawiki.claim_pages(1)
    pages = LivePages(mediawiki.connect(login=False), Path("cache"), LiveSettings(whole_wiki_articles=3))
    corpus = pages.corpus(["Cliff", "Basalt"])
    assert (texts(corpus, "Basalt"), pages.whole()) == (["A rock."], None)


def test_a_run_that_broke_off_keeps_what_it_fetched(mediawiki):
    mediawiki.add_pages({f"Page {number}": f"Text {number}" for number in range(60)}, links=False)
    titles = [f"Page {number}" for number in range(60)]
    mediawiki.fail("429", action="query", skip=3, retry_after="9999")
    with pytest.raises(TemporaryError):
        new_run(mediawiki).corpus(titles)
    new_run(mediawiki).corpus(titles)
    assert len(fetched_texts(mediawiki)) == 11


def test_requests_for_a_hundred_sources(mediawiki, desirelines):
    """The live benchmark counts them for 1,000, where the fixed part weighs less."""
    pairs, missing_links = made_up.fill(mediawiki, 100)
    Path("clickstream.tsv").write_text(made_up.clickstream(pairs))
    options = ["--wiki", mediawiki.api_url, "--clickstream", "clickstream.tsv", "--limit", 0, "--format", "jsonl"]

    def suggest(cache):
        mediawiki.requests.clear()
        output = desirelines("suggest", *options, env={"DESIRELINES_CACHE_DIR": cache}).stdout
        return output, len(mediawiki.requests)

    listed, listed_requests = suggest("small")
    mediawiki.claim_pages(1_000_000)
    first, first_requests = suggest("large")
    surveys = sum("srsearch" in request.params for request in mediawiki.requests)
    again, rerun_requests = suggest("large")

    for output in (listed, first):
        assert {(row["source"], row["target"]) for row in map(json.loads, output.splitlines())} == missing_links
    assert first == again
    assert surveys <= len(missing_links)
    assert listed_requests <= 30
    assert first_requests <= 40 + surveys  # 14 are for the sample
    assert rerun_requests <= 15
