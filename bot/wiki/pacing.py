"""Keeps requests apart in time."""

import math
import time


class Pace:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last = -math.inf

    def wait(self) -> None:
        if (remaining := self._last + self._seconds - time.monotonic()) > 0:
            time.sleep(remaining)

    def mark(self) -> None:
        self._last = time.monotonic()
