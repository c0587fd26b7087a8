"""Texts that editors read: one folder a language, one TOML file a topic. English fills any gap."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def messages(language: str, topic: str) -> dict[str, str]:
    """The texts of a topic, as `str.format` patterns."""
    texts: dict[str, str] = {}
    for code in ("en", language.split("-")[0], language):
        file = files(__package__) / code / f"{topic}.toml"
        if file.is_file():
            texts |= tomllib.loads(file.read_text(encoding="utf-8"))
    return texts


def number(language: str, value: float) -> str:
    """Rounded, with the language's thousands separator."""
    return f"{round(value):,}".replace(",", messages(language, "evidence")["thousands"])
