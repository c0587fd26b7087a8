import tempfile
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.files import spill
from miner.pages import build as building
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.site import Site
from tests.miner.pages.exports import anchors_of, links_of, texts_of


def build(*pages):
    return build_corpus(Site(), pages)


def test_a_corpus_of_no_pages_answers_everything():
    corpus = build()
    assert corpus.ids(pl.Series(["A"])).tolist() == [-1]
    assert corpus.titles.is_empty()
    assert corpus.redirects.is_empty()
    assert corpus.anchors(np.array([-1], np.int32)).columns == ["target", "anchor", "count", "total"]
    assert corpus.terms.shape == (0, 0)


def test_texts_come_back_unchanged_and_no_file_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    texts = {"Null": "ä 𝄞\r\n<!-- x -->", "NaN": ""}
    corpus = build(*(Page(*item) for item in texts.items()))
    assert not list(tmp_path.iterdir())
    assert texts_of(corpus) == texts
    assert corpus.lengths.tolist() == [15, 0]


def test_redirects_are_followed_to_the_end():
    leads = {"One": "b#Part", "Two": "One", "Three": "Two", "Ping": "Pong", "Pong": "Ping", "Me": "Me", "Lost": "Gone"}
    corpus = build(
        Page("A", "[[three]] [[Ping]]"), *(Page(title, "", to) for title, to in leads.items()), Page("B", "")
    )
    assert corpus.redirects.rows() == [("One", 1, True), ("Two", 1, False), ("Three", 1, False)]
    assert corpus.ids(pl.Series(["a", "three", "Ping", "Me", "Lost", "Gone", None])).tolist() == [0, 1] + [-1] * 5
    assert links_of(corpus) == {("A", "B")}


def test_of_two_pages_with_one_title_the_newer_counts():
    old, new = "2020-01-01T00:00:00Z", "2021-01-01T00:00:00Z"
    corpus = build(
        Page("A", "[[B]] new", saved=new),
        Page("A", "[[C]] old", saved=old),
        Page("Moved", "[[B]]", saved=old),
        Page("B", ""),
        Page("C", "[[Moved]]"),
        Page("Moved", "", "A", saved=new),
    )
    assert texts_of(corpus) == {"A": "[[B]] new", "B": "", "C": "[[Moved]]"}
    assert links_of(corpus) == {("A", "B"), ("C", "A")}


LINKS = st.lists(st.tuples(st.sampled_from("ABCDEFRZ"), st.sampled_from(["x", "y", "é z"])), max_size=6)


@settings(max_examples=15)
@given(st.fixed_dictionaries(dict.fromkeys("ABCDEF", LINKS)))
def test_tiny_batches_and_partitions_give_the_exact_counts(wiki):
    pages = [Page(title, " ".join(f"[[{to}|{label}]]" for to, label in links)) for title, links in wiki.items()]
    pages.insert(2, Page("R", "", "A"))
    whole = build(*pages)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "BATCH_PAGES", 2)
        patch.setattr(spill, "PART_ROWS", 3)
        patch.setattr(spill, "BUCKETS", 4)
        corpus = build(*pages)

    uses = {(source, to.replace("R", "A"), label) for source, links in wiki.items() for to, label in links}
    users = defaultdict(set)
    for source, target, label in uses:
        if source != target:
            users[target, label].add(source)
            users["any", label].add(source)
    assert links_of(corpus) == {(source, target) for source, target, _ in uses if target not in (source, "Z")}
    assert anchors_of(corpus) == {
        (target, label): (len(sources), len(users["any", label]))
        for (target, label), sources in users.items()
        if target in wiki
    }
    assert (corpus.terms != whole.terms).nnz == 0
    assert texts_of(corpus) == texts_of(whole)


def test_anchors_are_given_for_the_asked_targets_only():
    corpus = build(Page("A", "[[B|x]] [[C|x]] [[C|y]]"), Page("B", "[[C|y]]"), Page("C", "[[A]]"))
    assert corpus.anchors(np.array([2, -1, 2], np.int32)).rows() == [(2, "y", 2, 2), (2, "x", 1, 1)]
