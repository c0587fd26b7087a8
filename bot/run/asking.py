"""Serves what editors have asked for: suggestions for a page, or a list of their own. It reads no traces."""

import logging
from collections import Counter
from typing import NamedTuple

from bot.run.choosing import Chooser
from bot.run.desk import Desk
from bot.run.ledger import Ledger
from bot.run.run import check_warnings, group_scope, read_and_judge
from bot.venues.request_page import REQUESTS, Request, answer, waiting_requests
from bot.venues.worklist.inert import link
from bot.wiki.editor import CapReachedError, Editor
from bot.wiki.history import Trust, Version
from config.errors import BudgetSpentError, SettingsError
from config.messages import message
from config.settings import Settings
from miner.pages.scope import Scope
from miner.traces.demand import NO_PAIRS, Demand
from miner.wikitext.site import CATEGORY, NOT_IN_TITLES, PROJECT, TEMPLATE
from storage.records import ASKED_FOR, Proposal, Status, VenueRecord

log = logging.getLogger(__name__)

REQUESTED, LISTS = "Requested links", "Lists"
MOST_SERVED, MOST_ANSWERED = 10, 50
"""In one run. The others wait for the next."""
LONGEST_NAME = 120
"""In bytes. A list's title must leave room for the bot's name and for subpages."""


def serve(settings: Settings, editor: Editor, ledger: Ledger) -> None:
    """Rows are posted before the answer. If a run dies between the two, the next finds them open and adds none."""
    editor.language.stored_titles = {*ledger.venues, *ledger.bookmarks}
    editor.forget([editor.user_page(REQUESTS)])  # Another run may have answered before this one had the store.
    trust = Trust(editor.wiki, settings.trusted_groups, editor.username)
    if not (waiting := waiting_requests(editor, trust)):
        return
    editor.check_stop_page()
    desk = Desk(settings, editor, ledger, trust, VenueRecord(editor.user_page(REQUESTED), ASKED_FOR))
    read_and_judge(desk)
    check_warnings(editor, ledger)
    clerk = _Clerk(desk, waiting.served_today)
    try:
        for request, by in sorted(waiting.asked.items(), key=lambda item: not item[1].trusted)[:MOST_ANSWERED]:
            if len(clerk.counted) < MOST_SERVED:
                clerk.take(request, by)
    except BudgetSpentError as spent:
        log.warning("%s. The rest waits for the next run.", spent)
    try:
        answer(editor, waiting, clerk.post(), clerk.counted)
        if not ledger.is_dry:
            desk.update_index()
    except (CapReachedError, BudgetSpentError) as cap:
        log.warning("%s. The rest waits for the next run.", cap)


class _Order(NamedTuple):
    """A request that is granted. Its answer depends on what gets posted."""

    venue: str
    source: str = ""
    """Empty for a whole list."""


