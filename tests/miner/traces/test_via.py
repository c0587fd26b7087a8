from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from miner.traces.via import most_used


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5), st.integers(0, 3)), max_size=30))
def test_the_most_used_pages_are_those_of_a_plain_sort(ways):
    totals = [Counter() for _ in range(4)]
    for row, page, readers in ways:
        totals[row][page] += readers
    expected = [[page for _, page in sorted((-n, page) for page, n in pair.items())][:3] or None for pair in totals]
    rows, pages, readers = np.array(ways, np.int64).reshape(-1, 3).T
    assert most_used(4, rows, pages, readers / 10, digits=4).to_list() == expected
