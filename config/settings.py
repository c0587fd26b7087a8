"""All settings, in one flat namespace. Code takes the narrowest group that it needs."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    StringConstraints,
    field_validator,
)

CACHE_GIGABYTES = 5.0
PRIVACY_FLOOR, PRIVATE_WIKI_FLOOR = 10, 3
LOG_FIELDS = (
    "time", "date", "address", "forwarded", "user", "agent", "method", "host", "url", "query", "request", "referrer",
    "status",
)  # fmt: skip

Seconds = Annotated[float, Field(ge=0, le=3600)]


def home() -> Path:
    """The folder of the settings file and the store. On Toolforge only $TOOL_DATA_DIR outlives a job."""
    return Path(os.environ.get("TOOL_DATA_DIR", "."))


def on_toolforge() -> bool:
    return "TOOL_DATA_DIR" in os.environ


def _cache_dir() -> Path:
    return home() / "cache" if on_toolforge() else platformdirs.user_cache_path("desirelines")


class Group(BaseModel):
    """A group's docstring is its heading, and a field's its description, in `init`'s file and in the docs."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


class ConnectionSettings(Group):
    """Which wiki to talk to, and as whom."""

    wiki: str | None = None
    """A database name such as enwiki, or the URL of any wiki's api.php."""
    contact: str | None = None
    """How to reach the operator: an email address, a URL, or a user page as User:Name. Wikimedia requires it."""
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
    oauth2_token: SecretStr | None = None
    """The access token of an owner-only OAuth 2 client, to use instead of a password."""
    basic_auth: SecretStr | None = None
    """For a wiki behind a web server that asks for a login of its own: name:password."""
    headers: tuple[SecretStr, ...] = ()
    """For a wiki behind a gate that wants headers, each as "Name: value". They go to that wiki alone."""
    edit_seconds: Seconds | None = None
    """The least time between two edits. The default is 10, or 60 on Wikimedia's wikis without the bot flag, and 0 for
    a wiki on this machine."""
    retries: Annotated[int, Field(ge=0, le=20)] = 5
    """How often a request is repeated while the wiki is lagged, busy or read-only."""
    retry_seconds: Seconds = 2
    """The wait before the first repeat. It doubles each time, and is never less than the wiki asks for."""


class InputSettings(Group):
    """What to read."""

    paths: tuple[Path, ...] = ()
    """Files of navigation paths."""
    clickstream: tuple[Path, ...] = ()
    """Clickstream files, one a month. With no traces at all, the wiki's newest published months are used."""
    logs: tuple[Path, ...] = ()
    """Web server logs."""
    borrow: tuple[str, ...] = ()
    """Wikis in other languages whose clicks and links count too: each a database name, the URL of an api.php, a
    section of this file, a dump or a published month. With no traces, a Wikimedia wiki borrows from English and its
    fallback languages, unless this is "none"."""
    pages: tuple[Path, ...] = ()
    """An XML dump, its parts, or a folder of plain texts. Without it, pages come from the live wiki."""
    links: Path | None = None
    """The links between plain texts, as source-tab-target lines."""
    content_namespaces: tuple[str, ...] | None = None
    """The namespaces that hold articles beside the main one, such as Handbook. The default is a live wiki's
    `$wgContentNamespaces`, and for a dump those that the wiki has added, except portals, drafts and extensions'."""
    cache_dir: Path = Field(default_factory=_cache_dir)
    """Where downloads and indexes are kept, all of which can be rebuilt. The default is the user's cache folder, or
    $TOOL_DATA_DIR/cache on Toolforge."""


class LiveSettings(Group):
    """How much of a live wiki to read."""

    whole_wiki_articles: NonNegativeInt = 10_000
    """A wiki with no more articles than this is fetched whole, and then serves as a dump would."""
    sample_articles: PositiveInt = 6000
    """How many random articles of a larger wiki are kept to learn from, if they are no more than 48 MB of text."""
    scan_articles: PositiveInt = 100
    """How many articles of a larger wiki one scan reads. The next day's scan takes the next ones."""
    sources_a_row: PositiveInt = 100
    """How many sources of a larger wiki may be read for each suggestion that is needed, if they give enough. Fewer
    are quicker, and miss links that more readers want."""
    max_requests: PositiveInt = 2000
    """The budget of one command on a live wiki, in requests, which it never passes. Near its end no more sources are
    read: a run posts what it has, and the next goes on from there."""
    max_megabytes: PositiveFloat = 200
    """The same in replies as they are sent, which is compressed on most wikis."""
    max_minutes: PositiveFloat = 60
    """The same in time."""


