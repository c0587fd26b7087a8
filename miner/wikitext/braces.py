"""Parses the calls and parameters of wikitext into a tree, by the rules of MediaWiki's preprocessor, in linear time."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

TOKEN = re.compile(r"(\{\{+|\}\}+|\[\[|\]\]|[|=])")


class Part(list["str | Braces"]):
    """What stands between two bars."""

    equals = -1
    """The place of the sign that ends its name."""


class Braces(NamedTuple):
    parts: list[Part]
    is_parameter: bool
    """Three braces, and not two."""


@dataclass(slots=True)
class _Open:
    braces: int
    parts: list[Part] = field(default_factory=lambda: [Part()])
    links: int = 0
    """Inside a link, bars and closing braces are text."""


def parse_braces(text: str) -> Part:
    """For a text without inert parts. Braces that are never closed are text."""
    stack, pieces = [_Open(0)], TOKEN.split(text)
    stack[0].parts[0].append(pieces[0])
    for token, after in zip(pieces[1::2], pieces[2::2], strict=True):
        top = stack[-1]
        is_markup = top.braces and not top.links
        if token[0] == "{":
            stack.append(_Open(len(token)))
        elif token[0] == "}":
            _close(stack, len(token))
        elif token == "|" and is_markup:
            top.parts.append(Part())
        else:
            if token == "=" and is_markup and top.parts[-1].equals < 0:
                top.parts[-1].equals = len(top.parts[-1])
            top.links = max(top.links + (token == "[[") - (token == "]]"), 0)
            top.parts[-1].append(token)
        if after:
            stack[-1].parts[-1].append(after)
    whole = stack[0].parts[0]
    for unclosed in stack[1:]:
        for number, part in enumerate(unclosed.parts):
            whole += ["|" if number else "{" * unclosed.braces, *part]
    return whole


def _close(stack: list[_Open], braces: int) -> None:
    """A run of closing braces takes the innermost opening ones first, three at a time where it can."""
    while (taken := min(braces, (top := stack[-1]).braces, 3)) > 1 and not top.links:
        closed, left = Braces(stack.pop().parts, taken == 3), top.braces - taken
        if left > 1:
            stack.append(_Open(left))
        stack[-1].parts[-1] += ["{", closed] if left == 1 else [closed]
        braces -= taken
    if braces:
        stack[-1].parts[-1].append("}" * braces)
