import csv
import io
import re
from itertools import accumulate

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.output.tables import print_csv
from config.errors import InputError
from miner.applying import apply
from miner.records import Mention, Suggestion

BETWEEN = st.text(" \r\n|'=é🦦ab", max_size=6)
WORDS = st.text("ab é🦦+'", min_size=1, max_size=5)


def row(text, words):
    start = text.index(words)
    return {"anchor": words, "start": start, "end": start + len(words), "replacement": f"[[{words}]]"}


@given(st.lists(st.tuples(BETWEEN, WORDS, st.booleans()), max_size=8), BETWEEN, st.randoms())
def test_the_chosen_words_are_linked_and_nothing_else_changes(parts, tail, random):
    text = "".join(gap + words for gap, words, _ in parts) + tail
    ends = accumulate(len(gap + words) for gap, words, _ in parts)
    chosen = [
        Suggestion("S", "T", Mention(words, end - len(words), end, f"[[T|{words}]]", "", (0, 0), 0, ""), 1)
        for (_, words, is_chosen), end in zip(parts, ends, strict=True)
        if is_chosen
    ]
    chosen += chosen[:1]
    random.shuffle(chosen)
    linked = apply(text, chosen)
    assert linked == "".join(gap + (f"[[T|{words}]]" if is_chosen else words) for gap, words, is_chosen in parts) + tail
    assert re.sub(r"\[\[T\||\]\]", "", linked) == text
    if chosen:
        with pytest.raises(InputError):
            apply(linked, chosen)


@pytest.mark.parametrize("words", ["+44", "-ism", "@home", "'Til Tuesday", "'+1"])
def test_a_row_from_csv_may_have_the_guard_against_formulas(words, capsys):
    text = f"They like {words} best."
    print_csv(pl.DataFrame([row(text, words)]))
    assert apply(text, csv.DictReader(io.StringIO(capsys.readouterr().out))) == f"They like [[{words}]] best."


@pytest.mark.parametrize("text", ["{|\n|Otter||Seal\n|}", "[[File:A.jpg|thumb|Otter]]", "[[File:A.jpg|Otter]]"])
def test_a_whole_cell_or_caption_is_not_taken_for_a_link(text):
    assert apply(text, [row(text, "Otter")]) == text.replace("Otter", "[[Otter]]")


@pytest.mark.parametrize(
    ("text", "rows", "cause"),
    [
        ("The sea otter", [row("A sea otter", "otter")], "has changed"),
        ("A", [row("A sea otter", "otter")], "has changed"),
        ("[[otter]]", [row("A otter", "otter")], "in a link"),
        ("[[Lutra|otter]]", [row("A brown otter", "otter")], "in a link"),
        ("A sea otter", [row("A sea otter", "otter"), row("A sea otter", "sea otter")], "same words"),
        ("otter", [{"anchor": "otter"}], "it needs"),
        *(
            ("otter", [row("otter", "otter") | {name: empty}], "it needs")
            for name in ("start", "replacement")
            for empty in ("", None)
        ),
    ],
)
def test_what_does_not_fit_is_refused(text, rows, cause):
    with pytest.raises(InputError, match=cause):
        apply(text, rows)


def test_a_row_with_no_anchor_is_left_out():
    text = "Otters eat crabs."
    place = Suggestion("S", "T", Mention("", 17, 17, "", text, (17, 17), 0, ""), 1)
    exported = {"anchor": "", "start": "", "end": "", "replacement": ""}
    assert apply(text, [place, exported, row(text, "crabs")]) == "Otters eat [[crabs]]."
