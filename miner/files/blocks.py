"""Reads a large text file in blocks of whole lines, decompressing one block ahead."""

import codecs
import os
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

from config.errors import InputError
from miner.files.opening import open_bytes
from miner.progress import Advance

BLOCK_BYTES = 16 << 20
LONGEST_LINE = 1 << 20

Item = TypeVar("Item")


def read_blocks(path: Path, advance: Advance | None = None, size: int = BLOCK_BYTES) -> Generator[bytes, None, None]:
    """Blocks of about `size` bytes, with no byte order mark. Every line ends in a plain line feed.

    `advance` is told of the bytes read from disk, which add up to the file's size.
    """
    with open_bytes(path) as stream, ahead(_whole_lines(path, stream, size)) as blocks:
        position = 0
        for block in blocks:
            if advance and path.is_file():
                before, position = position, os.lseek(stream.fileno(), 0, os.SEEK_CUR)
                advance(position - before)
            yield block


@contextmanager
def ahead(items: Iterator[Item]) -> Iterator[Iterator[Item]]:
    """Makes each item in another thread, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as maker:

        def made() -> Iterator[Item]:
            coming = maker.submit(next, items, None)
            while (item := coming.result()) is not None:
                coming = maker.submit(next, items, None)
                yield item

        yield made()


def _whole_lines(path: Path, stream: BinaryIO, size: int) -> Iterator[bytes]:
    rest = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
    while chunk := stream.read(size):
        # A carriage return at the very end may be the first half of a line end.
        if cut := chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1:
            yield _with_line_feeds(rest + memoryview(chunk)[:cut])
            rest = b""
        rest += chunk[cut:]
        if len(rest) > LONGEST_LINE:
            raise InputError(path, f"a line is longer than {LONGEST_LINE >> 20} MB: this is not a file of rows")
    if rest:
        yield _with_line_feeds(rest.removesuffix(b"\n") + b"\n")


def _with_line_feeds(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
