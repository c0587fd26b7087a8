"""How many pages link some words, and how many leave them plain. All is made up."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from config.rules import rules_for
from miner.knowledge.usage import LONGEST_RUN, WORD_COUNTS, Treatment, Usage
from miner.mentions.search import WordReader
from miner.records import Document
from miner.wikitext.site import Site

READER = WordReader(rules_for("en"))
WORDS = ["otter", "kelp", "marsh", "basalt"]


def usage_of(*texts, top=1_000, links=None):
    return Usage.of(Site(), READER, [[Document("Page", text, links) for text in texts]], top)


def counts(usage, phrase):
    [row] = usage.of_texts(READER, [phrase])
    return {treatment.name: row[treatment] for treatment in Treatment if row[treatment]}


def test_each_treatment_is_counted_once_a_page():
    usage = usage_of(
        "A [[salt marsh]], a [[Wetland|salt marsh]] and a plain salt marsh.",
        "A [[salt marsh harvest mouse]].",
        "A salt [[marsh]].",
        "A [[salt]] marsh.",
        "A salt marsh, and a salt marsh.",
        "Any salt marsh.",
    )
    assert counts(usage, "salt marsh") == {"PLAIN": 2, "LINKED": 1, "INSIDE": 1, "OPENS": 1, "CLOSES": 1}
    assert counts(usage, "salt marsh harvest mouse") == {"LINKED": 1}
    assert counts(usage, "mud flat") == counts(usage, "") == {}


def test_one_pages_plain_use_is_not_kept():
    assert counts(usage_of("An otter.", "An [[otter]]."), "otter") == {"LINKED": 1}


def test_only_the_prose_at_the_top_counts():
    usage = usage_of(*["An otter{{note|kelp}}<ref>[[kelp]]</ref> swims." + " So." * 20 + " On basalt."] * 2, top=80)
    assert [counts(usage, word) for word in ("otter", "kelp", "basalt")] == [{"PLAIN": 2}, {}, {}]


def test_a_plain_texts_links_stand_at_their_first_mention():
    usage = usage_of(*["An otter eats kelp."] * 2, links=["Otter (animal)", "Basalt"])
    assert (counts(usage, "otter"), counts(usage, "kelp")) == ({"LINKED": 2}, {"PLAIN": 2})


def test_no_pages_give_no_counts():
    assert counts(Usage.of(Site(), READER, [], 1_000), "otter") == {}


def random_page(chance):
    """Its wikitext, and each word with the number of its link or None."""
    pieces, words = [], []
    for number in range(chance.randint(0, 8)):
        run = chance.choices([*WORDS * 3, *map(str.title, WORDS)], k=chance.randint(1, 4))
        is_link = chance.random() < 0.4
        pieces.append(f"[[Target|{' '.join(run)}]]" if is_link else " ".join(run))
        words += [(word, number if is_link else None) for word in run]
    return " ".join(["So", *pieces]), words


def uses_on(words):
    links, uses = [link for _, link in words], set()
    for first in range(len(words)):
        for last in range(first, min(first + LONGEST_RUN, len(words))):
            if links[first] is not None and links[first] == links[last]:
                treatment = Treatment.LINKED if links.count(links[first]) == last - first + 1 else Treatment.INSIDE
            elif links[last] is not None:
                treatment = Treatment.OPENS
            else:
                treatment = Treatment.PLAIN if links[first] is None else Treatment.CLOSES
            phrase = " ".join(word for word, _ in words[first : last + 1])
            uses.add((phrase.lower(), treatment, phrase[0].isupper()))
    linked = {phrase for phrase, treatment, _ in uses if treatment == Treatment.LINKED}
    return {use for use in uses if use[1] != Treatment.PLAIN or use[0] not in linked}


@pytest.mark.parametrize("seed", range(20))
def test_the_counts_are_those_of_plain_python(seed):
    chance = random.Random(seed)
    pages = [random_page(chance) for _ in range(12)]
    documents, cut = [Document("Page", text) for text, _ in pages], chance.randint(1, 11)
    usage = Usage.of(Site(), READER, [documents[:cut], documents[cut:]], 1_000)

    phrases = [" ".join(run) for size in range(1, LONGEST_RUN + 1) for run in product(WORDS, repeat=size)]
    expected = np.zeros((len(phrases), len(Treatment)))
    for (phrase, treatment, _), count in Counter(use for _, words in pages for use in uses_on(words)).items():
        expected[phrases.index(phrase), treatment] += count if count > 1 or treatment != Treatment.PLAIN else 0
    assert usage.of_texts(READER, phrases).tolist() == expected.tolist()

    tally = Counter()
    for _, words in pages:
        for (_, before), (word, link) in zip([("", None), *words], words, strict=False):
            tally.update([(word.lower(), "all")])
            if link is not None:
                tally.update([(word.lower(), "follows_in_link" if link == before else "opens_link")])
    found = usage.of_words(READER.read(WORDS).small)
    for name in ("all", "opens_link", "follows_in_link"):
        assert found[:, WORD_COUNTS.index(name)].tolist() == [tally[word, name] for word in WORDS]
