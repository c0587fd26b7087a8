"""Every edit goes through here: the stop page, the cap, conflicts and lost replies."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from bot.wiki import outcomes
from bot.wiki.client import Revision, Wiki
from config.errors import RefusedError, TemporaryError
from config.settings import PostingSettings
from miner.wikitext.markup import without_inert_parts

log = logging.getLogger(__name__)

ATTEMPTS = 5
USER = 2

Done = outcomes.Saved | outcomes.Unchanged


class Draft(NamedTuple):
    text: str
    summary: str


Change = Callable[[Revision | None], Draft | None]
"""Takes the page as it now is, or None if there is none. It must leave alone a page that already has the change."""


class CapReachedError(Exception):
    """The run has tried as many edits as it may."""


class Editor:
    def __init__(self, wiki: Wiki, settings: PostingSettings) -> None:
        self.wiki = wiki
        self.username = wiki.username
        self.edits = 0
        self._attempts_left = settings.max_edits

    def user_page(self, name: str) -> str:
        return f"{self.wiki.namespace_names[USER]}:{self.username}/{name}"

    @property
    def stop_page(self) -> str:
        return self.user_page("Stop")

    def check_stop_page(self) -> None:
        page = self.wiki.read([self.stop_page]).get(self.stop_page)
        if page and without_inert_parts(page.text).strip():
            raise RefusedError(f"{page.user or 'someone'} has stopped the bot: read {page.title}, then blank it")

    def revise(self, title: str, change: Change) -> outcomes.Outcome:
        """Returns `Done`, or a refusal of this one page or text. Anything that would stop all edits is raised."""
        outcome: outcomes.Outcome = outcomes.Unchanged()
        for attempt in range(ATTEMPTS + 1):
            self.wiki.wait_turn()
            base = self.wiki.read([title]).get(title)
            draft = change(base)
            if draft is None or (base and draft.text.rstrip() == base.text):
                self.edits += isinstance(outcome, outcomes.Unknown)
                return outcomes.Unchanged()
            if attempt < ATTEMPTS:
                outcome = self._save(title, draft, base)
                if not outcome.retry:
                    return outcome
                log.info("%s: %s", title, outcome.reason)
        raise TemporaryError(f"{title} could not be saved in {ATTEMPTS} attempts: {outcome.reason}")

    def _save(self, title: str, draft: Draft, base: Revision | None) -> outcomes.Outcome:
        if base and base.redirect:
            return outcomes.Protected("it is a redirect")
        if not self._attempts_left:
            raise CapReachedError
        self._attempts_left -= 1
        self.check_stop_page()
        outcome = self._send(title, draft, base)
        match outcome:
            case outcomes.Saved():
                self.edits += 1
            case outcomes.Blocked() if not self.wiki.account().block and base:
                return outcomes.Protected(outcome.reason)  # a block from this page only
            case outcomes.Blocked() | outcomes.Denied():
                raise RefusedError(f"{title}: {outcome.reason}")
            case outcomes.TryLater():
                raise TemporaryError(f"{title}: {outcome.reason}")
        return outcome

    def _send(self, title: str, draft: Draft, base: Revision | None) -> outcomes.Outcome:
        return self.wiki.edit(title, draft.text, draft.summary, base=base)
