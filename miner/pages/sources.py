"""Tells what the paths given as `pages` are, and checks that together they make one whole wiki."""

import re
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from config.errors import InputError, SettingsError
from miner.files import open_text, reading
from miner.pages.dump import read_articles, read_site
from miner.pages.protocol import Page
from miner.pairs import read_pairs
from miner.progress import Advance
from miner.rows import decode_title
from miner.site import Site

DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+)?(\.(bz2|gz|xz|zst))?$", re.IGNORECASE)
SHARD_NAME = re.compile(r"\w+-\d{4}-\d\d-\d\d-p\d+\w+\.xml\.bz2")
DUMP_KIND = re.compile(r"^\w+-(\d{8}|latest)-[a-z-]+")
CHECKSUMS = "SHA256SUMS"


@dataclass(frozen=True)
class Source:
    site: Site
    files: Sequence[Path]
    """Everything that `read` reads."""
    read: Callable[[Advance], Generator[Page, None, None]]


def find_source(paths: Sequence[Path], links: Path | None) -> Source:
    dumps: list[Path] = []
    texts: list[Path] = []
    for path in paths:
        if not path.is_dir():
            dumps.append(path)
            continue
        files = _files_in(path)
        if links is None and (found := [file for file in files if DUMP_NAME.search(file.name)]):
            _check_folder_of_dumps(path, found)
            dumps += found
        elif found := [file for file in files if file.suffix.lower() == ".txt" and file.resolve() != _real(links)]:
            texts += found
        else:
            raise InputError(path, f"the folder holds no {'.txt files' if links else 'XML dumps or .txt files'}")
    if links is None and not texts:
        return _dump_source(_each_once(dumps))
    if links is None:
        raise SettingsError("a folder of plain texts needs --links, a file of source-tab-target lines")
    if dumps:
        raise SettingsError(f"--links goes with a folder of plain texts, and {dumps[0]} is not one")
    return Source(Site(), [*texts, links], partial(_read_texts, _each_once(texts), links))


def _real(path: Path | None) -> Path | None:
    return path and path.resolve()


def _files_in(folder: Path) -> list[Path]:
    with reading(folder):
        return sorted(file for file in folder.iterdir() if not file.name.startswith("._") and not file.is_dir())


def _each_once(files: Sequence[Path]) -> list[Path]:
    """In an order that doesn't depend on the command line's."""
    return sorted({file.absolute(): file for file in files}.values())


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
    site = read_site(dumps[0])
    for dump in dumps[1:]:
        if (other := read_site(dump).name) != site.name:
            raise InputError(dump, f"this is a dump of {other or 'another wiki'}, unlike {dumps[0]}")
    return Source(site, dumps, partial(_read_dumps, site, dumps))


def _read_dumps(site: Site, dumps: Sequence[Path], advance: Advance) -> Generator[Page, None, None]:
    any_article = False
    for dump in dumps:
        for page in read_articles(dump, site, advance):
            any_article |= page.redirect is None
            yield page
    if not any_article:
        raise InputError(dumps[0], "the dump holds no articles")


def _read_texts(texts: Sequence[Path], links: Path, advance: Advance) -> Generator[Page, None, None]:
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
