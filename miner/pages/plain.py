"""Reads plain texts, one article a file, with the links between them."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from pathlib import Path

from config.errors import InputError
from miner.files.opening import open_text
from miner.files.pairs import read_pairs
from miner.files.rows import decode_title
from miner.pages.protocol import Page
from miner.progress import Advance
from miner.wikitext.site import Site


def read_texts(texts: Sequence[Path], links: Path, advance: Advance) -> Generator[Page, None, None]:
    site = Site()
    targets = defaultdict(list)
    for source, target in read_pairs(links).iter_rows():
        targets[site.title(source)].append(target)
    files: dict[str, Path] = {}
    for file in texts:
        if (other := files.setdefault(site.title(decode_title(file.stem)), file)) != file:
            raise InputError(file, f"as a wiki title, its name is the same as that of {other.name}")
    if not targets.keys() & files.keys():
        raise InputError(links, "none of its sources has a text in the folder")
    for title, file in files.items():
        size = file.stat().st_size
        yield Page(decode_title(file.stem), _read_text(file) if size else "", links=targets[title])
        advance(size)


def _read_text(file: Path) -> str:
    with open_text(file) as stream:
        return stream.read()
