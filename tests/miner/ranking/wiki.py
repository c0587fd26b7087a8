"""A made-up wiki whose editors link related articles, miss some, and leave everyday words plain."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from miner.mentions.check import find_candidates
from miner.pages.build import build_corpus
from miner.pages.corpus import Page, with_ids
from miner.traces.demand import PAIR, Demand, demand_table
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


def candidates_of(demand, corpus):
    return find_candidates(corpus, with_ids(demand.pairs, corpus))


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
