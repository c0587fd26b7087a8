"""What the check knows about a target: the phrases that name it, and what its own article says of its name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from miner.mentions.rejections import Rejection
from miner.wikitext.kinds import PageKind
from miner.wikitext.links import LINK_START
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import Site, last_part, split_qualifier

OPENING = 30_000
"""How much of its own article shows how a name is written."""
TOP, END = 8_000, 8_000
"""Characters that hold an article's infobox and lead, and its categories and language links."""
DEFINITION = 400
ENOUGH_USES = 3
LEAST_COUNT = 2
"""Links with the same words. One editor's wording is not yet the wiki's."""
LINKS_FOR_ANY_WORDS, MOST_OF_A_NAME = 5, 0.75
SHORT_PAGE = 300
"""Characters. Such a page says only what its title means, and need not repeat it."""


class Origin(IntEnum):
    """Where a phrase comes from, the surest first."""

    TITLE = 0
    REDIRECT = 1
    ANCHOR = 2
    SURNAME = 3
    """The last word of a title, which counts only for a person."""


@dataclass(slots=True)
class Phrase:
    text: str
    origin: Origin
    qualifier: str = ""
    """What the title has in brackets, in lower case."""
    count: int = 0
    """Articles that link the target with these words, in any case."""
    total: int = 0
    """Articles that link anything with them."""
    occurrences: float = 0.0
    """Articles that hold them, linked or not. An estimate."""
    section: str = ""
    """To which most links with this anchor text lead."""
    established: bool = True
    """False for an anchor text that seldom means the target."""
    forms: str = ""
    """How the wiki would bend it, to judge by its other links. One on each line."""


class Traits(NamedTuple):
    rejection: Rejection | None = None
    """Why no link should lead to it."""
    is_person: bool = False
    is_group: bool = False
    """A band, a company or a team."""
    is_name: bool = False
    """Known to be a proper name."""
    shares_name: bool = False
    """Its title has a qualifier, so other things have the same name."""
    is_common: bool = False
    """Known to be written in lower case."""
    style: str = ""
    """How its article sets the name: "italic", "quotation", "upright", or empty if that is unknown."""
    first_year: int = 0
    """Before which it did not exist, or 0 if that is unknown."""
    definition: str = ""
    """The wikitext with which its article says what it is, in lower case."""
    other_things: str = ""
    """The titles that its lead links, in lower case, each between two line breaks."""

    @property
    def is_no_place(self) -> bool:
        """Whether it is known to be a person, a group or a work."""
        return self.is_person or self.is_group or self.style in ("italic", "quotation")


@dataclass(eq=False)
class Target:
    site: Site
    title: str
    read: Callable[[], str]
    """Gives its article, which is read only if the target is mentioned."""
    redirects: list[str] = field(default_factory=list)
    to_sections: list[str] = field(default_factory=list)
    """Those of the redirects that lead to a section."""

    @cached_property
    def translated(self) -> tuple[str, str]:
        return self.site.translated(self.title)

    def link(self, phrase: Phrase) -> str:
        """What to link so that readers land where the phrase leads: the title, a redirect, or a section."""
        if phrase.section:
            return f"{self.title}#{phrase.section}"
        for title in self.to_sections if phrase.origin == Origin.REDIRECT else ():
            if phrase.text in (name := split_qualifier(self.site.bare_title(title))[0], last_part(name)):
                return title
        return self.title

    def lacks(self, anchor: Phrase) -> bool:
        """Whether the words only point or describe, as "here" does. Wikipedia's links name their targets."""
        if self.site.is_wikipedia or not self.site.article_url:
            return False
        if 2 * anchor.count <= anchor.total:
            return True
        if anchor.count >= LINKS_FOR_ANY_WORDS or not self._own_names:
            return False
        # In lower case, a part of a name is a broader notion.
        small, least = anchor.text.lower(), MOST_OF_A_NAME * anchor.text.islower()
        return not any(small in name and len(small) >= least * len(name) for name in self._own_names)

    @cached_property
    def _own_names(self) -> list[str]:
        """Its titles and what it sets in bold type, in lower case. Empty if it is too short to give them all."""
        text = self.read()
        names = [*map(self.site.bare_title, [self.title, *self.redirects]), *text[:TOP].split("'''")[1::2]]
        return [name.lower() for name in names] if len(text) > SHORT_PAGE else []

    @cached_property
    def introduces_subject(self) -> bool:
        return PageKind(self.site, self.title, self.read()[:TOP]).introduces_subject

    @cached_property
    def traits(self) -> Traits:
        text = self.read()
        kind = PageKind(self.site, self.title, _top_and_end(text), self.redirects)
        (name, qualifier), opening = split_qualifier(self.site.bare_title(self.title)), text[:OPENING]
        small = opening.count(f" {name.lower()}") if name != name.lower() else 0
        capital = opening.count(f" {name}") - opening.count(f". {name}") - opening.count(f"= {name}")
        is_name = kind.has_proper_name or (name != name.lower() and capital >= ENOUGH_USES and capital > 4 * small)
        linked = LINK_START.findall(kind.lead)
        return Traits(
            rejection=_rejection(kind),
            is_person=kind.is_person,
            is_group=kind.is_group,
            is_name=is_name,
            shares_name=bool(qualifier),
            is_common=not is_name and small >= ENOUGH_USES and small > capital,
            style=_style(name, opening, kind),
            first_year=kind.first_year,
            definition=kind.lead[:DEFINITION].lower(),
            other_things="\n".join(["", *linked, ""]).lower(),
        )


def _top_and_end(text: str) -> str:
    """A comment that the cut leaves open must not hide the end."""
    return text if len(text) <= TOP + END else f"{without_inert_parts(text[:TOP])}\n{text[-END:]}"


def _rejection(kind: PageKind) -> Rejection | None:
    if kind.is_disambiguation:
        return Rejection.TARGET_DISAMBIGUATES
    if kind.is_given_name:
        return Rejection.GIVEN_NAME
    if kind.is_pointer:
        return Rejection.POINTER
    if kind.is_date:
        return Rejection.DATE
    if kind.is_everyday:
        return Rejection.EVERYDAY
    return Rejection.MAJOR_LANGUAGE if kind.is_major_language else None


def _style(name: str, opening: str, kind: PageKind) -> str:
    if f"'''''{name}'''''" in opening:
        return "italic"
    if f"\"'''{name}'''\"" in opening:
        return "quotation"
    return "upright" if kind.has_infobox and f"'''{name}'''" in opening else ""
