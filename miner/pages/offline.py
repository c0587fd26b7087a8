"""Pages from files: XML dumps that together make one whole wiki, or a folder of plain texts."""

import logging
import re
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing
from functools import cache, cached_property, partial
from itertools import count, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from config.errors import InputError, SettingsError
from config.rules import rules_for
from config.settings import InputSettings
from miner.files.cache import Cache, CacheKey, digest
from miner.files.limits import MEGABYTE, PAGE_BYTES
from miner.files.opening import check_readable, open_text, reading
from miner.pages import groups
from miner.pages.build import write_index
from miner.pages.columns import ColumnWriter, hashing
from miner.pages.corpus import Corpus, Page
from miner.pages.dump import find_pages, read_pages, read_site
from miner.pages.languages import COUNTERPARTS, TABLE_NAME, prefix_of, tabled_language_links, written_language_links
from miner.pages.pairs import read_pairs
from miner.pages.scope import Titles
from miner.pages.templates import TemplateLinks
from miner.progress import Advance, progress
from miner.records import Document, Pair
from miner.wikitext.links import link_trail
from miner.wikitext.site import Site, decode_title

log = logging.getLogger(__name__)

DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+)?(\.(bz2|gz|xz|zst))?$", re.IGNORECASE)
TEXT_NAME = re.compile(r"\.txt$", re.IGNORECASE)
SHARD_NAME = re.compile(r"\w+-\d{4}-\d\d-\d\d-p\d+\w+\.xml\.bz2")
DUMP_KIND = re.compile(r"^\w+-(\d{8}|latest)-[a-z-]+")
# Such as enwiki-20260101-pages-articles3.xml-p151574p311329.bz2: the dump, the part's number, and its range of pages.
PART_NAME = re.compile(r"(\w+-(?:\d{8}|latest)-pages-[a-z-]+)(\d+)\.xml(?:-p(\d+)p(\d+))?(?:\.\w+)?")
CHECKSUMS, CHECKSUMS_OF_PARTS = "SHA256SUMS", re.compile(r"-(md5|sha1)sums\.txt$")
SAMPLED_PAGES = 500

# Raise it whenever the same input would give another index.
FORMAT = 11
INDEX, ENTRY_NAME = "index", re.compile(r"(\w*)-[0-9a-f]{24}")
# Training on a newer dump uses two indexes of one wiki.
KEPT_FOR_A_WIKI = 2
SMALL_BYTES = 1_000_000_000
UNUSED_SECONDS = 60 * 24 * 3600


class Stamp(NamedTuple):
    """Changes whenever the file does."""

    name: str
    size: int
    version: CacheKey


class PageFiles(NamedTuple):
    site: Site
    stamps: Sequence[Stamp]
    """Of every file that `read` reads."""
    read: Callable[[Advance], Generator[Page, None, None]]
    dumps: Sequence[Path] = ()
    language_tables: Sequence[Path] = ()


def open_offline(settings: InputSettings) -> "OfflinePages":
    """Checks the files at once, and indexes them when the corpus is first needed."""
    return OfflinePages(find_page_files(settings), settings.cache_dir)


