import io

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from miner.traces.clickstream.convert import TitleNumbers, hashes_of, runs_of


def runs(titles):
    column = pl.Series(titles, dtype=pl.String)
    return runs_of(column, hashes_of(column), np.arange(len(column)))


@given(st.lists(st.lists(st.text("ab_é", min_size=1, max_size=4), max_size=60), max_size=6))
def test_each_title_is_listed_once_at_its_number_while_the_table_grows(columns):
    listing = io.BytesIO()
    table = TitleNumbers(listing, expected=0)
    numbers = [table.number(runs(column)) for column in columns]
    _, *titles = listing.getvalue().decode().splitlines()
    assert len(titles) == len(set(titles)) == table.count
    assert [[titles[number].replace(" ", "_") for number in column] for column in numbers] == columns


def test_both_spellings_of_a_title_share_a_number():
    listing = io.BytesIO()
    table = TitleNumbers(listing, expected=0)
    numbers = [*table.number(runs(['"A_\\"B\\""', 'A_"B"'])), *table.number(runs(['"A_""B"""']))]
    assert (numbers, listing.getvalue()) == ([0, 0, 0], b'title\nA "B"\n')
