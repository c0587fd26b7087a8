"""Parses a clickstream file, as Wikimedia published it in any year or as a person saved it again."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import polars as pl

from config.errors import InputError
from miner.files.limits import CLICKSTREAM
from miner.files.opening import read_blocks, reading
from miner.files.rows import refuse_log
from miner.progress import progress
from miner.traces.clickstream.analytics import ADDRESS, WikiAddresses, titled_rows
from miner.traces.demand import PAIR

KINDS = ("link", "other", "external", "redlink")
SEPARATORS = "\t,;|"
# In lower case with underscores, the surest first.
HEADINGS = {
    "source": [
        *("prev", "prev_title", "page_referrer", "previous_page_path", "previous_page_url", "previous_page"),
        *("referrer_url", "referer_url", "full_referrer", "referrer", "referer", "previous", "source_page"),
        *("source_title", "from_page", "source", "from"),
    ],
    "target": [
        *("curr", "curr_title", "page_location", "page_path_query_string", "page_path_and_query_string", "page_url"),
        *("page_path_and_screen_class", "page_path", "target_page", "target_title", "to_page", "target", "resource"),
        *("to", "current", "destination", "next_page", "page", "url", "label"),
    ],
    "kind": ["type", "kind", "link_type"],
    "clicks": [
        *("n", "count", "clicks", "occurrences", "views", "pageviews", "page_views", "screen_page_views", "nb_hits"),
        *("hits", "unique_pageviews", "event_count", "referrals", "visits", "nb_visits", "sessions"),
    ],
}
# The rows must start within this many lines, not counting empty ones.
PREAMBLE_LINES = 20

_FILLED_LINE = re.compile(rb"^[ \t,;|]*[^\s,;|].*\n", re.MULTILINE)
_COUNT_HEADING = re.compile(r"click|view|count|hits|visits|total|readers|(?:^|_)(?:n|num|sum|freq\w*)(?:_|$)")
_NO_COUNT_HEADING = re.compile(r"(?:^|_)(?:id|month|year|date|day|week|rank|row|index|unnamed)(?:_|$)")
_ONLY_AN_ORIGIN = re.compile(
    r"other-[a-z]+$|(?:https?://)?(?:www\.|search\.)?(?:google|bing|duckduckgo|yahoo|yandex|baidu)(?:\.\w{2,3})+/"
)
_NUMBER = re.compile(r"\d[\d.,'’\sEe+]*")

BLOCK_BYTES, SNIFFED_BYTES = 8 << 20, 1 << 17

_TITLES = pl.col(PAIR)
_KIND = pl.Enum(KINDS)
_SOUND = (pl.any_horizontal(pl.col("kind") == kind for kind in KINDS) & (pl.col("clicks") >= 0)).fill_null(False)

_BACKSLASHED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')
_DOUBLED = re.compile(r'"((?:[^"]|"")+)"')
_MANGLED = re.compile(r'([^"\\]*)\\((?:[^"\\]|\\["\\])*")')


@dataclass(frozen=True)
class RowFormat:
    separator: str
    quoted: bool
    """Whether cells follow CSV's quoting. In a published file a quotation mark is part of the title."""
    columns: tuple[str, ...]
    """The keys of HEADINGS, and a made-up name for every other column. `kind` may be missing."""
    addresses: bool = False
    """Whether the cells are web addresses, as in a table from Matomo or Google Analytics, and not titles."""


def find_format(path: Path, block: bytes) -> tuple[RowFormat, int]:
    """The format, and where in the file's first block the rows start."""
    lines = list(islice(_FILLED_LINE.finditer(block), 2 * PREAMBLE_LINES))
    refuse_log(path, [line[0].decode() for line in lines])
    found, start = _find_columns(path, lines)
    rows = [split_cells(line[0].decode(), found.separator, found.quoted) or [] for line in lines if line.end() > start]
    place = found.columns.index("target")
    targets = pl.Series([cells[place].strip() for cells in rows if cells[place:]], dtype=pl.String)
    return replace(found, addresses=2 * targets.str.contains(ADDRESS).sum() > (targets != "").sum()), start


