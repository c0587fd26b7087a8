"""Times whole commands. Each benchmark module has `run(bench) -> Iterator[Result]`."""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

DESIRELINES = str(Path(sys.executable).with_name("desirelines"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """Peak resident memory, child processes included."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.gigabytes:.2f} GB"


class Result(NamedTuple):
    what: str
    figure: str


@dataclass(frozen=True)
class Bench:
    scratch: Path
    """Kept between runs, for generated inputs that take long to make."""
    data: Path | None
    """The real data, if the REAL_DATA variable names it."""

    def cold(self, *command: str | Path, output: Path | None = None) -> Cost:
        """Runs a command with an empty cache."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as cache:
            return measure(*command, cache=Path(cache), output=output)


def measure(*command: str | Path, cache: Path, output: Path | None = None) -> Cost:
    with (output or Path(os.devnull)).open("wb") as out, tempfile.TemporaryFile() as errors:
        started, peak = time.perf_counter(), 0
        child = subprocess.Popen(
            command, stdout=out, stderr=errors, env=os.environ | {"DESIRELINES_CACHE_DIR": str(cache)}
        )
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, _peak_bytes(child.pid))
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        _, status, usage = ended
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.stderr.buffer.write(errors.read())
            raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9)


def _peak_bytes(pid: int) -> int:
    """From Linux's own high-water marks. `ru_maxrss` would start from this process's peak."""
    try:
        process = Path("/proc", str(pid))
        peak = re.search(r"VmHWM:\s*(\d+) kB", (process / "status").read_text())
        children = (process / "task" / str(pid) / "children").read_text().split()
        # Until it starts its own program, a child shows its parent's memory.
        own = (process / "cmdline").read_bytes()
        children = [child for child in children if Path("/proc", child, "cmdline").read_bytes() != own]
    except OSError:  # it has just ended
        return 0
    return (int(peak[1]) * 1024 if peak else 0) + sum(_peak_bytes(int(child)) for child in children)
