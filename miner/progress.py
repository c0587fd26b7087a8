"""Progress on standard error: a bar on a terminal, a few log lines anywhere else."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 30

Advance = Callable[[float], None]


@contextmanager
def progress(task: str, total: float | None = None) -> Iterator[Advance]:
    """Yields a function to call with each amount of work done."""
    show = _bar if sys.stderr.isatty() and log.isEnabledFor(logging.INFO) else _lines
    with show(task, total) as advance:
        yield advance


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