def _find_columns(path: Path, lines: list[re.Match[bytes]]) -> tuple[RowFormat, int]:
    untyped = None
    texts = [line[0].decode().removesuffix("\n") for line in lines]
    for line, text, following in zip(lines[:PREAMBLE_LINES], texts, [*texts[1:], ""], strict=False):
        for separator in SEPARATORS:
            quoted = separator != "\t" or _quotes_everything(text)
            cells, below = (
                [cell.strip() for cell in split_cells(row, separator, quoted) or []] for row in (text, following)
            )
            if columns := _by_heading(path, cells, below):
                return RowFormat(separator, quoted, columns), line.end()
            if columns := _by_content(cells):
                found = RowFormat(separator, quoted, columns), line.start()
                if "kind" in columns:
                    return _directed(path, lines, *found)
                # A title above the rows can look like one without a type: "Clicks, English, 2024".
                untyped = untyped or found
    if not untyped:
        raise InputError(
            path,
            "this is not a clickstream, or its header is not understood: "
            "expected columns called prev, curr, type and n, or referrer, page and views",
        )
    return _directed(path, lines, *untyped)


def _directed(path: Path, lines: list[re.Match[bytes]], found: RowFormat, start: int) -> tuple[RowFormat, int]:
    """For columns that no known heading names. The published order holds only where there is no header at all."""
    rows = [[cell.strip() for cell in split_cells(it[0].decode(), found.separator, found.quoted) or []] for it in lines]
    named = [dict(zip(found.columns, cells, strict=False)) for cells in rows]
    above = sum(line.start() < start for line in lines)
    headers = [row for row in range(above) if all(map(named[row].get, (*PAIR, "clicks")))]
    origins = [side for side in PAIR if any(_ONLY_AN_ORIGIN.match(row.get(side, "")) for row in named[above:])]
    has_spare_column = named[above].get("kind", "other").lower() not in KINDS
    if headers and (len(origins) != 1 or has_spare_column):
        raise InputError(
            path,
            "its header doesn't tell which column readers came from and which they went to: "
            "call the columns referrer, page and views, or prev, curr and n",
        )
    if origins == ["target"]:
        swapped = {"source": "target", "target": "source"}
        found = replace(found, columns=tuple(swapped.get(name, name) for name in found.columns))
    return found, lines[headers[-1]].end() if headers else start


def _quotes_everything(text: str) -> bool:
    return any(f'"{word}"' in text.lower().split() for word in (*KINDS, *HEADINGS["clicks"]))


def split_cells(line: str, separator: str, quoted: bool) -> list[str] | None:
    """None if the line breaks the rules of quoting."""
    if not quoted or '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _by_heading(path: Path, cells: list[str], below: list[str]) -> tuple[str, ...] | None:
    """A count under an unknown heading is known by a word in it, or as the only number in the row `below`."""
    headings = [re.sub(r"\W+", "_", re.sub("(?<=[a-z])(?=[A-Z])", "_", cell).lower()).strip("_") for cell in cells]
    known = {name: [headings.index(word) for word in words if word in headings] for name, words in HEADINGS.items()}
    places = {name: found[0] for name, found in known.items() if found}
    if missing := {"source", "target"} - places.keys():
        # Its rows would pass for those of a file with no header, and the months for titles.
        if len(missing) == 1 and len(cells) == len(below) > 2 and _NO_COUNT_HEADING.search(headings[0]):
            raise InputError(path, f"the header names no {missing.pop()}: call the columns prev, curr and n")
        return None
    if "clicks" not in places:
        rest = [place for place, heading in enumerate(headings) if heading and place not in places.values()]
        rest = [place for place in rest if not _NO_COUNT_HEADING.search(headings[place])]
        named = [place for place in rest if _COUNT_HEADING.search(headings[place])]
        numbers = [place for place in rest if below[place:] and _NUMBER.fullmatch(below[place])]
        counts = [place for place in numbers if place in named] or numbers or named
        if len(counts) > 1:
            raise InputError(path, f"columns {counts[0] + 1} and {counts[1] + 1} could each be the count: call one n")
        if not counts:
            return None
        places["clicks"] = counts[0]
    return _named(places, len(cells))


