"""Progress on standard error: a bar on a terminal, a few log lines anywhere else."""

import logging
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 30

Advance = Callable[[float], None]
Item = TypeVar("Item")


def progress(task: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Yields a function to call with each amount of work done."""
    return (_bar if sys.stderr.isatty() and log.isEnabledFor(logging.INFO) else _lines)(task, total)


def tracked(task: str, items: Collection[Item]) -> Iterator[Item]:
    """For work that is the same for each item."""
    with progress(task, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def _bar(task: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        bar = bars.add_task(escape(task), total=total)
        yield lambda amount: bars.advance(bar, amount)


@contextmanager
def _lines(task: str, total: float | None) -> Iterator[Advance]:
    log.info("%s", task)
    done, last_line = 0.0, time.monotonic()

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %s", task, f"{done / total:.0%}" if total else f"{done:,.0f}")

    yield advance
