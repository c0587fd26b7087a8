import csv
import gzip
import io
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError
from miner.traces.games import read_games

FINISHED = [
    ["0123456789abcdef", "1297740409", "166", "Z%C3%BCrich;Barre%2C_Vermont;<;Salt_marsh;Otter", "NULL"],
    ["NULL", "NULL", "NULL", "1987;1988;Tide", "3"],
]
UNFINISHED = [
    ["0123456789abcdef", "1297054935", "1804", "Otter", "Salt_marsh", "timeout"],
    ["fedcba9876543210", "1297054999", "12", "Otter;Tide", "Basalt", "restart"],
]
PLAIN = [["Zürich", "Barre, Vermont", "Otter"], ["1987", "1988", "1989", "1990"]]


def saved(rows, separator="\t", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | options).writerows(rows)
    return text.getvalue()


def read(tmp_path, content, name="paths.txt"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_games([tmp_path / name]).rows()


WAYS = {
    "clean": saved,
    "commas": lambda rows: saved(rows, ","),
    "semicolons": lambda rows: saved(rows, ";"),
    "all quoted": lambda rows: saved(rows, ",", quoting=csv.QUOTE_ALL),
    "windows": lambda rows: "\ufeff" + saved(rows, lineterminator="\r\n"),
    "old mac": lambda rows: saved(rows, lineterminator="\r"),
    "comments and blanks": lambda rows: "# About\n\n" + saved(rows[:1]) + "\t\t\n" + saved(rows[1:]),
    "title": lambda rows: "Paths of May\n" + saved(rows),
    "padded": lambda rows: saved([[*row, "", ""] for row in rows], ","),
    "no last line end": lambda rows: saved(rows).rstrip("\n"),
    "gzip": lambda rows: gzip.compress(saved(rows).encode()),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_kind_reads_the_same_however_it_was_saved(tmp_path, way):
    assert read(tmp_path, WAYS[way](FINISHED)) == [
        (["Zürich", "Barre, Vermont", "<", "Salt marsh", "Otter"], "Otter", True),
        (["1987", "1988", "Tide"], "Tide", True),
    ]
    assert read(tmp_path, WAYS[way](UNFINISHED)) == [
        (["Otter"], "Salt marsh", False),
        (["Otter", "Tide"], "Basalt", False),
    ]
    assert read(tmp_path, WAYS[way](PLAIN)) == [(path, path[-1], True) for path in PLAIN]


def test_a_header_and_row_numbers_are_passed_over(tmp_path):
    header = ["", "hashedIpAddress", "timestamp", "durationInSec", "path", "rating"]
    numbered = [header, *([number, *row] for number, row in enumerate(FINISHED))]
    assert read(tmp_path, saved(numbered, ",")) == read(tmp_path, saved(FINISHED))


@pytest.mark.parametrize("line", ['"Weird Al" Yankovic; A, B ;C', '"Weird_Al"_Yankovic -> A, B → C'])
def test_typed_paths(tmp_path, line):
    assert read(tmp_path, line) == [(['"Weird Al" Yankovic', "A, B", "C"], "C", True)]


def test_a_comment_says_that_targets_are_unknown(tmp_path):
    assert read(tmp_path, "# Target: unknown\nA;B;C\n") == [(["A", "B", "C"], None, False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("# only this\n", "no rows"),
        (saved(FINISHED)[:-6], "cut off"),
        (saved(UNFINISHED)[:-4], "cut off"),
        (saved(UNFINISHED)[:-11], "cut off"),
        (gzip.compress(saved(FINISHED).encode(), mtime=0)[:-12], "cut off"),
        (saved(FINISHED).encode("utf-16-le"), "UTF-8"),
        ("<mediawiki>\n", "--pages"),
        ("A\tB\tlink\t12\n", "--clickstream"),
        ("A\tB\nB\tC\n", "three or more"),
        ("0123456789abcdef\tA;B;C\n", "player's id"),
        ('10.0.0.1 - - [02/Jan/2027] "GET /" 200 "Mozilla (X11; Linux; rv)"\n', "--logs"),
        ("time,client,page\n1,10.0.0.1,/wiki/A\n2,2001:db8::1,/wiki/B\n", "--logs"),
        ("path,target,type\nA;B;C,D,timeout\nE;F,D,restart\n", "line 2 mixes separators"),
        ("A;B;C\nA\tB\tC\nA;B;D\n", "line 2 mixes separators"),
        ("A;B;[C]\n", "not a path"),
        ("A;" * 60_000, "more than 100,000"),
    ],
    ids=lambda value: value if len(value) < 20 and isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_cause_but_no_reader(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"paths.txt: .*{cause}") as error:
        read(tmp_path, content)
    assert "0123456789abcdef" not in str(error.value)
    assert "10.0.0.1" not in str(error.value)


@pytest.mark.parametrize("arrow", [" --> ", " => ", "->", " > "])
def test_an_arrow_is_no_part_of_a_title(tmp_path, arrow):
    assert read(tmp_path, arrow.join("ABC")) == [(["A", "B", "C"], "C", True)]


def test_an_address_can_be_a_title(tmp_path):
    assert [game[1] for game in read(tmp_path, "DNS;Cloudflare;1.1.1.1\nA;B;C\n")] == ["1.1.1.1", "C"]


TITLES = st.text("abÉ字 ,;\"'&+()1", min_size=1, max_size=8).map(lambda title: " ".join(title.split())).filter(bool)


@given(paths=st.lists(st.lists(TITLES, min_size=1, max_size=5), min_size=1, max_size=5))
def test_any_encoded_titles_come_back(tmp_path, paths):
    rows = [["0123456789abcdef", 1, 2, ";".join(quote(t.replace(" ", "_")) for t in path), "NULL"] for path in paths]
    assert read(tmp_path, saved(rows)) == [(path, path[-1], True) for path in paths]


@given(text=st.text('ab1;,\t"<#\n %', max_size=40))
def test_any_text_gives_games_or_an_input_error(tmp_path, text):
    try:
        games = read(tmp_path, text)
    except InputError:
        return
    assert all(len(steps) > 1 and steps[0] != "<" for steps, _, _ in games)
