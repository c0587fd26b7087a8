import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.pages import terms
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.pages.terms import count_words, without_markup
from miner.wikitext.site import Site


def build(*texts):
    return build_corpus(Site(), [Page(str(number), text) for number, text in enumerate(texts)])


def words(text):
    return dict(count_words(without_markup(pl.Series([text]))).select("bucket", "count").iter_rows())


def test_weights_follow_the_documented_formula():
    corpus = build("otter otter otter river", "river stone", "stone")
    otter, river = (1 + math.log(3)) * math.log(4 / 1) * 1 / 6, math.log(4 / 2) * 2 / 7
    expected = np.array([river, otter]) / math.hypot(otter, river)
    assert np.sort(corpus.terms[[0]].data) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Otter, RIVER; a Élan—Выдра", "otter river élan выдра"),
        ("otter {{cite|a={{b|{{{c}}}}} hidden}} river", "otter river"),
        ('otter<ref name="x">hidden</ref> <ref name=y /> river', "otter river"),
        ("[[Hidden page|otter]]&nbsp;<small>river</small>", "otter river"),
        ("librarian", "librarians"),
        ("東京都", "東京、京都"),
    ],
)
def test_only_visible_words_count(text, same):
    assert words(text) == words(same) != {}


def test_different_words_stay_apart():
    assert len(words("form from for fora река рука हिन्दी हिन्दू 東京 京東 1984 1948")) == 12


@given(st.lists(st.text(max_size=30) | st.text("ab 東京", max_size=30), max_size=5))
def test_texts_in_one_batch_do_not_touch_each_other(texts):
    together = count_words(pl.Series(texts, dtype=pl.String))
    for row, text in enumerate(texts):
        assert together.filter(row=row).drop("row").equals(count_words(pl.Series([text])).drop("row"))


def test_scripts_without_spaces_are_compared():
    corpus = build("カワウソは川に住む動物である", "ラッコは海に住む動物である", "微分方程式の解法")
    similarity = (corpus.terms @ corpus.terms.T).toarray()
    assert similarity[0, 1] > 0.2
    assert similarity[0, 2] == 0


def test_a_huge_wiki_keeps_only_each_articles_strongest_words(monkeypatch):
    monkeypatch.setattr(terms, "TERMS_IN_ALL", 80)
    corpus = build(" ".join(f"w{number}" for number in range(500)) + " otter" * 9, "otter")
    assert np.diff(corpus.terms.indptr).tolist() == [40, 1]
    assert np.linalg.norm(corpus.terms[[0]].data) == pytest.approx(1)
    assert (corpus.terms @ corpus.terms.T)[0, 1] > 0


def test_many_texts_in_one_batch_keep_their_rows():
    assert count_words(pl.Series(["otter"] * 1_100))["row"].to_list() == list(range(1_100))
