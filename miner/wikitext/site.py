"""Titles, and what a wiki says about itself. `Site.title` is the one definition of a title."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self
from unicodedata import normalize
from urllib.parse import quote, unquote

from babel import localedata

from config.rules import rules_for

SPECIAL, USER, USER_TALK, PROJECT, FILE, TEMPLATE, CATEGORY = -1, 2, 3, 4, 6, 10, 14
NEVER_CONTENT = (USER, FILE, TEMPLATE, CATEGORY)
"""Some wikis count these as content. But a user page names a person, and a link to the others is no plain link."""
BLOGS = ("User blog", "Blog")
"""Fandom may count these as content too, but a post is its author's own."""
HOW_TO_ADD_A_NAMESPACE = "A namespace holds articles if content_namespaces lists it, or else $wgContentNamespaces."
NOT_IN_TITLES = re.compile(r"[\[\]{}<>|\x00-\x1f\x7f\ufffd]")
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
QUALIFIER = re.compile(r"(.+?) ?[(（]([^()（）]+)[)）]")
LANGUAGE_SUFFIX = re.compile(r"(?:/(?:([a-z]{2,3}|[A-Z][A-Za-z])(?:[- ][A-Za-z]{2,8})?|([^/()]+))| \(([^()]+)\))$")
"""Its groups are a possible code, and two places for a language's name."""

# Every MediaWiki understands these, whatever its language.
CANONICAL_NAMESPACES = {
    "media": -2, "special": SPECIAL, "talk": 1, "user": 2, "user talk": 3, "project": 4, "project talk": 5,
    "file": FILE, "image": FILE, "file talk": 7, "mediawiki": 8, "mediawiki talk": 9, "template": TEMPLATE,
    "template talk": 11, "help": 12, "help talk": 13, "category": CATEGORY, "category talk": 15,
}  # fmt: skip