class _Clerk:
    def __init__(self, desk: Desk, served_today: Counter[str]) -> None:
        self._desk, self._settings, self._ledger = desk, desk.settings, desk.ledger
        self._wiki, self._site = desk.editor.wiki, desk.editor.wiki.site
        self._served = served_today.copy()
        self._taken: dict[Request, str | _Order] = {}
        self.counted: list[Version] = []
        """The requests that count against their askers' limits."""

    def take(self, request: Request, by: Version) -> None:
        """Queues its rows, or notes why not."""
        if not by.trusted:
            self._taken[request] = self._say("untrusted")
        elif self._served[by.user] >= self._settings.requests_a_day:
            self._taken[request] = self._say("too_many", self._settings.requests_a_day)
        else:
            self._taken[request] = self._decide(request)
            self._served[by.user] += 1
            self.counted.append(by)

    def post(self) -> dict[Request, str]:
        """Gives the answers."""
        for name in sorted({one.venue for one in self._taken.values() if isinstance(one, _Order)}):
            with self._desk.editor.excusing(f"{name} could not be written"):
                self._ledger.follow(self._desk.venues[name].publish())
        return {request: one if isinstance(one, str) else self._outcome(one) for request, one in self._taken.items()}

    def _decide(self, request: Request) -> str | _Order:
        if NOT_IN_TITLES.search(request.title):
            return self._say("no_page")
        namespace, name = self._site.namespace_and_name(request.title)
        is_project = namespace in (0, PROJECT) and name.lower().startswith("wikiproj")
        page = self._wiki.pages([request.title], follow=True, prop="info").get(request.title)
        if namespace in (CATEGORY, TEMPLATE) or (is_project and (namespace or not page)):
            group = self._group(namespace, name)
            return self._end(group) if request.ends_a_list else self._list(group)
        if request.ends_a_list:
            return self._say("no_list")
        # A page that is closed gets the answer of one that is missing, so that nobody learns which it is.
        if not page or self._is_closed(request.title, page["title"]):
            return self._say("no_page")
        may_get_links = self._site.is_article(page["title"]) or self._wiki.is_draft(page["title"])
        return (
            self._page(page["title"])
            if may_get_links and page["contentmodel"] == "wikitext"
            else self._say("no_article")
        )

    def _is_closed(self, *titles: str) -> bool:
        """To the bot, or to some who read the list or the answer."""
        pages, is_readable = (self._desk.name, self._desk.editor.user_page(REQUESTS)), self._wiki.readable(titles)
        return len(is_readable) < len(titles) or any(self._desk.readers.closed(page, titles) for page in pages)

    def _page(self, title: str) -> str | _Order:
        desk, settings, order = self._desk, self._settings, _Order(self._desk.name, title)
        if desk.checker.never.forbids(title, "", ""):
            return self._say("barred", link(desk.titles.never))
        if desk.name not in desk.venues:
            return self._say("refused")
        room = settings.requested_rows - len(self._open(_Order(desk.name)))
        if room <= 0:
            return self._say("full", link(desk.name))
        if self._site.is_article(title) and not settings.pages:
            scope = Scope(sources=frozenset([title]), named_sources=frozenset([title]))
        else:  # A dump may lack the article, or have an older text.
            scope = Scope(sources=frozenset(), drafts=tuple(desk.live.drafts([title])))
        self._queue(order, scope, min(room, settings.rows_a_request - len(self._open(order))))
        if self._wiki.budget.was_spent and not self._open(order):
            raise BudgetSpentError("the budget is spent")
        return order

    def _group(self, namespace: int, name: str) -> str:
        """In the one spelling that every wiki understands. A banner's redirect stands for the banner."""
        title = f"{'Category' if namespace == CATEGORY else 'Template'}:{name}"
        found = self._wiki.pages([title], follow=True).get(title)
        if found and found["ns"] == self._site.namespace(title):
            return f"{title.partition(':')[0]}:{self._site.namespace_and_name(found['title'])[1]}"
        return title

    def _list(self, group: str) -> str | _Order:
        desk, settings = self._desk, self._settings
        lists = {one.group: one.name for one in self._ledger.venues.values() if one.group}
        name = lists.get(group) or f"{desk.editor.user_page(LISTS)}/{group.removeprefix('Template:').replace('/', '-')}"
        if desk.readers.hidden(name, [group]) or not self._wiki.readable([group]) or len(group.encode()) > LONGEST_NAME:
            return self._say("no_members")
        if group not in lists:
            if len(lists) >= settings.requested_lists:
                return self._say("too_many_lists", settings.requested_lists)
            known = self._ledger.venues.get(name)
            if known and known.scope not in (ASKED_FOR, name):  # Those are an ended list, and one from a lost store.
                return self._say("refused")
            try:
                scope = group_scope(desk, group)
            except SettingsError:
                return self._say("too_large")
            if scope.is_empty:
                return self._say("no_members")
            if not (worklist := desk.open(record := VenueRecord(name, ASKED_FOR + group))):
                return self._say("refused")
            self._ledger.set_venues([record])
            # The daily run fills the rest, with what readers wanted.
            self._queue(_Order(name), scope, min(settings.rows_a_request, settings.rows_a_list) - worklist.occupied())
        return _Order(name) if name in desk.venues else self._say("refused")

    def _end(self, group: str) -> str:
        ended = [one._replace(scope=ASKED_FOR) for one in self._ledger.venues.values() if one.group == group]
        self._ledger.set_venues(ended)
        return self._say("ended" if ended else "no_list")

    def _queue(self, order: _Order, scope: Scope, count: int) -> None:
        desk, settings = self._desk, self._settings.model_copy(update={"limit": self._settings.rows_a_request})
        chooser = Chooser(desk, settings, order.venue, lambda: scope, Demand(NO_PAIRS, scan=True))
        self._ledger.record(chooser.choose(count))

    def _open(self, order: _Order) -> list[Proposal]:
        """A page's rows may be on any list."""
        rows = self._ledger.open()
        return [one for one in rows if (one.pair.source == order.source if order.source else one.venue == order.venue)]

    def _outcome(self, order: _Order) -> str:
        rows, requests = self._open(order), self._desk.editor.user_page(REQUESTS)
        posted = [one.page for one in rows if one.status == Status.POSTED]
        if not posted and any(one.venue == order.venue for one in rows):
            return self._say("refused")
        if not order.source:
            return self._say("list", link(order.venue), len(posted), self._settings.rows_a_list)
        pages = set(posted) - self._desk.readers.closed(requests, posted)
        if pages:
            return self._say("found", sum(page in pages for page in posted), ", ".join(map(link, sorted(pages))))
        return self._say("nothing")

    def _say(self, key: str, *values: str | int) -> str:
        return message(self._site.language, f"requests.{key}", *values)
