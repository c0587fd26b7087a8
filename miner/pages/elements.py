"""Streams the XML elements of a dump, whatever its compression."""

from collections.abc import Generator, Iterator
from pathlib import Path

import indexed_bzip2
from lxml import etree
from xopen import xopen

from config.errors import InputError
from miner.files.opening import reading
from miner.progress import Advance

Element = etree._Element

BLOCK_BYTES = 1 << 18
NOT_A_DUMP = "this is not a MediaWiki XML export"


def read_elements(path: Path, advance: Advance, cores: int) -> Generator[Element, None, None]:
    """Each child of the root and each revision, when it is complete."""
    tags = ["{*}siteinfo", "{*}revision", "{*}page", "{*}logitem"]
    parser = etree.XMLPullParser(tag=tags, remove_comments=True, collect_ids=False)
    done = None
    try:
        for block, position in _blocks(path, cores):
            if done is None:
                _check_start(path, block)
            parser.feed(block)
            advance(position - (done or 0))
            done = position
            yield from _reported(parser)
    except etree.XMLSyntaxError as error:
        raise InputError(path, f"the XML is damaged: {error.msg}") from None
    try:
        parser.close()
    except etree.XMLSyntaxError:
        raise InputError(path, "the file is cut off: fetch it again" if done else "the file is empty") from None


def _blocks(path: Path, cores: int) -> Iterator[tuple[bytes, int]]:
    """Decompressed bytes, each with how far the file has been read."""
    with reading(path), path.open("rb") as file:
        if path.suffix.lower() != ".bz2":
            with xopen(file, "rb", threads=0) as stream:
                yield from ((block, file.tell()) for block in iter(lambda: stream.read(BLOCK_BYTES), b""))
            return
        try:
            with indexed_bzip2.open(str(path), cores) as bzip2:
                for block in iter(lambda: bzip2.read(BLOCK_BYTES), b""):
                    yield block, bzip2.tell_compressed() // 8
        except (RuntimeError, ValueError) as error:
            raise (EOFError if "End of file" in str(error) else OSError("this is not sound bzip2 data")) from error


def _reported(parser: etree.XMLPullParser) -> Iterator[Element]:
    return (element for _, element in parser.read_events() if isinstance(element, Element))


def _check_start(path: Path, block: bytes) -> None:
    """Refuses other files at once, and with them any entity declarations."""
    parser = etree.XMLPullParser(["start"], resolve_entities=False, recover=True)
    parser.feed(block)
    root = next(_reported(parser), None)
    if root is None or root.tag.rpartition("}")[2] != "mediawiki":
        raise InputError(path, NOT_A_DUMP)
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(path, f"{NOT_A_DUMP}: it has a DOCTYPE")
