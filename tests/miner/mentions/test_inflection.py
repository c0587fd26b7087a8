"""Endings that a wiki's own links show, in made-up wikis. cases/forms.jsonl has the dictionaries' forms."""

from hypothesis import given
from hypothesis import strategies as st

from config.rules import rules_for
from miner.mentions.inflection import Inflection, ShownEndings
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.site import Site
from tests.miner.mentions.finding import edits_of, mentions_of

BENT = {"Ludza": "Ludzā", "Dagda": "Dagdā", "Kuorsova": "Kuorsovā"}


def links_for(target, text, links, language="ltg", others=()):
    pages = [Page(title, "A subject.") for title in [target, *links, *others]]
    pages += [Page("Links", " ".join(f"[[{title}|{anchor}]]" for title, anchor in links.items())), Page("Source", text)]
    corpus = build_corpus(Site(language=language), pages)
    return [edit.replacement for edit in edits_of(corpus, mentions_of(corpus, [("Source", target)]))]


def test_an_ending_that_three_titles_take_is_tried_on_others():
    assert links_for("Varšova", "Jis dzeivoj Varšovā seņ.", BENT) == ["[[Varšova|Varšovā]]"]
    assert not links_for("Varšova", "Jis dzeivoj Varšovā seņ.", BENT | {"Ludza": "Ludza"})
    assert not links_for("Varšova", "Jis dzeivoj Varšovs seņ.", BENT)


def test_a_form_that_is_another_title_is_left_to_that():
    assert not links_for("Varšova", "Jis dzeivoj Varšovā seņ.", BENT, others=["Varšovā"])


def test_a_wiki_that_seldom_bends_a_title_teaches_nothing():
    plain = {f"Vīta {number}": f"Vīta {number}" for number in range(40)}
    assert not links_for("Varšova", "Jis dzeivoj Varšovā seņ.", BENT | plain)


def test_names_that_the_dictionary_lacks_bend_in_every_word():
    links = {f"{first} Скерук": f"{first}а Скерука" for first in ("Іван", "Степан", "Богдан")}
    found = links_for("Роман Мармук", "Це хата Романа Мармука біля річки.", links, "uk")
    assert found == ["[[Роман Мармук|Романа Мармука]]"]


@given(st.lists(st.tuples(*[st.text("ab -1", max_size=7)] * 2)), st.text("ab -1", max_size=7))
def test_shown_forms_keep_each_words_start(links, name):
    for form in ShownEndings(links * 3).forms(name):
        assert [word[:3] for word in form.split()] == [word[:3] for word in name.split()]


@given(*[st.text("ael'ı\u0001\u200cی\U0010ffff", max_size=6)] * 2, st.sampled_from(["cs", "fa", "en", "xx"]))
def test_a_form_begins_as_its_word_does(word, form, language):
    assert not Inflection(rules_for(language)).is_form(word, form) or word[0] == form[0]
