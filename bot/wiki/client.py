"""Reads and edits a wiki."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal
from urllib.parse import unquote

from bot.wiki import outcomes
from bot.wiki.replies import ApiError, Json, LostReplyError, NotAnApiError
from bot.wiki.session import Pace, Session
from config.errors import BudgetSpentError, SettingsError, TemporaryError
from config.messages import use_fallbacks
from config.settings import ConnectionSettings, InputSettings
from config.wikimedia import is_wikimedia
from miner.wikitext.site import CATEGORY, FILE, NEVER_CONTENT, TEMPLATE, Site

MEDIAWIKI = 8
BATCH, HIGH_BATCH = 50, 500
EDIT_SECONDS, UNFLAGGED_EDIT_SECONDS = 10, 60
EDIT_FIELDS = "ids|user|timestamp|comment|sha1|tags"
READING_HOOKS = {"userCan", "getUserPermissionsErrors", "getUserPermissionsErrorsExpensive"}
"""MediaWiki shows every page to whoever may read any, unless an extension such as Lockdown uses one of these."""


@dataclass(frozen=True)
class Revision:
    """A page as it was when it was read."""

    title: str
    page_id: int
    id: int
    text: str = field(repr=False)
    redirect: bool
    user: str
    edit: Json = field(repr=False, compare=False)
    """The rest of `EDIT_FIELDS`, for `bot.wiki.history`."""


@dataclass(frozen=True)
class Account:
    name: str
    rights: frozenset[str]
    """Those that this login may use: a bot password's grants can leave some out."""
    groups: frozenset[str]
    block: str | None
    """Who blocked the account from the whole wiki, and why."""


def connect(settings: ConnectionSettings, *, login: bool, beside: "Wiki | None" = None) -> "Wiki":
    session = Session(settings, beside._session if beside else None)
    if login:
        session.log_in()
    wiki = Wiki(session, settings)
    if isinstance(settings, InputSettings) and settings.content_namespaces is not None:
        wiki.take_for_articles([_article_namespace(wiki, name) for name in settings.content_namespaces])
    return wiki


def _article_namespace(wiki: "Wiki", written: str) -> int:
    possible = {number for number in wiki.namespace_names if number > 0 and not number % 2} - set(NEVER_CONTENT)
    if (number := wiki.site.namespace(written.replace("_", " ").strip(" :") + ":")) not in possible:
        known = ", ".join(wiki.namespace_names[number] for number in sorted(possible))
        raise SettingsError(f"content_namespaces: the wiki has no {written!r} that can hold articles, only {known}")
    return number


