"""The project's labels: benchmarks/labels/GROUP/WIKI/DRAW.N.tsv."""

from pathlib import Path

import polars as pl

LABELS = Path(__file__).parent.parent / "labels"
SCHEMA = pl.Schema(
    {
        "source": pl.String,
        "target": pl.String,
        "anchor": pl.String,
        "start": pl.Int64,
        "label": pl.String,
        "valuable": pl.String,
        "weight": pl.Float64,
        "draw": pl.String,
        "stratum": pl.String,
        "second_label": pl.String,
        "second_valuable": pl.String,
    }
)
ROWS_A_FILE = 4_000


def wikis_in(folder: Path) -> list[str]:
    """`folder` is a group's, such as `LABELS / "test"`."""
    return sorted({file.parent.name for file in folder.glob("*/*.tsv")})


def read_labels(folder: Path) -> pl.DataFrame:
    """Every draw in a wiki's folder, such as `LABELS / "test/gdwiki-2009-07"`."""
    draws = [pl.read_csv(file, separator="\t", schema=SCHEMA) for file in sorted(folder.glob("*.tsv"))]
    return pl.concat([pl.DataFrame(schema=SCHEMA), *draws])


def write_labels(folder: Path, draw: str, labels: pl.DataFrame) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(f"{draw}.*.tsv"):
        earlier.unlink()
    ordered = labels.select(SCHEMA.names()).sort("source", "start", "target")
    for number, part in enumerate(ordered.iter_slices(ROWS_A_FILE), 1):
        part.write_csv(folder / f"{draw}.{number}.tsv", separator="\t", float_precision=2)
