"""Texts that editors read: one folder a language, one TOML file a topic. English fills any gap."""

import tomllib
from functools import cache
from importlib.resources import files

_own: dict[str, dict[str, str]] = {}


def use_own_messages(texts: dict[str, dict[str, str]]) -> None:
    """An operator's texts, by topic. They count in every language."""
    _own.clear()
    _own.update(texts)
    messages.cache_clear()


def topics() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in (files(__package__) / "en").iterdir())


@cache
def messages(language: str, topic: str) -> dict[str, str]:
    """The texts of a topic, as `str.format` patterns."""
    texts: dict[str, str] = {}
    for code in ("en", language.split("-")[0], language):
        file = files(__package__) / code / f"{topic}.toml"
        if file.is_file():
            texts |= tomllib.loads(file.read_text(encoding="utf-8"))
    for name, text in _own.get(topic, {}).items():
        # The marks that editors have written so far must go on counting.
        texts[name] = f"{text}|{texts[name]}".lstrip("|") if topic == "marks" else text
    return texts


def number(language: str, value: float) -> str:
    """Rounded, with the language's thousands separator."""
    return f"{round(value):,}".replace(",", messages(language, "evidence")["thousands"])


def vocabulary(language: str, key: str) -> list[str]:
    """What editors write for something: the wiki's own words, then the English ones."""
    return [word for code in dict.fromkeys((language, "en")) for word in messages(code, "marks")[key].split("|")]
