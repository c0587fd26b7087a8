"""Prints how much of the exact random-walk flow survives pruning: pruning_loss FILE CACHE_DIR."""

import sys
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from miner.traces.clickstream.demand import clickstream_demand
from miner.traces.clickstream.month import Month

TOP, SAMPLES, CLICKS = 10_000, 20, 10


def exact_flow(clicks: csr_array, month: Month, source: int, target: int) -> float:
    """Iterates q(s,t) = Σ p(s,u)·q(u,t) with q(t,t) = 1 over every link."""
    reaches = np.zeros(len(month.views))
    for _ in range(CLICKS):
        reaches[target] = 1
        reaches = clicks @ reaches / month.views
    return float(month.views[source] * reaches[source])


def main(file: Path, cache_dir: Path) -> None:
    demand = clickstream_demand([file], cache_dir=cache_dir, top=20 * TOP)
    month = demand.traffic
    assert isinstance(month, Month)
    pairs = demand.pairs.top_k(TOP, by="indirect").sort("indirect", "source", "target").gather_every(TOP // SAMPLES)
    clicks = month.clicks.astype(np.float64)
    ends = zip(month.ids(pairs["source"]), month.ids(pairs["target"]), strict=True)
    kept = pairs["indirect"].to_numpy() / [exact_flow(clicks, month, source, target) for source, target in ends]
    print(f"median {np.median(kept):.1%}, least {kept.min():.1%} ({len(kept)} pairs spread over the top {TOP:,})")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
