from pathlib import Path
from string import Formatter

import pytest

import config.messages
from config.messages import messages

FILES = sorted(Path(config.messages.__file__).parent.glob("*/*.toml"))


def fields(pattern):
    return {field for _, field, _, _ in Formatter().parse(pattern) if field}


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_translation_has_the_keys_and_fields_of_the_english_text(file):
    english, translated = messages("en", file.stem), messages(file.parent.name, file.stem)
    assert {key: fields(text) for key, text in translated.items()} == {
        key: fields(text) for key, text in english.items()
    }


def test_a_variant_gets_its_language():
    assert messages("de-formal", "evidence") == messages("de", "evidence") != messages("en", "evidence")
