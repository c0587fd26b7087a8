"""Keeps indexes between runs."""

import hashlib
import json
import logging
import os
import re
import shutil
import time
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from config.errors import InputError
from miner.pages.build import write_index
from miner.pages.columns import ColumnWriter
from miner.pages.corpus import Corpus
from miner.pages.sources import Source
from miner.progress import progress
from miner.wikitext.links import link_trail

log = logging.getLogger(__name__)

# Raise it whenever the same input would give other files.
FORMAT = 3
# Training on a newer dump uses two indexes of one wiki.
KEPT_FOR_A_WIKI = 2
SMALL_BYTES = 1_000_000_000
UNUSED_SECONDS = 60 * 24 * 3600
INDEX_NAME = re.compile(r"(\w*)-[0-9a-f]{24}")


def cached_corpus(source: Source, cache_dir: Path) -> Corpus:
    """Builds the index unless there is one for these very files."""
    folder = cache_dir / "indexes" / _index_name(source)
    if corpus := _open(source, folder):
        return corpus
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _wait_for(FileLock(folder.parent / "lock")):
            if corpus := _open(source, folder):
                return corpus
            _build(source, folder)
            _prune(folder.parent)
            return Corpus(source.site, folder, complete=True)
    except OSError as error:
        raise InputError(cache_dir, f"cannot write the index in this cache folder: {error.strerror}") from None


def _index_name(source: Source) -> str:
    # Titles are stored as Polars' hashes, which may change with its version or the platform.
    hashing = pl.__version__, pl.Series(["short", "long" * 100]).hash().to_list()
    syntax = link_trail(source.site).pattern, sorted(source.site.namespaces.items())
    digest = hashlib.sha256(json.dumps([FORMAT, hashing, syntax, source.stamps]).encode()).hexdigest()[:24]
    wiki = re.sub(r"\W", "_", source.site.name, flags=re.ASCII)[:64]
    return f"{wiki or 'pages'}-{digest}"


def _open(source: Source, folder: Path) -> Corpus | None:
    """None if the index is absent or damaged."""
    with suppress(OSError):
        os.utime(folder)
    try:
        return Corpus(source.site, folder, complete=True)
    except (OSError, ValueError, KeyError):
        return None


def _wait_for(lock: FileLock) -> AbstractContextManager[object]:
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another run to finish its index")
        return lock.acquire()


def _build(source: Source, folder: Path) -> None:
    """An index gets its name only when it is whole."""
    draft = folder.with_name("draft")
    for leftover in draft, folder:
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir()
    try:
        writer, size = ColumnWriter(draft), sum(stamp.size for stamp in source.stamps)
        with progress("Indexing the pages", size) as advance, closing(source.read(advance)) as pages:
            write_index(source.site, pages, writer)
        writer.sync()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _prune(indexes: Path) -> None:
    """Each wiki keeps its last used indexes, and older ones while they are small."""
    kept: dict[str, list[int]] = {}
    for folder in sorted(indexes.iterdir(), key=lambda folder: folder.stat().st_mtime_ns, reverse=True):
        if name := INDEX_NAME.fullmatch(folder.name):
            sizes = kept.setdefault(name[1], [])
            sizes.append(sum(file.stat().st_size for file in folder.iterdir()))
            too_many = len(sizes) > KEPT_FOR_A_WIKI and sum(sizes) > SMALL_BYTES
            if too_many or time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
