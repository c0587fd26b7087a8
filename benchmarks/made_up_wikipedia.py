"""A wiki of English Wikipedia's size for the made-up month: every title in it exists, with a real article's text.

A real MediaWiki answers, so replies are cut and continued as they would be. A page is written into its database when a
request first names it. Some of a text's links are turned to made-up titles, and 3 in 100 wanted pairs get a mention.
"""

import hashlib
import random
import re
import sqlite3
from contextlib import closing
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.made_up_month import SYLLABLES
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
SAVED = "20200101000000"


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
                if not (page := _page_id(tables, title)):
                    page = _add_page(tables, title, sum(map(len, random.Random(title).choice(self._texts))))
                    for name in _redirects(title):
                        redirect = _add_page(tables, name, 0)
                        tables.execute("INSERT INTO redirect VALUES (?, 0, ?, '', '')", [redirect, _key(title)])
                empty = tables.execute("SELECT old_text = '' FROM text WHERE old_id = ?", [page]).fetchone()[0]
                if empty and "content" in request.params.get("rvprop", ""):
                    _fill_page(tables, page, *self._article(title))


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


def _key(title: str) -> str:
    return title.replace(" ", "_")


def _page_id(tables: sqlite3.Connection, title: str) -> int | None:
    row = tables.execute("SELECT page_id FROM page WHERE page_namespace = 0 AND page_title = ?", [_key(title)])
    return next((page for (page,) in row), None)


def _add_page(tables: sqlite3.Connection, title: str, length: int) -> int:
    """With no text yet, and as a redirect if it has no length. One number serves as the id in every table."""
    ids = {"page": "page_id", "revision": "rev_id", "content": "content_id", "text": "old_id"}
    number: int = 1 + max(tables.execute(f"SELECT max({ids[table]}) FROM {table}").fetchone()[0] for table in ids)
    sha1 = np.base_repr(int(hashlib.sha1(title.encode()).hexdigest(), 16), 36).lower().zfill(31)
    rows: dict[str, dict[str, object]] = {
        "page": {"id": number, "namespace": 0, "title": _key(title), "is_redirect": not length, "random": 0},
        "revision": {"id": number, "page": number, "comment_id": 1, "actor": 1, "timestamp": SAVED, "parent_id": 0},
        "slots": {"revision_id": number, "role_id": 1, "content_id": number, "origin": number},
        "content": {"id": number, "size": length, "sha1": sha1, "model": 1, "address": f"tt:{number}"},
        "text": {"id": number, "text": "", "flags": "utf-8"},
    }
    rows["page"] |= {"touched": SAVED, "latest": number, "len": length, "content_model": "wikitext"}
    rows["revision"] |= {"len": length, "sha1": sha1}
    for (table, row), prefix in zip(rows.items(), ("page", "rev", "slot", "content", "old"), strict=True):
        columns = ", ".join(f"{prefix}_{name}" for name in row)
        tables.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
    return number


def _fill_page(tables: sqlite3.Connection, page: int, text: str, links: list[str]) -> None:
    tables.execute("UPDATE text SET old_text = ? WHERE old_id = ?", [text, page])
    keys = [[_key(title)] for title in set(links)]
    tables.executemany("INSERT OR IGNORE INTO linktarget (lt_namespace, lt_title) VALUES (0, ?)", keys)
    tables.executemany(
        "INSERT INTO pagelinks (pl_from, pl_from_namespace, pl_target_id) "
        f"SELECT {page}, 0, lt_id FROM linktarget WHERE lt_namespace = 0 AND lt_title = ?",
        keys,
    )
