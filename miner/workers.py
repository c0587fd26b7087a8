"""Spreads work over the cores. Threads suffice, since Polars, NumPy and isal work outside the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import polars as pl

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# One thread reads the input, and cannot feed more than these.
MOST_WORKERS = 6


def usable_cores() -> int:
    """Polars counts the container's CPU quota, while the standard library counts the whole host."""
    return min(pl.thread_pool_size(), MOST_WORKERS)


def in_order(work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """Like `map`. It reads only a few batches ahead, which bounds memory."""
    workers = usable_cores()
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for batch in batches:
            running.append(pool.submit(work, batch))
            if len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def ahead(items: Iterator[Result]) -> Iterator[Iterator[Result]]:
    """Makes each item in another thread, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as maker:

        def made() -> Iterator[Result]:
            coming = maker.submit(next, items, None)
            while (item := coming.result()) is not None:
                coming = maker.submit(next, items, None)
                yield item

        yield made()
