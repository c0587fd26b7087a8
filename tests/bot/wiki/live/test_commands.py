"""The command on a live wiki, with nothing but its address."""

import json

import pytest

from tests.conftest import SAMPLE

LARGE = {"DESIRELINES_WHOLE_WIKI_ARTICLES": "0"}


@pytest.fixture(scope="module")
def wiki(module_mediawiki):
    module_mediawiki.offer_search()
    module_mediawiki.import_dump((SAMPLE / "pages.xml").read_bytes())
    return module_mediawiki


def pairs(done):
    return {(row["source"], row["target"]) for row in map(json.loads, done.stdout.splitlines())}


def test_a_fresh_small_wiki_gives_the_list_that_its_dump_would(wiki, desirelines):
    live = desirelines("suggest", "--wiki", wiki.api_url, "--format", "jsonl")
    assert "scanned for mentions" in live.stderr
    assert ("Organ Cliffs", "Basalt") in pairs(live)
    assert pairs(live) == pairs(desirelines("suggest", "--pages", SAMPLE / "pages.xml", "--format", "jsonl"))


@pytest.mark.parametrize("scope", [("--source", "Organ Cliffs"), ("--target", "Basalt")], ids=lambda scope: scope[0])
def test_a_large_wiki_is_scanned_for_a_named_article(wiki, desirelines, scope):
    wiki.requests.clear()
    found = pairs(desirelines("suggest", "--wiki", wiki.api_url, *scope, "--format", "jsonl", env=LARGE))
    assert ("Organ Cliffs", "Basalt") in found
    assert all(scope[1] in pair for pair in found)
    assert len(wiki.requests) <= 20


def test_on_a_large_wiki_a_pair_scores_alike_in_any_company(wiki, desirelines):
    def scores(*scope):
        done = desirelines("suggest", "--wiki", wiki.api_url, *scope, "--limit", 0, "--format", "jsonl", env=LARGE)
        return {(row["source"], row["target"]): row["score"] for row in map(json.loads, done.stdout.splitlines())}

    by_source, by_target = scores("--source", "Organ Cliffs"), scores("--target", "Basalt")
    assert by_source.keys() != by_target.keys()
    assert by_source["Organ Cliffs", "Basalt"] == pytest.approx(by_target["Organ Cliffs", "Basalt"], abs=1e-4)


def test_explain_on_a_large_wiki(wiki, desirelines):
    output = desirelines("explain", "Organ Cliffs", "Basalt", "--wiki", wiki.api_url, env=LARGE).stdout
    assert "Suggested, if" in output
    assert "⟦basalt⟧" in output


@pytest.mark.parametrize("scope", [("--source", "Basalt"), ("--target", "Mount Harrow"), ()], ids=str)
@pytest.mark.parametrize("env", [{}, LARGE], ids=["small", "large"])
def test_pairs_with_no_words_on_a_live_wiki(wiki, desirelines, scope, env):
    wiki.requests.clear()
    done = desirelines("suggest", "--wiki", wiki.api_url, "--unmentioned", *scope, "--format", "jsonl", env=env)
    assert ("Basalt", "Mount Harrow") in pairs(done)
    assert ("Organ Cliffs", "Basalt") not in pairs(done)
    assert len(wiki.requests) <= (20 if scope else 100)
