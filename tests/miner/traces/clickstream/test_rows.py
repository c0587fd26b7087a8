"""Files as Wikimedia published them in any year, and as people save them again."""

import bz2
import csv
import gzip
import io
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError
from miner.traces.clickstream import rows as rows_module
from miner.traces.clickstream.rows import unquote

HEADER = ["prev", "curr", "type", "n"]
ROWS = [
    ['"Weird_Al"_Yankovic', "Salem,_Oregon", "other", 1200],
    ["other-search", "Null", "external", 5000],
    ["Null", "NaN", "link", 300],
    ["NaN", "NA", "link", 150],
    ["NA", 'Johnny_"J"', "other", 12],
    ["1984", "Steins;Gate", "other", 31],
    ["#", "Łódź", "other", 10],
]
EXPECTED = {
    ('"Weird Al" Yankovic', "Salem, Oregon"): 1200,
    ("Null", "NA"): 150,
    ("1984", "Steins;Gate"): 31,
    ("NA", 'Johnny "J"'): 12,
    ("#", "Łódź"): 10,
}


def raw(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def backslashed(title):
    return '"' + title.replace("\\", "\\\\").replace('"', '\\"') + '"' if '"' in title else title


def with_titles(change):
    return [[change(source), change(target), *rest] for source, target, *rest in ROWS]


VARIANTS = {
    "until 2024-03": raw(ROWS),
    "since 2024-03": raw(with_titles(backslashed)),
    "2016": raw([HEADER, *ROWS]),
    "2015": raw(
        [
            ["prev_id", "curr_id", "n", "prev_title", "curr_title", "type"],
            *(["", 1, n, source, target, kind.replace("external", "other")] for source, target, kind, n in ROWS),
            [3, "", 99, "Null", "Unwritten", "redlink"],
        ]
    ),
    "CRLF and BOM": "\ufeff" + raw(ROWS).replace("\n", "\r\n"),
    "CR": raw(ROWS).replace("\n", "\r"),
    "no last line end": raw(ROWS).rstrip(),
    "blank rows": "\n \n" + raw(ROWS).replace("\n", "\n\n\t\t\t\n"),
    "title row": "Clicks, English, 2024\n\n" + raw([HEADER, *ROWS]),
    "title row and no header": "Clicks, English, 2024\n" + raw(ROWS),
    "commas": saved([HEADER, *ROWS]),
    "commas and no header": saved(ROWS),
    "semicolons": "sep=;\n" + saved([HEADER, *ROWS, [""] * 4], delimiter=";"),
    "tabs from a spreadsheet": saved(ROWS, delimiter="\t"),
    "all quoted": saved([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "index column": saved([["", *HEADER], *([index, *row] for index, row in enumerate(ROWS))]),
    "index column and numbered header": saved([["", 0, 1, 2, 3], *([index, *row] for index, row in enumerate(ROWS))]),
    "numbered header": saved([range(4), *ROWS]),
    "index column and no header": raw([index, *row] for index, row in enumerate(ROWS)),
    "other order and case": raw(row[::-1] for row in [["Source", "Target", "TYPE", "Count"], *ROWS]),
    "empty last column": raw([*row, ""] for row in ROWS),
    "joined files": raw([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "spaces": raw(with_titles(lambda title: f" {title.replace('_', ' ')} ")),
    "spaces after commas": saved([HEADER, *ROWS], quoting=csv.QUOTE_NONNUMERIC).replace('",', '", '),
    "thousands": raw([*row[:2], row[2].title(), f"{row[3]:,}"] for row in ROWS),
    "decimals": raw([*row[:3], float(row[3])] for row in ROWS),
    "exponents": raw([*row[:3], f"{row[3]:.2E}"] for row in ROWS),
    "quoted twice": saved(with_titles(backslashed), delimiter="\t"),
    "gzip": gzip.compress(raw(ROWS).encode()),
    "bzip2": bz2.compress(raw(ROWS).encode()),
    "xz": lzma.compress(raw(ROWS).encode()),
}


def readers(pairs):
    return {pair: row["unlinked"] or row["indirect"] for pair, row in pairs.items()}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_gives_the_clean_result(write, mined, variant):
    pairs = mined(write(VARIANTS[variant]))
    assert readers(pairs) == EXPECTED
    assert pairs["Null", "NA"]["source_views"] == 5000


@pytest.mark.parametrize("variant", ["since 2024-03", "blank rows", "joined files"])
def test_small_blocks_give_the_same_result(write, mined, monkeypatch, variant):
    monkeypatch.setattr(rows_module, "BLOCK_BYTES", 30)
    assert readers(mined(write(VARIANTS[variant]))) == EXPECTED


@pytest.mark.parametrize("header", ["prev,curr,n\n", ""])
def test_without_types_every_row_is_unlinked_and_each_run_says_so(write, mined, caplog, header):
    file = write(header + "A,B,30\nother-search,A,500\n")
    assert readers(mined(file)) == readers(mined(file)) == {("A", "B"): 30}
    assert caplog.text.count("no type column") == 2


def test_titles_that_pandas_took_for_missing_values_leave_their_rows_out(write, mined):
    assert readers(mined(write("prev,curr,type,n\n,B,other,5\nA,,other,6\nA,B,other,7\n"))) == {("A", "B"): 7}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (gzip.compress(b"", mtime=0), "not a clickstream"),
        (raw([HEADER]), "no rows"),
        (gzip.compress(raw(ROWS).encode(), mtime=0)[:-12], "cut off"),
        (raw(ROWS) + "\nA\tB\tli", "line 9: a cell is missing"),
        (raw([HEADER, *ROWS, ["A", "B", "link", "many"]]), "line 9: the count is not"),
        (raw([*ROWS, ["A", "B", "link", -4]]), "line 8: the count is not"),
        (raw([*ROWS, ["A", "B", "link", 2**31]]), "line 8: the count"),
        (raw([*ROWS, ["A", "B", "link", 1.5]]), "line 8: the count"),
        (raw([["A", "B", "link", "many"], *ROWS]), "line 1: the count is not"),
        (raw([["A", "B", "link", ""], *ROWS]), "line 1: a cell is missing"),
        ("10.0.0.1,/wiki/A,200\n10.0.0.2,/wiki/B,200\n", "--logs"),
        (raw([["A", "B", "click", 4], *ROWS]), "line 1: the type is not"),
        (raw([*ROWS, ["A", "B", "click", 4]]), "line 8: the type is not"),
        (raw([*ROWS, ["A", "B", "link", 4, 5]]), "line 8: there are too many cells"),
        (saved(ROWS) + 'A,"B,link,4\n', "line 8: a quotation mark"),
        (saved(ROWS) + '"A\nB",C,other,4\n', "line 8: a quotation mark"),
        (raw(ROWS).encode("utf-16")[:-1], "UTF-8"),
        (raw(ROWS).encode() + "A\tCafé\tlink\t4\n".encode("latin-1"), "UTF-8"),
        ("A\tother\t12\nB\tlink\t10\n", "not a clickstream"),
        ("A\tB\nB\tC\n", "not a clickstream"),
        ("6a3701d3\t1297740409\t166\tA;B;C\t3\n", "not a clickstream"),
        ("<mediawiki>\n<page>\n", "not a clickstream"),
    ],
)
def test_a_bad_file_gets_its_name_and_the_cause(write, mined, content, cause):
    with pytest.raises(InputError, match=f"bad.tsv: .*{cause}"):
        mined(write(content, "bad.tsv"))


def test_a_missing_file_and_a_folder(tmp_path, mined):
    for path, cause in [(tmp_path / "none.tsv", "no such file"), (tmp_path, "folder")]:
        with pytest.raises(InputError, match=cause):
            mined(path)


@given(st.text('ab_,\\"', min_size=1))
def test_backslash_quoting_is_undone(title):
    assert unquote(backslashed(title)) == title


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ('"Heroes"', '"Heroes"'),
        ('"A"_and_"B"', '"A"_and_"B"'),
        ('12"', '12"'),
        ('"\\Fast\\""_Eddie_Clarke"""', '"Fast"_Eddie_Clarke'),
        ('\\Fast\\"_Eddie_Clarke"', '"Fast"_Eddie_Clarke'),
        ('13\\_Stiletto"', '13"_Stiletto'),
    ],
)
def test_raw_titles_stay_and_mangled_ones_are_mended(written, title):
    assert unquote(written) == title


@given(st.text('AB1\t\t\n\n,;" \0', max_size=40), st.sampled_from(["", "A\tB\tlink\t1\n", "A,B,other,1\n"]))
def test_any_text_is_read_or_refused(write, mined, text, start):
    try:
        pairs = mined(write(start + text))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(source and target and source != target for source, target in pairs)


def test_the_real_sample_saved_by_pandas_gives_the_clean_result(real_data, mined):
    folder = real_data / "wikimedia/clickstream"
    clean = mined(folder / "clickstream-enwiki-2024-10-random-sample.tsv.gz")
    assert len(clean) > 200
    assert mined(folder / "clickstream-enwiki-2024-10-saved-by-pandas.csv") == clean


def test_the_real_older_layouts(real_data, mined):
    folder = real_data / "wikimedia/clickstream/older-layouts"
    assert mined(folder / "2016_08_en_clickstream.tsv")["Charles Darwin", "Aristotle"]["unlinked"] == 15
    for file in folder.iterdir():
        titles = {title for pair in mined(file) for title in pair}
        assert titles
        assert not any(title.startswith("other-") or title == "Main Page" for title in titles)


def test_a_refused_file_leaves_nothing_in_the_cache(write, mined, tmp_path):
    with pytest.raises(InputError):
        mined(write(["A B link 10", "A C link ten"]))
    assert not list(tmp_path.glob("cache/clickstream/*/"))
