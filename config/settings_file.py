"""Reads the settings, and writes the commented file of `init`.

Flags override DESIRELINES_* variables, which override the TOML file.
"""

import difflib
import json
import os
import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from config.errors import SettingsError
from config.settings import DownloadSettings, Group, LenderSettings, Settings, home
from config.wikimedia import WIKIMEDIA_DOMAINS, WIKIMEDIA_PROJECTS

PREFIX = "DESIRELINES_"
FILE_VARIABLE = f"{PREFIX}CONFIG"
FILE_NAME = "desirelines.toml"
WIKIS = "wikis"
GATE = ("basic_auth", "headers")
LOGIN = ("password", *(name for name in Settings.model_fields if name.startswith("oauth")))
FOR_LENDERS, BUDGET = ("contact", "retries", "retry_seconds"), ("max_requests", "max_megabytes", "max_minutes")
LONGEST_FILE = 2_000_000
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){30}""")
# Kubernetes sets these in every job of a tool that has a web service of our name.
_KUBERNETES = re.compile(rf"{PREFIX}(SERVICE_HOST|SERVICE_PORT|PORT)(_.*)?")
INTRODUCTION = """\
# Settings for desirelines. Remove a line's # to set it; a value shown is the default.
# A DESIRELINES_* variable overrides this file, and a flag overrides both. Keep secrets in variables.
"""
SEVERAL_WIKIS = """\
## Several wikis: settings under a wiki's heading apply when --wiki names it. Keep the headings last.

# [wikis.dewiki]
# limit = 200
"""


class Given(NamedTuple):
    value: Any
    origin: str
    """Where the user wrote it, for error messages."""


def settings_file(named: Path | None) -> Path:
    return named or Path(os.environ.get(FILE_VARIABLE) or home() / FILE_NAME)


def load_settings(flags: Mapping[str, object], file: Path | None = None) -> Settings:
    path = settings_file(file)
    table = read_toml(path) if file or os.environ.get(FILE_VARIABLE) or path.exists() else {}
    sections = _sections(table.pop(WIKIS, {}), path)
    shared = _from_file(table, path, str(path))
    variables = _from_variables()
    overriding = variables | {name: Given(value, _flag(name)) for name, value in flags.items()}
    wiki = _wiki(shared | overriding)
    section = sections.get(wiki, {})
    # Secrets belong to the wiki that was named beside them, and stay behind when another is asked for.
    for place, owner in ((overriding, _wiki(shared | variables)), (shared, _wiki(shared))):
        if owner not in ("", wiki, _wiki(section)):
            shares_login = wiki in sections or _server(_wiki(sections.get(owner, {})) or owner) == _server(wiki)
            for name in GATE if shares_login else GATE + LOGIN:
                place.pop(name, None)
    # A section may be a nickname, and give the wiki's real address itself.
    given = shared | section | overriding | {name: section[name] for name in section.keys() & {"wiki"}}
    settings = _validated(Settings, given)
    settings._sections = sections
    return settings


def has_section(settings: Settings, name: str) -> bool:
    return name in settings._sections


def lender_settings(own: Settings, wiki: str | None = None, **inputs: object) -> Settings:
    """Only the wiki's own section gives it a login, a header or a file. The budget is always the common one."""
    common = own.model_dump(include={*FOR_LENDERS, *DownloadSettings.model_fields}, exclude_unset=True)
    budget = own.model_dump(include=set(BUDGET)) | {"whole_wiki_articles": 0, "cache_dir": own.cache_dir}
    section = own._sections.get(wiki or "", {})
    is_nickname = "pages" in section and not re.fullmatch(
        rf"\w+(wiki|{'|'.join(WIKIMEDIA_PROJECTS)})|.*[./].*", wiki or ""
    )
    first, last = (
        {name: Given(value, "borrow") for name, value in values.items()}
        for values in (common | inputs | {"wiki": None if is_nickname else wiki}, budget)
    )
    return _validated(LenderSettings, first | section | last)


def _validated(kind: type[Settings], given: Mapping[str, Given]) -> Settings:
    try:
        return kind.model_validate({name: _chosen(name, entry.value) for name, entry in given.items()})
    except ValidationError as error:
        # Never the value itself, which may be a secret.
        faults = [
            (f"{given[str(fault['loc'][0])].origin}: " if fault["loc"] else "")
            + fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
            for fault in error.errors()
        ]
        raise SettingsError("; ".join(faults)) from None


def read_text(path: Path) -> str:
    """A file that an operator wrote."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LONGEST_FILE + 1)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: this is not UTF-8 text: save it as UTF-8") from None
    if len(text) > LONGEST_FILE:
        raise SettingsError(f"{path}: it has more than {LONGEST_FILE:,} characters, so it is no settings file")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        if _DEEP_KEY.search(text):  # the parser would take minutes
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise SettingsError(f"{path}: its lists or tables are nested too deeply") from None
    except ValueError as error:
        raise SettingsError(f'{path}: this is not TOML: {error}. A line reads: name = "value"') from None


def _wiki(given: Mapping[str, Given]) -> str:
    return given["wiki"].value if "wiki" in given and isinstance(given["wiki"].value, str) else ""


def _server(wiki: str) -> str:
    """The same for wikis that can share a login: those on one host, and all of Wikimedia's."""
    host = re.sub(r"^\w+://", "", wiki.strip().lower()).partition("/")[0]
    is_database_name = "." not in wiki and "/" not in wiki
    return "" if is_database_name or f".{host}".endswith(WIKIMEDIA_DOMAINS) else host


