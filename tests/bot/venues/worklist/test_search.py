import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.venues.worklist.search import search_phrase


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("An «otter» swims.", "otter"),
        ("Otters eat. The «otter» swims.", "The otter"),
        ("An otter eats. An «otter» swims.", "otter swims"),
        ("An otter. [[Sea|A]] «otter» hibernates", "otter hibernates"),
        ("[[a]] otter.\n[[b]] «otter».", "b]] otter"),
        ("海に鯨がいる。川に«鯨»はいない。", "鯨は"),
        ("An otter swims.\nAn «otter» swims.", "An otter swims."),
    ],
)
def test_the_phrase_is_short_plain_and_stands_once(text, phrase):
    assert search_phrase(text.replace("«", "").replace("»", ""), text.index("«"), text.index("»") - 1) == phrase


WORDS = st.lists(st.sampled_from(["otter ", "Otter ", "a ", "[[b]] ", ". ", "\n"]), max_size=12).map("".join)


@given(WORDS, WORDS)
def test_a_search_finds_only_the_right_place(before, after):
    text = f"{before}otter z {after}"
    phrase = search_phrase(text, len(before), len(before) + len("otter"))
    assert text.lower().count(phrase.lower()) == 1 and "\n" not in phrase
    assert text.index(phrase) <= len(before) <= text.index(phrase) + len(phrase) - len("otter")