class Wiki:
    def __init__(self, session: Session, settings: ConnectionSettings) -> None:
        self._session = session
        self._settings = settings
        self._visitor: Session | None = None
        self.unreadable: set[str] = set()
        """The pages that were left out of replies, since this login may not read them."""
        self.budget = session.budget
        self._edit_pace = Pace()
        self._warned_pages: dict[str, outcomes.Outcome] = {}
        self.api_url = session.address.api_url

        about = ["general", "namespaces", "namespacealiases", "statistics", "extensions"]
        about += [] if is_wikimedia(self.api_url) else ["showhooks"]  # Wikimedia's wikis are open or closed as a whole.
        info = self.request("query", meta="siteinfo|userinfo", siprop=about, uiprop="rights")["query"]
        self.site = Site.from_siteinfo(info)
        use_fallbacks(self.site.language, self.site.fallbacks)
        self.article_count: int = info["statistics"]["articles"]
        self.extensions = {extension.get("name") for extension in info.get("extensions", ())}
        self.restricts_reading = any(
            one["name"] in READING_HOOKS for one in info.get("showhooks", ()) if one["subscribers"]
        )
        self.has_page_views = "pageviewservice-supported-metrics" in info["general"]
        self.batch_size = HIGH_BATCH if "apihighlimits" in info["userinfo"]["rights"] else BATCH
        unflagged = is_wikimedia(self.api_url) and "bot" not in info["userinfo"]["rights"]
        usual = 0 if session.address.is_local else UNFLAGGED_EDIT_SECONDS if unflagged else EDIT_SECONDS
        self.edit_seconds = usual if settings.edit_seconds is None else settings.edit_seconds
        self.namespace_names: dict[int, str] = {space["id"]: space["name"] for space in info["namespaces"].values()}
        self._content_namespaces = {space["id"] for space in info["namespaces"].values() if space.get("content")}

    def take_for_articles(self, namespaces: Collection[int]) -> None:
        """These beside the main one, and no others. Call it before anything else has taken `site`."""
        names = {number: self.namespace_names[number] for number in sorted({0, *namespaces})}
        self.site = replace(self.site, content_namespaces=names)
        self._content_namespaces.update(namespaces)

    @property
    def username(self) -> str:
        """Empty when not logged in."""
        return self._session.username

    @property
    def uses_oauth(self) -> bool:
        return self._session.uses_oauth

    def is_private(self) -> bool:
        """Whether reading needs a login."""
        return self._session.is_private()

    def readable(self, titles: Collection[str]) -> list[str]:
        """Less the existing pages that this login may not read."""
        if self.restricts_reading:
            self.pages(titles, prop="revisions", rvprop="ids")
        return [title for title in titles if title not in self.unreadable]

    def open_to_visitors(self, titles: Iterable[str]) -> set[str]:
        """Those that can be read without a login. The pages need not exist."""
        visitor = self._visitor = self._visitor or Session(self._settings, self._session)
        found: set[str] = set()
        for batch in self.batches(titles, BATCH):
            reply = visitor.call({"action": "query", "titles": batch, "prop": "info", "intestactions": "read"})
            if visitor.username:  # It had to log in.
                return set()
            pages, renamed = reply["query"].get("pages", ()), _renamed([reply["query"]])
            allowed = {page["title"] for page in pages if page.get("actions", {}).get("read")}
            found |= {title for title in batch if _final_title(title, renamed) in allowed}
        return found

    def request(self, action: str, **params: object) -> Json:
        """One request that changes nothing."""
        return self._session.call({"action": action, **params})

    def query(self, **params: object) -> Iterator[Json]:
        """The `query` part of each reply. The next is fetched only when it is asked for."""
        return (reply.get("query", {}) for reply in self._continued(params))

    def by_ids(self, kind: Literal["pageids", "revids"], ids: Iterable[int], **params: object) -> Iterator[Json]:
        """The pages with these ids, or with these revisions. One may come in several parts."""
        replies = (reply for batch in self.batches(map(str, ids)) for reply in self.query(**{kind: batch}, **params))
        return (page for reply in replies for page in reply.get("pages", ()))

    def query_within(self, most_requests: int, **params: object) -> list[Json] | None:
        """The same, or None if that many requests don't finish it."""
        replies = list(islice(self._continued(params), most_requests))
        return [reply.get("query", {}) for reply in replies] if replies and "continue" not in replies[-1] else None

    def _continued(self, params: Json) -> Iterator[Json]:
        """Asked for revisions, it leaves out the pages that this login may not read, whose revisions are blank."""
        if sifts := self.restricts_reading and "revisions" in params.get("prop", ""):
            params = params | {"prop": sorted({"info", *params["prop"].split("|")}), "inprop": "readable"}
        position: Json | None = {}
        while position is not None:
            reply = self.request("query", **params | position)
            if sifts and (pages := reply.get("query", {}).get("pages")):
                self.unreadable.update(page["title"] for page in pages if page.get("readable") is False)
                pages[:] = [page for page in pages if page.get("title") not in self.unreadable]
            yield reply
            position = reply.get("continue")

    def batches(self, titles: Iterable[str], size: int = 0) -> Iterator[list[str]]:
        """Without repeats, and without the strings that the API would take for several titles or none."""
        usable = [title for title in dict.fromkeys(titles) if title.strip() and not {"|", "\x1f"} & set(title)]
        size = size or self.batch_size
        for start in range(0, len(usable), size):
            yield usable[start : start + size]

    def pages(self, titles: Iterable[str], *, follow: bool = False, **params: object) -> dict[str, Json]:
        """The pages that exist, with all of their properties, by the title that was asked for."""
        found: dict[str, Json] = {}
        for batch in self.batches(titles):
            try:
                found |= _by_asked_title(batch, list(self.query(titles=batch, redirects=follow, **params)))
            except ApiError as error:
                if error.code != "accessdenied":  # The wiki refuses all texts for the sake of one.
                    raise
                readable = self.pages(batch, follow=follow, prop="revisions", rvprop="ids")
                if len(readable) == len(batch):
                    raise
                found |= self.pages(readable, follow=follow, **params)
        return found

    def read(self, titles: Iterable[str], *, follow: bool = False) -> dict[str, Revision]:
        fields = {"prop": "info|revisions", "rvprop": f"{EDIT_FIELDS}|content", "rvslots": "main"}
        pages = self.pages(titles, follow=follow, **fields)
        return {asked: _revision(page) for asked, page in pages.items() if page.get("revisions")}

    def account(self) -> Account:
        user = self.request("query", meta="userinfo", uiprop="blockinfo|groups|rights")["query"]["userinfo"]
        blocked = "blockid" in user and not user.get("blockpartial")
        block = f"by {user.get('blockedby')}: {user.get('blockreason') or 'no reason given'}" if blocked else None
        return Account(user["name"], frozenset(user["rights"]), frozenset(user["groups"]), block)

    def is_draft(self, title: str) -> bool:
        """Whether it is in a namespace that holds no articles, and where people may be writing one."""
        namespace = self.site.namespace(title)
        is_technical = namespace < 0 or namespace % 2 or namespace in (FILE, MEDIAWIKI, TEMPLATE, CATEGORY)
        return not (is_technical or namespace in self._content_namespaces)

    def check_editable(self, title: str) -> None:
        namespace = self.site.namespace(self.site.title(title))
        if namespace <= 0 or namespace in self._content_namespaces:
            raise SettingsError(
                f"{title!r} is not a user, project or talk page, and the bot never edits articles: "
                "start the title with User: or Project:"
            )

    def wait_turn(self) -> None:
        """Sleeps until the next edit is due, so that what is read next is still fresh when it is made."""
        self._edit_pace.wait()

    def edit(self, title: str, text: str, summary: str, *, base: Revision | None) -> outcomes.Outcome:
        """Replaces the text that was read as `base`. With no base, it only creates the page."""
        self.check_editable(title)
        if base and base.redirect:
            raise SettingsError(f"{title!r} is a redirect, which the bot never overwrites")
        if not self.username:
            return outcomes.Denied("the bot is not logged in")
        if title in self._warned_pages:
            return self._warned_pages[title]
        # With a base timestamp beside the revision, MediaWiki may overwrite a newer edit without a word.
        guard = {"baserevid": base.id, "nocreate": True} if base else {"createonly": True}
        edit = {"action": "edit", "title": title, "text": text, "summary": summary, "bot": True, "notminor": True}
        self.wait_turn()
        outcome = self._send_edit(edit | guard | {"watchlist": "nochange"}, base.id if base else 0)
        self._edit_pace.hold(self.edit_seconds)
        if isinstance(outcome, outcomes.Filtered) and not self._session.forget_warnings():
            self._warned_pages[title] = outcome
        elif isinstance(outcome, outcomes.Unknown) and not self._session.forget_warnings():
            self._warned_pages[title] = outcomes.TryLater(f"{outcome.reason}, and it may have held a filter's warning")
        return outcome

    def _send_edit(self, params: Json, base_id: int) -> outcomes.Outcome:
        try:
            return outcomes.from_result(self._session.call(params)["edit"], base_id)
        except ApiError as error:
            return outcomes.from_error(error)
        except (LostReplyError, NotAnApiError) as error:
            return outcomes.Unknown(str(error))
        except BudgetSpentError:
            raise
        except TemporaryError as error:
            return outcomes.TryLater(str(error))