def _sections(wikis: object, path: Path) -> dict[str, dict[str, Given]]:
    if not isinstance(wikis, dict) or not all(isinstance(table, dict) for table in wikis.values()):
        raise SettingsError(f"{path}: a wiki's own settings go under a heading such as [{WIKIS}.enwiki]")
    return {wiki: _from_file(table, path, f"{path}, [{WIKIS}.{wiki}]") for wiki, table in wikis.items()}


def _from_file(table: Mapping[str, Any], path: Path, place: str) -> dict[str, Given]:
    given = {}
    for written, value in table.items():
        name = re.sub(r"[- ]", "_", written.lower())
        _check_name(written, name, Settings.model_fields, place)
        if name in given:
            raise SettingsError(f"{place}: {name} is set twice")
        given[name] = Given(_anchored(name, _listed(name, value), path.parent), f"{place}: {written}")
    return given


def _from_variables() -> dict[str, Given]:
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    from_files = {f"{PREFIX}{name.upper()}_FILE": name for name in (*LOGIN, *GATE, "db")}
    given = {}
    for variable, value in os.environ.items():
        if value and variable in from_files:
            given[from_files[variable]] = Given(_secret_in(value, variable), variable)
        elif (
            variable.startswith(PREFIX) and variable != FILE_VARIABLE and value and not _KUBERNETES.fullmatch(variable)
        ):
            _check_name(variable, variable.upper(), [*known, *from_files], "the environment")
            name = variable.removeprefix(PREFIX).lower()
            # No title holds a bar, and hardly a path.
            given[name] = Given(value.split("|") if _is_list(name) else value, variable)
    return given


def _secret_in(file: str, variable: str) -> str | list[str]:
    """As systemd and container engines hand them over. No error names the file, which may be the secret by mistake."""
    if os.environ.get(plain := variable.removesuffix("_FILE")):
        raise SettingsError(f"{plain} and {variable} are both set: remove one")
    try:
        lines = [line for line in read_text(Path(file)).split("\n") if line.strip()]
    except SettingsError as error:
        raise SettingsError(f"the file that {variable} names{str(error).removeprefix(str(Path(file)))}") from None
    is_list = _is_list(plain.removeprefix(PREFIX).lower())
    if not lines or (len(lines) > 1 and not is_list):
        raise SettingsError(f"the file that {variable} names must hold the value alone, on one line")
    return lines if is_list else lines[0]


def _check_name(written: str, name: str, known: Iterable[str], place: str) -> None:
    known = list(known)
    if name not in known:
        advice = did_you_mean(name, known) or "`desirelines init` writes a file that lists them all."
        raise SettingsError(f"{place}: there is no setting called {written}. {advice}")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    return "".join(f"Did you mean {close}?" for close in difflib.get_close_matches(name, list(known), n=1))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_list(name: str) -> bool:
    annotation = Settings.model_fields[name].annotation
    return tuple in map(get_origin, (annotation, *get_args(annotation)))


def _chosen(name: str, value: object) -> object:
    """One of a few fixed words may be typed in any letter case."""
    is_choice = get_origin(Settings.model_fields[name].annotation) is Literal
    return value.strip().lower() if is_choice and isinstance(value, str) else value


def _listed(name: str, value: object) -> object:
    if name == "headers" and isinstance(value, dict):
        return [f"{header}: {text}" if isinstance(text, str) else text for header, text in value.items()]
    return [value] if _is_list(name) and isinstance(value, str) else value


def _anchored(name: str, value: object, folder: Path) -> object:
    """A path in the file starts from the file's folder, since cron may start anywhere."""
    if isinstance(value, list):
        return [_anchored(name, item, folder) if isinstance(item, str) else item for item in value]
    if name in ("source", "target") and isinstance(value, str) and value.startswith("@"):
        return f"@{folder / Path(value[1:]).expanduser()}"
    if name == "borrow" and isinstance(value, str) and value and os.path.exists(folder / value):  # noqa: PTH110 - it never raises
        return str(folder / value)
    if name == "encoder" and isinstance(value, str) and (folder / value).is_dir():
        return str(folder / value)
    is_path = Settings.model_fields[name].annotation in (Path, Path | None, tuple[Path, ...])
    if isinstance(value, str) and (is_path or (name == "db" and "://" not in value)):
        return str(folder / Path(value).expanduser())
    return value


def description(field: FieldInfo) -> str:
    return " ".join((field.description or "").split())


def default(field: FieldInfo) -> str:
    """As TOML. Empty where there is none, or it depends on the machine."""
    return "" if field.default_factory or field.default is None else _toml(field.default)


def settings_template(chosen: Mapping[str, str | None]) -> str:
    parts = [INTRODUCTION]
    groups: Iterable[type[Group]] = reversed(Settings.__bases__)
    for group in groups:
        parts.append(f"## {group.__doc__}\n")
        for name, field in group.model_fields.items():
            comment = textwrap.fill(description(field), 110, initial_indent="# ", subsequent_indent="# ")
            line = f"{name} = {_toml(chosen[name])}" if chosen.get(name) else f"# {name} = {default(field)}".rstrip()
            parts.append(f"{comment}\n{line}\n")
    return "\n".join([*parts, SEVERAL_WIKIS])


def _toml(value: object) -> str:
    # JSON's strings, numbers, booleans and lists are TOML's too.
    return json.dumps(value, ensure_ascii=False, default=str)
