"""Drawing, sheets, collecting and measuring, on made-up articles and candidates."""

import bz2
from xml.sax.saxutils import escape

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from benchmarks.labelling.articles import Articles, group_of
from benchmarks.labelling.cli import cli
from benchmarks.labelling.desk import Desk
from benchmarks.labelling.figures import agreement, figures, judged
from benchmarks.labelling.files import read_labels
from benchmarks.labelling.rows import Rows
from benchmarks.labelling.sampling import DESIGNS, drawn
from benchmarks.suites.backtest import hide, recovery
from miner.wikitext.site import Site

TOWNS = [f"Town {number}" for number in range(3000)]
TEXT = "It has a marsh. The marsh has otters."


def test_weights_give_back_the_pool_though_giants_and_low_scores_are_held_down():
    random = np.random.default_rng(0)
    sources = [*["Giant"] * 400, *random.choice(TOWNS[:600], 5600).tolist()]
    pool = pl.DataFrame({"source": sources, "target": random.choice(TOWNS, 6000), "score": random.random(6000) ** 4})
    pool = pool.with_columns(anchor=pl.lit("a"), start=pl.int_range(6000))
    samples = [drawn(pool, 600, DESIGNS["test"], random) for _ in range(10)]
    assert {len(sample) for sample in samples} == {600}
    assert max(sample["source"].value_counts()["count"].max() for sample in samples) <= 7
    every = pl.concat(samples)
    assert (every["score"] > 0.3).mean() > 0.6
    assert every["weight"].sum() / 10 == pytest.approx(6000, rel=0.05)
    assert every.filter(source="Giant")["weight"].sum() / 10 == pytest.approx(400, rel=0.35)
    assert np.average(every["score"], weights=every["weight"]) == pytest.approx(pool["score"].mean(), abs=0.01)


def test_a_row_shows_links_and_lookalikes_and_no_hatnote():
    source = "An '''otter''' is a mammal. It hunts in [[Estuary|estuaries]] and marshes. See [[salt marsh]]."
    target = "''For the painter, see '''Ann Marsh'''.''\n\nWet land with reeds."
    rows = Rows(Articles(Site(), {"Otter": source, "Marsh": target}, {}))
    assert rows.line("Otter", "Marsh", "marshes", source.index("marshes")) == (
        "Otter (is a mammal.) | An otter is a mammal. It hunts in [estuaries] and <<marshes>>. "
        "| => Marsh: Wet land with reeds. | HAS Salt marsh"
    )
    with pytest.raises(ValueError, match="is this the dump"):
        rows.line("Otter", "Marsh", "marshes", 0)


@pytest.fixture
def step(tmp_path):
    texts = dict.fromkeys(TOWNS, TEXT) | {"Marsh": "A '''marsh''' is wet land.", "Otter": "It is a mammal."}
    page = "<page><title>{}</title><ns>0</ns><revision><text>{}</text></revision></page>"
    pages = "".join(page.format(title, escape(text)) for title, text in texts.items())
    (tmp_path / "toy.xml.bz2").write_bytes(bz2.compress(f"<mediawiki>{pages}</mediawiki>".encode()))
    folders = {"REAL_DATA": str(tmp_path), "LABEL_DESK": str(tmp_path)}
    return lambda line: CliRunner().invoke(cli, [*line.split(), "--labels", str(tmp_path / "labels")], env=folders)


def write_pool(file, *mentions):
    rows = [(town, *mention, number / len(TOWNS)) for number, town in enumerate(TOWNS) for mention in mentions]
    pl.DataFrame(rows, schema=["source", "target", "anchor", "start", "score"], orient="row").write_ndjson(file)
    return file


def answer(folder, sheet, code):
    lines = (folder / f"sheets/{sheet}.txt").read_text().splitlines()
    (folder / f"answers/{sheet}.txt").write_text("".join(f"{line.split()[0]} {code(line)}\n" for line in lines))