class OfflinePages:
    def __init__(self, files: PageFiles, cache_dir: Path) -> None:
        self.site = files.site
        self._files = files
        self._cache = Cache(cache_dir / "indexes")
        self._language_links = cache(self._read_language_links)

    def whole(self) -> Corpus:
        return self._whole

    def corpus(self, titles: Iterable[str]) -> Corpus:
        return self._whole

    def documents(self, titles: Collection[str]) -> dict[str, Document]:
        ids = self._whole.ids(pl.Series(list(titles), dtype=pl.String)).tolist()
        return {title: self._whole.document(page) for title, page in zip(titles, ids, strict=True) if page >= 0}

    def drafts(self, titles: Collection[str]) -> list[Document]:
        """The index holds only articles, so the dump is read again."""
        found = (page for dump in self._files.dumps for page in find_pages(dump, self.site, titles))
        return list({page.title: Document(page.title, page.text) for page in found}.values())

    def article_titles(self, titles: pl.Series) -> pl.Series:
        return self._whole.article_titles(titles)

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        return self._template_links.linked(pairs) if pairs else set()

    def linked_by(self, draft: Document) -> set[str]:
        return self._titles(self._template_links.of(draft))

    def language_links(self, other: Site, titles: Collection[str] | None) -> pl.DataFrame:
        return self._language_links(prefix_of(other))

    def _read_language_links(self, prefix: str) -> pl.DataFrame:
        corpus, tables = self._whole, self._files.language_tables

        def write(folder: Path) -> None:
            # The index doesn't keep the pages' numbers, so the dump is read again.
            others = tabled_language_links(tables, prefix)
            pages = self._files.read(lambda _: None) if others else ()
            rows = [(page.title, others[page.number]) for page in pages if page.number in others]
            tabled = pl.DataFrame(rows, COUNTERPARTS, orient="row").filter(
                pl.col("title").is_in(corpus.titles.implode())
            )
            written = written_language_links(map(corpus.document, range(len(corpus.titles))), prefix)
            pl.concat([tabled, written]).write_ipc(folder / "links.arrow")

        folder = corpus.derived("languages", [prefix, list(map(_stamp, tables))], write)
        assert folder
        return pl.read_ipc(folder / "links.arrow")

    def categories(self, titles: Collection[str]) -> dict[str, list[str]]:
        return {}

    def views(self, titles: Sequence[str]) -> dict[str, int]:
        return {}

    def redirects_to(self, articles: Collection[str]) -> set[str]:
        ids = pl.Series(self._whole.ids(pl.Series(list(articles), dtype=pl.String)))
        return set(self._whole.redirects.filter(pl.col("id").is_in(ids.implode()))["title"])

    def in_category(self, title: str, depth: int) -> set[str]:
        return self._titles(groups.in_category(self._whole, title, depth))

    def with_template(self, title: str) -> set[str]:
        return self._titles(groups.with_template(self._whole, title))

    def orphans(self, among: Titles | None) -> set[str]:
        return self._titles(np.flatnonzero(self._whole.inlinks == 0)) - {self.site.main_page}

    def dead_ends(self) -> set[str]:
        return self._titles(np.flatnonzero(np.diff(self._whole.links.indptr) == 0))

    def created_within(self, days: int) -> set[str]:
        if (ids := groups.created_within(self._whole, days)) is None:
            raise SettingsError("these pages don't tell when an article was created: use --wiki without --pages")
        return self._titles(ids)

    def _titles(self, ids: NDArray[np.integer]) -> set[str]:
        return set(self._whole.titles.gather(ids))

    @cached_property
    def _template_links(self) -> TemplateLinks:
        return TemplateLinks(self._whole)

    @cached_property
    def _whole(self) -> Corpus:
        return Corpus(self.site, self._cache.derived(index_name(self._files), INDEX, self._build), self._cache)

    def _build(self, draft: Path) -> None:
        draft.mkdir()
        if others := ", ".join(filter(None, self.site.content_namespaces.values())):
            log.info("Also taking %s for articles. For a dump, content_namespaces changes that", others)
        writer, size = ColumnWriter(draft), sum(stamp.size for stamp in self._files.stamps)
        with progress("Indexing the pages", size) as advance, closing(self._files.read(advance)) as pages:
            write_index(self.site, pages, writer)
        writer.sync()
        _prune(self._cache, draft.parent)


def sample_pages(settings: InputSettings) -> None:
    """Reads the first pages as indexing would, and raises what it would."""
    with closing(find_page_files(settings).read(lambda _: None)) as pages:
        deque(islice(pages, SAMPLED_PAGES), maxlen=0)


def index_name(files: PageFiles) -> str:
    rules = rules_for(files.site.language)
    syntax = (
        (rules.dotless_i, rules.two_scripts, sorted(rules.my_language_pages)),
        (files.site.is_wikipedia, sorted(rules.language_names)),
        link_trail(files.site).pattern,
        sorted(files.site.namespaces.items()),
        sorted(files.site.content_namespaces),
    )
    wiki = re.sub(r"\W", "_", files.site.name, flags=re.ASCII)[:64]
    return f"{wiki or 'pages'}-{digest([FORMAT, hashing(), syntax, files.stamps])}"


def _prune(cache: Cache, new: Path) -> None:
    """Each wiki keeps its last used indexes, and older ones while they are small. What a killed run left goes."""
    kept: dict[str, list[int]] = {}
    for folder, last_used, size in sorted(cache.entries(), key=lambda entry: entry.folder != new):
        if name := ENTRY_NAME.fullmatch(folder.name):
            sizes = kept.setdefault(name[1], [])
            if whole := folder == new or (folder / INDEX).exists():
                sizes.append(size)
            too_many = len(sizes) > KEPT_FOR_A_WIKI and sum(sizes) > SMALL_BYTES
            if too_many or not whole or time.time() - last_used > UNUSED_SECONDS:
                cache.remove(folder.name)


