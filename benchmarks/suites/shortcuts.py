"""The miner's unusual pieces of code, each beside the plain way to do its job, on made-up data."""

import io
import time
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote

import numpy as np
import polars as pl

from benchmarks.measure import Bench, Result
from miner.pages import terms
from miner.pages.columns import find_keys
from miner.traces.clickstream.convert import Cells, TitleNumbers, hashes_of
from miner.traces.logs import formats, urls
from miner.traces.logs.events import CRAWLER

Job = Callable[[], object]
MILLION = 1_000_000


def run(bench: Bench) -> Iterator[Result]:
    for case in (
        _numbering_titles,
        _counting_words,
        _strongest_words,
        _finding_keys,
        _decoding,
        _distinct_values,
    ):
        ours, plain = map(_cpu_seconds, case(np.random.default_rng(0)))
        yield Result(case.__doc__ or "", f"{ours:.2f} CPU s, against {plain:.2f}")


def _cpu_seconds(job: Job) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def _titles(numbers: np.ndarray) -> pl.Series:
    return "Title_number_" + pl.Series(numbers).cast(pl.String)


def _numbering_titles(random: np.random.Generator) -> tuple[Job, Job]:
    """Numbering 10 million cells of 2 million titles: our hash table, against Polars' Categorical"""
    blocks = [_titles(random.integers(2 * MILLION, size=200_000)) for _ in range(50)]

    def ours() -> None:
        table = TitleNumbers(io.BytesIO(), 2 * MILLION)
        for block in blocks:
            table.number(Cells(block, np.arange(len(block)), hashes_of(block)))

    titles = pl.Categorical(pl.Categories.random())
    return ours, lambda: [block.cast(titles) for block in blocks]


def _counting_words(random: np.random.Generator) -> tuple[Job, Job]:
    """Counting the words of 20 MB: as integers, against Polars' strings"""
    words = pl.Series(random.zipf(1.2, 3 * MILLION) % 100_000).cast(pl.String) + "word"
    texts = pl.Series([part.str.join(" ").item() for part in (words.slice(n * 1000, 1000) for n in range(3000))])
    found = pl.col("text").str.to_lowercase().str.extract_all(r"\w\w+")
    rows = texts.to_frame("text").with_row_index()
    return (
        lambda: [terms.count_words(texts.slice(start, 500)) for start in range(0, len(texts), 500)],
        lambda: rows.with_columns(found).explode("text").group_by("index", pl.col("text").str.head(8).hash()).len(),
    )


def _strongest_words(random: np.random.Generator) -> tuple[Job, Job]:
    """Choosing among 5 million weighted words: one packed sort, against a rank in each text"""
    texts, columns = np.arange(5 * MILLION) // 500, random.integers(MILLION, size=5 * MILLION, dtype=np.int32)
    strengths = random.random(len(texts), np.float32)
    rows = pl.DataFrame({"text": texts, "strength": strengths})
    return (
        lambda: terms._strongest(texts, columns, strengths, 57),
        lambda: rows.select(pl.col("strength").rank("ordinal", descending=True).over("text") <= 57),
    )


def _finding_keys(random: np.random.Generator) -> tuple[Job, Job]:
    """Finding 2 million titles among 18 million: in sorted order, against as they come"""
    known = np.sort(random.integers(2**63, size=18 * MILLION, dtype=np.uint64))
    wanted = random.choice(known, 2 * MILLION)
    return lambda: find_keys(known, wanted), lambda: np.searchsorted(known, wanted)


def _decoding(random: np.random.Generator) -> tuple[Job, Job]:
    """Decoding 200,000 Russian addresses: in one call, against one `unquote` each"""
    written = quote("Заголовок_статьи_") + _titles(np.arange(200_000))
    return lambda: urls._decode(written), lambda: pl.Series(list(map(unquote, written)))


def _distinct_values(random: np.random.Generator) -> tuple[Job, Job]:
    """Testing a million user agents: each different one once, against all"""
    agents = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 " + _titles(random.integers(500, size=MILLION))
    return lambda: formats.for_each_value(agents, lambda few: few.str.contains(CRAWLER)), lambda: agents.str.contains(
        CRAWLER
    )
