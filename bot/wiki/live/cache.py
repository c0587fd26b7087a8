"""Keeps what was learned from one wiki between runs. The file can be deleted at any time."""

import hashlib
import json
import sqlite3
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isal import isal_zlib

from config.errors import InputError, TemporaryError

VERSION = 3
HOUR, DAY = 3600, 86_400
KEPT_SECONDS = 14 * DAY
# What was found out about a wanted pair is kept for as long as a clickstream is current.
SIFTED, SIFTED_SECONDS = "sifted", 31 * DAY

SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS facts (kind, key, value, saved, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS texts (sha1 PRIMARY KEY, text);
"""
PRUNING = f"""
DELETE FROM facts WHERE saved < {{now}} - iif(kind = '{SIFTED}', {SIFTED_SECONDS}, {KEPT_SECONDS});
DELETE FROM texts WHERE sha1 NOT IN (
    SELECT ifnull(json_extract(value, '$.sha1'), '') FROM facts WHERE kind LIKE 'article%'
);
"""


class LiveCache:
    """Facts have an age. A text is filed under its revision's SHA-1, and stays while a fact names that.

    Keys are hashed, since a title that turns out to be no article may be a person's name or note from a trace.
    """

    def __init__(self, cache_dir: Path, api_url: str) -> None:
        self._path = cache_dir / "live" / f"{_hashed(api_url)}-{VERSION}.sqlite"
        try:
            self._open()
        except TemporaryError:  # it was damaged, and is gone now
            self._open()

    def get(self, kind: str, keys: Iterable[str], max_age: float) -> dict[str, Any]:
        query = "SELECT key, value FROM facts WHERE kind = ? AND saved > ? AND key IN (SELECT value FROM json_each(?))"
        hashed = {_hashed(key): key for key in keys}
        with self._reporting():
            rows = self._database.execute(query, (kind, time.time() - max_age, json.dumps(list(hashed))))
            return {hashed[key]: json.loads(value) for key, value in rows}

    def put(self, kind: str, facts: Mapping[str, object], texts: Mapping[str, str] | None = None) -> None:
        now = time.time()
        with self._reporting(), self._database:
            self._database.executemany(
                "INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)",
                [(kind, _hashed(key), json.dumps(value, ensure_ascii=False), now) for key, value in facts.items()],
            )
            self._database.executemany(
                "INSERT OR IGNORE INTO texts VALUES (?, ?)",
                [(sha1, isal_zlib.compress(text.encode())) for sha1, text in (texts or {}).items()],
            )

    def with_text(self, sha1s: Iterable[str]) -> set[str]:
        query = "SELECT sha1 FROM texts WHERE sha1 IN (SELECT value FROM json_each(?))"
        with self._reporting():
            return {sha1 for (sha1,) in self._database.execute(query, [json.dumps(list(sha1s))])}

    def text(self, sha1: str) -> str:
        with self._reporting():
            rows = self._database.execute("SELECT text FROM texts WHERE sha1 = ?", [sha1]).fetchall()
        if not rows:
            raise TemporaryError(f"another run changed {self._path}: try again")
        return isal_zlib.decompress(rows[0][0]).decode()

    def _open(self) -> None:
        with self._reporting():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # the wiki may be private
            for older in range(VERSION):
                self._path.with_name(self._path.name.replace(f"-{VERSION}.", f"-{older}.")).unlink(missing_ok=True)
            self._database = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.executescript(SCHEMA + PRUNING.format(now=time.time()))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(self._path, f"the cache cannot be used: {error}") from None
        except sqlite3.DatabaseError:
            self._path.unlink(missing_ok=True)
            raise TemporaryError(f"the cache {self._path} was damaged and has been removed: try again") from None


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16]
