"""Which wiki to talk to, and as whom."""

from typing import Annotated
from urllib.parse import quote, urlsplit

from pydantic import Field, SecretStr

from config.errors import SettingsError
from config.settings.base import Group

PRODUCT = "desirelines-bot"
WIKIMEDIA_PROJECTS = (
    "wikipedia", "wikibooks", "wikinews", "wikiquote", "wikisource", "wikiversity", "wikivoyage", "wiktionary"
)  # fmt: skip
WIKIMEDIA_DOMAINS = tuple(
    f".{name}.org" for name in (*WIKIMEDIA_PROJECTS, "mediawiki", "wikidata", "wikifunctions", "wikimedia")
)

Seconds = Annotated[float, Field(ge=0, le=3600)]


class ConnectionSettings(Group):
    wiki: str | None = None
    """A database name such as enwiki, or the URL of any wiki's api.php."""
    contact: str | None = None
    """How to reach the operator: an email address or a user page. Wikimedia requires it."""
    username: str | None = None
    """The name to log in with. For a bot password it is User@appid. Without it, user-config.py gives the login."""
    password: SecretStr | None = None
    """The bot password."""
    oauth_consumer_token: SecretStr | None = None
    """The first of the four values of an owner-only OAuth 1.0a consumer, to use instead of a password."""
    oauth_consumer_secret: SecretStr | None = None
    """The second OAuth value."""
    oauth_access_token: SecretStr | None = None
    """The third OAuth value."""
    oauth_access_secret: SecretStr | None = None
    """The fourth OAuth value."""
    edit_seconds: Seconds | None = None
    """The least time between two edits. The default is 10, and 0 for a wiki on this machine."""
    retries: Annotated[int, Field(ge=0, le=20)] = 5
    """How often a request is repeated while the wiki is lagged, busy or read-only."""
    retry_seconds: Seconds = 2
    """The wait before the first repeat. It doubles each time, and is never less than the wiki asks for."""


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
