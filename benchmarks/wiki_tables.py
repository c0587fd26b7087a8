"""Writes pages straight into a local MediaWiki's SQLite tables, which is a hundred times as fast as importing them."""

import hashlib
import random
import re
import sqlite3
from collections.abc import Iterable

import numpy as np

SAVED = "20200101000000"


def _key(title: str) -> str:
    return title.replace(" ", "_")


def page_id(tables: sqlite3.Connection, title: str) -> int | None:
    row = tables.execute("SELECT page_id FROM page WHERE page_namespace = 0 AND page_title = ?", [_key(title)])
    return next((page for (page,) in row), None)


def add_page(tables: sqlite3.Connection, title: str, length: int, *, is_sampled: bool = True) -> int:
    """With no text yet, and as a redirect if it has no length. One number serves as the id in every table."""
    ids = {"page": "page_id", "revision": "rev_id", "content": "content_id", "text": "old_id"}
    number: int = 1 + max(tables.execute(f"SELECT max({ids[table]}) FROM {table}").fetchone()[0] for table in ids)
    sha1 = np.base_repr(int(hashlib.sha1(title.encode()).hexdigest(), 16), 36).lower().zfill(31)
    place = round(random.Random(title).random(), 12) if is_sampled else -1
    rows: dict[str, dict[str, object]] = {
        "page": {"id": number, "namespace": 0, "title": _key(title), "is_redirect": not length, "random": place},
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


def fill_page(tables: sqlite3.Connection, page: int, text: str, links: Iterable[str]) -> None:
    tables.execute("UPDATE text SET old_text = ? WHERE old_id = ?", [text, page])
    keys = [[_key(title)] for title in set(links)]
    tables.executemany("INSERT OR IGNORE INTO linktarget (lt_namespace, lt_title) VALUES (0, ?)", keys)
    tables.executemany(
        "INSERT INTO pagelinks (pl_from, pl_from_namespace, pl_target_id) "
        f"SELECT {page}, 0, lt_id FROM linktarget WHERE lt_namespace = 0 AND lt_title = ?",
        keys,
    )


def add_redirect(tables: sqlite3.Connection, title: str, target: str) -> None:
    tables.execute("INSERT INTO redirect VALUES (?, 0, ?, '', '')", [add_page(tables, title, 0), _key(target)])


def make_searchable(tables: sqlite3.Connection, page: int, title: str, text: str) -> None:
    row = [page, title.lower(), " ".join(re.findall(r"\w+", text.lower()))]
    tables.execute("INSERT INTO searchindex (rowid, si_title, si_text) VALUES (?, ?, ?)", row)
