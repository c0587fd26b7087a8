"""The commented settings file, written from the settings' own descriptions."""

import inspect
import json
import textwrap
from collections.abc import Mapping

from pydantic.fields import FieldInfo

from config.settings import Settings
from config.settings.base import Group

INTRODUCTION = """\
# Settings for desirelines. Remove a line's # to set it; a value shown is the default.
# A DESIRELINES_* variable overrides this file, and a flag overrides both. Keep secrets in variables.
"""
SEVERAL_WIKIS = """\
## Several wikis: settings under a wiki's heading apply when --wiki names it. Keep the headings last.

# [wikis.dewiki]
# limit = 200
"""


def groups() -> list[type[Group]]:
    return [group for group in reversed(Settings.__bases__) if issubclass(group, Group)]


def heading(group: type[Group]) -> str:
    return inspect.getdoc(inspect.getmodule(group)) or ""


def description(field: FieldInfo) -> str:
    return " ".join((field.description or "").split())


def default(field: FieldInfo) -> str:
    """As TOML. Empty where there is none, or it depends on the machine."""
    return "" if field.default_factory or field.default is None else _toml(field.default)


def settings_template(chosen: Mapping[str, str | None]) -> str:
    parts = [INTRODUCTION]
    for group in groups():
        parts.append(f"## {heading(group)}\n")
        for name, field in group.model_fields.items():
            comment = textwrap.fill(description(field), 110, initial_indent="# ", subsequent_indent="# ")
            line = f"{name} = {_toml(chosen[name])}" if chosen.get(name) else f"# {name} = {default(field)}".rstrip()
            parts.append(f"{comment}\n{line}\n")
    return "\n".join([*parts, SEVERAL_WIKIS])


def _toml(value: object) -> str:
    # JSON's strings, numbers, booleans and lists are TOML's too.
    return json.dumps(value, ensure_ascii=False, default=str)
