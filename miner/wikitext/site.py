"""What a wiki says about itself, and how it spells titles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import quote

FILE, TEMPLATE, CATEGORY = 6, 10, 14
DOTTED_CAPITAL_I = ("az", "crh", "gag", "kaa", "kk", "tr")

# Every MediaWiki understands these, whatever its language.
CANONICAL_NAMESPACES = {
    "media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4, "project talk": 5,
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
    namespaces: Mapping[str, int] = field(default_factory=lambda: CANONICAL_NAMESPACES)
    """Names and aliases, in lower case."""
    link_trail: str | None = None
    """As siteinfo gives it, a PHP pattern. A dump doesn't tell, and the language's rules then do."""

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
        server = general["server"]
        return cls(
            name=general["wikiid"],
            language=general["lang"],
            main_page=general["mainpage"],
            article_url=("https:" if server.startswith("//") else "") + server + general["articlepath"],
            capitalises=general["case"] == "first-letter",
            namespaces=CANONICAL_NAMESPACES | names,
            link_trail=general["linktrail"],
        )

    def title(self, written: str) -> str:
        """The page that a link or a person means: `salt_marsh#Plants` is `Salt marsh`."""
        title = " ".join(written.partition("#")[0].replace("_", " ").split()).removeprefix(":").lstrip()
        first = "İ" if title[:1] == "i" and self.language in DOTTED_CAPITAL_I else title[:1].upper()
        # MediaWiki leaves alone a letter whose capital is two letters, such as ß.
        return first + title[1:] if self.capitalises and len(first) == 1 else title

    def url(self, title: str) -> str:
        """Empty where the wiki's address is unknown."""
        return self.article_url.replace("$1", quote(title.replace(" ", "_"), safe=";:@!*(),/~"))

    def namespace(self, title: str) -> int:
        prefix, colon, _ = title.partition(":")
        return self.namespaces.get(prefix.strip().lower(), 0) if colon else 0
