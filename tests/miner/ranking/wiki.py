"""A made-up wiki whose editors link related articles, miss some, and leave everyday words plain."""

import atexit
import random
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl
from miner.suggest import suggest

from config.settings import Settings
from miner.pages.build import build_corpus
from miner.pages.corpus import Allowance, Page
from miner.pages.offline import open_offline
from miner.pages.scope import EVERYTHING
from miner.traces.demand import NO_PAIRS, PAIR, Demand, demand_table
from miner.wikitext.site import Site
from tests.miner.pages.exports import export, page, revision

TOPICS, PAGES_IN_A_TOPIC = 8, 15
EVERYDAY = ["Weather", "Table", "Window", "Garden"]
FASHIONABLE = "Garden"
"""Nobody links it yet, and later everybody does. Only labels can tell."""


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
    chance = random.Random(1)

    def word():
        return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4))

    texts = {title: f"The {title.lower()} is " + " ".join(word() for _ in range(20)) for title in EVERYDAY}
    missed, everyday = set(), set()
    for _ in range(TOPICS):
        jargon, titles = [word() for _ in range(30)], [word().title() for _ in range(PAGES_IN_A_TOPIC)]
        for title in titles:
            text = f"The {title.lower()} is " + " ".join(chance.sample(jargon, 18)) + "."
            for other in chance.sample([other for other in titles if other != title], 6):
                if chance.random() < 0.8:
                    text += f" It is like the [[{other.lower()}]] in a way."
                else:
                    text += f" It is like the {other.lower()} in a way."
                    missed.add((title, other))
            for other in chance.sample(EVERYDAY, 2):
                text += f" It is near the {other.lower()} in a way."
                everyday.add((title, other))
            texts[title] = text
    return MadeUp(texts, missed, everyday)


def corpus_of(texts, *, complete=True, site=None):
    return build_corpus(site or Site(), [Page(*item) for item in texts.items()], complete=complete)


def demand_of(pairs, readers=20.0, views=10_000.0):
    found = pl.DataFrame(pairs, PAIR, orient="row")
    return Demand(demand_table(found.with_columns(demand=readers, unlinked=readers, source_views=views)))


class AtHand:
    """A corpus as the miner's pages."""

    def __init__(self, corpus, template_links=()):
        self.site, self._corpus, self._template_links = corpus.site, corpus, set(template_links)
        self.article_titles = corpus.article_titles

    def corpus(self, pairs):
        return self._corpus

    def corpus_to_scan(self, scope, pairs):
        return self._corpus, scope

    def views(self, titles):
        return None

    def budget(self):
        return Allowance("no limit")

    def linked(self, pairs):
        return self._template_links & set(pairs)

    def redirects_to(self, articles):
        return set(self._corpus.redirects.filter(pl.col("id").is_in(self._corpus.ids(pl.Series(articles))))["title"])


@cache
def made_up_corpus():
    """Its index is kept, so the ranker learns from it once."""
    folder = Path(tempfile.mkdtemp(prefix="desirelines-test-"))
    atexit.register(shutil.rmtree, folder)
    dump = write_dump(folder / "pages.xml", made_up().texts)
    return open_offline(Settings(pages=[dump], cache_dir=folder)).corpus(NO_PAIRS)


def suggested(demand, corpus=None, *, verdicts=None, scope=EVERYTHING, **settings):
    settings = Settings(**{"limit": 0, "encoder": "none"} | settings)
    return suggest(demand, AtHand(corpus or made_up_corpus()), settings, scope=scope, verdicts=verdicts)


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
