"""Opens users' files, so that every way they can be unreadable becomes one short error."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from backports.zstd import ZstdError
from isal import isal_zlib
from xopen import xopen

from config.errors import InputError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file and the cause when the block fails to read it."""
    try:
        if path.is_file() and not path.stat().st_size:
            raise InputError(path, "the file is empty")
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
