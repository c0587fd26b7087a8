"""A made-up wiki whose editors link related articles, miss some, and leave everyday words plain."""

import atexit
import random
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import polars as pl

from bot.rankers import read_model
from config.settings import Settings
from miner.encoder.reading import open_encoder
from miner.knowledge.whole import WholeWiki
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.pages.offline import OfflinePages, PageFiles, open_offline
from miner.pages.scope import EVERYTHING
from miner.ranking.classic import ClassicRanker
from miner.ranking.rank import Ranker
from miner.selection.reading import suggest
from miner.selection.shortlist import Terms
from miner.traces.demand import PAIR, Demand, demand_table
from miner.wikitext.site import Site
from tests.miner.pages.exports import export, page, revision

TOPICS, PAGES_IN_A_TOPIC = 8, 15
EVERYDAY = ["Weather", "Table", "Window", "Garden"]
FASHIONABLE = "Garden"
"""Nobody links it yet, and later everybody does. Only labels can tell."""
# If every link stood between the same words, they would look like parts of one set phrase.
BEFORE = ["It is like the", "It differs from the", "Some take it for a", "It is found with", "Its nearest kin is the"]
AFTER = ["and the", "or the", "of the", "which has", "that grows", "in a"]


@dataclass(frozen=True)
class MadeUp:
    texts: dict
    missed: set
    everyday: set

    @property
    def later(self):
        return sorted(self.missed | {pair for pair in self.everyday if pair[1] == FASHIONABLE})

    @property
    def wanted(self):
        return sorted(self.missed | self.everyday)

    def with_links(self, pairs):
        texts = dict(self.texts)
        for source, target in pairs:
            texts[source] = texts[source].replace(f" {target.lower()} ", f" [[{target.lower()}]] ", 1)
        return texts


@cache
def made_up():
    chance, style = random.Random(1), random.Random(2)

    def word():
        return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4))

    texts = {title: f"The {title.lower()} is " + " ".join(word() for _ in range(20)) for title in EVERYDAY}
    missed, everyday = set(), set()
    for _ in range(TOPICS):
        jargon, titles = [word() for _ in range(30)], [word().title() for _ in range(PAGES_IN_A_TOPIC)]
        for title in titles:
            text = f"The {title.lower()} is " + " ".join(chance.sample(jargon, 18)) + "."
            text += "\n\n== Kin =="
            for other in chance.sample([other for other in titles if other != title], 6):
                if not (is_linked := chance.random() < 0.8):
                    missed.add((title, other))
                words = f"[[{other.lower()}]]" if is_linked else other.lower()
                text += f"\n\n{style.choice(BEFORE)} {words} {style.choice(AFTER)} {style.choice(jargon)}."
            for other in chance.sample(EVERYDAY, 2):
                text += f"\n\nIt is near the {other.lower()} in a way."
                everyday.add((title, other))
            texts[title] = text
    return MadeUp(texts, missed, everyday)


def corpus_of(texts, *, site=None):
    return build_corpus(site or Site(), [Page(*item) for item in texts.items()])


def demand_of(pairs, readers=20.0, views=10_000.0):
    found = pl.DataFrame(pairs, PAIR, orient="row")
    return Demand(demand_table(found.with_columns(demand=readers, unlinked=readers, source_views=views)))


class AtHand(OfflinePages):
    """A corpus as the miner's pages."""

    def __init__(self, corpus, template_links=()):
        self.site, self._whole, self._linked = corpus.site, corpus, set(template_links)
        self._files = PageFiles(corpus.site, [], None)

    def linked(self, pairs):
        return self._linked & set(pairs)


@cache
def made_up_corpus():
    """Its index is kept, so the ranker learns from it once."""
    folder = Path(tempfile.mkdtemp(prefix="desirelines-test-"))
    atexit.register(shutil.rmtree, folder)
    dump = write_dump(folder / "pages.xml", made_up().texts)
    return open_offline(Settings(pages=[dump], cache_dir=folder)).whole()


def ranker_for(pages, **settings):
    settings, knowledge = Settings(**{"encoder": "none"} | settings), WholeWiki(pages.whole())
    if settings.ranker != "learned":
        return ClassicRanker(settings.ranker, knowledge, pages)
    encoder = partial(open_encoder, settings.encoder, pages.site.language, settings.cache_dir)
    return Ranker(knowledge, settings.model and read_model(settings.model), encoder, settings.least_confidence)


def suggested(demand, corpus=None, *, pages=None, scope=EVERYTHING, limit=0, **settings):
    """The settings may include the fields of `Terms`."""
    terms = {name: settings.pop(name) for name in ("spares", "for_posting", "allowed", "verdicts") if name in settings}
    pages = pages or AtHand(corpus or made_up_corpus())
    return suggest(demand, pages, ranker_for(pages, **settings), Terms(limit, **terms), scope)


def pairs_of(suggestions):
    return {suggestion.pair for suggestion in suggestions}


def write_dump(name, texts, redirects=()):
    articles = [page(title, revision(text)) for title, text in texts.items()]
    moves = [page(old, revision(f"#REDIRECT [[{new}]]"), redirect=new) for old, new in redirects]
    Path(name).write_bytes(export(*articles, *moves))
    return name


def write_lines(name, rows):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return name


def write_inputs():
    """Gives the flags that name them."""
    wiki = made_up()
    rows = [(*pair, "other", 20) for pair in wiki.wanted]
    rows += [("other-search", title, "external", 10_000) for title in wiki.texts]
    return ["--pages", write_dump("pages.xml", wiki.texts), "--clickstream", write_lines("clicks.tsv", rows)]