@dataclass(frozen=True)
class Site:
    name: str = ""
    """The database name, such as enwiki."""
    language: str = "en"
    main_page: str = "Main Page"
    article_url: str = ""
    """With $1 for the title. Empty if unknown."""
    capitalises: bool = True
    """Whether a title's first letter is always a capital."""
    namespaces: Mapping[str, int] = field(default_factory=lambda: CANONICAL_NAMESPACES, hash=False)
    """Names and aliases, in lower case."""
    link_trail: str | None = None
    """As siteinfo gives it, a PHP pattern. A dump doesn't tell, and the language's rules then do."""
    content_namespaces: Mapping[int, str] = field(default_factory=lambda: {0: ""}, hash=False)
    """Those whose pages are articles, each with the name that titles give it."""
    disambiguation_templates: frozenset[str] = frozenset()
    """In lower case. Those that the wiki's own template pages show, beside those in the language's rules."""
    sitename: str = ""
    """What it calls itself."""
    fallbacks: tuple[str, ...] = ()
    """The languages whose messages it shows where its own lack one. A dump doesn't tell."""

    @classmethod
    def from_siteinfo(cls, info: Mapping[str, Any]) -> Self:
        """From the API's general, namespaces and namespacealiases, in format version 2."""
        general = info["general"]
        names = {
            name.lower(): namespace["id"]
            for namespace in [*info["namespaces"].values(), *info["namespacealiases"]]
            for key in ("name", "canonical", "alias")
            if (name := namespace.get(key))
        }
        spaces = (space for space in info["namespaces"].values() if space.get("canonical") not in BLOGS)
        content = {space["id"]: space["name"] for space in spaces if space.get("content")}
        server = general["server"]
        return cls(
            name=general["wikiid"],
            sitename=general.get("sitename", ""),
            language=general["lang"],
            fallbacks=tuple(entry["code"] for entry in general.get("fallback", ())),
            main_page=general["mainpage"],
            article_url=("https:" if server.startswith("//") else "") + server + general["articlepath"],
            capitalises=general["case"] == "first-letter",
            namespaces=CANONICAL_NAMESPACES | names,
            link_trail=general["linktrail"],
            content_namespaces={0: ""}
            | {number: name for number, name in content.items() if number not in NEVER_CONTENT},
        )

    @cached_property
    def is_wikipedia(self) -> bool:
        """Its articles have no subpages, translations or annotations, whatever their titles look like."""
        return ".wikipedia.org/" in self.article_url

    def title(self, written: str) -> str:
        """The page that a link or a person means: `salt_marsh#Plants` is `Salt marsh`."""
        title = decode_title(written).partition("#")[0].removeprefix(":").strip()
        if "/" in title and self.namespace(title) == SPECIAL:
            page, _, translated = title.partition(":")[2].partition("/")
            if page.strip().lower() in rules_for(self.language).my_language_pages:
                title = translated.strip()
        if ":" in title and (prefix := self.content_namespaces.get(self.namespace(title))):
            return f"{prefix}:{self.capitalised(self.unprefixed(title))}"
        return self.capitalised(title)

    def is_article(self, title: str) -> bool:
        """Whether the title is in a content namespace. The page need not exist."""
        return self.namespace(title) in self.content_namespaces

    def bare_title(self, title: str) -> str:
        """What a text calls the article: `Handbook:Expenses` and `Expenses/fr` are `Expenses`."""
        return self.unprefixed(self.translated(title)[0])

    def translated(self, title: str) -> tuple[str, str]:
        """The original's title and what a translation adds to it, such as `/ru` or ` (Español)`, or else nothing."""
        is_possible = ("/" in title or title.endswith(")")) and not self.is_wikipedia
        if not (found := is_possible and LANGUAGE_SUFFIX.search(title, 1)):
            return title, ""
        rules, code = rules_for(self.language), (found[1] or "").lower()
        # As in "Yes/No".
        is_code = code and localedata.exists(code) and (code == found[1] or code not in rules.function_words)
        is_language = is_code or (found[2] or found[3] or "").lower() in rules.language_names
        return (title[: found.start()], found[0]) if is_language else (title, "")

    def unprefixed(self, title: str) -> str:
        is_prefixed = ":" in title and self.content_namespaces.get(self.namespace(title))
        return title.partition(":")[2].lstrip() if is_prefixed else title

    def subject(self, title: str) -> str:
        """What a page is about. A draft's subject is the title that it would get: `User:Ann/Otter` gives `Otter`."""
        return title if self.is_article(title) else self.capitalised(title.partition(":")[2].rpartition("/")[2].strip())

    def capitalised(self, words: str) -> str:
        """With the first letter as a title has it. That is title case, which Georgian doesn't have."""
        first = "İ" if words[:1] == "i" and rules_for(self.language).dotless_i else words[:1].title()
        # Wikipedia leaves alone a letter whose capital is two letters, such as ß.
        return first + words[1:] if self.capitalises and len(first) == 1 else words

    def url(self, title: str) -> str:
        """Empty where the wiki's address is unknown."""
        return self.article_url.replace("$1", quote(title.replace(" ", "_"), safe=";:@!*(),/~"))

    def namespace(self, title: str) -> int:
        prefix, colon, _ = title.partition(":")
        return self.namespaces.get(prefix.strip().lower(), 0) if colon else 0

    def namespace_and_name(self, title: str) -> tuple[int, str]:
        """The same for every way to write a page's namespace: `user:ann` and `Benutzer:Ann` give 2 and `Ann`."""
        namespace = self.namespace(title)
        return namespace, self.capitalised(title.partition(":")[2].strip() if namespace else title)

    def names_of(self, namespace: int) -> frozenset[str]:
        """In lower case. For files and categories also the language's names, which not every source of pages tells."""
        return self._names[namespace]

    @cached_property
    def _names(self) -> dict[int, frozenset[str]]:
        rules = rules_for(self.language)
        names = {FILE: rules.file_namespaces, CATEGORY: rules.category_namespaces}
        for name, number in self.namespaces.items():
            names[number] = names.get(number, frozenset()) | {name}
        return names


def decode_title(written: str) -> str:
    """Undoes what links, addresses and files do to a title: percent escapes, entities and underscores."""
    title = decode_entities(unquote(written))
    if not title.isascii():
        title = normalize("NFC", DIRECTION_MARKS.sub("", title))
    return " ".join(title.replace("_", " ").split())


def decode_entities(text: str) -> str:
    """Only those that end in a semicolon, as in MediaWiki."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def split_qualifier(title: str) -> tuple[str, str]:
    """`Queen (band)` gives `Queen` and `band`."""
    found = QUALIFIER.fullmatch(title) if title.endswith((")", "）")) else None
    return (found[1], found[2].lower()) if found else (title, "")


def last_part(title: str) -> str:
    """`Engine/Mapgen` gives `Mapgen`."""
    return title.rpartition("/")[2] or title
