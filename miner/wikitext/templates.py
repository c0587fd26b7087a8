"""Reads templates by name, without expanding them."""

import re
from collections.abc import Collection, Iterator

from miner.wikitext.site import TEMPLATE, Site

TEMPLATE_NAME = re.compile(r"\{\{([^{}|]{1,120}+)(?=[|}])")
PARAMETERS = re.compile(r"\|((?:[^{}]|\{\{[^{}]{0,200}+\}\}){0,1000}+)\}\}")
INERT = re.compile(r"<(?:!--.*?(?:-->|\Z)|nowiki>.*?(?:</nowiki>|\Z))", re.DOTALL)


class Templates:
    """The templates of a text, nested ones too. Names are in lower case."""

    def __init__(self, site: Site, text: str) -> None:
        self.text = without_inert_parts(text)
        self._spellings: dict[str, list[str]] = {}
        for written in dict.fromkeys(TEMPLATE_NAME.findall(self.text)):
            self._spellings.setdefault(template_name(site, written), []).append(written)

    @property
    def names(self) -> Collection[str]:
        return self._spellings.keys()

    def parameters(self, names: frozenset[str]) -> Iterator[list[str]]:
        """The unnamed parameters of each use of these templates."""
        for name in sorted(names.intersection(self._spellings)):
            for written in self._spellings[name][:20]:
                end = 0
                while (start := self.text.find("{{" + written + "|", end)) >= 0:
                    end = start + 2 + len(written)
                    if found := PARAMETERS.match(self.text, end):
                        yield unnamed(found[1])


def without_inert_parts(text: str) -> str:
    return INERT.sub("", text)


def template_name(site: Site, written: str) -> str:
    if ":" in written and site.namespace(written) == TEMPLATE:
        written = written.partition(":")[2]
    return " ".join(written.replace("_", " ").lower().split())


def unnamed(parameters: str) -> list[str]:
    """`a|2=b|c=d` gives a and b. What follows `{{!}}` is a label, and is dropped."""
    values = []
    for parameter in parameters.split("|"):
        name, equals, value = parameter.partition("=")
        if not equals or name.strip().isdigit():
            values.append((value if equals else name).partition("{{!}}")[0].strip())
    return values
