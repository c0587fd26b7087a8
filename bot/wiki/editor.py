"""Every edit goes through here: the stop page, the caps, conflicts and lost replies."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from bot.wiki import outcomes
from bot.wiki.client import Revision, Wiki
from bot.wiki.history import last_own_text, own_text_as_shown
from bot.wiki.language import Language
from config.errors import RefusedError, TemporaryError
from config.messages import wordings
from config.settings import PostingSettings
from miner.wikitext.links import LINK
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import CATEGORY, USER

log = logging.getLogger(__name__)

ATTEMPTS = 5
MOST_REFUSALS = 4
END_OF_OWN_PART = "<!-- desirelines rewrites everything above this line. Write below it. -->"
NOINCLUDE = re.compile(r"</?noinclude>")

Done = outcomes.Saved | outcomes.Unchanged


class Draft(NamedTuple):
    text: str
    summary: str


Change = Callable[[Revision | None], Draft | None]
"""Takes the page as it now is, or None if there is none. It must leave alone a page that already has the change."""


class CapReachedError(Exception):
    """The run may try no more edits. Says why."""


class Editor:
    """Makes the bot's edits. Everywhere else, an editor is a person."""

    def __init__(self, wiki: Wiki, settings: PostingSettings, username: str = "") -> None:
        self.wiki = wiki
        self.username = username or wiki.username
        self.language = Language(wiki, f"{wiki.namespace_names[USER]}:{self.username}/")
        self.edits = 0
        self.refusals: list[str] = []
        """Why the wiki's filters have refused texts in this run."""
        self.would_pass_a_warning = False
        """A filter warns a session once and lets its next edit through, and OAuth cannot start a new session."""
        self._attempts_left = settings.max_edits
        self._seen: dict[str, Revision | None] = {}

    def user_page(self, name: str) -> str:
        """By its English name. Those among the messages `pages.…` have one in the wiki's language."""
        return self.language.title(name)

    def numbered_pages(self, name: str) -> Iterator[str]:
        """The titles for a page of which each store has its own: `Statistics`, `Statistics 2`, and so on."""
        return (f"{self.user_page(name)} {number}".removesuffix(" 1") for number in count(1))

    @property
    def stop_page(self) -> str:
        return self.user_page("Stop")

    def read(self, titles: Collection[str]) -> dict[str, Revision]:
        """For the pages that the bot keeps or obeys. Each is fetched once, and again only for and after an edit."""
        missing = [title for title in titles if title not in self._seen]
        self._seen |= dict.fromkeys(missing) | self.wiki.read(missing)
        for title in self.wiki.unreadable.intersection(missing):
            raise RefusedError(f"{title}: this login may not read it")
        return {title: page for title in titles if (page := self._seen[title])}

    def forget(self, titles: Iterable[str]) -> None:
        for title in titles:
            self._seen.pop(title, None)

    def own_text(self, title: str) -> str:
        """What the bot last wrote on one of those pages, whatever others have made of it since."""
        return last_own_text(self.wiki, self.read([title]).get(title), self.username)

    def check_stop_page(self) -> None:
        """As it was last read. Every edit reads it again. Words under any of its names count."""
        for title, page in self.read(self.language.titles("Stop")).items():
            if (title == self.stop_page or not page.redirect) and self._stops(page.text):
                raise RefusedError(
                    f"{page.user or 'someone'} has stopped the bot: read {page.title}, then remove those words"
                )

    @contextmanager
    def excusing(self, failure: str, also: type[Exception] = RefusedError) -> Iterator[None]:
        """A page that refuses is tried again by the next run, and doesn't fail this one. The stop page does."""
        try:
            yield
        except (RefusedError, also) as error:
            self.check_stop_page()
            log.warning("%s: %s", failure, error)

    def quiet_stop_size(self) -> int:
        """The stop page's size in bytes, once it has its instructions. 0 if it is missing or stops the bot."""
        page = self.read([self.stop_page]).get(self.stop_page)
        if not page or self._stops(page.text):
            return 0
        return len(self._with_stop_instructions(page.text).encode())

    def write_stop_instructions(self, summary: str, *, create: bool) -> None:
        def change(page: Revision | None) -> Draft | None:
            old = page.text if page else ""
            new = self._with_stop_instructions(old)
            return Draft(new, summary) if new != old and (page or create) else None

        if change(self.read([self.stop_page]).get(self.stop_page)):
            self.revise(self.stop_page, change)

    def _stop_instructions(self) -> list[str]:
        """The page may be older than the translation."""
        return [one.strip() for one in wordings(self.wiki.site.language, "notices.stop_instructions")]

    def _with_stop_instructions(self, text: str) -> str:
        known = self._stop_instructions()
        there = max((one for one in known if one in text), key=len, default=None)
        return f"{known[0]}\n{text}".rstrip() if there is None else text.replace(there, known[0], 1)

    def _stops(self, text: str) -> bool:
        """Anything does but the instructions, comments, and the categories that the page is filed in."""
        for instructions in sorted(self._stop_instructions(), key=len, reverse=True):
            text = text.replace(instructions, "", 1)
        text = NOINCLUDE.sub("", without_inert_parts(text))
        return bool(LINK.sub(lambda link: link[0] * (self.wiki.site.namespace(link[1]) != CATEGORY), text).strip())

    def revise(self, title: str, change: Change) -> outcomes.Outcome:
        """Returns `Done`, or a refusal of this one page or text. Anything that would stop all edits is raised."""
        outcome: outcomes.Outcome = outcomes.Unchanged()
        for attempt in range(ATTEMPTS + 1):
            self.wiki.wait_turn()
            fresh = [title, *self.language.titles("Stop")]
            self.forget(fresh)
            base = self.read(fresh).get(title)
            draft = change(base)
            self.forget([title])
            if draft is None or (base and draft.text.rstrip() == base.text):
                self.edits += isinstance(outcome, outcomes.Unknown)
                return outcomes.Unchanged()
            if attempt < ATTEMPTS:
                outcome = self._save(title, draft, base)
                if not outcome.retry:
                    return outcome
                log.info("%s: %s", title, outcome.reason)
        raise TemporaryError(f"{title} could not be saved in {ATTEMPTS} attempts: {outcome.reason}")

    def insist(self, title: str, change: Change) -> None:
        """The same, where a refusal is a failure."""
        if not isinstance(outcome := self.revise(title, change), Done):
            raise RefusedError(f"{title}: {outcome.reason}")

    def write_own_page(self, title: str, generated: str | Callable[[], str], summary: str) -> None:
        """For a page that the bot generates whole. Lines that people wrote into the bot's part move below it.

        A text that builds on the page's last one is given as a function, which is called after each reading.
        The bot knows its own edits by `summary`, so that must not vary.
        """

        def change(page: Revision | None) -> Draft | None:
            text = generated() if callable(generated) else generated
            above, _, below = page.text.partition(END_OF_OWN_PART) if page else ("", "", "")
            if above.strip() == text.strip():
                return None
            own = own_text_as_shown(self.wiki, page, self.username, summary) if page else ""
            own_lines = set(own.rpartition(END_OF_OWN_PART)[0].split("\n"))
            theirs = "".join(f"\n{line}" for line in above.split("\n") if line not in own_lines)
            return Draft(f"{text}\n{END_OF_OWN_PART}{theirs}{below}", summary)

        if not (seen := self._seen.get(title)) or change(seen):
            self.insist(title, change)

    def _save(self, title: str, draft: Draft, base: Revision | None) -> outcomes.Outcome:
        if base and base.redirect:
            return outcomes.Protected("it is a redirect")
        if not self._attempts_left:
            raise CapReachedError("The run has reached max_edits")
        if len(self.refusals) == MOST_REFUSALS or self.would_pass_a_warning:
            raise CapReachedError(f"The wiki's filters keep refusing edits: {self.refusals[-1]}")
        self._attempts_left -= 1
        self.check_stop_page()
        outcome = self._send(title, draft, base)
        match outcome:
            case outcomes.Saved():
                self.edits += 1
            case outcomes.Filtered() | outcomes.Spam():
                self.refusals.append(outcome.reason)
                self.would_pass_a_warning = self.wiki.uses_oauth and "abusefilter-warning" in outcome.reason
            case outcomes.Blocked() if not self.wiki.account().block and base:
                return outcomes.Protected(outcome.reason)  # a block from this page only
            case outcomes.Blocked() | outcomes.Denied():
                raise RefusedError(f"{title}: {outcome.reason}")
            case outcomes.TryLater():
                raise TemporaryError(f"{title}: {outcome.reason}")
        return outcome

    def _send(self, title: str, draft: Draft, base: Revision | None) -> outcomes.Outcome:
        return self.wiki.edit(title, draft.text, draft.summary, base=base)
