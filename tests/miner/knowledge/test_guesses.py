"""Which titles a large wiki is asked about. All is made up."""

from itertools import product

from miner.knowledge.guesses import FEWEST_GUESSES, guessed_titles
from miner.records import Document
from miner.wikitext.site import Site
from tests.miner.knowledge.test_sample import sample_of
from tests.miner.knowledge.test_usage import READER

SAMPLE = sample_of([Document(f"Page {n}", "The weather suits a [[Lutra|water dog]].") for n in range(20)])
TEXT = "In any weather, a water dog swims off Organ Cliffs, by [[basalt]] and more basalt."


def guesses(text, among=None, site=None):
    found = guessed_titles(site or Site(), SAMPLE, READER, Document("Coast", text), among)
    assert set(found["source"]) <= {"Coast"}
    return found["target"].to_list()


def test_what_the_sample_links_comes_first_and_what_it_never_links_is_left_out():
    found = guesses(TEXT)
    assert found[:3] == ["Lutra", "Water dog", "Organ Cliffs"]
    assert not {"Weather", "Basalt"} & set(found)


def test_only_the_wanted_titles_are_guessed():
    assert guesses(TEXT, among={"Organ Cliffs", "Lutra", "Puffin"}) == ["Lutra", "Organ Cliffs"]


def test_unknown_phrases_are_limited_but_no_linked_or_wanted_one_is_lost():
    names = ["".join(letters).title() + " Bay" for letters in product("bdgkl", "aiou", "mnprt", "ao")]
    text = ", ".join([*names, "a water dog"])
    found = guesses(text)
    assert found[:2] == ["Lutra", "Water dog"] and len(found) == 2 + FEWEST_GUESSES
    assert set(guesses(text, among=names)) == set(names)


def test_each_content_namespace_is_tried():
    found = guesses(TEXT, site=Site(content_namespaces={0: "", 3000: "Handbook"}))
    assert {"Organ Cliffs", "Handbook:Organ Cliffs"} <= set(found)


def test_an_empty_text_has_no_guesses():
    assert guesses("") == []
