import json
import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.output.tables import print_csv
from config.errors import InputError
from miner.pages.pairs import read_pairs
from miner.studies.navigability.agents import Agents, Value
from miner.studies.navigability.effect import Change, effect, random_mentioned_links, shortened_time, without
from miner.studies.navigability.study import Mission
from tests.miner.studies.navigability.graphs import edge_lists, graph_of, matrix, pages, wiki

PAIRS = [("Otter", "Paris, Texas"), ("-ism", '"Weird Al" Yankovic')]


@pytest.mark.parametrize(
    ("shortcuts", "time"), [({}, 6), ({1: {5}}, 3), ({0: {2}, 2: {5}, 1: {4}}, 3), ({4: {1}}, 6), ({1: {8}}, 6)]
)
def test_a_player_takes_the_new_links_that_skip_ahead(shortcuts, time):
    assert shortened_time([0, 1, 2, 3, 4, 5], shortcuts) == time


@given(st.lists(pages, min_size=2, max_size=12), edge_lists)
def test_a_replayed_game_is_the_shortest_way_through_its_own_pages(game, edges):
    best = [1]
    for at, page in enumerate(game[1:], 1):
        best.append(1 + min(best[old] for old in range(at) if old == at - 1 or (game[old], page) in edges))
    assert shortened_time(game, {page: {b for a, b in edges if a == page} for page in game}) == best[-1]


def test_failed_searches_stay_out_of_the_means():
    change = Change.between([5, 4, np.inf, 3, np.inf], [3, 5, 9, np.inf, np.inf])
    assert change == Change(searches=5, before=4.5, after=4, faster=2, slower=2, rescued=1)


def test_a_shortcut_saves_pages_and_a_link_to_an_orphan_rescues_searches():
    value = Value(np.array([1, 0, 0, 0, 1, 1, 0]), np.zeros(7), np.ones(7))
    links = matrix([(1, 4), (4, 5)])
    before = without(graph_of([(0, 1), (1, 2), (2, 3), (3, 4), (1, 4)]), links)
    missions = [Mission(0, 4)] * 20
    found = effect(before, links, Agents([value], value, 99), missions, [[0, 1, 2, 3, 4]], np.random.default_rng(0))
    assert found.humans == Change(1, 5, 3, 1, 0, 0)
    assert set(found.missions.values()) == {Change(20, 5, 3, 20, 0, 0)}
    assert found.towards_targets["td"].rescued > 0


def test_random_links_are_mentioned_and_not_yet_linked():
    corpus = wiki(
        {
            "Sea otter": "It eats [[sea urchin]]s, and rests in the kelp forest near a harbour seal.",
            "Sea urchin": "It grazes. <!-- kelp forest -->",
            "Kelp forest": "A habitat.",
            "Harbour seal": "A mammal.",
        }
    )
    drawn = [random_mentioned_links(corpus, 1, np.random.default_rng(seed)) for seed in range(8)]
    assert {tuple(np.concatenate(links.nonzero())) for links in drawn} == {(0, 2), (0, 3)}
    assert random_mentioned_links(corpus, 5, np.random.default_rng(0)).nnz == 2


@pytest.mark.parametrize(
    "text",
    [
        "".join(json.dumps({"source": source, "target": target, "score": 1}) + "\n" for source, target in PAIRS),
        '\ufeffMy list\r\n\r\nScore;Target;Source\r\n1;Paris, Texas;Otter\r\n2;"""Weird Al"" Yankovic";-ism\r\n',
        "".join(f"{source}\t{target}\n" for source, target in PAIRS),
    ],
)
def test_links_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "links").write_bytes(text.encode())
    assert read_pairs(tmp_path / "links").rows() == PAIRS


def test_links_are_read_from_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"Otter\tRiver\n")
    os.close(writer)
    assert read_pairs(Path(f"/dev/fd/{reader}")).rows() == [("Otter", "River")]
    os.close(reader)


def test_our_own_csv_is_read_back(tmp_path, capsys):
    print_csv(pl.DataFrame(PAIRS, ["source", "target"], orient="row"))
    (tmp_path / "links.csv").write_text(capsys.readouterr().out)
    assert read_pairs(tmp_path / "links.csv").rows() == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        '{"source": "A", "target": "B"}\n{"source": "A", "tar',
        '{"source": "A", "target": "B"}\n[1]',
        "source,target\nA",
        "source,target,score\nA,Riv",
    ],
)
def test_a_broken_line_is_named(tmp_path, text):
    (tmp_path / "links").write_text(text)
    with pytest.raises(InputError, match="line 2"):
        read_pairs(tmp_path / "links")