def _by_content(cells: list[str]) -> tuple[str, ...] | None:
    """The published order, perhaps after a column of row numbers and before empty ones."""
    filled = [place for place, cell in enumerate(cells) if cell]
    if len(filled) < 3:
        return None
    if cells[filled[-1]] in KINDS and filled[-1] + 1 < len(cells):
        filled.append(filled[-1] + 1)  # the count is empty
    kind, clicks = cells[filled[-2]], cells[filled[-1]]
    known_kind = len(filled) > 3 and kind.lower() in KINDS
    # Either is enough, so that a first row with one bad cell is reported, not skipped as a title.
    # No title starts with a small letter, so a type in the place of one means that a column is missing.
    if not (known_kind or (_NUMBER.fullmatch(clicks) and kind not in KINDS)):
        return None
    typed = known_kind or (len(filled) == 4 and not cells[filled[0]].isdigit())
    names = ["source", "target", "kind", "clicks"] if typed else ["source", "target", "clicks"]
    extra = filled[: -len(names)]
    if len(extra) > 1 or not all(cells[place].isdigit() for place in extra):
        return None
    return _named(dict(zip(names, filled[-len(names) :], strict=True)), len(cells))


def _named(places: dict[str, int], width: int) -> tuple[str, ...]:
    names = {place: name for name, place in places.items()}
    return tuple(names.get(place, f"column {place + 1}") for place in range(width))


@contextmanager
def open_rows(path: Path, wiki: WikiAddresses) -> Iterator[tuple[RowFormat, Iterator[pl.DataFrame]]]:
    """Frames of `source`, `target`, `kind` and `clicks`. Titles have underscores, and may be quoted or null."""
    with (
        progress(f"Reading {path.name}", path.stat().st_size) as advance,
        closing(read_blocks(path, CLICKSTREAM, advance, BLOCK_BYTES)) as blocks,
    ):
        first = next(blocks, b"")
        with reading(path):
            row_format, start = find_format(path, first)
        frames = _frames(path, row_format, chain([first[start:]], blocks), first.count(b"\n", 0, start) + 1)
        yield row_format, titled_rows(path, frames, wiki) if row_format.addresses else frames


def has_addresses(path: Path) -> bool:
    """Reads only the file's start."""
    with closing(read_blocks(path, CLICKSTREAM, size=SNIFFED_BYTES)) as blocks, reading(path):
        return find_format(path, next(blocks, b""))[0].addresses


def _frames(path: Path, row_format: RowFormat, blocks: Iterator[bytes], line: int) -> Iterator[pl.DataFrame]:
    for block in filter(None, blocks):
        rows = _as_published(row_format, block)
        if rows is not None:
            line += rows.height
            yield rows
            continue
        cells = _regular_cells(row_format, block, {})
        rows = _cells_by_line(path, row_format, block, line) if cells is None else cells.with_row_index("line", line)
        rows = rows.select("line", *(name if name in rows else pl.lit("other").alias(name) for name in HEADINGS))
        # An analytics table also has totals, notes and "(not set)".
        yield _tidy(path, rows.filter(pl.col("target").str.contains(ADDRESS)) if row_format.addresses else rows)
        line += block.count(b"\n")


def _as_published(row_format: RowFormat, block: bytes) -> pl.DataFrame | None:
    """None unless every row is sound as it stands. Published files have no white space in their cells."""
    if "kind" not in row_format.columns or b" " in block or (row_format.quoted and b"\t" in block):
        return None
    rows = _regular_cells(row_format, block, {"clicks": pl.Int32()})
    if rows is None or rows["clicks"].has_nulls() or (rows["clicks"] < 0).any():
        return None
    kinds = rows["kind"].cast(_KIND, strict=False)
    return None if kinds.has_nulls() else rows.replace_column(rows.get_column_index("kind"), kinds)


