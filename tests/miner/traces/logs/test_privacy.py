import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest

from config.errors import InputError
from config.settings import LogSettings
from miner.files import spill
from miner.traces.logs.browsing import clicks_by_month
from miner.traces.logs.events import read_events
from miner.wikitext.site import Site
from tests.miner.traces.logs.traffic import BROWSER, Log

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc and /dev/full")


def traffic(clients, repeats=1):
    log = Log().walks(200, "Sea")
    for reader in log.readers(clients):
        for _ in range(repeats):
            reader.walk("Otter", "Sea", "Kelp").jump("Kelp", "Iodine")
    return log


def test_ten_clients_are_enough():
    assert traffic(10).wanted() == {("Otter", "Kelp"): (10, 10, 10, 210), ("Kelp", "Iodine"): 10}


def test_nine_clients_are_not_however_often_they_come():
    tables = [it for it in vars(traffic(9, repeats=30).browsing()).values() if isinstance(it, pl.DataFrame)]
    assert [title for table in tables for column in table.select(pl.col(pl.String)) for title in column] == ["Sea"]


def test_the_floor_can_be_raised_and_not_lowered(desirelines):
    assert traffic(19).wanted(min_clients=20) == {}
    refused = desirelines("mine", "--logs", traffic(9).write(), env={"DESIRELINES_MIN_CLIENTS": "9"}, code=2)
    assert "10" in refused.stderr


def test_events_hold_no_text_and_each_run_has_its_own_clients():
    path = traffic(10).write()
    first, second = (next(read_events([path], Site(), LogSettings(), secret)).events for secret in (1, 2))
    assert pl.String not in first.dtypes
    assert first["client"].n_unique() == 210
    assert not set(first["client"]) & set(second["client"])


@on_linux
def test_rows_on_disk_have_no_name_to_be_left_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "PART_ROWS", 100)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def open_here():
        return [link for link in Path("/proc/self/fd").iterdir() if os.path.realpath(link).startswith(f"{tmp_path}/")]

    with ExitStack() as files:
        rows = spill.Partitions("key", files)
        for _ in range(3):
            rows.add(pl.DataFrame({"key": range(200)}))
        assert list(tmp_path.iterdir()) == []
        assert len(open_here()) == 1
        parts = list(rows)
    assert sum(map(len, parts)) == 600
    assert max(map(len, parts)) < 200
    assert sum(part["key"].n_unique() for part in parts) == 200


@on_linux
def test_a_full_disk_is_a_short_error(monkeypatch):
    monkeypatch.setattr(spill, "PART_ROWS", 100)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: Path("/dev/full").open("w+b"))  # noqa: SIM115
    with pytest.raises(InputError, match="No space left on device: set TMPDIR"):
        traffic(10).wanted()


def test_the_command_leaves_and_prints_nothing_about_a_reader(desirelines, tmp_path):
    log = traffic(12).walks(1, "Otter", "Rare disease", "Clinic")
    (scratch := tmp_path / "scratch").mkdir()
    path = log.write()
    done = desirelines("mine", "--logs", path, "--format", "jsonl", env={"TMPDIR": str(scratch)})
    assert "Iodine" in done.stdout
    for secret in ["198.18.", BROWSER[:20], "Rare disease", "Clinic"]:
        assert secret not in done.stdout + done.stderr
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == [path.name]


def small_wiki():
    log = Log()
    for target, readers in ("Kelp", 3), ("Fish", 2), ("Seal", 12):
        for reader in log.readers(readers):
            reader.view("Otter").jump("Otter", target)
    return log.walks(4, "Seal", "Fish", "Kelp").walks(40, "Fish")


def test_the_pairs_that_the_floor_hid_are_counted(caplog):
    with caplog.at_level("INFO"):
        assert small_wiki().wanted() == {("Otter", "Seal"): 12}
    assert "hid 2 pairs that fewer than 10 clients searched for, and 1 joined by detours" in caplog.text


def test_only_a_wiki_that_needs_a_login_may_lower_the_floor(desirelines, mediawiki):
    mine = ["mine", "--logs", small_wiki().write(), "--format", "csv"]
    lowered = {"DESIRELINES_MIN_CLIENTS": "3"}
    assert "name it with --wiki" in desirelines(*mine, env=lowered, code=2).stderr
    assert "asks for none" in desirelines(*mine, env=mediawiki.env | lowered, code=2).stderr
    mediawiki.configure("$wgGroupPermissions['*']['read'] = false;")
    shown = desirelines(*mine, env=mediawiki.env | lowered).stdout
    assert "Otter,Kelp" in shown
    assert "Otter,Fish" not in shown
    desirelines(*mine, env=mediawiki.env | {"DESIRELINES_MIN_CLIENTS": "2"}, code=2)


def test_clicks_on_links_are_counted_by_month_above_the_floor():
    log = Log().walks(9, "Otter", "Fish").walks(11, "Otter", "Kelp", "Otter", "Kelp").walks(20, "Seal", "Kelp")
    for reader in log.readers(10):
        reader.view("Otter").jump("Otter", "Fish")
        reader.view("Otter", after=40 * 86_400).view("Kelp", "Otter")
    links = pl.DataFrame({"source": ["Otter", "Otter"], "target": ["Kelp", "Fish"]})
    counted = clicks_by_month([log.write()], LogSettings(), Site(), links)
    assert counted.rows() == [("2026-03", "Otter", "Kelp", 11), ("2026-04", "Otter", "Kelp", 10)]