def merged_pages(replies: Iterable[Json]) -> dict[str, Json]:
    """The existing pages in the parts of one query, by their own titles."""
    pages: dict[str, Json] = {}
    for reply in replies:
        for part in reply.get("pages", ()):
            if "pageid" in part:
                _merge(pages.setdefault(part["title"], {}), part)
    return pages


def _renamed(replies: list[Json]) -> dict[str, str]:
    steps = [step for reply in replies for kind in ("normalized", "redirects") for step in reply.get(kind, ())]
    return {unquote(step["from"]) if step.get("fromencoded") else step["from"]: step["to"] for step in steps}


def _by_asked_title(asked: Iterable[str], replies: list[Json]) -> dict[str, Json]:
    pages, renamed = merged_pages(replies), _renamed(replies)
    return {title: pages[final] for title in asked if (final := _final_title(title, renamed)) in pages}


def _merge(page: Json, part: Json) -> None:
    for key, value in part.items():
        if isinstance(value, list):
            page.setdefault(key, []).extend(value)
        else:
            page[key] = value


def _final_title(title: str, renamed: dict[str, str]) -> str:
    seen = set()
    while title in renamed and title not in seen:
        seen.add(title)
        title = renamed[title]
    return title


def _revision(page: Json) -> Revision:
    latest: dict[str, Any] = page["revisions"][-1]
    return Revision(
        title=page["title"],
        page_id=page["pageid"],
        id=latest["revid"],
        text=latest["slots"]["main"].get("content", ""),
        redirect=bool(page.get("redirect")),
        user=latest.get("user", ""),
        edit={name: value for name, value in latest.items() if name != "slots"},
    )
