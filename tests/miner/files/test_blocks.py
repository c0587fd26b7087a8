import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from config.errors import InputError
from miner.files.limits import LISTS
from miner.files.opening import LONGEST_LINE, read_blocks


@given(
    lines=st.lists(st.text("ab\té𝄞 ", min_size=1), min_size=1),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from([("", "utf-8"), *(("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be"))]),
    closed=st.booleans(),
    size=st.integers(1, 40),
)
def test_blocks_hold_the_lines_whole(tmp_path, lines, end, mark, closed, size):
    file = tmp_path / "rows"
    file.write_bytes((mark[0] + end.join(lines) + end * closed).encode(mark[1]))
    blocks = list(read_blocks(file, LISTS, size=size))
    assert all(block.endswith(b"\n") for block in blocks)
    assert b"".join(blocks).decode() == "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", ["rows", "rows.gz", "rows.bz2", "rows.xz", "rows.zst"])
def test_progress_adds_up_to_the_size_on_disk(tmp_path, name):
    file, amounts = tmp_path / name, []
    with xopen(file, "wb", threads=0) as out:
        out.write(b"row\n" * 1000)
    assert b"".join(read_blocks(file, LISTS, amounts.append, size=500)) == b"row\n" * 1000
    assert sum(amounts) == file.stat().st_size


@pytest.mark.parametrize(
    ("content", "cause"),
    [(gzip.compress(b"row\n" * 9999, mtime=0)[:-20], "cut off"), (b"x" * 2 * LONGEST_LINE, "longer than")],
    ids=["cut off", "endless line"],
)
def test_a_fault_in_the_reading_thread_names_the_cause(tmp_path, content, cause):
    file = tmp_path / "rows"
    file.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_blocks(file, LISTS))
