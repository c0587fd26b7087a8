from itertools import count

import pytest

from miner.traces.clickstream.demand import clickstream_demand


@pytest.fixture
def write(tmp_path):
    """Writes bytes, text, or rows with spaces between their cells, to a new file."""
    numbers = count()

    def write(content, name=None):
        if isinstance(content, list):
            content = "".join("\t".join(row.split(" ")) + "\n" for row in content)
        file = tmp_path / (name or f"rows{next(numbers)}.tsv")
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.fixture
def mined(tmp_path):
    """The demand of some files, as rows by pair, most wanted first."""

    def mined(*files, **options):
        pairs = clickstream_demand(files, cache_dir=tmp_path / "cache", **options).pairs
        return {(row["source"], row["target"]): row for row in pairs.iter_rows(named=True)}

    return mined
