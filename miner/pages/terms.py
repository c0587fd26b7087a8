"""Turns texts into TF-IDF rows. Words are counted as hashed integers, and never become strings."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from miner.files.spill import Spill
from miner.pages.columns import ColumnWriter, MatrixWriter
from miner.workers import in_order

BUCKET_BITS = 22
BUCKETS = 1 << BUCKET_BITS
# Comparing only the first letters is a stemmer that needs no language. Eight fill a 64-bit integer.
LETTERS_COMPARED = 8

# A character's code is one byte: a gap, a character of a script that is read in pairs, or a letter.
GAP, PAIRED, FIRST_LETTER = 0, 1, 2
PAIRED_SCRIPTS = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
LAST_CODE_POINT = 0xFFFF
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)

# A small wiki keeps nearly every word. A huge one shares this many between its articles, at 8 bytes each.
TERMS_IN_ALL = 400_000_000
MOST_TERMS = 2_000
FEWEST_TERMS = 32
# A word that only a few articles have is mostly a slip or a stray name. One that this many have counts half.
RARE = 5
STRENGTH_BITS = 20


def _braces(depth: int) -> str:
    return r"\{[^{}]*\}" if depth == 1 else rf"\{{(?:[^{{}}]|{_braces(depth - 1)})*\}}"


UNSEEN = "|".join(
    [
        rf"\{{{_braces(7)}\}}",  # templates
        r"<ref(?: [^<>]*[^<>/])?>[^<]*",
        r"</?[a-zA-Z][^<>]*>",
        r"\[\[[^\[\]|]*\|",  # the target of a link that has a label
        r'="[^"\n]*"',  # table styles
        r"://[^\s\[\]<>|]+",
        r"&#?[a-zA-Z0-9]+;",
    ]
)


def without_markup(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(UNSEEN, " ")


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def for_each_point(table: NDArray[np.uint8], points: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """The table's entries, and its last for points beyond it. In parts, since `take` first widens its indices."""
    return np.concatenate([table.take(part, mode="clip") for part in np.array_split(points, len(points) // 50_000 + 1)])


def count_words(texts: pl.Series) -> pl.DataFrame:
    """Columns `row` (the text's place), `bucket` and `count`, sorted by the first two."""
    parts = texts.to_list()
    points = code_points("\n".join(["", *parts, " " * LETTERS_COMPARED]))
    codes = for_each_point(_character_codes(), points)
    text_starts = np.cumsum([len(part) + 1 for part in parts], dtype=np.int64)
    cells = np.concatenate([_cells(*found, text_starts) for found in (_spaced_words(codes), _pairs(points, codes))])
    # Narrower numbers are sorted twice as fast.
    different, counts = np.unique(cells.astype(np.min_scalar_type(len(parts) + 1 << BUCKET_BITS)), return_counts=True)
    columns = {"row": different >> BUCKET_BITS, "bucket": different & (BUCKETS - 1), "count": counts}
    return pl.DataFrame(columns).cast(pl.UInt32)


def _spaced_words(codes: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """Where each word of two or more letters starts, and its first letters as one integer."""
    letters = codes >= FIRST_LETTER
    letters[1:-1] &= letters[:-2] | letters[2:]
    edges = np.flatnonzero(letters[1:] != letters[:-1])
    starts, lengths = edges[::2] + 1, edges[1::2] - edges[::2]
    eight_from = np.ndarray(len(codes) - 7, "<u8", codes, strides=1)
    masks = np.array([256**length - 1 for length in range(LETTERS_COMPARED + 1)], np.uint64)
    return starts, eight_from[starts] & masks.take(lengths, mode="clip")


def _pairs(points: NDArray[np.uint32], codes: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """The same for each two neighbouring characters, in scripts that don't part their words by spaces."""
    paired = codes == PAIRED
    starts = np.flatnonzero(paired[:-1] & paired[1:])
    return starts, points[starts].astype(np.uint64) << np.uint64(32) | points[starts + 1]


def _cells(starts: NDArray[np.intp], words: NDArray[np.uint64], text_starts: NDArray[np.int64]) -> NDArray[np.uint64]:
    """Each word's row and bucket as one integer."""
    words *= GOLDEN_RATIO
    words ^= words >> np.uint64(32)
    words *= GOLDEN_RATIO
    words >>= np.uint64(64 - BUCKET_BITS)
    words_in_text = np.diff(np.searchsorted(starts, text_starts), prepend=0)
    words |= np.repeat(np.arange(len(text_starts), dtype=np.uint64) << np.uint64(BUCKET_BITS), words_in_text)
    return words


@cache
def _character_codes() -> NDArray[np.uint8]:
    """By code point. An alphabet's letters lie close together in Unicode, so a remainder tells them apart."""
    points = pl.int_range(LAST_CODE_POINT + 1, eager=True, dtype=pl.UInt32)
    characters = pl.Series(["\0" if 0xD800 <= point <= 0xDFFF else chr(point) for point in points.to_list()])
    lower = code_points("".join(characters.str.to_lowercase().str.head(1)))
    codes = np.where(characters.str.contains(PAIRED_SCRIPTS), PAIRED, FIRST_LETTER + lower % (256 - FIRST_LETTER))
    return np.where(characters.str.contains(r"[\p{L}\p{M}\p{Nd}]"), codes, GAP).astype(np.uint8)


class MatrixCells(NamedTuple):
    rows: NDArray[np.integer]
    columns: NDArray[np.int32]
    weights: NDArray[np.float32]


def write_terms(texts: Iterable[pl.Series], writer: ColumnWriter) -> None:
    """The matrix `terms`, with a row for each text, and a column for each of so many `words`."""
    with ExitStack() as files:
        counted, holders, articles = Spill(files, writer.folder), np.zeros(BUCKETS, np.int32), 0
        for words, size in in_order(lambda part: (count_words(part), len(part)), texts):
            counted.add(words.with_columns(pl.col("row") + articles))
            np.add.at(holders, words["bucket"].to_numpy(), np.int32(1))
            articles += size
        columns, found_in = np.cumsum(holders > 0, dtype=np.int32) - 1, holders[holders > 0]
        idf = (np.log((articles + 1) / found_in) * found_in / (found_in + RARE)).astype(np.float32)
        most = max(FEWEST_TERMS, min(MOST_TERMS, TERMS_IN_ALL // max(articles, 1)))
        matrix = MatrixWriter(writer, "terms", articles, np.float32)
        for cells in in_order(lambda words: weigh_words(words, columns[words["bucket"]], idf, most), counted):
            matrix.append(*cells)
    matrix.finish()
    writer.facts["words"] = len(idf)
    writer.finish()


def weigh_words(
    words: pl.DataFrame, columns: NDArray[np.int32], column_idf: NDArray[np.float32], most: int
) -> MatrixCells:
    """Rows of unit length from the `most` strongest words of each text. `columns` has each word's column."""
    rows, counts, idf = words["row"].to_numpy(), words["count"].to_numpy().astype(np.float32), column_idf[columns]
    texts = np.cumsum(np.diff(rows, prepend=rows[:1]) > 0, dtype=np.int64)
    kept = np.bincount(texts)[texts] <= most
    long = np.flatnonzero(~kept)
    kept[long] = _strongest(texts[long], columns[long], counts[long] * idf[long], most)
    weights = (1 + np.log(counts[kept])) * idf[kept]
    lengths = np.sqrt(np.bincount(texts[kept], weights * weights)).astype(np.float32)
    return MatrixCells(rows[kept], columns[kept], weights / lengths[texts[kept]])


def _strongest(
    texts: NDArray[np.int64], columns: NDArray[np.int32], strengths: NDArray[np.float32], most: int
) -> NDArray[np.bool_]:
    """Sorts text, weakness and column as one integer, which is many times faster than sorting by three keys."""
    sizes = np.bincount(texts)
    # The bits of positive floats sort as the numbers do.
    weakness = ~strengths.view(np.uint32) >> (32 - STRENGTH_BITS)
    ranks = (texts << STRENGTH_BITS | weakness) << BUCKET_BITS | columns
    last_kept = np.cumsum(sizes) - sizes + np.minimum(sizes, most) - 1
    kept: NDArray[np.bool_] = ranks <= np.repeat(np.sort(ranks)[last_kept], sizes)
    return kept
