import json
from pathlib import Path

import pytest

from storage.opening import open_store
from storage.records import Status
from storage.wiki import WikiStore
from tests.miner.ranking.wiki import FASHIONABLE, made_up, write_dump, write_inputs, write_lines
from tests.storage.samples import add, proposal

WIKI = made_up()


def test_a_trained_ranker_is_used_and_scored_on_unseen_sources(desirelines):
    inputs = write_inputs()
    seen = write_lines("seen.tsv", [pair for pair in WIKI.later if pair[0] < "N"])
    assert "Wrote m.json" in desirelines("train", *inputs, "--later-links", seen, "--model", "m.json").stdout

    lines = desirelines("suggest", *inputs, "--model", "m.json", "--limit", 1_000, "--format", "jsonl").stdout
    unseen = {(row["source"], row["target"]) for row in map(json.loads, lines.splitlines()) if row["source"] >= "N"}
    assert unseen <= set(WIKI.later)
    assert sum(target == FASHIONABLE for _, target in unseen) > 10

    everything = ["--later-links", write_lines("later.tsv", WIKI.later), "--model", "m.json", "--format", "json"]
    report = json.loads(desirelines("evaluate", *inputs, *everything).stdout)
    results = {result["ranker"]: result for result in report["results"]}
    assert list(results) == ["frequency", "relatedness", "svd", "learned", "trained"]
    assert report["right"] == sum(source >= "N" for source, _ in WIKI.later)
    assert results["trained"]["overall"][-2]["precision"] == 1

    refused = desirelines("evaluate", *inputs, "--later-links", seen, "--model", "m.json", code=3)
    assert "trained on all of these sources" in refused.stderr


def test_verdicts_come_from_the_store(desirelines):
    with open_store("store.sqlite", "create") as database:
        store = WikiStore.register(database, "testwiki", "wiki.example/api.php")
        statuses = dict.fromkeys(WIKI.wanted, Status.DECLINED) | dict.fromkeys(WIKI.later, Status.ACCEPTED)
        add(store, *(proposal(number, *pair, status=statuses[pair]) for number, pair in enumerate(statuses)))
    pages = write_dump("now.xml", WIKI.with_links(WIKI.later))
    done = desirelines("train", "--pages", pages, "--db", "store.sqlite", "--model", "m.json")
    assert f"Editors linked {len(WIKI.later)} of them" in done.stdout


def test_evaluate_prints_tables_from_a_newer_dump(desirelines):
    newer = write_dump("newer.xml", WIKI.with_links(WIKI.later))
    targets = write_lines("targets.txt", [["Garden"], ["Table"]])
    printed = desirelines("evaluate", *write_inputs(), "--later-pages", newer, "--judged-targets", targets).stdout
    right, wrong = (sum(target == title for _, target in WIKI.everyday) for title in ("Garden", "Table"))
    assert f"Editors later added {right} of the {right + wrong} candidates" in printed
    assert "p@100" in printed


def test_the_page_draws_precision_against_k(desirelines, tab):
    later = write_lines("later.tsv", WIKI.later)
    page = Path("report.html").resolve()
    page.write_text(desirelines("evaluate", *write_inputs(), "--later-links", later, "--format", "html").stdout)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(page.as_uri())
    assert requests == [page.as_uri()]
    assert "relatedness" in tab.get_by_role("img", name="Precision against k").text_content()
    assert "1.00 (0.87–1.00)" in tab.get_by_role("row", name="learned").first.text_content()


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("train --later-links later.tsv", 2, "--model"),
        ("train --model m.json", 2, "one kind of labels"),
        ("train --later-links later.tsv --model later.tsv", 3, "left alone"),
        ("train --later-links later.tsv --model m.json", 3, "later.tsv: it has none"),
        ("evaluate", 2, "--later-links"),
    ],
)
def test_mistakes_are_named_and_destroy_nothing(desirelines, arguments, code, cause):
    write_lines("later.tsv", [("Otter", "Holt")])
    assert cause in desirelines(*arguments.split(), *write_inputs(), code=code).stderr
    assert Path("later.tsv").read_text() == "Otter\tHolt\n"
    assert not Path("m.json").exists()
