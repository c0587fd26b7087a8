"""The steps of one run.

The store is written before each edit (queued) and after it (posted), and every edit can be recognised on its page.
So a run may die at any point, and the next one neither repeats nor loses anything.
"""

import logging
from dataclasses import replace

from bot.inputs import check_model, open_pages, with_traces
from bot.run.clicks import count_clicks
from bot.run.ledger import Ledger
from bot.run.reading import Reading
from bot.run.review import Reviewer
from bot.run.supply import Supply
from bot.run.venue import Holds, Venue
from bot.venues.talk.venue import TALK, TalkPages
from bot.venues.worklist.never import NeverList, read_never_list
from bot.venues.worklist.render import BotPages
from bot.venues.worklist.statistics import statistics_text
from bot.venues.worklist.venue import Worklist
from bot.wiki import articles
from bot.wiki.editor import CapReachedError, Editor
from bot.wiki.history import versions
from bot.wiki.live import LivePages
from bot.wiki.own_page import write_own_page
from config.errors import RefusedError, SettingsError
from config.messages import messages
from config.settings import Settings
from storage.outcomes import statistics
from storage.records import Status

log = logging.getLogger(__name__)

MOST_TOP_UPS = 10
VERSIONS_SEARCHED = 50


class Job:
    def __init__(self, settings: Settings, editor: Editor, ledger: Ledger) -> None:
        self._settings = settings
        self._editor = editor
        self._wiki = editor.wiki
        self._ledger = ledger
        self._reading = Reading(editor, ledger)
        self._holds = Holds(ledger)
        self._titles = BotPages(
            worklist=self._worklist_title(),
            statistics=editor.user_page("Statistics"),
            never=editor.user_page("Never suggest"),
            stop=editor.stop_page,
        )

    def run(self) -> None:
        check_model(self._settings)
        self._editor.check_stop_page()
        venue = self._venue(TALK if self._settings.talk else self._titles.worklist)
        pages = open_pages(self._settings, self._wiki)
        live = LivePages(self._wiki, self._settings.cache_dir) if self._settings.pages else pages
        reviewer = Reviewer(self._wiki, live, self._ledger.store, self._never_list())
        self._learn(venue, reviewer)
        settings = with_traces(self._settings, pages)
        if not self._ledger.is_dry:
            count_clicks(self._ledger.store, settings)
        try:
            self._post(venue, Supply(self._wiki, pages, settings, self._ledger, reviewer))
            if not self._ledger.is_dry:
                self._write_statistics()
        except CapReachedError:
            log.warning("Stopping at max_edits = %s. The rest waits for the next run.", settings.max_edits)
        if self._holds.refusals and not self._ledger.changes[Status.POSTED]:
            raise RefusedError(f"the wiki refused every new row: {self._holds.refusals[-1]}")

    def _learn(self, venue: Venue, reviewer: Reviewer) -> None:
        """Verdicts count wherever they are made, also where the bot used to post."""
        others = {proposal.venue for proposal in self._ledger.open()} - {venue.name}
        for place in [*map(self._venue, sorted(others)), venue]:
            place.read()
        self._ledger.record(reviewer.review(self._ledger.watched(), self._reading.verdicts))
        self._ledger.set_bookmarks(self._reading.bookmarks)
        # After a crash, this is where the next run will look for them.
        self._ledger.record(replace(proposal, venue=venue.name) for proposal in self._ledger.due())

    def _post(self, venue: Venue, supply: Supply) -> None:
        """Tops up again after proposals were held back, so that the next run has nothing left to add."""
        for top_up in range(MOST_TOP_UPS):
            waiting = sum(proposal.retry_at is None for proposal in self._ledger.due())
            room = self._settings.limit - venue.occupied() - waiting if self._settings.limit else None
            if room is not None and room <= 0 and not top_up:
                log.info("Looking for nothing new, since --limit %s suggestions are open", self._settings.limit)
            if not supply.queue(room, venue.name) and top_up:
                return
            venue.publish()

    def _write_statistics(self) -> None:
        site = self._wiki.site
        if text := statistics_text(site, statistics(self._ledger.store)):
            write_own_page(
                self._editor, self._titles.statistics, text, messages(site.language, "statistics")["summary"]
            )

    def _venue(self, name: str) -> Venue:
        parts = self._editor, self._ledger, self._reading, self._holds, self._settings
        return TalkPages(*parts) if name == TALK else Worklist(self._titles._replace(worklist=name), *parts)

    def _worklist_title(self) -> str:
        """As the wiki spells it."""
        asked = self._wiki.site.title(self._settings.worklist or self._editor.user_page("Worklist"))
        self._wiki.check_editable(asked)
        pages = self._wiki.request("query", titles=asked)["query"].get("pages", [])
        if len(pages) != 1 or pages[0].get("invalid"):
            raise SettingsError(f"worklist: {asked!r} is not a valid title")
        return str(pages[0]["title"])

    def _never_list(self) -> NeverList:
        """As a logged-in user last left it, with its titles followed through moves and redirects."""
        page = self._wiki.read([self._titles.never], follow=True).get(self._titles.never)
        if page is None:
            return NeverList()
        history = versions(self._wiki, page, since=0, most=VERSIONS_SEARCHED, newest_first=True)
        listed = read_never_list(self._wiki.site, next((version.text for version in history if version.user), ""))
        found = articles.by_title(self._wiki, listed.targets | listed.sources)
        targets, sources = (
            titles | {found[title].title for title in titles if title in found}
            for titles in (listed.targets, listed.sources)
        )
        return NeverList(targets, sources, listed.phrases)
