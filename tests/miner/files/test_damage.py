"""Whatever is worked out and kept in the cache is made again when it is damaged."""

from pathlib import Path

import pytest

from bot.mining import Miner
from config.settings import Settings
from miner.mentions import holders
from tests.conftest import SAMPLE


def cut_off(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def overwrite(file):
    file.write_bytes(b"\xff" * file.stat().st_size)


@pytest.mark.parametrize(
    "files", ["index/*", "sample-*/*", "lexicon-*/*", "names-*/*", "month/*", "pairs-*.arrow", "*.receipt"]
)
def test_the_list_is_the_same_after_damage(monkeypatch, tmp_path, files):
    monkeypatch.setattr(holders, "SMALL", 0)
    inputs = {"pages": [SAMPLE / "pages.xml"], "clickstream": [SAMPLE / "clickstream.tsv"]}
    # Only a scan for a target reads the names, and only mining for all targets keeps its pairs.
    settings = Settings(**inputs, target=["Basalt"] * (files == "names-*/*"), cache_dir=tmp_path, encoder="none")
    before = Miner(settings).for_wiki()
    file = max(tmp_path.glob(f"*/*/{files}"), key=lambda file: file.stat().st_size)
    for damage in (cut_off, overwrite, Path.unlink):
        damage(file)
        assert Miner(settings).for_wiki() == before != []
