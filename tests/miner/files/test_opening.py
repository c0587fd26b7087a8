from pathlib import Path

import pytest
from xopen import xopen

from config.errors import InputError
from miner.files.opening import open_text

TEXT = "".join(f"Line {number}\n" for number in range(2000))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_compressed_file_is_read_whole_or_refused(tmp_path, suffix):
    path = tmp_path / f"lines.{suffix}"
    with xopen(path, "w", threads=0) as out:
        out.write(TEXT)
    packed = path.read_bytes()
    with open_text(path) as stream:
        assert stream.read() == TEXT
    for content, cause in [(packed[:-9], "cut off"), (packed[:8] + b"\xff" * 60 + packed[68:], "cannot be read")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause), open_text(path) as stream:
            stream.read()


def test_a_dash_is_pointed_to_standard_input():
    with pytest.raises(InputError, match="/dev/stdin"), open_text(Path("-")):
        pass
