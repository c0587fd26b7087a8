import os
import shutil

import pytest

from config.errors import InputError
from miner.files.cache import Cache
from miner.traces.clickstream.month import trim


def kilobyte(draft):
    draft.write_bytes(b"x" * 1000)


def test_the_longest_unused_go_first_and_those_in_use_stay(tmp_path):
    cache = Cache(tmp_path)
    files = {entry: cache.get(entry, "file", kilobyte) for entry in ("kept", "reused", "old", "new")}
    for age, file in enumerate(files.values()):
        os.utime(file.parent, (age, age))
    cache.get("reused", "file", kilobyte)
    trim(cache, 3000 / 1e9, keep=[files["kept"]])
    assert [entry for entry, file in files.items() if file.exists()] == ["kept", "reused", "new"]


def test_an_entry_that_is_being_made_is_not_removed(tmp_path):
    cache = Cache(tmp_path)

    def make(draft):
        kilobyte(draft)
        cache.remove("entry")

    assert cache.get("entry", "file", make).stat().st_size == 1000


def test_an_interrupted_entry_is_made_again(tmp_path):
    def interrupted(draft):
        draft.write_bytes(b"half")
        raise KeyboardInterrupt

    cache = Cache(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        cache.get("entry", "file", interrupted)
    assert cache.get("entry", "file", kilobyte).stat().st_size == 1000


def test_a_derived_file_is_made_again_when_it_has_changed_but_not_when_the_cache_was_copied(tmp_path):
    Cache(tmp_path / "old").derived("entry", "file", kilobyte)
    cache = Cache(shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copy))
    os.utime(cache.root / "entry/file", (0, 0))
    cache.derived("entry", "file", lambda draft: pytest.fail("it was made again")).write_bytes(b"y" * 1000)
    assert cache.derived("entry", "file", kilobyte).read_bytes() == b"x" * 1000


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cache_dir"):
        Cache(tmp_path / "file").get("entry", "file", kilobyte)
