import io

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from miner.traces.clickstream.convert import Cells, TitleNumbers, hashes_of


def cells(titles):
    column = pl.Series(titles, dtype=pl.String)
    return Cells(column, np.arange(len(column)), hashes_of(column))


@given(st.lists(st.lists(st.text("ab_é", min_size=1, max_size=4), max_size=60), max_size=6))
def test_each_title_is_listed_once_at_its_number_while_the_table_grows(columns):
    listing = io.BytesIO()
    table = TitleNumbers(listing, expected=0)
    numbers = [table.number(cells(column)) for column in columns]
    _, *titles = listing.getvalue().decode().splitlines()
    assert len(titles) == len(set(titles)) == table.count
    assert [[titles[number] for number in column] for column in numbers] == columns


def test_both_spellings_of_a_title_share_a_number():
    listing = io.BytesIO()
    table = TitleNumbers(listing, expected=0)
    numbers = [*table.number(cells(['"A_\\"B\\""', 'A_"B"'])), *table.number(cells(['"A_""B"""']))]
    assert (numbers, listing.getvalue()) == ([0, 0, 0], b'title\nA_"B"\n')


def test_a_quoted_spelling_keeps_its_number_when_the_table_grows():
    table = TitleNumbers(io.BytesIO(), expected=0)
    first = table.number(cells(["C", '"A_\\"B\\""']))
    table.number(cells([f"Page_{number}" for number in range(100)]))
    assert list(table.number(cells(['"A_\\"B\\""', 'A_"B"']))) == [first[1]] * 2
    assert table.hashes[first[1]] == hashes_of(pl.Series(['A_"B"']))[0]
