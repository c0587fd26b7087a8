"""Prints the demand table."""

import polars as pl

from bot.output.frames import print_csv, print_jsonl
from miner.traces.demand import EVIDENCE, PAIR


def print_demand(pairs: pl.DataFrame, output_format: str) -> None:
    evidence = [name for name in EVIDENCE if pairs[name].count()]
    pairs = pairs.select(*PAIR, "demand", *evidence).with_columns(pl.col(pl.Float64).round(4))
    if output_format == "jsonl":
        print_jsonl(pairs.select(*PAIR, "demand", evidence=pl.struct(evidence)) if evidence else pairs)
    elif output_format == "csv":
        print_csv(pairs)
    else:
        _print_table(pairs)


def _print_table(pairs: pl.DataFrame) -> None:
    from bot.output.reports.table import Column, Table, print_report
    from miner.traces.evidence import explain

    columns = [Column("Source"), Column("Target"), Column("Demand", ",.0f"), Column("Evidence")]
    rows = [
        (row["source"], row["target"], row["demand"], explain(row, row["target"], "en").why)
        for row in pairs.iter_rows(named=True)
    ]
    print_report(Table("", columns, rows) if rows else "The traces show no demand for links.")
