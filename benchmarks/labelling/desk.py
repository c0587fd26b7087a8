"""The folder where labelling is done: sheets for the labellers, the keys that they don't see, and their answers."""

import itertools
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.labelling.candidates import MENTION
from benchmarks.labelling.candidates import SCHEMA as CANDIDATE
from benchmarks.labelling.rows import Rows

SHEET_ROWS, SHEET_CHARACTERS = 250, 95_000
CODES = {"good": ("ok", "yes"), "fair": ("ok", "no")} | {
    fault: (fault, "no") for fault in ("sense", "span", "place", "overlink", "linked")
}
"""Each with its `label` and `valuable`."""
DRAW = ["group", "wiki", "draw"]
KEY = pl.Schema(
    {"sheet": pl.String, "number": pl.Int64, "is_second": pl.Boolean, "stratum": pl.String, "weight": pl.Float64}
    | dict.fromkeys(DRAW, pl.String)
    | CANDIDATE
)
ANSWER = re.compile(r"(\d+)[.:]?[ \t]+([a-z]+)")


class AnswerError(click.ClickException):
    pass


@dataclass(frozen=True)
class Desk:
    folder: Path

    def keys(self) -> pl.DataFrame:
        keys = [pl.read_ndjson(file, schema=KEY) for file in sorted(self.folder.glob("keys/*.jsonl"))]
        return pl.concat([pl.DataFrame(schema=KEY), *keys])

    def hand_out(self, drawn: pl.DataFrame, rows: Rows, language: str, random: np.random.Generator) -> list[str]:
        """Writes the rows, shuffled, on sheets whose names tell only the language. Gives those names."""
        drawn = drawn[random.permutation(len(drawn))]
        lines = [rows.line(*mention) for mention in drawn.select(MENTION).iter_rows()]
        for count in itertools.count(math.ceil(len(lines) / SHEET_ROWS)):
            sheets = np.array_split(np.arange(len(lines)), count)
            texts = ["".join(f"{number} {lines[row]}\n" for number, row in enumerate(sheet, 1)) for sheet in sheets]
            if max(map(len, texts)) < SHEET_CHARACTERS:
                break
        for name in ("sheets", "keys", "answers"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        possible = (f"{language}-{number:03}" for number in itertools.count(1))
        free = (name for name in possible if not (self.folder / f"keys/{name}.jsonl").exists())
        names = list(itertools.islice(free, count))
        for name, sheet, text in zip(names, sheets, texts, strict=True):
            key = drawn[sheet].with_row_index("number", 1).with_columns(sheet=pl.lit(name))
            key.select(KEY.names()).write_ndjson(self.folder / f"keys/{name}.jsonl")
            (self.folder / f"sheets/{name}.txt").write_text(text, encoding="utf-8")
        return names

    def codes(self, sheet: str, rows: int) -> list[str]:
        """The sheet's answers in order, if each row has exactly one."""
        file = self.folder / f"answers/{sheet}.txt"
        if not file.exists():
            raise AnswerError(f"{sheet}: not answered")
        answers = [(int(number), code) for number, code in ANSWER.findall(file.read_text(encoding="utf-8").lower())]
        counts, numbers = Counter(number for number, _ in answers), range(1, rows + 1)
        faults = {
            "no answer for": [number for number in numbers if not counts[number]],
            "more than one answer for": [number for number in numbers if counts[number] > 1],
            "no such row as": [number for number in counts if number not in numbers],
            "an unknown code for": [number for number, code in answers if code not in CODES],
        }
        if found := [f"{fault} {' '.join(map(str, where))}" for fault, where in faults.items() if where]:
            raise AnswerError(f"{sheet}: {'; '.join(found)}")
        return [code for _, code in sorted(answers)]

    def answered(self) -> tuple[pl.DataFrame, list[str]]:
        """Every key with `label` and `valuable`, which are null on a sheet with faults. Also gives those faults."""
        keys, faults = self.keys(), []
        verdicts: list[tuple[str | None, str | None]] = []
        for sheet, rows in keys.group_by("sheet", maintain_order=True).len().iter_rows():
            try:
                verdicts += [CODES[code] for code in self.codes(sheet, rows)]
            except AnswerError as fault:
                faults.append(str(fault))
                verdicts += [(None, None)] * rows
        columns = {"label": pl.String, "valuable": pl.String}
        return keys.hstack(pl.DataFrame(verdicts, schema=columns, orient="row")), faults


def labels_of(answered: pl.DataFrame) -> pl.DataFrame:
    """Of one draw. A sheet is a random part of it, so the answered rows can stand for the rest."""
    first = answered.filter(is_second=False).with_columns(pl.col("weight") / pl.col("label").is_not_null().mean())
    second = answered.filter(is_second=True).select(*MENTION, second_label="label", second_valuable="valuable")
    return first.drop_nulls("label").join(second, MENTION, "left")
