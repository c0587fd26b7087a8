"""Posts one section on each article's talk page, and reads the answers."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.venues.talk.post import FOOTER, post_notices, post_summary, post_text
from bot.venues.talk.replies import answered_rows, as_people_left_it, marks_by_row, rows_of, struck
from bot.venues.venue import (
    Changes,
    PageNews,
    PageReader,
    Tools,
    after_refusal,
    as_finished,
    held,
    posted,
    rows_as_written,
    to_take_down,
    up_to_date,
)
from bot.venues.worklist.render import in_todays_words, with_true_install_lines
from bot.venues.worklist.rows import list_row, read_row
from bot.venues.worklist.subpages import subpages_of
from bot.verdicts.quotes import row_words
from bot.wiki import outcomes
from bot.wiki.articles import talk_page, titles_by_id
from bot.wiki.client import Revision
from bot.wiki.editor import Done, Draft
from bot.wiki.exclusion import Exclusions
from bot.wiki.history import last_own_text, last_version_by
from config.messages import message
from config.settings import PostingSettings
from storage.records import FINAL, TALK, HeldUntil, Key, Proposal, Status, now

log = logging.getLogger(__name__)

INTRODUCTIONS = ("talk.introduction", "talk.wanted_introduction", "talk.wordless_introduction")


class _UnwelcomeError(Exception):
    """Says why the bot may not edit a page."""


class TalkPages:
    name = TALK

    def __init__(self, tools: Tools, script: str, settings: PostingSettings) -> None:
        editor, record, trust, self._readers, self._marks = tools
        self._editor, self._wiki, self._record = editor, editor.wiki, record
        self._script = script
        self._reader = PageReader(editor, record, trust, TALK, rows_of, partial(marks_by_row, self._marks), list_row)
        self._pause = timedelta(days=settings.talk_pause_days)
        self._exclusions = Exclusions(self._wiki, self._editor.username)
        self._tried: set[Key] = set()
        self._to_tidy: list[str] = []

    def read(self) -> Iterator[PageNews]:
        """The pages that have changed or may need an edit. A run may have died just after posting a queued row."""
        mine = self._record.watched(TALK)
        unsettled = [one for one in mine if one.status == Status.QUEUED or (one.is_open and one.shown_mark)]
        unsettled += [one for one in mine if one.is_open and self._record.has_new_words]
        wanted = self._titles([*unsettled, *to_take_down(mine)])
        changed = {
            page["title"]
            for name, page in self._wiki.pages(sorted(self._titles(mine)), follow=True, prop="info").items()
            if name in wanted or page["lastrevid"] != self._record.bookmarks.get(page["title"])
        }
        for batch in self._wiki.batches(sorted(changed)):
            for title, page in self._wiki.read(batch).items():
                self._to_tidy += [title] * bool(rows_of(page.text))
                yield self._reader.read(title, page)

    def occupied(self) -> int:
        """Nobody clears a talk page as they do a list, so a post gives up its place when the pause is over."""
        since = now() - self._pause
        return sum(
            one.status == Status.POSTED and (one.posted_at or since) >= since for one in self._record.watched(TALK)
        )

    def publish(self) -> Changes:
        by_source: dict[str, list[Proposal]] = {}
        for proposal in self._record.due(TALK):
            if proposal.key not in self._tried:
                self._tried.add(proposal.key)
                by_source.setdefault(proposal.pair.source, []).append(proposal)
        for proposals in by_source.values():
            yield from self._post(proposals)

    def tidy(self) -> Changes:
        """Brings the rows in line with the wiki, strikes out withdrawn ones, and says what the bot has understood."""
        mine = [one for one in self._record.watched(TALK) if one.page]
        shown = {one.key: one for one in mine if one.is_open}
        shown |= as_finished(self._wiki.site, self._readers, TALK, [one for one in mine if not one.is_open])
        stale = {one.key: one for one in shown.values() if one.quoted != row_words(one)}
        left: set[Key] = set()
        for title, page in self._pages_with(stale):
            keys = {row.key for row in rows_of(page.text)}
            if self._tidied(page, shown) != page.text and (obstacle := self._save_tidied(title, shown)):
                log.warning("%s stays as it is, and may quote what the wiki no longer shows: %s", title, obstacle)
                left |= keys
                continue
            seen = self._record.find(keys & stale.keys()).values()
            yield [replace(one, quoted=row_words(stale.pop(one.key)), page=self._place(one, title)) for one in seen]
        absent = self._record.find(stale.keys() - left).values()
        yield [replace(one, quoted=row_words(stale[one.key])) for one in absent]
        yield [
            replace(one, takedown_owed_since=None)
            for one in to_take_down(self._record.watched(TALK))
            if one.key not in left
        ]

    def _pages_with(self, stale: Mapping[Key, Proposal]) -> Iterator[tuple[str, Revision]]:
        """Those that were read, and those of these rows, wherever people have moved or archived them."""
        missing = self._record.find(stale)
        usual = [*self._to_tidy, *sorted(self._titles([*missing.values(), *stale.values()]))]
        for titles in (usual, self._elsewhere(missing)):
            for batch in self._wiki.batches(titles):
                for page in {page.title: page for page in self._wiki.read(batch, follow=True).values()}.values():
                    for row in rows_of(page.text):
                        missing.pop(row.key, None)
                    if not self._wiki.site.is_article(page.title):
                        yield page.title, page

    def _elsewhere(self, missing: Mapping[Key, Proposal]) -> Iterator[str]:
        """Where their talk pages are now, by the ids of their articles and of revisions, and the pages below those."""
        revisions = filter(None, (self._record.bookmarks.get(one.page) for one in missing.values()))
        sources = titles_by_id(self._wiki, "pageids", (key.source for key in missing)).values()
        moved = {*titles_by_id(self._wiki, "revids", revisions).values(), *map(partial(talk_page, self._wiki), sources)}
        for title in sorted((moved | self._titles(missing.values())) - {""}):
            yield from (title, *subpages_of(self._wiki, title))

    def _place(self, proposal: Proposal, title: str) -> str:
        """A page that was moved with no redirect is known by its new title from now on."""
        return title if title == talk_page(self._wiki, proposal.pair.source) else proposal.page

    def _titles(self, proposals: Collection[Proposal]) -> set[str]:
        """A talk page usually moves with its article, but not always."""
        pages = {talk_page(self._wiki, one.pair.source) for one in proposals if one.pair.source}
        return (pages | {one.page for one in proposals}) - {""}

    def _post(self, proposals: Sequence[Proposal]) -> Changes:
        title = talk_page(self._wiki, proposals[0].pair.source)
        if not title or not self._wiki.readable([title]):
            yield held(proposals, f"{proposals[0].pair.source} has no talk page that the bot may read")
            return
        # The bot's own version has its rows even when they have since been archived, or the store was lost.
        last_post = last_version_by(self._wiki, title, self._editor.username)
        there = {row.key for row in rows_of(last_post[1])} if last_post else set()
        if there:
            yield list(self._reader.lost_proposals(title, last_post).values())
            yield [posted(one, TALK, title) for one in proposals if one.key in there and not one.reopening]
        if not (new := [one for one in proposals if one.key not in there or one.reopening]):
            return
        if last_post and there and (until := last_post[0].timestamp + self._pause) > now():
            yield held(new, f"{title} had a post lately", HeldUntil(until))
            return
        try:
            outcome = self._editor.revise(title, partial(self._with_post, new, last_post[1] if last_post else ""))
        except _UnwelcomeError as obstacle:
            yield held(new, f"{title} {obstacle}")
            return
        if isinstance(outcome, Done):
            yield [replace(posted(one, TALK, title), quoted=row_words(one)) for one in new]
        elif isinstance(outcome, outcomes.Protected | outcomes.TooBig):
            yield held(new, f"{title}: {outcome.reason}")
        else:
            # The part that is taken first is the page's one post. The pause then holds back the others.
            yield from after_refusal(self._editor, new, outcome, self._post)

    def _with_post(self, proposals: Sequence[Proposal], own_before: str, page: Revision | None) -> Draft | None:
        own = last_own_text(self._wiki, page, self._editor.username)
        if own != own_before and proposals[0].key in {row.key for row in rows_of(own)}:  # Its reply was lost.
            return None
        source = proposals[0].pair.source
        if not (article := self._wiki.read([source]).get(source)):
            raise _UnwelcomeError("has no article")
        self._check_welcome(article, *([page] if page else []))
        post = post_text(self._wiki.site, self._editor.username, proposals, self._script)
        return Draft(f"{page.text}\n\n{post}".lstrip("\n") if page else post, post_summary(self._wiki.site, proposals))

    def _check_welcome(self, *pages: Revision) -> None:
        if any(page.redirect for page in pages):
            raise _UnwelcomeError("is a redirect")
        for title, template in self._exclusions.forbidden({page.title: page.text for page in pages}).items():
            raise _UnwelcomeError(f"is closed to the bot by {template} on {title}")

    def _save_tidied(self, title: str, shown: Mapping[Key, Proposal]) -> str:
        """Returns what was in the way, if anything."""

        def change(page: Revision | None) -> Draft | None:
            if page is None:
                return None
            sources = {one.pair.source for one in self._record.find({row.key for row in rows_of(page.text)}).values()}
            self._check_welcome(page, *self._wiki.read(sources, follow=True).values())
            return Draft(self._tidied(page, shown), message(self._wiki.site.language, "notices.talk_summary"))

        try:
            outcome = self._editor.revise(title, change)
        except _UnwelcomeError as obstacle:
            return f"it {obstacle}"
        return "" if isinstance(outcome, Done) else outcome.reason

    def _tidied(self, page: Revision, shown: Mapping[Key, Proposal]) -> str:
        """The page may hold another store's posts too, which are left to that store."""
        site = self._wiki.site
        if shown.keys().isdisjoint(row.key for row in rows_of(page.text)):
            return page.text
        as_written = rows_as_written(self._editor, page, rows_of)
        lines = with_true_install_lines(site, as_people_left_it(page.text), self._script).split("\n")
        posts: dict[int, list[Proposal]] = {}
        in_post: list[Proposal] = []
        for at, line in enumerate(lines):
            if (row := read_row(line)) and (proposal := shown.get(row.key)):
                if at and not in_post:
                    lines[at - 1] = in_todays_words(site, lines[at - 1], *INTRODUCTIONS)
                in_post.append(proposal)
                row = up_to_date(site, row, proposal, list_row(site, proposal), as_written)
                lines[at] = struck(site, row) if proposal.status in FINAL else str(row)
            elif FOOTER in line:
                lines[at] = in_todays_words(site, line, "talk.footer") if in_post else line
                posts[at], in_post = in_post, []
        answered = answered_rows(self._marks, "\n".join(lines))
        for at, proposals in posts.items():
            # Above the signature, so that the Reply button still puts replies right under it.
            lines[at] = f"{post_notices(site, proposals, answered)}\n{lines[at]}".lstrip("\n")
        return "\n".join(lines)
