import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from config.errors import InputError
from miner.pages import offline
from tests.miner.pages.exports import corpus_of, export, page, pages_of, revision, texts_of, write


def dump(text, name="a.xml", wiki="testwiki"):
    return write(name, export(page("A", revision(text)), wiki=wiki))


def indexes():
    return sorted(folder for folder in Path("cache/indexes").iterdir() if folder.is_dir())


@pytest.fixture
def builds(monkeypatch):
    calls, write_index = [], offline.write_index
    monkeypatch.setattr(offline, "write_index", lambda *arguments: calls.append(1) or write_index(*arguments))
    return calls


def test_an_index_is_reused_until_its_input_or_format_changes(builds, monkeypatch):
    path = dump("one")
    assert pages_of(path).site.name == "testwiki"
    assert len(builds) == 0
    assert texts_of(corpus_of(path)) == texts_of(corpus_of(path.absolute())) == {"A": "one"}
    assert len(builds) == 1

    before = path.stat()
    os.utime(dump("two"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert texts_of(corpus_of(path)) == {"A": "two"}
    monkeypatch.setattr(offline, "FORMAT", offline.FORMAT + 1)
    corpus_of(path)
    assert len(builds) == 3


def test_runs_at_the_same_time_build_once(builds):
    with ThreadPoolExecutor(3) as runs:
        corpora = list(runs.map(corpus_of, [dump("one")] * 3))
    assert [texts_of(corpus) for corpus in corpora] == [{"A": "one"}] * 3
    assert len(builds) == 1


@pytest.mark.parametrize("file", ["texts", "manifest.json", "links.indptr"])
def test_a_damaged_index_is_built_again(file):
    path = dump("one")
    corpus_of(path)
    os.truncate(indexes()[0] / "index" / file, 3)
    assert texts_of(corpus_of(path)) == {"A": "one"}


def test_a_failed_or_killed_build_leaves_no_index():
    with pytest.raises(InputError, match="cut off"):
        corpus_of(write("cut.xml", dump("one").read_bytes()[:-5]))
    assert indexes() == []
    write(f"cache/indexes/testwiki-{0:024}/index.part/texts", b"left by a killed run")
    assert texts_of(corpus_of("a.xml")) == {"A": "one"}
    assert len(indexes()) == 1


def test_large_indexes_of_a_wiki_make_way_but_stay_readable_where_open(builds, monkeypatch):
    monkeypatch.setattr(offline, "SMALL_BYTES", 0)
    corpus_of(dump("other", "other.xml", wiki="otherwiki"))
    corpus_of(dump("1", "1.xml"))
    second = corpus_of(dump("2", "2.xml"))
    corpus_of("1.xml")
    corpus_of(dump("3", "3.xml"))
    assert len(indexes()) == 3
    assert texts_of(second) == {"A": "2"}
    for name in "other.xml", "1.xml", "3.xml":
        corpus_of(name)
    assert len(builds) == 4


def test_long_unused_indexes_go_and_other_folders_stay():
    corpus_of(dump("old", "old.xml", wiki="oldwiki"))
    write("cache/indexes/mine/notes", b"x")
    for folder in indexes():
        os.utime(folder, (0, 0))
    corpus_of(dump("new"))
    assert [folder.name.partition("-")[0] for folder in indexes()] == ["mine", "testwiki"]


def test_an_unusable_cache_folder_is_named():
    with pytest.raises(InputError, match="taken/indexes: cannot write to the cache"):
        corpus_of(dump("one"), cache=write("taken", b"a file"))


def test_a_derived_folder_is_whole_or_absent_and_goes_with_its_index():
    def fill(folder):
        made.append((folder / "weights").write_text("1"))

    def fail(folder):
        fill(folder)
        raise KeyboardInterrupt

    made, path = [], dump("one")
    with pytest.raises(KeyboardInterrupt):
        corpus_of(path).derived("ranker", 1, fail)
    first = corpus_of(path).derived("ranker", 1, fill)
    assert corpus_of(path).derived("ranker", 1, fill) == first != corpus_of(path).derived("ranker", 2, fill)
    assert len(made) == 3
    assert (first / "weights").read_text() == "1"

    os.utime(indexes()[0], (0, 0))
    corpus_of(dump("other", "other.xml"))
    assert not first.exists()
