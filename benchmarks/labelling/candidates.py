"""Gets candidates and their scores from the command, as a user would, so that any release can be measured."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

SCHEMA = pl.Schema(
    {"source": pl.String, "target": pl.String, "anchor": pl.String, "start": pl.Int64, "score": pl.Float64}
)
PAIR = ["source", "target"]
MENTION = [*PAIR, "anchor", "start"]
EVERY_CANDIDATE, ALL_OVER_THE_CUT = 0, 1_000_000
"""Values of `--limit`."""


def scan(command: str, dump: Path, sources: Sequence[str], output: Path, limit: int = EVERY_CANDIDATE) -> pl.DataFrame:
    """It runs in an empty folder, where it finds no settings file."""
    options = "--scan", "--source", "@sources.txt", "--limit", str(limit), "--format", "jsonl"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sources.txt").write_text("".join(f"{source}\n" for source in sources), encoding="utf-8")
        arguments = [command, "suggest", "--pages", str(dump.resolve()), *options]
        output.write_bytes(subprocess.check_output(arguments, cwd=folder))
    return read_candidates(output)


def read_candidates(file: Path) -> pl.DataFrame:
    """Only those with words to link."""
    return pl.read_ndjson(file, schema=SCHEMA).filter(pl.col("anchor") != "")
