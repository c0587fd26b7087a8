"""An operator's own rules and message texts: checks their files, and lays them over those of the package."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from string import Formatter
from typing import Any

from config.errors import SettingsError
from config.messages import PLURAL, message, shipped, use_own_messages
from config.rules import PATTERNS, SCRIPTS, read_rules, use_own_rules
from config.settings import TextSettings
from config.settings_file import did_you_mean, read_text, read_toml
from config.translations import read_translations

KINDS = {bool: "true or false", str: "a text in quotation marks", list: 'a list of texts, such as ["one", "two"]'}
NO_LONGER_USED = {"evidence": ["thousands"], "journal": ["introduction", "summary"]}


def use_own_files(settings: TextSettings) -> None:
    """Holds for the whole process, so that the text check, the run and what is posted cannot disagree."""
    rules = _rules(settings.rules_file) if settings.rules_file else {}
    if settings.lists_and_tables:
        rules.setdefault("words", {})["lists_and_tables"] = True
    use_own_rules(rules)
    use_own_messages({})
    if settings.messages_file:
        read = _translations if settings.messages_file.suffix.lower() == ".json" else _messages
        use_own_messages(read(settings.messages_file))


def _rules(path: Path) -> dict[str, dict[str, Any]]:
    tables = _read_like(path, read_rules("default"))
    if tables.get("words", {}).get("two_scripts", "") not in SCRIPTS:
        raise SettingsError(f"{path}: two_scripts should be empty, {' or '.join(SCRIPTS[1:])}")
    for name in PATTERNS & tables.get("words", {}).keys():
        value = tables["words"][name]
        try:
            for pattern in value if isinstance(value, list) else [value]:
                re.compile(f"(?:{pattern})")
        except re.error as error:
            raise SettingsError(f"{path}: {name} is not a regular expression: {error.msg}") from None
    return tables


def _translations(path: Path) -> dict[str, str]:
    """In the form of the wiki's page of translations."""
    found = read_translations(read_text(path))
    if found is None:
        raise SettingsError(f"{path}: this is not a JSON object of keys and texts")
    for key, why in found.faults.items():
        raise SettingsError(f"{path}: {key}: {message('en', f'notices.translation_{why}')}")
    return found.texts


def _messages(path: Path) -> dict[str, str]:
    """The file names its blanks, as in `{target}`, and may word a single reader apart, as in `unlinked_one`."""
    names = tomllib.loads((files("config") / "blanks.toml").read_text("utf-8"))
    known = {topic: dict.fromkeys(unused, "") for topic, unused in NO_LONGER_USED.items()}
    for key, text in shipped("en").items():
        topic, name = key.split(".")
        known.setdefault(topic, {}).update(dict.fromkeys([name, f"{name}_one"] if PLURAL.search(text) else [name], ""))
    texts = {}
    for topic, table in _read_like(path, known).items():
        for name, text in table.items():
            blanks = names.get(topic, {}).get(name.removesuffix("_one"), [])
            if not _has_only(blanks, text):
                allowed = ", ".join(sorted(f"{{{blank}}}" for blank in blanks)) or "nothing"
                raise SettingsError(
                    f"{path}: [{topic}] {name} may have {allowed} in braces. Write every other brace twice."
                )
            texts[f"{topic}.{name}"] = text.format_map({blank: f"${at}" for at, blank in enumerate(blanks, 1)})
    for key in [key.removesuffix("_one") for key in texts if key.endswith("_one")]:
        texts[key] = f"{{{{PLURAL:$2|1={texts[f'{key}_one']}|{texts.get(key) or message('en', key)}}}}}"
    return texts


def _has_only(blanks: list[str], text: str) -> bool:
    try:
        return all(part[1] is None or (part[1] in blanks and not any(part[2:])) for part in Formatter().parse(text))
    except ValueError:
        return False


def _read_like(path: Path, model: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A file whose headings, names and kinds of value are all in the model."""
    tables = read_toml(path)
    for heading, table in tables.items():
        if heading not in model or not isinstance(table, dict):
            headings = ", ".join(f"[{known}]" for known in model)
            raise SettingsError(f"{path}: {heading} is not one of the headings, which are {headings}")
        for name, value in table.items():
            if name not in model[heading]:
                elsewhere = "".join(f"It goes under [{other}]." for other in model if name in model[other])
                advice = did_you_mean(name, model[heading]) if elsewhere.count("[") != 1 else elsewhere
                raise SettingsError(f"{path}: [{heading}] has nothing called {name}. {advice}".rstrip())
            kind = type(model[heading][name])
            if type(value) is not kind or (isinstance(value, list) and not all(_is_text(entry) for entry in value)):
                raise SettingsError(f"{path}: [{heading}] {name} should be {KINDS[kind]}")
    return tables


def _is_text(entry: object) -> bool:
    """An empty one would be a part of every name."""
    return isinstance(entry, str) and bool(entry.strip())
