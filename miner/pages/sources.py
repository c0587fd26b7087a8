"""Tells what the paths given as `pages` are, and checks that together they make one whole wiki."""

import re
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from config.errors import InputError, SettingsError
from miner.files.opening import check_readable, open_text, reading
from miner.pages.dump import read_articles, read_site
from miner.pages.plain import read_texts
from miner.pages.protocol import Page
from miner.progress import Advance
from miner.wikitext.site import Site

DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+)?(\.(bz2|gz|xz|zst))?$", re.IGNORECASE)
TEXT_NAME = re.compile(r"\.txt$", re.IGNORECASE)
SHARD_NAME = re.compile(r"\w+-\d{4}-\d\d-\d\d-p\d+\w+\.xml\.bz2")
DUMP_KIND = re.compile(r"^\w+-(\d{8}|latest)-[a-z-]+")
CHECKSUMS = "SHA256SUMS"


class Stamp(NamedTuple):
    """Changes whenever the file does."""

    name: str
    size: int
    inode: int
    modified: int
    changed: int


class Source(NamedTuple):
    site: Site
    stamps: Sequence[Stamp]
    """Of every file that `read` reads."""
    read: Callable[[Advance], Generator[Page, None, None]]


def find_source(paths: Sequence[Path], links: Path | None) -> Source:
    for path in paths:
        check_readable(path)
    if links is None:
        return _dump_source(_each_once(file for path in paths for file in _dumps_at(path)))
    texts = _each_once(file for path in paths for file in _texts_at(path, links))
    return Source(Site(), [_stamp(file) for file in [*texts, links]], partial(read_texts, texts, links))


def _each_once(files: Iterable[Path]) -> list[Path]:
    """In an order that doesn't depend on the command line's."""
    return sorted(set(files), key=lambda file: (file.name, file))


def _stamp(file: Path) -> Stamp:
    if not file.is_file():
        check_readable(file)
        raise InputError(file, "this must be a regular file, not a pipe or a folder")
    status = file.stat()
    return Stamp(file.name, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


def _files_in(folder: Path, name: re.Pattern[str]) -> list[Path]:
    with reading(folder):
        # macOS packs a ._ file beside each real one.
        return [file for file in folder.iterdir() if name.search(file.name) and not file.name.startswith("._")]


def _texts_at(folder: Path, links: Path) -> list[Path]:
    if not folder.is_dir():
        raise SettingsError(f"--links goes with a folder of plain texts, and {folder} is not a folder")
    texts = [
        file for file in _files_in(folder, TEXT_NAME) if file.name != links.name or file.resolve() != links.resolve()
    ]
    if not texts:
        raise InputError(folder, "the folder holds no .txt files, which --links goes with")
    return texts


def _dumps_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    dumps = _files_in(path, DUMP_NAME)
    if not dumps and _files_in(path, TEXT_NAME):
        raise SettingsError(f"{path} holds plain texts, which need --links: a file of source-tab-target lines")
    if not dumps:
        raise InputError(path, "the folder holds no XML dumps and no .txt files")
    _check_folder_of_dumps(path, dumps)
    return dumps


def _check_folder_of_dumps(folder: Path, dumps: Sequence[Path]) -> None:
    names = {dump.name for dump in dumps}
    kinds = sorted({kind[0] for name in names if (kind := DUMP_KIND.match(name))})
    if len(kinds) > 1:
        raise InputError(folder, f"the folder holds different dumps ({kinds[0]}, {kinds[1]}): name the files of one")
    if (folder / CHECKSUMS).exists():
        with open_text(folder / CHECKSUMS) as lines:
            listed = {Path(line.split()[-1].lstrip("*")).name for line in lines if line.strip()}
        if missing := sorted(name for name in listed - names if DUMP_NAME.search(name)):
            raise InputError(folder, f"the export is incomplete: {CHECKSUMS} lists {missing[0]}, which is missing")
    elif any(SHARD_NAME.fullmatch(name) for name in names):
        raise InputError(folder, f"the export is unfinished, since it has no {CHECKSUMS} yet")


def _dump_source(dumps: Sequence[Path]) -> Source:
    stamps = [_stamp(dump) for dump in dumps]
    site = read_site(dumps[0])
    for dump in dumps[1:]:
        if (other := read_site(dump).name) != site.name:
            raise InputError(dump, f"this is a dump of {other or 'another wiki'}, unlike {dumps[0]}")
    return Source(site, stamps, partial(_read_dumps, site, dumps))


def _read_dumps(site: Site, dumps: Sequence[Path], advance: Advance) -> Generator[Page, None, None]:
    any_article = False
    for dump in dumps:
        for page in read_articles(dump, site, advance):
            any_article |= page.redirect is None
            yield page
    if not any_article:
        raise InputError(dumps[0], "the dump holds no articles")
