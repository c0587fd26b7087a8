from pathlib import Path

import pytest

from config.settings import Settings
from miner.studies.patterns.find import find_patterns
from tests.miner.studies.patterns.wiki import FILLER, wiki_of
from tests.miner.traces.logs.traffic import Log

TARGETS = ["Kelp", "Basalt", "Puffin", "Heather", "Gannet", "Tern", "Seal"]
TEXTS = dict.fromkeys([*TARGETS, "1066", "Ferry", "Harbour", "Lighthouse"], "A thing.") | {
    "Island": "{{Main|Gannet}}{{Infobox|rock=basalt|by=[[Harbour]]}}"
    "An island with puffins and [[ferry|a ferry]]."
    f" It has [[seal|pups]]. It has ling.\n\n{FILLER}\n== ''Getting'' there ==\n"
    "By [[ferry]], past the [[lighthouse]] to the [[harbour]].",
    "Stub": "A small place that is hard to reach, except by [[ferry]].",
    "Skerry": "'''Skerry''' may refer to:\n* [[Island]]\n{{disambiguation}}",
}
CLICKS = {("Island", "Lighthouse"): 40, ("Island", "Ferry"): 40, ("Island", "Harbour"): 30, ("Stub", "Ferry"): 30}
SEARCHES = {("Island", target): 20 for target in [*TARGETS, "1066", "No such page"]} | {
    ("Island", "Tern"): 9,
    ("Skerry", "Kelp"): 20,
}


def as_logs():
    log = Log().walks(3000, "Harbour")
    for pair, count in CLICKS.items():
        log.walks(count, *pair)
    for (source, target), count in SEARCHES.items():
        for reader in log.readers(count):
            reader.view(source).jump(source, target)
    return {"logs": [log.write()]}


def as_clickstream():
    rows = [(*pair, "link", count) for pair, count in CLICKS.items()]
    rows += [(*pair, "other", count) for pair, count in SEARCHES.items()]
    rows += [("other-search", page, "external", 400) for page in TEXTS]
    Path("month.tsv").write_text("".join("\t".join(map(str, row)).replace(" ", "_") + "\n" for row in rows))
    return {"clickstream": [Path("month.tsv")]}


@pytest.mark.parametrize("traces", [as_logs, as_clickstream])
def test_should_mention_and_late_links(traces):
    found = find_patterns(Settings(cache_dir="cache", **traces()), wiki_of(TEXTS, {"Ling": "Heather"}), [])
    assert found.should_mention.select("source", "target", "readers").rows() == [("Island", "Kelp", 20)]
    (late,) = found.late_links.to_dicts()
    assert late.pop("position") > 0.9
    assert late == {
        "source": "Island",
        "target": "Lighthouse",
        "clicks": 40,
        "share": 0.364,
        "section": "Getting there",
    }
    assert (found.lists is None) == (traces is as_clickstream)


def test_a_reading_list_follows_the_order_of_reading():
    log = Log().walks(12, "Algebra", "Group", "Ring", "Field", "France").walks(9, "Algebra", "Group", "Sudoku")
    log.walks(100, "France").walks(20, "Calculus", "Algebra")
    for reader in log.readers(15):
        reader.walk("Algebra", "Group").view("Football").view("Ring", "Algebra").view("Module", "Ring")
    found = find_patterns(Settings(logs=[log.write()]), None, ["algebra", "Sudoku"])
    assert found.reading_lists.select("step", "page", "readers").rows() == [
        (1, "Algebra", 56), (2, "Group", 36), (3, "Ring", 27), (4, "Module", 15), (5, "Field", 12),
    ]  # fmt: skip
    assert found.should_mention is None


def test_paths_give_patterns_too():
    Path("paths.txt").write_text("1900;1901;1902\n" * 20 + "Century;1901;Queen\n" * 60)
    years = dict.fromkeys(["1900", "1901", "1902"], "A year.")
    assert find_patterns(Settings(paths=[Path("paths.txt")]), wiki_of(TEXTS), []).lists.is_empty()
    found = find_patterns(Settings(paths=[Path("paths.txt")]), wiki_of(years), [])
    assert found.lists.select("source", "middle", "target", "triangle").rows() == [("1900", "1901", "1902", 20)]
