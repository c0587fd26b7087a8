"""Opens and reads users' files, so that every way they can be unreadable becomes one short error."""

import codecs
import io
import lzma
import os
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from backports.zstd import ZstdError
from isal import isal_zlib
from xopen import xopen

from config.errors import InputError
from miner.files.limits import Limit, check_expansion
from miner.progress import Advance
from miner.workers import ahead

BLOCK_BYTES = 16 << 20
LONGEST_LINE = 1 << 20
_PIECE = 1 << 18
CONTAINERS = {
    **dict.fromkeys([".7z", ".zip", ".rar", ".tar", ".tgz"], "this is an archive: unpack it, and name what it holds"),
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "this is a spreadsheet: save it as CSV"),
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file and the cause when the block fails to read it."""
    try:
        if path.is_file() and not path.stat().st_size:
            raise InputError(path, "the file is empty")
        if path.is_file() and (advice := CONTAINERS.get(path.suffix.lower())):
            raise InputError(path, advice)
        yield
    except FileNotFoundError:
        advice = ": standard input is /dev/stdin" if path == Path("-") else ""
        raise InputError(path, f"no such file{advice}") from None
    except IsADirectoryError:
        raise InputError(path, "this is a folder, not a file") from None
    except EOFError:
        raise InputError(path, "the file is cut off: fetch it again") from None
    except UnicodeDecodeError:
        raise InputError(path, "this is not UTF-8 text: save it as UTF-8") from None
    except (OSError, zlib.error, isal_zlib.error, lzma.LZMAError, ZstdError) as error:  # type: ignore[misc]
        raise InputError(path, f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def check_readable(path: Path) -> None:
    with reading(path):
        path.stat()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Plain, gzip, bzip2, xz or zstd."""
    with reading(path), xopen(path, "rb", threads=0) as stream:
        yield stream


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """UTF-8 with or without a byte order mark, and with any line end."""
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig")


def read_blocks(
    path: Path, limit: Limit, advance: Advance | None = None, size: int = BLOCK_BYTES
) -> Generator[bytes, None, None]:
    """Blocks of about `size` bytes, in UTF-8 with no byte order mark. Every line ends in a plain line feed.

    `advance` is told of the bytes read from disk, which add up to the file's size.
    """
    with open_bytes(path) as stream, ahead(_whole_lines(path, stream, size)) as blocks:
        position = unpacked = lines = 0
        for block in blocks:
            unpacked += len(block)
            lines += _count_lines(block)
            limit.check(path, unpacked, lines)
            if path.is_file():
                before, position = position, os.lseek(stream.fileno(), 0, os.SEEK_CUR)
                check_expansion(path, position, unpacked)
                if advance:
                    advance(position - before)
            yield block


def _count_lines(block: bytes) -> int:
    """In pieces that stay in the processor's cache, which is several times as quick as `block.count`."""
    text = np.frombuffer(block, np.uint8)
    return sum(int(np.count_nonzero(text[at : at + _PIECE] == ord("\n"))) for at in range(0, len(text), _PIECE))


def _whole_lines(path: Path, stream: BinaryIO, size: int) -> Iterator[bytes]:
    rest, chunks = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8), iter(lambda: stream.read(size), b"")
    if rest.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # As Matomo and Excel's "Unicode text" write.
        rest, chunks = b"", map(str.encode, codecs.iterdecode(chain([rest], chunks), "utf-16"))
    for chunk in chunks:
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
