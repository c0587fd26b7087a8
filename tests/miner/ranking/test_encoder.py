"""These tests download the default encoder from the model hub."""

import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from miner.mentions.check import describe_all, find_candidates
from miner.pages.corpus import with_ids
from miner.ranking.encoder import open_encoder
from miner.traces.demand import PAIR
from tests.conftest import SAMPLE, not_quick, unavailable
from tests.miner.ranking.wiki import corpus_of, demand_of, made_up, pairs_of, suggested


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    not_quick()
    folder = tmp_path_factory.mktemp("encoder")
    if not open_encoder("auto", "en", folder):
        unavailable("the model hub is out of reach")
    return folder


def test_the_right_sense_fits_the_target_better(cache):
    texts = {
        "Pipe": "Old water pipes were made of lead, which is soft and poisonous.",
        "Race": "She took the lead on the final lap and won the race.",
        "Lead": "'''Lead''' is a soft and heavy metal, and a toxic chemical element.",
    }
    corpus = corpus_of(texts)
    rows = find_candidates(
        corpus, with_ids(pl.DataFrame([("Pipe", "Lead"), ("Race", "Lead")], PAIR, orient="row"), corpus)
    )
    signals = open_encoder("auto", "en", cache).signals(corpus, rows["target_id"].to_list(), describe_all(corpus, rows))
    for name in ("sentence_and_target", "words_and_target", "words_and_title"):
        assert signals[name][0] > signals[name][1] + 0.1


def test_a_folder_gives_the_hubs_scores_and_they_are_not_the_wikis_alone(cache, monkeypatch):
    monkeypatch.setattr("miner.ranking.rank.MOST_LIFT", 1)
    shutil.copytree(next(cache.glob("encoders/*/files")), "own")
    demand = demand_of(sorted(made_up().everyday)[:10])
    by_name, from_folder, alone = (
        [found.score for found in suggested(demand, encoder=encoder, cache_dir=cache)]
        for encoder in ("auto", str(Path("own").resolve()), "none")
    )
    assert by_name == from_folder != alone


@pytest.mark.usefixtures("cache")
def test_on_toolforge_nothing_is_written_to_the_home_folder(desirelines, tmp_path):
    (home := tmp_path / "home").mkdir()
    variables = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "TOOL_DATA_DIR": str(tmp_path)}
    done = desirelines("suggest", "--pages", SAMPLE / "pages.xml", env=variables | {"DESIRELINES_ENCODER": "auto"})
    assert "Fetching the encoder" in done.stderr
    assert "out of reach" not in done.stderr
    assert not list(home.iterdir())


def test_a_damaged_folder_is_named_and_the_wiki_alone_ranks(caplog):
    Path("own").mkdir()
    Path("own/model.onnx").write_text("not a model")
    assert (
        pairs_of(suggested(demand_of(sorted(made_up().missed)), encoder=str(Path("own").resolve()))) == made_up().missed
    )
    assert "from the wiki alone" in caplog.text
    assert "own is out of reach" in caplog.text


def test_a_dump_alone_is_scanned_without_the_hub_and_both_are_said(desirelines):
    done = desirelines(
        "suggest", "--pages", SAMPLE / "pages.xml", env={"DESIRELINES_ENCODER": "auto", "HF_HUB_OFFLINE": "1"}
    )
    assert "articles are scanned" in done.stderr
    assert "Ranking from the wiki alone" in done.stderr
    assert "[[basalt]]" in done.stdout


def test_the_encoders_library_keeps_no_reports_to_send(cache, tmp_path):
    program = f"from miner.ranking.encoder import *; assert open_encoder('auto', 'en', Path({str(cache)!r}))"
    subprocess.run([sys.executable, "-c", program], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