class DownloadSettings(Group):
    """Where published clickstreams come from."""

    months: int = Field(1, ge=1, le=12)
    """How many of the newest published months to combine."""
    clickstream_url: str = Field("https://dumps.wikimedia.org/other/clickstream/", pattern=r"^https?://[^/\s]+\S*$")
    """Where the months are published, each in a folder named like 2026-09."""
    clickstream_mount: Path = Path("/public/dumps/public/other/clickstream")
    """A folder laid out in the same way, as on Toolforge. If it has the wiki's months, nothing is downloaded."""
    clickstream_cache_gigabytes: float = Field(CACHE_GIGABYTES, ge=0)
    """The most that downloaded and mined months take in the cache. Those in use always stay."""


class LogSettings(Group):
    """How to read server logs."""

    min_clients: Annotated[int, Field(ge=PRIVATE_WIKI_FLOOR)] = PRIVACY_FLOOR
    """Nothing from logs is output that rests on fewer distinct clients, nor from web analytics on fewer views. Only
    for a wiki that needs a login to read can it be lowered, down to 3."""
    triangle_margin: Annotated[float, Field(gt=0, lt=1)] = 0.1
    """By how much Pr(target | source, middle) must exceed Pr(target | middle)."""
    article_path: Annotated[str, StringConstraints(pattern=r"^/([^?$]*/)?\$1$")] | None = None
    """The wiki's article path, such as /view/$1. The default is the wiki's own, or else the one that the log uses."""
    log_hosts: tuple[str, ...] = ()
    """The wiki's host names in the logs. The default is the wiki's own, or else the busiest one."""
    log_fields: tuple[str, ...] = ()
    """What a log calls its fields, where the names are not known: such as "address=req.ip" and "time=when"."""
    log_format: Annotated[str, StringConstraints(pattern=r"\$\{?\w")] | None = None
    """The lines of a text log that is not in the combined format, written as in nginx's log_format."""

    @field_validator("log_fields")
    @classmethod
    def _known_fields(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        for field, _, name in (entry.partition("=") for entry in given):
            if field.strip() not in LOG_FIELDS or not name.strip():
                raise ValueError(f'should read "field=name", with one of the fields {", ".join(LOG_FIELDS)}')
        return given


class SimulationSettings(Group):
    """Agents: as readers for a wiki with no traces, and in the navigability report."""

    simulate: Annotated[int, Field(ge=0, le=10_000_000)] | Literal["auto"] = 0
    """How many searches by simulated readers to use as traces. "auto" picks a number that suits the wiki's size."""
    missions: int = Field(default=1000, ge=1, le=100_000)
    """How many missions, each a start and a goal, the navigability report plays."""
    search_limit: int = Field(default=5000, ge=2, le=1_000_000)
    """After how many pages an agent in the navigability report gives up."""


class TextSettings(Group):
    """Where a link may go, and the words that editors read."""

    lists_and_tables: bool = False
    """Also suggest links in list items and table cells, for a wiki that keeps its text there."""
    rules_file: Path | None = None
    """A TOML file of your own rules for mentions, laid over those of the wiki's language."""
    messages_file: Path | None = None
    """A JSON or TOML file of your own texts for what the bot posts."""


class RankingSettings(Group):
    """How suggestions are ordered and chosen."""

    ranker: Literal["learned", "frequency", "relatedness", "svd"] = "learned"
    """What orders the suggestions."""
    model: Path | None = None
    """A ranker that `train` wrote."""
    limit: NonNegativeInt = 100
    """How many suggestions. 0 gives all, with no cap for each article. `suggest` then lists the doubtful too."""
    scan: bool = False
    """Take every plain mention of an article as a candidate, also where no trace wants it."""
    least_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    """The learned ranker leaves out suggestions of which it is less sure. The default is 0.75, or 0.3 for a model that
    was trained on later links."""
    encoder: str = Field("auto", min_length=1)
    """The pretrained model that reads sentences: "auto", "none", or a folder with that model's files. "auto" fetches
    all-MiniLM-L6-v2 for an English wiki, and paraphrase-multilingual-MiniLM-L12-v2 for others."""


class ScopeSettings(Group):
    """Which articles to look at."""

    source: tuple[str, ...] = ()
    """Only links from these: articles, drafts, Category:Name, Template:Name (on the article or its talk page), or
    @FILE with one title a line."""
    target: tuple[str, ...] = ()
    """Only links to these, named in the same ways."""
    category_depth: int = Field(2, ge=0, le=20)
    """How many levels of subcategories belong to a category."""
    orphans: bool = False
    """Only links to articles that no article links, also from sources that don't name them."""
    unmentioned: bool = False
    """Only links whose source doesn't name the target, so that it needs a sentence or a line under See also."""
    dead_ends: bool = False
    """Only links from articles that link no article."""
    new_articles: int = Field(0, ge=0, le=36_500)
    """Only links from articles that were created in this many last days. 0 takes any."""


SCOPE_FILTERS = ScopeSettings.model_fields.keys() - {"category_depth"}
"""The settings that narrow the scope when they are given."""


class PostingSettings(Group):
    """Where and how much the bot posts."""

    worklist: str | None = None
    """The page that holds the worklist. The default is User:<the bot>/Worklist."""
    list_name: str = Field(default="", max_length=100)
    """Tells apart lists that have the same scope. Without it, a new worklist with a known list's scope is that list,
    moved."""
    retire_days: int = Field(default=60, ge=0, le=36_500)
    """A row that has stood untouched for this long may give way to a better one. 0 keeps rows for ever."""
    trusted_groups: tuple[str, ...] = ("autoconfirmed", "confirmed", "sysop")
    """The user groups whose marks and never-suggest lines count. The group "user" has every account."""
    rows_per_page: int = Field(default=200, ge=1, le=500)
    """When a page of the worklist has this many rows, new ones go to a subpage."""
    divide: tuple[str, ...] = ()
    """Categories and WikiProject banners, such as "Category:Birds" or "WikiProject Birds", that get a subpage."""
    talk: bool = False
    """Post to each article's talk page instead of the worklist."""
    talk_pause_days: NonNegativeInt = 90
    """How long the bot stays away from a talk page after posting there."""
    max_edits: PositiveInt = 150
    """The most edits that one run tries. What is left stays queued for the next."""


class RequestSettings(Group):
    """What editors may ask of `run --requests`."""

    requests_a_day: NonNegativeInt = 10
    """How many requests one editor may make in 24 hours. 0 takes none, and hides the script's button."""
    rows_a_request: int = Field(default=10, ge=1, le=100)
    """The most suggestions that a request leaves open for one article or draft."""
    requested_rows: NonNegativeInt = 500
    """When so many of those are open in all, no more pages are taken."""
    requested_lists: int = Field(default=5, ge=0, le=1000)
    """How many lists of their own WikiProjects may have."""
    rows_a_list: int = Field(default=30, ge=1, le=1000)
    """How many suggestions each of those keeps open."""


class StoreSettings(Group):
    """Where the store is."""

    db: str = Field(default_factory=lambda: str(home() / "desirelines.sqlite"), min_length=1, repr=False)
    """The store: the path of a SQLite file, or a URL such as mysql://user:password@host/database."""
    backups: NonNegativeInt = 14
    """How many backups to keep, one for each day with a run. 0 takes none."""
    backup_dir: Path | None = None
    """Where they are kept. The default is backups/ beside the store, or for MariaDB in the working folder, which on
    Toolforge is the tool's."""


class Settings(
    StoreSettings,
    RequestSettings,
    PostingSettings,
    ScopeSettings,
    RankingSettings,
    TextSettings,
    SimulationSettings,
    LogSettings,
    DownloadSettings,
    LiveSettings,
    InputSettings,
    ConnectionSettings,
):
    """Built by `config.settings_file.load_settings`."""

    _sections: dict[str, Any] = PrivateAttr(default_factory=dict)


class LenderSettings(Settings):
    """Those of a wiki that is borrowed from."""
