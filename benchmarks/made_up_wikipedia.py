"""A wiki of English Wikipedia's size for the made-up month: every title in it exists, with a real article's text.

A real MediaWiki answers, so replies are cut and continued as they would be. A page is written into its database when a
request first names it. Some of a text's links are turned to made-up titles, and 3 in 100 wanted pairs get a mention.
"""

import random
import re
import sqlite3
from contextlib import closing
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.made_up_month import SYLLABLES
from benchmarks.wiki_tables import add_page, add_redirect, fill_page, make_searchable, page_id
from miner.pages.corpus import Corpus
from miner.wikitext import prose
from tests.mediawiki.proxy import Request
from tests.mediawiki.server import ALWAYS, MediaWiki

MENTIONED_IN_100 = 3
BY_REDIRECT, IN_A_BOX = 0.2, 0.15
"""The shares of mentions that use a redirect, and whose target a navigation box links."""
LINKS_TURNED, IDLE_MENTIONS = 0.3, 0.03
LINKED_TITLES = 3000
REDIRECT_ENDINGS = ("Hall", "Club", "Group", "Trio", "Project", "Company", "Society", "Union")
WORD = f"(?=[A-Z])(?i:{'|'.join(sorted(SYLLABLES, key=len, reverse=True))}){{2,3}}"
TITLE = re.compile(rf'"?{WORD} {WORD} {WORD}"?')
SAMPLED = 2_000
"""So many articles exist before any request names them, and they are those that a random draw finds."""


class MadeUpWikipedia:
    def __init__(self, real: Corpus, demand: pl.DataFrame) -> None:
        """`demand` has the month's pairs, the most wanted first."""
        self._texts = [_around_links(real, page) for page in np.flatnonzero(real.lengths > 10_000).tolist()]
        self.mentioned = demand.filter(pl.concat_str("source", "target").hash(1) % 100 < MENTIONED_IN_100)
        self._mentions = dict(self.mentioned.group_by("source", maintain_order=True).agg("target").iter_rows())
        # On a real wiki other pages link every wanted target. Here they link those of the most wanted sources.
        sources = demand.select("source").unique(maintain_order=True)
        by_source = sources.join(self.mentioned, "source", maintain_order="left")
        self._linked = [title for pair in by_source.head(LINKED_TITLES // 2).iter_rows() for title in pair]
        self._popularity = list(accumulate(1 / (place + 100) for place in range(len(self._linked))))

    def serve(self, wiki: MediaWiki) -> None:
        wiki.add_pages({"Template:Box": "[[{{{1}}}]]"}, links=False)
        wiki.claim_pages(7_000_000)
        with closing(sqlite3.connect(wiki.database)) as tables, tables:
            for title in (f"Random article {number}" for number in range(SAMPLED)):
                text, links = self._article(title)
                fill_page(tables, page := add_page(tables, title, len(text)), text, links)
                make_searchable(tables, page, title, text[:2_000])
        wiki.before(lambda request: self._write_named(wiki.database, request), action="query", times=ALWAYS)

    def _article(self, title: str) -> tuple[str, list[str]]:
        """Its text, and the made-up titles that it links."""
        chance = random.Random(title)
        parts, links, boxes = list(chance.choice(self._texts)), [], ""
        for place in range(1, len(parts), 2):
            if (draw := chance.random()) < LINKS_TURNED + IDLE_MENTIONS:
                [other] = chance.choices(self._linked, cum_weights=self._popularity)
                parts[place] = other if draw < IDLE_MENTIONS else f"[[{other}]]"
                links += [other] * (draw >= IDLE_MENTIONS)
        for target in self._mentions.get(title, ()):
            name = _redirects(target)[0] if chance.random() < BY_REDIRECT else target
            parts[chance.randrange(1, len(parts), 2)] = name
            if chance.random() < IN_A_BOX:
                boxes += f"\n{{{{Box|{target}}}}}"
                links.append(target)
        return "".join(parts) + boxes, links

    def _write_named(self, database: Path, request: Request) -> None:
        titles = [title for title in request.params.get("titles", "").split("|") if TITLE.fullmatch(title)]
        with closing(sqlite3.connect(database, timeout=60)) as tables, tables:
            tables.execute("PRAGMA synchronous = OFF")
            for title in titles:
                if not (page := page_id(tables, title)):
                    page = add_page(
                        tables, title, sum(map(len, random.Random(title).choice(self._texts))), is_sampled=False
                    )
                    for name in _redirects(title):
                        add_redirect(tables, name, title)
                empty = tables.execute("SELECT old_text = '' FROM text WHERE old_id = ?", [page]).fetchone()[0]
                if empty and "content" in request.params.get("rvprop", ""):
                    fill_page(tables, page, *self._article(title))


def _around_links(real: Corpus, page: int) -> list[str]:
    """A text in pieces, of which every second is a link in its prose."""
    text = real.text(page)
    mask = prose.read_prose(real.site, text).mask
    links = (link.span() for link in re.finditer(f"(?<=[a-z] ){prose.LINK}+(?=[ ,.])", mask))
    edges = [0, *(edge for span in links for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(edges)] + ["", ""] * (len(edges) == 2)


def _redirects(title: str) -> list[str]:
    words = " ".join(reversed(title.strip('"').split()))
    return [f"{words} {ending}" for ending in REDIRECT_ENDINGS[: 1 + len(title) % len(REDIRECT_ENDINGS)]]
