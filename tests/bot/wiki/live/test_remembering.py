"""What a live wiki's commands keep for the next ones."""

import polars as pl
import pytest

from bot.mining import Miner
from bot.wiki.live import RememberingEncoder, small
from bot.wiki.live.cache import LiveCache
from miner.encoder.reading import READINGS, Sentence
from miner.knowledge.sample import Sample
from tests.bot.run.harness import Bot


@pytest.mark.in_memory
def test_a_small_wiki_is_counted_again_only_when_much_has_changed_and_keeps_no_removed_words(some_wiki, monkeypatch):
    bot, counted, count = Bot(some_wiki), [], Sample.of
    monkeypatch.setattr(small, "FEWEST_ARTICLES", 1)
    monkeypatch.setattr(Sample, "of", lambda *given: counted.append(1) or count(*given))

    def anchors():
        return set(Miner(bot.settings()).ranker.knowledge.sample.links["anchor"])

    def is_kept(words):
        return any(words.encode() in file.read_bytes() for file in bot.folder.glob("cache/**/*") if file.is_file())

    source, target = bot.pairs[0]
    bot.wiki.human.append(source, f" [[{target}|rude words]]")
    assert anchors() == {"rude words"} and is_kept("rude words")
    bot.reword(source, "rude words", "bird")
    assert (anchors(), len(counted), is_kept("rude words")) == ({"bird"}, 1, False)
    for pair in bot.pairs[2::2]:
        bot.link(pair)
    assert (len(anchors()), len(counted)) == (4, 2)
    bot.run()
    assert list(bot.folder.glob("cache/live/*/counts/*/"))
    bot.wiki.admin.delete(bot.pairs[-1][1])
    bot.run(limit=1)  # The list is full, so nothing is mined.
    assert not list(bot.folder.glob("cache/live/*/counts/*/"))


def test_a_sentence_is_read_once_by_each_encoder(tmp_path):
    class Counting:
        def __init__(self, version):
            self.version, self.seen = version, []

        def read(self, sentences):
            self.seen += sentences
            return pl.DataFrame({name: [1 / len(one[2]) for one in sentences] for name in READINGS}).cast(pl.Float32)

    first, second = (Sentence("Bay", "The ", words, " nests.", "Tern", "A bird.") for words in ("tern", "sea swallow"))
    cache, old, new = LiveCache(tmp_path, "wiki"), Counting("old"), Counting("new")
    RememberingEncoder(old, cache).read([second])
    assert RememberingEncoder(old, cache).read([first, second, first]).equals(Counting("").read([first, second, first]))
    RememberingEncoder(new, cache).read([second])
    assert (old.seen, new.seen) == ([second, first], [second])
    assert not any(b"swallow" in file.read_bytes() for file in tmp_path.rglob("*.sqlite"))