def _regular_cells(row_format: RowFormat, block: bytes, types: Mapping[str, pl.DataType]) -> pl.DataFrame | None:
    """None unless each line is one plain row."""
    if block.startswith(b"\n") or (row_format.quoted and b' "' in block):
        return None
    try:
        cells = pl.read_csv(
            block,
            has_header=False,
            separator=row_format.separator,
            quote_char='"' if row_format.quoted else None,
            schema={name: types.get(name, pl.String()) for name in row_format.columns},
        )
    except pl.exceptions.PolarsError:
        return None
    return None if row_format.quoted and cells.height != block.count(b"\n") else cells


def _cells_by_line(path: Path, row_format: RowFormat, block: bytes, first_line: int) -> pl.DataFrame:
    """Slow, but it can name the line that is wrong."""
    with reading(path):
        lines = block.decode().split("\n")[:-1]
    rows, width = [], len(row_format.columns)
    for number, line in filter(itemgetter(1), enumerate(lines, first_line)):
        cells = split_cells(line, row_format.separator, row_format.quoted)
        if cells is None:
            raise InputError(path, f"line {number}: a quotation mark is not closed at the end of its cell")
        if any(map(str.strip, cells[width:])) and cells[row_format.columns.index("target")].strip():
            raise InputError(path, f"line {number}: there are too many cells")
        rows.append([number, *(cell or None for cell in cells[:width]), *[None] * (width - len(cells))])
    return pl.DataFrame(rows, {"line": pl.UInt32, **dict.fromkeys(row_format.columns, pl.String)}, orient="row")


def _tidy(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Undoes what spreadsheets and people do to cells, and drops empty rows and repeated headers."""
    written = pl.col("clicks")
    rows = (
        rows.with_columns(pl.col(*HEADINGS).str.strip_chars().replace("", None))
        .filter(pl.any_horizontal(_TITLES.is_not_null(), written.is_not_null()))
        .filter(~(_is_heading("source") & _is_heading("target") & written.str.contains(r"^\D")).fill_null(False))
        .with_columns(
            _TITLES.str.replace_all(r"\s", "_").str.normalize("NFC"),
            pl.col("kind").str.to_lowercase(),
            written=written,
            clicks=_whole_number(written),
        )
    )
    for row in rows.filter(~_SOUND).head(1).iter_rows(named=True):
        raise InputError(path, f"line {row['line']}: {_fault(row['kind'], row['written'])}")
    return rows.select(*HEADINGS).cast({"kind": _KIND})


def _is_heading(name: str) -> pl.Expr:
    return pl.col(name).str.to_lowercase().str.strip_chars_start("# ").str.replace_all(" ", "_").is_in(HEADINGS[name])


def _whole_number(written: pl.Expr) -> pl.Expr:
    # Counts are whole, so a mark before three digits can only group thousands.
    grouped = written.str.contains(r"^\d{1,3}([.,'’\s]\d{3})+$")
    plain = pl.when(grouped).then(written.str.replace_all(r"\D", "")).otherwise(written.str.replace(",", "."))
    number = plain.cast(pl.Float64, strict=False)
    return pl.when(number == number.floor()).then(number).cast(pl.Int32, strict=False)


def _fault(kind: str | None, clicks: str | None) -> str:
    if kind is None or clicks is None:
        return "a cell is missing. Each row needs prev, curr, type and n: is the file cut off?"
    if kind not in KINDS:
        return f"the type is not one of {', '.join(KINDS)}"
    return "the count is not a whole number from 0 to 2 billion"


def unquote(written: str) -> str:
    """The title, whoever quoted it. Before 2024-03 nobody did, and `"Heroes"` is a title with its marks."""
    # A CSV reader that knows no backslashes swallows the opening mark and the first escaped one.
    if mangled := _MANGLED.fullmatch(written):
        written = '"{}\\"{}'.format(*mangled.groups())
    if (quoted := _BACKSLASHED.fullmatch(written)) and '"' in quoted[1]:
        return re.sub(r"\\(.)", r"\1", quoted[1])
    # Spreadsheets quote a title with a mark or a comma in it.
    if (quoted := _DOUBLED.fullmatch(written)) and ('"' in quoted[1] or "," in quoted[1]):
        cell = quoted[1].replace('""', '"')
        return unquote(cell) if "\\" in cell else cell
    return written
