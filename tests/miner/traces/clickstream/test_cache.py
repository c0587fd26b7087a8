import os

import pytest

from config.errors import InputError
from miner.traces.clickstream.cache import Cache


def kilobyte(draft):
    draft.write_bytes(b"x" * 1000)


def test_the_longest_unused_go_first_and_those_in_use_stay(tmp_path):
    cache = Cache(tmp_path, gigabytes=3000 / 1e9)
    files = {entry: cache.get(entry, "file", kilobyte) for entry in ("kept", "reused", "old", "new")}
    for age, file in enumerate(files.values()):
        os.utime(file.parent, (age, age))
    cache.get("reused", "file", kilobyte)
    cache.trim(keep=[files["kept"]])
    assert [entry for entry, file in files.items() if file.exists()] == ["kept", "reused", "new"]


def test_an_entry_that_is_being_made_is_not_removed(tmp_path):
    cache = Cache(tmp_path, gigabytes=0)

    def make(draft):
        kilobyte(draft)
        cache.trim(keep=[])

    assert cache.get("entry", "file", make).stat().st_size == 1000


def test_an_interrupted_entry_is_made_again(tmp_path):
    def interrupted(draft):
        draft.write_bytes(b"half")
        raise KeyboardInterrupt

    cache = Cache(tmp_path, gigabytes=1)
    with pytest.raises(KeyboardInterrupt):
        cache.get("entry", "file", interrupted)
    assert cache.get("entry", "file", kilobyte).stat().st_size == 1000


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cache_dir"):
        Cache(tmp_path / "file", gigabytes=1).get("entry", "file", kilobyte)


def test_a_refused_file_leaves_nothing_in_the_cache(write, mined, tmp_path):
    with pytest.raises(InputError):
        mined(write(["A B link 10", "A C link ten"]))
    assert not list(tmp_path.glob("cache/clickstream/*/"))
