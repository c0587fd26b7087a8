"""What is kept of a wiki: a large one's sample, and the texts."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from bot.mining import Miner
from config.errors import BudgetSpentError
from config.settings import Settings
from tests.bot.run.harness import Bot
from tests.conftest import SAMPLE

MARKER = "zzlibel"
BUSY_SEARCH = """$wgHooks['ApiCheckCanExecute'][] = static function ( $module, $user, &$message ) {
    $message = ApiMessage::create( new RawMessage( 'Search is too busy.' ), 'cirrussearch-too-busy-error' );
    return !isset( $_REQUEST['srsearch'] ) && !isset( $_REQUEST['gsrsearch'] );
};"""


def test_the_sample_grows_under_a_small_budget_and_is_then_kept(mediawiki, monkeypatch):
    monkeypatch.setattr("bot.wiki.live.large.FEWEST_SAMPLED", 10)
    monkeypatch.setattr("bot.wiki.live.large.BATCH", 10)
    mediawiki.add_pages({f"Page {number}": "Text." for number in range(80)}, links=False)
    mediawiki.claim_pages(1_000_000)

    def sample(**settings):
        settings = Settings(wiki=mediawiki.api_url, sample_articles=70, **settings)
        mediawiki.requests.clear()
        return Miner(settings).ranker.knowledge.sample.titles.to_list()

    with pytest.raises(BudgetSpentError):
        sample(max_requests=2)
    samples = [sample(max_requests=8) for _ in range(3)]
    assert list(map(len, samples)) == [30, 50, 70]
    assert samples[0] == samples[2][:30]
    assert (sample(max_requests=8), len(mediawiki.requests)) == (samples[2], 1)
    assert sample(cache_dir="fresh") == samples[2]


def test_a_pair_scores_alike_with_a_fresh_cache_and_after_the_bot_has_posted(mediawiki):
    mediawiki.offer_search()
    mediawiki.import_dump((SAMPLE / "pages.xml").read_bytes())
    bot = Bot(mediawiki, 0, ranker="learned", whole_wiki_articles=0, sample_articles=20, least_confidence=0)
    bot.defaults["clickstream"] = [SAMPLE / "clickstream.tsv"]

    def scores(cache):
        return {one.pair: one.score for one in Miner(bot.settings(cache_dir=cache)).for_wiki()}

    before = scores("cache")
    bot.run()
    mediawiki.maintain("runJobs")
    assert len(before) == len(bot.having("posted")) == 4
    assert scores("cache") == scores("fresh") == pytest.approx(before, abs=1e-6)


def test_a_busy_search_does_not_end_the_run(mediawiki, caplog):
    bot = Bot(mediawiki, ranker="learned", whole_wiki_articles=0, least_confidence=0)
    mediawiki.configure(BUSY_SEARCH)
    bot.run(target=[bot.pairs[0][1]])
    assert bot.having("posted") == bot.pairs[:1]
    assert caplog.text.count("Going on without the wiki's search") == 2  # once to scan, and once to score
    assert "cirrussearch-too-busy-error" in caplog.text


def holders():
    """The kinds of file in the cache that have the marker, also in compressed form."""
    found = set()
    for file in filter(Path.is_file, Path("cache").rglob("*")):
        content = file.read_bytes()
        if file.suffix == ".sqlite":
            with closing(sqlite3.connect(file)) as cache:
                assert cache.execute("PRAGMA freelist_count").fetchone() == (0,)
                content += b"".join(zlib.decompress(text) for (text,) in cache.execute("SELECT text FROM texts"))
        elif file.suffix in (".arrow", ".parquet"):
            content += str((pl.read_ipc if file.suffix == ".arrow" else pl.read_parquet)(file).rows()).encode()
        if MARKER.encode() in content.lower():
            found |= {"indexes", "samples", ".sqlite"} & {*file.parts, file.suffix} or {str(file)}
    return found


@pytest.mark.parametrize("size, made", [(10_000, "indexes"), (0, "samples")], ids=["small", "large"])
@pytest.mark.parametrize("way", ["deleted", "suppressed"])
def test_removed_text_is_nowhere_in_the_cache_after_a_run(mediawiki, size, made, way):
    """No suggestion is about the page, and the list is full, so nothing else would look at it again."""
    mediawiki.allow_hiding()
    bot = Bot(mediawiki, whole_wiki_articles=size, ranker="learned", least_confidence=0)
    mediawiki.human.edit("Attack", f"He is a [[{bot.pairs[0][1]}|{MARKER}]] and a {MARKER}.")
    bot.run()
    folders = {path.name for path in Path("cache/live").glob("*/*/") if any(path.glob("*/"))}
    assert holders() == {".sqlite", made} and folders == {made}
    if way == "deleted":
        mediawiki.admin.delete("Attack")
    else:
        mediawiki.admin.edit("Attack", "He is a man.")
        mediawiki.hide("Attack", MARKER)
    bot.run()
    assert holders() == set()
    assert made == "samples" or not any(Path("cache/live").glob("*/indexes/*/"))
