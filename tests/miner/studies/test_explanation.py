import json
from pathlib import Path

import pytest

from miner.pages.scope import EVERYTHING, Scope
from miner.records import Pair
from miner.studies.explanation import explain_pair
from miner.traces.demand import NO_PAIRS, Demand
from tests.conftest import SAMPLE
from tests.miner.ranking.wiki import AtHand, corpus_of, demand_of, made_up, made_up_corpus, ranker_for

SCAN = Demand(NO_PAIRS, scan=True)
SMALL = AtHand(
    corpus_of(
        {
            "Cliff": 'It is basalt. [[Kelp]] grows in New York. "An otter", he said.\n* chalk\nSand lies here.',
            **dict.fromkeys(["Basalt", "Kelp", "York", "Otter", "Chalk", "Sand", "Granite"], ""),
        }
    ),
    template_links={("Cliff", "Sand")},
)


def explained(pair, demand=SCAN, pages=SMALL, scope=EVERYTHING, **settings):
    found = explain_pair(Pair(*pair), demand, pages, ranker_for(pages, **settings), scope, has_limit=True)
    return "\n".join([found.outcome, *(f"{topic}: {text}" for topic, text in found.facts)])


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("Basalt", ["Suggested, if", "It is ⟦basalt⟧.", "Score: 0.", "the right sense 0.", "Moved most by"]),
        ("Moon", ["no article called 'Moon'"]),
        ("Cliff", ["both titles lead to one article"]),
        ("Kelp", ["links the target already, in its text"]),
        ("Sand", ["links the target already, through a template"]),
        ("York", ["reject every mention", "Kelp grows in New ⟦York⟧.", "Rejected (part_of_name)"]),
        ("Otter", ["reject every mention", "Rejected (quotation)"]),
        ("Chalk", ["only outside running text"]),
        ("Granite", ["never mentions the target", "Looked for: 'Granite'"]),
    ],
)
def test_each_cause_has_its_own_words(target, words):
    said = explained(("Cliff", target))
    assert [part for part in words if part not in said] == []


def test_demand_and_scope_are_causes_too():
    pair = ("Cliff", "Basalt")
    assert "no trace wants it" in explained(pair, demand_of([("Cliff", "Otter")]))
    assert "Demand: 20 readers a month" in explained(pair, demand_of([pair]), ranker="frequency")
    assert "outside the articles" in explained(pair, scope=Scope(sources=frozenset(["Kelp"])))


def test_a_doubtful_pair_is_told_what_sank_it():
    said = explained(min(made_up().everyday), pages=AtHand(made_up_corpus()))
    assert "its confidence is under least_confidence" in said
    assert "(-0." in said.partition("Moved most by")[2].partition(";")[0]


def test_the_command_adds_what_the_store_knows(desirelines):
    command = ["explain", "organ_Cliffs", "basalt", "--pages", SAMPLE / "pages.xml", "--paths", SAMPLE / "paths.txt"]
    assert "Organ Cliffs → Basalt\nSuggested" in desirelines(*command).stdout
    desirelines("demo", "--keep", "demo")
    found = json.loads(desirelines(*command, "--db", "demo/desirelines.sqlite", "--format", "json").stdout)
    assert found["facts"][-1]["topic"] == "Store"
    assert "nothing" not in found["facts"][-1]["text"]
    at_home = {"HOME": str(Path.cwd()), "DESIRELINES_DB": "~/demo/desirelines.sqlite"}
    assert "It is queued" in desirelines(*command, env=at_home).stdout
