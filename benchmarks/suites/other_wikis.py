"""The first rows of the default list on wikis that are not Wikipedia, against model labels."""

from collections.abc import Iterator

from benchmarks.labelling.articles import dump_of
from benchmarks.labelling.candidates import MENTION, read_candidates
from benchmarks.labelling.figures import IS_RIGHT
from benchmarks.labelling.files import LABELS, read_labels
from benchmarks.measure import DESIRELINES, Bench, Result, measure

WIKIS, ROWS = ("minetest-developer", "awesome", "pokeclicker"), 30


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        return
    for wiki in WIKIS:
        dump, listed = dump_of(bench.data, wiki), bench.scratch / f"{wiki}.jsonl"
        measure(
            DESIRELINES, "suggest", "--pages", dump, "--format", "jsonl", cache=bench.scratch / "other", output=listed
        )
        first = read_candidates(listed).head(ROWS)
        # Of two labels, that from the sheet of every candidate, since a sheet of the best makes a labeller lenient.
        labelled = first.join(read_labels(LABELS / "lists" / wiki).unique(MENTION, keep="first"), MENTION)
        right, unlabelled = len(labelled.filter(IS_RIGHT)), len(first) - len(labelled)
        yield Result(wiki, f"{right} of the first {len(first)} rows are right, and {unlabelled} have no label")
