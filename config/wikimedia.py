"""Which hosts are Wikimedia's, and how a client must introduce itself to them."""

from urllib.parse import quote, urlsplit

from config.errors import SettingsError

PRODUCT = "desirelines-bot"
WIKIMEDIA_PROJECTS = (
    "wikipedia", "wikibooks", "wikinews", "wikiquote", "wikisource", "wikiversity", "wikivoyage", "wiktionary"
)  # fmt: skip
WIKIMEDIA_DOMAINS = tuple(
    f".{name}.org" for name in (*WIKIMEDIA_PROJECTS, "mediawiki", "wikidata", "wikifunctions", "wikimedia")
)


def is_wikimedia(url: str) -> bool:
    return f".{urlsplit(url).hostname}".removesuffix(".").endswith(WIKIMEDIA_DOMAINS)


def user_agent(contact: str | None, url: str) -> str:
    """The header for requests to that URL."""
    if contact and contact.strip():
        return f"{PRODUCT} ({quote(' '.join(contact.split()), safe=' @:/;,+=?&%#')})"
    if is_wikimedia(url):
        raise SettingsError(
            "Wikimedia's servers need to know who is calling: "
            "give your email address or user page with --contact or DESIRELINES_CONTACT"
        )
    return PRODUCT
