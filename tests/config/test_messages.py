import re
from pathlib import Path

import pytest

import config
from config.messages import BLANK, PLURAL, languages, message, number, shipped, use_own_messages

ENGLISH = shipped("en")
ROOT = Path(config.__file__).parents[1]


def blanks(text):
    return set(BLANK.findall(text))


def test_qqq_explains_every_message_and_each_of_its_blanks():
    explained = {key: set(re.findall(r"(?m)^\* \$(\d+) - \S", text)) for key, text in shipped("qqq").items() if text}
    assert explained == {key: blanks(text) for key, text in ENGLISH.items()}


@pytest.mark.parametrize("language", languages())
def test_a_translation_has_only_english_keys_and_the_same_blanks(language):
    for key, text in shipped(language).items():
        assert re.fullmatch(r"[a-z]+\.[a-z_]+", key)
        assert blanks(text) == blanks(ENGLISH[key]), key
        assert not re.search(r"PLURAL|(?<!\{)\{\w+\}", PLURAL.sub("", text)), key


def test_every_message_that_the_code_names_exists():
    source = "".join(file.read_text("utf-8") for part in ("bot", "miner") for file in (ROOT / part).rglob("*.py"))
    named = set(re.findall(r"""\bmessage\(\s*[\w.]+,\s*["']([\w.]+)["']""", source))
    assert len(named) > 30 and not named - ENGLISH.keys()


def test_a_variant_gets_its_language():
    assert message("de-formal", "talk.heading") == message("de", "talk.heading") != message("en", "talk.heading")


@pytest.mark.parametrize(
    ("language", "forms", "chosen"),
    [
        ("en", "a|b", {0: "b", 1: "a", 2: "b"}),
        ("fr", "a|b", {0: "a", 1: "a", 2: "b", 1_000_000: "b"}),
        ("ru", "a|b|c", {1: "a", 3: "b", 5: "c", 11: "c", 21: "a"}),
        ("gd", "a|b|c|d", {1: "a", 12: "b", 13: "c", 20: "d"}),
        ("ar", "a|b|c|d|e|f", {0: "a", 1: "b", 2: "c", 3: "d", 11: "e", 100: "f"}),
        ("ja", "a|b", {1: "a", 2: "a"}),
        ("en", "0=none|[[A|b]]|12=dozen|c=d", {0: "none", 1: "[[A|b]]", 12: "dozen", 3: "c=d"}),
    ],
)
def test_plural_forms_follow_the_language(language, forms, chosen):
    use_own_messages({"notices.never_more": "{{PLURAL:$1|" + forms + "}}"})
    assert {count: message(language, "notices.never_more", count) for count in chosen} == chosen


def test_a_value_stays_as_it_is():
    title = "$2 {{PLURAL:$2|a|b}} \\1"
    assert message("en", "evidence.later", title, 1200) == f"1,200 readers went on from here to {title} by a detour."


def test_numbers_follow_the_language():
    assert [number(code, 1234567.4) for code in ("de", "hi", "unknown")] == ["1.234.567", "12,34,567", "1,234,567"]
