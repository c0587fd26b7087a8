"""Keeps what was learned from one wiki between runs. The file can be deleted at any time."""

import hashlib
import json
import math
import shutil
import sqlite3
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isal import isal_zlib

from config.errors import InputError, TemporaryError

VERSION = 4
DAY = 86_400
WEEK, KEPT_SECONDS = 7 * DAY, 14 * DAY
ARTICLE = "article"

SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS facts (kind, key, value, saved, expires, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS texts (key PRIMARY KEY, sha1, text);
PRAGMA secure_delete = ON;
"""
PRUNING = f"""
DELETE FROM facts WHERE expires < {{now}};
DELETE FROM texts WHERE key NOT IN (SELECT key FROM facts WHERE kind = '{ARTICLE}');
"""


class LiveCache:
    """Facts have an age. An article has at most one text, which stays while the wiki is known to show it.

    Keys are hashed, since a title that turns out to be no article may be a person's name or note from a trace.
    """

    def __init__(self, cache_dir: Path, api_url: str) -> None:
        self.folder = cache_dir / "live" / _hashed(api_url)
        """For what is made of this wiki's texts."""
        self._path = self.folder.with_name(f"{self.folder.name}-{VERSION}.sqlite")
        try:
            self._open()
        except TemporaryError:  # it was damaged, and is gone now
            self._open()

    def get(self, kind: str, keys: Iterable[str], max_age: float = math.inf) -> dict[str, Any]:
        query = "SELECT key, value FROM facts WHERE kind = ? AND saved > ? AND key IN (SELECT value FROM json_each(?))"
        hashed = {_hashed(key): key for key in keys}
        with self._reporting():
            rows = self._database.execute(query, (kind, time.time() - max_age, json.dumps(list(hashed))))
            return {hashed[key]: json.loads(value) for key, value in rows}

    def put(self, kind: str, facts: Mapping[str, object], seconds: float = KEPT_SECONDS) -> None:
        times = time.time(), time.time() + seconds
        rows = [(kind, _hashed(key), json.dumps(value, ensure_ascii=False), *times) for key, value in facts.items()]
        self._change("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", rows)

    def put_texts(self, texts: Iterable[tuple[str, str, str]]) -> None:
        """Each is a title, a SHA-1 and a text."""
        rows = [(_hashed(title), sha1, isal_zlib.compress(text.encode())) for title, sha1, text in texts]
        self._change("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", rows)

    def drop_other_texts(self, sha1s: Mapping[str, str], *, all_there_is: bool = False) -> None:
        """Takes the SHA-1 that each title has now. What the wiki no longer shows may have been removed for a reason."""
        rows = [(_hashed(title), sha1) for title, sha1 in sha1s.items()]
        self._change("DELETE FROM texts WHERE key = ? AND sha1 != ?", rows)
        if all_there_is:
            keys = json.dumps([key for key, _ in rows])
            self._change("DELETE FROM texts WHERE key NOT IN (SELECT value FROM json_each(?))", [(keys,)])

    def sha1s(self, titles: Iterable[str]) -> dict[str, str]:
        """By title, the SHA-1 of each text that the cache holds."""
        query = "SELECT key, sha1 FROM texts WHERE key IN (SELECT value FROM json_each(?))"
        hashed = {_hashed(title): title for title in titles}
        with self._reporting():
            return {hashed[key]: sha1 for key, sha1 in self._database.execute(query, [json.dumps(list(hashed))])}

    def titles_with_text(self) -> list[str]:
        query = "SELECT json_extract(value, '$.title') FROM facts WHERE kind = ? AND key IN (SELECT key FROM texts)"
        with self._reporting():
            return [title for (title,) in self._database.execute(query, [ARTICLE]) if title]

    def text(self, title: str) -> str:
        with self._reporting():
            rows = self._database.execute("SELECT text FROM texts WHERE key = ?", [_hashed(title)]).fetchall()
        if not rows:
            raise TemporaryError(f"another run changed {self._path}: try again")
        return isal_zlib.decompress(rows[0][0]).decode()

    def _change(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        with self._reporting(), self._database:
            self._database.executemany(statement, rows)

    def _open(self) -> None:
        with self._reporting():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # the wiki may be private
            for older in range(VERSION):
                self._path.with_name(self._path.name.replace(f"-{VERSION}.", f"-{older}.")).unlink(missing_ok=True)
            shutil.rmtree(self._path.with_name("indexes"), ignore_errors=True)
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