def test_a_test_set_is_drawn_topped_up_and_collected(step, tmp_path):
    old = write_pool(tmp_path / "old.jsonl", ("Marsh", "marsh", 9))
    new = write_pool(tmp_path / "new.jsonl", ("Marsh", "marsh", 20), ("Otter", "otters", 30))
    assert step(f"draw test toy first {old} --rows 40 --twice 10").exit_code == 0
    assert "--beyond" in step(f"draw test toy more {new} --rows 40").output
    assert "nothing left" in step(f"draw test toy more {old} --rows 40 --beyond {old}").output
    assert step(f"draw test toy more {new} --rows 40 --beyond {old}").exit_code == 0
    answer(tmp_path, "en-001", lambda _: "fair")
    answer(tmp_path, "en-002", lambda _: "span")
    assert "en-003: not answered" in step("collect").output
    answer(tmp_path, "en-003", lambda line: "good" if "<<otters>>" in line else "overlink")
    assert step("collect").exit_code == 0

    labels = read_labels(tmp_path / "labels/test/toy")
    assert set(map(group_of, labels["source"])) == {"test"}
    assert set(labels.select("stratum", "start", "label", "valuable").rows()) == {
        ("all", 9, "ok", "no"),
        ("moved", 20, "overlink", "no"),
        ("new", 30, "ok", "yes"),
    }
    assert labels["second_label"].drop_nulls().to_list() == ["span"] * 10
    assert labels["weight"].sum() == pytest.approx(3 * list(map(group_of, TOWNS)).count("test"), rel=0.25)


def test_training_draws_take_no_measured_source_and_no_row_twice(step, tmp_path):
    pool = write_pool(tmp_path / "pool.jsonl", ("Marsh", "marsh", 9))
    assert step(f"draw training toy first {pool} --rows 10").exit_code == 0
    assert step(f"draw training toy first {pool} --rows 10").exit_code != 0
    assert step(f"draw training toy rest {pool} --rows 9999").exit_code == 0
    assert sorted(Desk(tmp_path).keys()["source"]) == sorted(town for town in TOWNS if group_of(town) == "training")


def test_faulty_answers_are_named(tmp_path):
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/a.txt").write_text("1 good\n1 fair\n3 fine\n9 span\n")
    faults = "no answer for 2; more than one answer for 1; no such row as 9; an unknown code for 3"
    with pytest.raises(Exception, match=faults):
        Desk(tmp_path).codes("a", 3)


def test_figures_are_weighted_and_count_a_lost_or_moved_link_once():
    rows = pl.DataFrame(
        [
            ("Listed", 0, "ok", "all", 3.0, 0.95),
            ("Wrong", 0, "sense", "all", 1.0, 0.95),
            ("Low", 0, "overlink", "all", 9.0, 0.1),
            ("Lost", 0, "ok", "all", 5.0, None),
            ("Moved", 0, "ok", "all", 2.0, None),
            ("Moved", 7, "ok", "moved", 2.0, 0.5),
        ],
        schema=["target", "start", "label", "stratum", "weight", "score"],
        orient="row",
    ).with_columns(source=pl.lit("A"), anchor=pl.lit("a"), valuable=pl.lit("no"))
    offered = rows.drop_nulls("score")
    found = figures(judged(rows.drop("score"), offered, offered.filter(score=0.95)), rows["weight"].to_numpy())
    assert found["Precision of the default list"] == found["Right at 0.9–1"] == 0.75
    assert found["Good links kept"] == 3 / 10
    assert found["AUC"] == pytest.approx((3 * 9.5 + 2 * 9) / 50)
    assert found["The largest gap between a band's mean score and its share"] == 0.5


def test_agreement():
    labels = pl.DataFrame(
        {
            "label": ["ok", "ok", "span", "sense", "ok"],
            "second_label": ["ok", "span", "sense", "sense", None],
            "valuable": ["yes", "no", "no", "no", "no"],
            "second_valuable": ["yes", "no", "no", "no", None],
        }
    )
    assert [result.figure for result in agreement(labels)] == [
        "0.75 of 4, Cohen's kappa 0.50",
        "1.00 of 4, Cohen's kappa 1.00",
    ]


def test_the_backtest_hides_a_target_everywhere_and_judges_only_the_first_paragraph():
    town = next(town for town in TOWNS if group_of(town) == "backtest")
    text = "It is a town by a [[fen]], where [[otter]]s have been seen since [[1900]].\n\nA [[marsh]], a [[reed]]."
    tests = hide({town: text, "Fen": "#REDIRECT [[Marsh]]"} | dict.fromkeys(["Marsh", "Otter", "Reed", "1900"], "Text"))
    assert tests[town].text.endswith("since 1900.\n\nA marsh, a [[reed]].")
    rows = [(town, "Reed", 70, 1.0), (town, "Marsh", 18, 0.9), (town, "Town", 8, 0.8), (town, "Otter", 29, 0.7)]
    candidates = pl.DataFrame(rows, schema=["source", "target", "start", "score"], orient="row")
    assert recovery(candidates, tests) == (2, 0.5, 1.0, 1.0)
