"""What weighted labels say of a list and its scores, and how far two labellers agree."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.labelling.candidates import MENTION, PAIR
from benchmarks.measure import Result

BANDS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1)
RESAMPLES = 500
IS_RIGHT, IS_VALUABLE = pl.col("label") == "ok", pl.col("valuable") == "yes"


def judged(labels: pl.DataFrame, candidates: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """The labels with today's `score`, which is null where that mention is no longer offered."""
    offered = candidates.select(PAIR).unique().with_columns(is_pair_offered=True)
    return (
        labels.join(candidates.select(*MENTION, "score"), MENTION, "left")
        .join(listed.select(*MENTION, is_listed=True), MENTION, "left")
        .join(offered, PAIR, "left")
        .with_columns(pl.col("is_listed", "is_pair_offered").fill_null(False))
    )


def figures(rows: pl.DataFrame, weight: np.ndarray) -> dict[str, float]:
    """`rows` are as `judged` gives them. A figure that no row speaks to is NaN."""
    right, valuable, listed, pair_offered, moved = rows.select(
        IS_RIGHT, IS_VALUABLE, "is_listed", "is_pair_offered", pl.col("stratum") == "moved"
    ).iter_columns()
    score, scored = rows["score"].to_numpy(), rows["score"].is_not_null()

    def total(which: pl.Series) -> float:
        return float(weight[which.to_numpy()].sum())

    # A pair whose mention has moved has a stratum for either mention, and is one good link.
    twice = min(total(right & pair_offered & ~scored), total(right & scored & moved))
    found = {
        "Precision of the default list": _share(total(listed & right), total(listed)),
        "Worth a reader's while, of that list": _share(total(listed & valuable), total(listed)),
        "Good links kept": _share(total(listed & right), total(right) - twice),
        "AUC": np.nan,
    }
    if total(scored & right) and total(scored & ~right):
        known = scored.to_numpy()
        found["AUC"] = roc_auc_score(right.to_numpy()[known], score[known], sample_weight=weight[known])
    gaps = []
    for band, (low, high) in enumerate(pairwise(BANDS)):
        inside = scored & pl.Series(np.digitize(score, BANDS[1:-1]) == band)
        found[f"Right at {low}–{high}"] = share = _share(total(inside & right), total(inside))
        if total(inside):
            gaps.append(abs(share - np.average(score[inside.to_numpy()], weights=weight[inside.to_numpy()])))
    return found | {"The largest gap between a band's mean score and its share": max(gaps, default=np.nan)}


def with_intervals(rows: pl.DataFrame) -> Iterator[Result]:
    """95%, from resampling whole sources."""
    weight, sources = rows["weight"].to_numpy(), rows["source"].rank("dense").to_numpy() - 1
    count, random = rows["source"].n_unique(), np.random.default_rng(0)
    times = random.multinomial(count, np.full(count, 1 / count), RESAMPLES)
    resampled = pl.DataFrame([figures(rows, weight * drawn[sources]) for drawn in times])
    for what, figure in figures(rows, weight).items():
        if np.isnan(figure):
            yield Result(what, "no labels")
        else:
            low, high = np.nanquantile(resampled[what].to_numpy(), [0.025, 0.975])
            yield Result(what, f"{figure:.2f} ({low:.2f}–{high:.2f})")


def agreement(labels: pl.DataFrame) -> Iterator[Result]:
    """Over the rows that were labelled twice, unweighted."""
    twice = labels.drop_nulls("second_label")
    if twice.is_empty():
        return
    for what, column, yes in (("right or wrong", "label", "ok"), ("worth a reader's while", "valuable", "yes")):
        first, second = ((twice[name] == yes).to_numpy() for name in (column, f"second_{column}"))
        same = (first == second).mean()
        by_chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
        kappa = _share(same - by_chance, 1 - by_chance)
        yield Result(f"Two labellers agree on {what}", f"{same:.2f} of {len(twice)}, Cohen's kappa {kappa:.2f}")


def _share(part: float, whole: float) -> float:
    return part / whole if whole else np.nan
