"""These tests download the pinned models from the model hub. All sentences are made up."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError, SettingsError, TemporaryError
from miner.encoder.pretrained import ENGLISH, TOKENIZER, WEIGHTS, model_folder, model_for
from miner.encoder.reading import READINGS, Sentence, check_encoder, open_encoder
from tests.conftest import SAMPLE, not_quick, unavailable
from tests.miner.ranking.wiki import demand_of, made_up, suggested

# `python -m benchmarks.reader` writes the chances.
FROM_PYTORCH = json.loads(Path(__file__).with_name("readings.json").read_text(encoding="utf-8"))
SENTENCES = [Sentence(*case["sentence"]) for case in FROM_PYTORCH]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    not_quick()
    try:
        model_folder(ENGLISH, "auto", folder := tmp_path_factory.mktemp("encoder"))
    except TemporaryError as error:
        unavailable(str(error))
    return folder


@pytest.fixture(scope="module")
def encoder(cache):
    return open_encoder("auto", "en", cache)


@pytest.fixture
def own(cache):
    return shutil.copytree(model_folder(ENGLISH, "auto", cache), Path("own").resolve())


def reading(encoder, source, sentence, target, description):
    before, _, rest = sentence.partition("[")
    words, _, after = rest.partition("]")
    row = encoder.read([Sentence(source, before, words, after, target, description)]).row(0, named=True)
    return row | {"right": row["read_valuable"] + row["read_minor"]}


@pytest.mark.parametrize("language", ["en", "nl"])
def test_it_reads_as_pytorch_did(cache, language):
    expected = np.array([case[model_for(language).name] for case in FROM_PYTORCH])
    assert open_encoder("auto", language, cache).read(SENTENCES).to_numpy() == pytest.approx(expected, abs=0.004)


def test_a_row_does_not_depend_on_its_batch(encoder):
    alone = pl.concat([encoder.read([sentence]) for sentence in SENTENCES])
    assert alone.equals(encoder.read(SENTENCES[::-1]).reverse())


def test_no_sentences_give_the_same_columns(encoder):
    assert encoder.read([]).schema == dict.fromkeys(READINGS, pl.Float32)


@given(st.builds(Sentence, *[st.text() | st.sampled_from(["[SEP]", "long " * 600])] * 6))
def test_any_text_gets_chances(encoder, sentence):
    assert sum(encoder.read([sentence]).row(0)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("target", "right", "wrong"),
    [
        (
            ("Lead", "Lead is a soft and heavy metal, and a toxic chemical element."),
            ("Plumbing", "Old water pipes were made of [lead], which is soft and poisonous."),
            ("Ada Quill", "She took the [lead] on the final lap and won the race."),
        ),
        (
            ("Mercury (planet)", "Mercury is the smallest planet, and the nearest to the Sun."),
            ("Lantern probe", "The probe flew past Venus and [Mercury] before it reached its orbit."),
            ("The Salt Lamps", "The band signed with [Mercury] and released a second album."),
        ),
        (
            ("Bass (fish)", "Bass is a name for many species of freshwater and marine fish."),
            ("Lake Orrin", "Anglers catch trout, pike and [bass] in the lake."),
            ("Tom Ferrow", "He played drums and [bass] on the record."),
        ),
    ],
)
def test_it_prefers_the_right_sense(encoder, target, right, wrong):
    good, bad = (reading(encoder, *place, *target) for place in (right, wrong))
    assert good["right"] > bad["right"] + 0.2
    assert bad["read_sense"] > good["read_sense"] + 0.2


@pytest.mark.parametrize(
    ("target", "whole", "part"),
    [
        (
            ("Lisbon", "Lisbon is the capital and largest city of Portugal."),
            "She was born in [Lisbon] and studied law there.",
            "She helped to draft the [Lisbon] Treaty and studied law.",
        ),
        (
            ("Aragon", "Aragon is a region in the north-east of Spain."),
            "She grew up on a farm in [Aragon] before the war.",
            "She wrote a life of Catherine of [Aragon] before the war.",
        ),
    ],
)
def test_it_prefers_the_whole_words(encoder, target, whole, part):
    good, bad = (reading(encoder, "Ada Quill", sentence, *target) for sentence in (whole, part))
    assert good["right"] > bad["right"] + 0.2
    assert bad["read_span"] > good["read_span"] + 0.2


@pytest.mark.parametrize("file", [WEIGHTS, TOKENIZER])
def test_a_truncated_file_in_the_cache_is_fetched_again(cache, encoder, file, caplog):
    sound, damaged = model_folder(ENGLISH, "auto", cache), Path("damaged").resolve()
    with (shutil.copytree(sound, damaged / sound.relative_to(cache)) / file).open("r+b") as opened:
        opened.truncate(100_000)
    assert open_encoder("auto", "en", damaged).read(SENTENCES).equals(encoder.read(SENTENCES))
    assert "is damaged" in caplog.text
    assert "out of reach" not in caplog.text


def test_a_folder_gives_the_hubs_scores_and_they_are_not_the_wikis_alone(cache, own):
    demand = demand_of(sorted(made_up().missed))
    by_name, from_folder, alone = (
        [found.score for found in suggested(demand, encoder=encoder, cache_dir=cache)]
        for encoder in ("auto", str(own), "none")
    )
    assert by_name == from_folder != alone


def test_a_damaged_folder_is_named_and_left_as_it_is(own, tmp_path, caplog):
    (own / WEIGHTS).write_text("not a model")
    assert open_encoder(str(own), "en", tmp_path) is None
    assert f"from the wiki alone: {own / WEIGHTS}: it is missing, damaged" in caplog.text
    with pytest.raises(InputError, match=WEIGHTS):
        check_encoder(str(own), "en", tmp_path)
    assert (own / WEIGHTS).read_text() == "not a model"


def test_another_model_is_not_used(tmp_path, caplog):
    assert open_encoder("Xenova/all-MiniLM-L6-v2", "en", tmp_path) is None
    assert 'is not a folder. Use "auto"' in caplog.text
    with pytest.raises(SettingsError):
        check_encoder("Xenova/all-MiniLM-L6-v2", "en", tmp_path)


def test_the_check_says_what_a_run_would_use(cache):
    assert check_encoder("auto", "en-gb", cache) == f"{ENGLISH.name}, in {model_folder(ENGLISH, ENGLISH.name, cache)}"
    assert check_encoder("none", "en", cache) == "not used, since encoder is none"


@pytest.mark.usefixtures("cache")
def test_on_toolforge_nothing_is_written_to_the_home_folder(desirelines, tmp_path):
    (home := tmp_path / "home").mkdir()
    variables = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "TOOL_DATA_DIR": str(tmp_path)}
    done = desirelines("suggest", "--pages", SAMPLE / "pages.xml", env=variables | {"DESIRELINES_ENCODER": "auto"})
    assert "Fetching the encoder" in done.stderr
    assert "wiki alone" not in done.stderr
    assert not list(home.iterdir())


def test_a_dump_alone_is_scanned_without_the_hub_and_both_are_said(desirelines):
    done = desirelines(
        "suggest", "--pages", SAMPLE / "pages.xml", env={"DESIRELINES_ENCODER": "auto", "HF_HUB_OFFLINE": "1"}
    )
    assert "articles are scanned" in done.stderr
    assert "Ranking from the wiki alone" in done.stderr
    assert "out of reach" in done.stderr
    assert "[[basalt]]" in done.stdout
