"""A sample of a made-up wiki."""

import numpy as np
import polars as pl
import pytest

from miner.knowledge.sample import Sample
from miner.records import Document
from miner.wikitext.site import Site

DOCUMENTS = [
    Document("River", "A [[Lutra|water dog]] swims by [[basalt]]. [[Category:Waters]]"),
    Document("Küste", "A [[Lutra|water dog]] eats kelp, and a [[Lutra|water dog]] sleeps."),
    Document("Kennel", "A [[Poodle|Water dog]] eats no kelp."),
    Document("Stub", ""),
]


def sample_of(documents):
    return Sample.of(Site(), [len(document.text) for document in documents], documents.__getitem__)


def assert_same_profiles(ones, others):
    for one, other in zip(ones, others, strict=True):
        assert one.shape == other.shape and (one != other).nnz == 0


@pytest.mark.parametrize("documents", [DOCUMENTS, []])
def test_a_saved_sample_loads_as_it_was(documents, tmp_path):
    sample = sample_of(documents)
    sample.save(tmp_path)
    loaded = Sample.load(tmp_path)
    assert loaded.titles.to_list() == [document.title for document in documents]
    assert loaded.lengths.tolist() == [len(document.text) for document in documents]
    assert loaded.top == sample.top and loaded.links.equals(sample.links)
    for one, other in zip([loaded.weights, *loaded.usage], [sample.weights, *sample.usage], strict=True):
        np.testing.assert_array_equal(one, other, strict=True)
    assert_same_profiles(loaded.profiles, sample.profiles)


def test_a_phrase_leads_where_most_pages_link_it_in_any_case():
    found = sample_of(DOCUMENTS).linked_phrases(pl.Series(["WATER DOG", "kelp", "poodle"]))
    assert found.rows() == [(3, "Lutra"), (0, None), (1, "Poodle")]


def test_a_page_is_counted_once_for_a_link_whose_words_are_its_title():
    assert sample_of(DOCUMENTS).linked_phrases(pl.Series(["basalt"])).rows() == [(1, "Basalt")]


def test_only_new_and_changed_pages_are_read_for_their_profiles():
    sample, read = sample_of(DOCUMENTS), []
    asked = [DOCUMENTS[2]._replace(title="Copy"), DOCUMENTS[1], DOCUMENTS[0]._replace(title="Stub")]
    titles, lengths = [it.title for it in asked], np.array([len(it.text) for it in asked], np.int32)
    profiles = sample.profiles_of(Site(), titles, lengths, lambda row: read.append(row) or asked[row])
    assert read == [0, 2]
    assert_same_profiles(profiles, sample.profiles.only(np.array([2, 1, 0])))
