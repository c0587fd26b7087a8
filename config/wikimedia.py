"""Which hosts are Wikimedia's, and how a client must introduce itself to them."""

import re
from urllib.parse import quote, urlsplit

from config.errors import SettingsError

PRODUCT = "desirelines-bot"
WIKIMEDIA_PROJECTS = (
    "wikipedia", "wikibooks", "wikinews", "wikiquote", "wikisource", "wikiversity", "wikivoyage", "wiktionary"
)  # fmt: skip
WIKIMEDIA_DOMAINS = tuple(
    f".{name}.org" for name in (*WIKIMEDIA_PROJECTS, "mediawiki", "wikidata", "wikifunctions", "wikimedia")
)
ACCEPTED_CONTACT = re.compile(r"[^\s@]@[\w-]+\.\w|https?://[\w-]+\.\w|^\(?wik[a-z]+:[a-z-]+; User:\S")
USER_PAGE = re.compile(r"(?:\[\[)?:?(?:[\w ]+:)+(?P<name>[^:/\[\]|]+)(?:]])?")


def is_wikimedia(url: str) -> bool:
    return f".{urlsplit(url).hostname}".removesuffix(".").endswith(WIKIMEDIA_DOMAINS)


def user_agent(contact: str | None, url: str) -> str:
    """The header for requests to that URL."""
    contact = " ".join((contact or "").split())
    if is_wikimedia(url):
        contact = _as_the_policy_asks(contact, url)
    return f"{PRODUCT} ({quote(contact, safe=' @:/;,+=?&%#')})" if contact else PRODUCT


def _as_the_policy_asks(contact: str, url: str) -> str:
    """A client that names its operator in any other way gets 10 requests a minute."""
    if ACCEPTED_CONTACT.search(contact):
        return contact.strip("()")
    if page := USER_PAGE.fullmatch(contact):
        # Accounts are the same on all of Wikimedia's wikis, and the download server is no wiki.
        host = urlsplit(url).netloc if url.endswith("/api.php") else "meta.wikimedia.org"
        return f"https://{host}/wiki/User:{page['name'].strip().replace(' ', '_')}"
    raise SettingsError(
        "Wikimedia's servers need to know who is calling: give --contact or DESIRELINES_CONTACT "
        "an email address, a URL that starts with https://, or your user page as User:Name"
    )
