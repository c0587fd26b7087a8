"""Expands a page's templates far enough to see the links that they make.

Lua modules and calculations are not run. Their result is unknown, but is taken to show the links that they are given.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from miner.wikitext.braces import Braces, Part, parse_braces
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import Site, decode_entities

UNKNOWN = "\x00"
"""No link's target can hold it."""
DEEPEST = 100
MOST_WORK, WORK_OF_A_NODE, WORK_OF_A_LOOK_UP = 50_000_000, 100, 10_000
"""Characters. Like the depth, this is for pages that are built to stall a reader."""
SUBSTITUTION = re.compile(r"(?i)^(?:safesubst|msg|raw):\s*")
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)", re.ASCII)
CHANGES: dict[str, Callable[[str], str]] = {
    "lc": str.lower,
    "uc": str.upper,
    "lcfirst": lambda text: text[:1].lower() + text[1:],
    "ucfirst": lambda text: text[:1].upper() + text[1:],
}

Nodes = Sequence[str | Braces]


class Library(NamedTuple):
    """The wiki's pages, by their names as a call or a link writes them."""

    included: Callable[[str], Part | None]
    exists: Callable[[str], bool]


@dataclass(slots=True)
class Frame:
    """One use of a template. An argument is expanded when it is first needed, in the frame of the caller."""

    caller: "Frame | None" = None
    template: Part | None = None
    arguments: dict[str, tuple[Nodes, bool]] = field(default_factory=dict)
    """Each one's value, and whether it was given by name."""
    values: dict[str, str] = field(default_factory=dict)

    def is_inside(self, template: Part) -> bool:
        return self.template is template or (self.caller is not None and self.caller.is_inside(template))


def expanded(site: Site, title: str, text: str, library: Library) -> str:
    return _Expansion(site, title, library).text(parse_braces(without_inert_parts(text)), Frame())


class _Expansion:
    def __init__(self, site: Site, title: str, library: Library) -> None:
        self._library, self._work, self._depth = library, 0, 0
        self._asked: set[str] = set()
        name, namespace = site.unprefixed(title), site.namespace(title)
        self._namespaces = {str(number): prefix for number, prefix in site.content_namespaces.items()}
        parts = [name] if site.is_wikipedia else name.split("/")
        self._words = {
            "PAGENAME": name,
            "BASEPAGENAME": "/".join(parts[:-1]) or name,
            "SUBPAGENAME": parts[-1],
            "ROOTPAGENAME": parts[0],
            "FULLPAGENAME": title,
            "NAMESPACE": self._namespaces.get(str(namespace), ""),
            "NAMESPACENUMBER": str(namespace),
            "!": "|",
            "=": "=",
        }

    def text(self, nodes: Nodes, frame: Frame) -> str:
        pieces = []
        self._depth += 1
        for node in nodes:
            if self._depth > DEEPEST or self._work > MOST_WORK:
                break
            if not isinstance(node, str):
                node = self._parameter(node.parts, frame) if node.is_parameter else self._call(node.parts, frame)
            self._work += WORK_OF_A_NODE + len(node)
            pieces.append(node)
        self._depth -= 1
        return "".join(pieces)

    def _parameter(self, parts: list[Part], frame: Frame) -> str:
        if (name := self.text(parts[0], frame).strip()) in frame.arguments:
            return self._argument(name, frame)
        return self.text(parts[1], frame) if len(parts) > 1 else "{{{" + name + "}}}"

    def _argument(self, name: str, frame: Frame) -> str:
        if name not in frame.values:
            nodes, is_named = frame.arguments[name]
            value = self.text(nodes, frame.caller or frame)
            frame.values[name] = value.strip() if is_named else value
        return frame.values[name]

    def _call(self, parts: list[Part], frame: Frame) -> str:
        self._work += WORK_OF_A_NODE * len(parts)
        name, given = SUBSTITUTION.sub("", self.text(parts[0], frame).strip()), parts[1:]
        if name in self._words:
            return self._words[name]
        function, colon, first = name.partition(":")
        if colon and (result := self._function(function.lower(), first.strip(), given, frame)) is not None:
            return result
        if (template := self._library.included(self._charged(name))) is None:
            return self._unknown(given, frame)
        if frame.is_inside(template):
            return UNKNOWN
        inner, unnamed = Frame(frame, template), 0
        for part in given:
            if part.equals < 0:
                inner.arguments[str(unnamed := unnamed + 1)] = part, False
            else:
                inner.arguments[self.text(part[: part.equals], frame).strip()] = part[part.equals + 1 :], True
        return self.text(template, inner)

    def _function(self, name: str, first: str, given: list[Part], frame: Frame) -> str | None:
        """None if there is no such function."""

        def part(number: int) -> str:
            return self.text(given[number], frame).strip() if number < len(given) else ""

        match name:
            case "#if" if first.replace(UNKNOWN, "") or not first:
                return part(0 if first else 1)
            case "#ifeq":
                other = part(0)
                if UNKNOWN in first + other:
                    return self._unknown(given[1:], frame)
                return part(1 if _compared(first) == _compared(other) else 2)
            case "#ifexist" if UNKNOWN not in first:
                return part(0 if self._library.exists(self._charged(first)) else 1)
            case "#iferror":
                return part(1) if len(given) > 1 else first
            case "#switch":
                return self._switch(_compared(first), given, frame).strip()
            case "#invoke":
                # A module reads the arguments of the template that calls it, as those of navigation boxes do.
                self._work += WORK_OF_A_NODE * len(frame.arguments)
                passed = [self._argument(argument, frame) for argument in frame.arguments]
                return self._unknown(given, frame) + _with_links(passed)
            case "ns":
                return self._namespaces.get(first, f"{first}:")
        if name in CHANGES:
            return CHANGES[name](first)
        return self._unknown(given, frame) if name.startswith("#") else None

    def _switch(self, wanted: str | float, cases: list[Part], frame: Frame) -> str:
        """A case without a result shares the next one's, or is the default if it is the last."""
        default: Nodes = []
        is_met = is_default = False
        for case in cases:
            label = self.text(case if case.equals < 0 else case[: case.equals], frame).strip()
            is_met, is_default = is_met or _compared(label) == wanted, is_default or label == "#default"
            if case.equals >= 0:
                if is_met:
                    return self.text(case[case.equals + 1 :], frame)
                default, is_default = case[case.equals + 1 :] if is_default else default, False
            elif case is cases[-1]:
                return label
        return self.text(default, frame)

    def _charged(self, title: str) -> str:
        self._work += WORK_OF_A_LOOK_UP * (title not in self._asked)
        self._asked.add(title)
        return title

    def _unknown(self, given: list[Part], frame: Frame) -> str:
        return UNKNOWN + _with_links([self.text(part, frame) for part in given])


def _with_links(texts: list[str]) -> str:
    return "".join(text + UNKNOWN for text in texts if "[[" in text)


def _compared(text: str) -> str | float:
    return float(text) if NUMBER.fullmatch(text) else decode_entities(text)