def find_page_files(settings: InputSettings) -> PageFiles:
    paths, links = settings.pages, settings.links
    for path in paths:
        check_readable(path)
    if links is None:
        tables = [path for path in paths if TABLE_NAME.search(path.name)]
        if not (dumps := _each_once(file for path in paths if path not in tables for file in _dumps_at(path))):
            raise InputError(tables[0], "it holds only language links: also name the wiki's XML dump with --pages")
        if not tables and (dump := DUMP_KIND.match(dumps[0].name)):
            tables = sorted(dumps[0].parent.glob(f"{dump[0].partition(dump[1])[0]}{dump[1]}-langlinks.sql*"))[:1]
        return _dump_files(dumps, settings.content_namespaces)._replace(language_tables=tables)
    texts = _each_once(file for path in paths for file in _texts_at(path, links))
    return PageFiles(Site(), [_stamp(file) for file in [*texts, links]], partial(read_texts, texts, links))


def _each_once(files: Iterable[Path]) -> list[Path]:
    """In an order that doesn't depend on the command line's."""
    return sorted(set(files), key=lambda file: (file.name, file))


def _stamp(file: Path) -> Stamp:
    if not file.is_file():
        check_readable(file)
        raise InputError(file, "this must be a regular file, not a pipe or a folder")
    status = file.stat()
    return Stamp(file.name, status.st_size, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))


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
        if missing := sorted(name for name in _listed_in(folder / CHECKSUMS) - names if DUMP_NAME.search(name)):
            raise InputError(folder, f"the export is incomplete: {CHECKSUMS} lists {missing[0]}, which is missing")
    elif any(SHARD_NAME.fullmatch(name) for name in names):
        raise InputError(folder, f"the export is unfinished, since it has no {CHECKSUMS} yet")
    if part := _missing_part(dumps):
        raise InputError(folder, f"the dump lacks {part}: fetch it, or name each file to read only these")


def _listed_in(checksums: Path) -> set[str]:
    with open_text(checksums) as lines:
        return {Path(line.split()[-1].lstrip("*")).name for line in lines if line.strip()}


def _missing_part(dumps: Sequence[Path]) -> str | None:
    """Names a part that the numbers skip, or that a list of checksums beside the parts has."""
    parts = [part for dump in dumps if (part := PART_NAME.fullmatch(dump.name))]
    if not parts:
        return None
    numbers = {int(part[2]) for part in parts}
    if (skipped := next(number for number in count(1) if number not in numbers)) < max(numbers):
        return f"part {skipped}"
    # One number may have several files. Between numbers, Wikimedia's ranges don't always meet.
    ranges = sorted((int(part[2]), int(part[3]), int(part[4])) for part in parts if part[3])
    for (number, _, end), (following, start, _) in pairwise(ranges):
        if number == following and start > end + 1:
            return f"the file with pages {end + 1} to {start - 1}"
    for checksums in _files_in(dumps[0].parent, CHECKSUMS_OF_PARTS):
        for listed in filter(None, map(PART_NAME.fullmatch, sorted(_listed_in(checksums)))):
            if listed[1] == parts[0][1] and listed.groups() not in [part.groups() for part in parts]:
                return listed[0]
    return None


def _dump_files(dumps: Sequence[Path], content_namespaces: Sequence[str] | None) -> PageFiles:
    stamps = [_stamp(dump) for dump in dumps]
    if part := _missing_part(dumps):
        log.warning("The dump lacks %s, so its articles and their links are unknown", part)
    site = read_site(dumps[0], content_namespaces)
    for dump in dumps[1:]:
        if (other := read_site(dump).name) != site.name:
            raise InputError(dump, f"this is a dump of {other or 'another wiki'}, unlike {dumps[0]}")
    return PageFiles(site, stamps, partial(_read_dumps, site, dumps), dumps)


def _read_dumps(site: Site, dumps: Sequence[Path], advance: Advance) -> Generator[Page, None, None]:
    any_article = False
    for dump in dumps:
        for page in read_pages(dump, site, advance):
            any_article |= page.redirect is None and page.namespace in site.content_namespaces
            yield page
    if not any_article:
        raise InputError(dumps[0], "the dump holds no articles")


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
        if len(text := stream.read(PAGE_BYTES + 1)) > PAGE_BYTES:
            raise InputError(file, f"this is too large: the limit for a page is {PAGE_BYTES // MEGABYTE} MB")
        return text
