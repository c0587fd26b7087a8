import json
import pickle
from pathlib import Path

import polars as pl
import pytest

from bot.legacy import ranker as legacy
from bot.rankers import check_destination, read_model, write_model
from config.errors import InputError
from tests.miner.ranking.wiki import demand_of, made_up, pairs_of, suggested

VERSION_1 = Path(__file__).with_name("version-1.json")
FIELDS = json.loads(VERSION_1.read_text())
TREE = FIELDS["trees"][0]
NETWORK = {
    "signals": {"right": {"low": -9, "high": 9, "mean": 0, "spread": 1}},
    "outputs": ["accepted"],
    "direct": [[1.0], [0.0]],
    "inner": [[], []],
    "outer": [],
}


def saved(content):
    path = Path("model.json")
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(FIELDS | content).encode())
    return path


def ranked(model):
    return suggested(demand_of(made_up().wanted), model=model)


def test_a_version_1_file_means_what_it_did(monkeypatch):
    monkeypatch.setattr(legacy, "_values", lambda name, signals: signals[name].to_numpy())
    model = read_model(VERSION_1)
    rows = [(2, 0.25, 4, 9, 9), (0, 0.5, 3, 9, 9), (0, 0.5, 4, 9, 9)]
    assert model.log_odds(pl.DataFrame(rows, model.signals, orient="row")).tolist() == [-0.75, 0.75, 1.5]


def test_a_version_1_file_still_ranks():
    assert pairs_of(ranked(VERSION_1)[:100]) <= made_up().missed


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_ranker_that_a_release_trained_puts_the_good_links_first(release):
    """Its `train` was given the made-up wiki, and the later links of the sources before N."""
    wiki, file = made_up(), VERSION_1.with_name(f"release-{release}.json.gz")
    unseen = [found.pair for found in ranked(file) if found.source >= "N"]
    later = {pair for pair in wiki.later if pair[0] >= "N"}
    assert len(later.intersection(unseen[: len(later)])) > 0.95 * len(later)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_ranker_that_a_release_trained_lists_only_the_good_links(release):
    """That of 0.2.0 weighs heavily some signals that hardly vary on the made-up wiki, and are only estimated today."""
    wiki, file = made_up(), VERSION_1.with_name(f"release-{release}.json.gz")
    listed = pairs_of(suggested(demand_of(wiki.wanted), model=file, limit=1_000))
    assert listed <= set(wiki.later)
    assert len(listed) > 0.8 * len(wiki.later)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (VERSION_1.read_bytes()[:200], "cut off"),
        (pickle.dumps(FIELDS), "not UTF-8"),
        (b"[1, 2]", "not a ranker"),
        (b'{"version": 1}', "not a ranker"),
        (b"[" * 100_000, "not a ranker"),
        ({"version": 4}, "another release"),
        ({"weights": [1.0]}, "one weight"),
        ({"intercept": float("nan")}, "damaged"),
        ({"trees": [TREE | {"left": [0, -1, 3, -1, -1]}]}, "children"),
        ({"trees": [TREE | {"right": [2, -1, 5, -1, -1]}]}, "children"),
        ({"trees": [TREE | {"value": [0.0]}]}, "damaged"),
        ({"trees": [TREE | {"signal": [7, -1, 2, -1, -1]}]}, "not listed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=rf"^model\.json: .*{cause}"):
        read_model(saved(content))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"direct": [[1.0]]}, "don't fit"), ({"outer": [[1.0]]}, "don't fit"), ({"direct": [[1e99], [0]]}, "damaged")],
)
def test_a_damaged_network_is_refused(change, cause):
    fields = {"format": "desirelines-ranker", "version": 3, "wiki": "", "precedents": {}}
    assert ranked(saved(json.dumps(fields | {"network": NETWORK}).encode()))
    with pytest.raises(InputError, match=cause):
        read_model(saved(json.dumps(fields | {"network": NETWORK | change}).encode()))


def test_an_unknown_signal_is_named():
    with pytest.raises(InputError, match="'moon_phase'"):
        ranked(saved({"signals": [*FIELDS["signals"][:-1], "moon_phase"]}))


def test_writing_replaces_a_ranker_and_leaves_nothing_else():
    path, model = saved({"intercept": 5}), read_model(VERSION_1)
    check_destination(path)
    write_model(model, path)
    assert read_model(path) == model
    assert list(Path().iterdir()) == [path]


@pytest.mark.parametrize("name", ["model.json", ".", "nowhere/model.json"])
def test_only_a_ranker_may_be_overwritten(name):
    saved(b"Otter\tHolt\n")
    with pytest.raises(InputError, match=r"left alone|folder does not exist"):
        check_destination(Path(name))
