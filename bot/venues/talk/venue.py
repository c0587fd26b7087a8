"""Posts one section on each article's talk page, and reads the answers."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial

from bot.venues.marks import MarkReader
from bot.venues.talk.post import post_summary, post_text, rows_of
from bot.venues.venue import Changes, Reading, Record, after_refusal, held, lost_proposals, posted, posted_to, read_page
from bot.wiki import outcomes
from bot.wiki.articles import talk_page
from bot.wiki.client import Revision
from bot.wiki.editor import Done, Draft, Editor
from bot.wiki.exclusion import Exclusions
from bot.wiki.history import last_version_by
from config.settings import PostingSettings
from storage.records import Key, Proposal, Status, now

TALK = "talk"


class _UnwelcomeError(Exception):
    """Says why the bot may not post on a page."""


class TalkPages:
    name = TALK

    def __init__(self, editor: Editor, record: Record, settings: PostingSettings) -> None:
        self._editor = editor
        self._wiki = editor.wiki
        self._record = record
        self._pause = timedelta(days=settings.talk_pause_days)
        self._exclusions = Exclusions(editor.wiki, editor.username)
        self._tried: set[Key] = set()

    def read(self, marks: MarkReader) -> Iterator[Reading]:
        """Queued proposals count too: a run may have died just after posting them."""
        mine = [proposal for proposal in self._record.open() if proposal.venue == TALK]
        unconfirmed = {talk_page(self._wiki, one.pair.source) for one in mine if one.status == Status.QUEUED}
        # A talk page usually moves with its article, but not always.
        names = {name for one in mine for name in (talk_page(self._wiki, one.pair.source), one.page)}
        changed = {
            page["title"]
            for name, page in self._wiki.pages(sorted(names), follow=True, prop="info").items()
            if name in unconfirmed or page["lastrevid"] != self._record.bookmarks.get(page["title"])
        }
        for batch in self._wiki.batches(sorted(changed)):
            for title, page in self._wiki.read(batch).items():
                yield read_page(self._editor, self._record, marks, page, rows_of, TALK, title)

    def occupied(self) -> int:
        """Nobody clears a talk page as they do a list, so a post gives up its place when the pause is over."""
        since = now() - self._pause
        return sum((proposal.posted_at or since) >= since for proposal in posted_to(self._record, TALK))

    def publish(self) -> Changes:
        by_source: dict[str, list[Proposal]] = {}
        for proposal in self._record.due():
            if proposal.key not in self._tried:
                self._tried.add(proposal.key)
                by_source.setdefault(proposal.pair.source, []).append(proposal)
        for proposals in by_source.values():
            yield from self._post(proposals)

    def _post(self, proposals: Sequence[Proposal]) -> Changes:
        title = talk_page(self._wiki, proposals[0].pair.source)
        # The bot's own version has its rows even when they have since been archived, or the store was lost.
        last_post = last_version_by(self._wiki, title, self._editor.username)
        rows = rows_of(last_post.text) if last_post else []
        there = {row.key for row in rows}
        found = [*lost_proposals(rows, self._record, TALK).values(), *(one for one in proposals if one.key in there)]
        yield [posted(proposal, TALK, title) for proposal in found]
        if not (new := [proposal for proposal in proposals if proposal.key not in there]):
            return
        if last_post and (until := last_post.timestamp.replace(tzinfo=None) + self._pause) > now():
            yield held(new, f"{title} had a post lately", until)
            return
        try:
            outcome = self._editor.revise(title, partial(self._draft, new))
        except _UnwelcomeError as obstacle:
            yield held(new, f"{title} {obstacle}")
            return
        if isinstance(outcome, Done):
            yield [posted(proposal, TALK, title) for proposal in new]
        elif isinstance(outcome, outcomes.Protected | outcomes.TooBig):
            yield held(new, f"{title}: {outcome.reason}")
        else:
            # The part that is taken first is the page's one post. The pause then holds back the others.
            yield from after_refusal(self._editor, new, outcome, self._post)

    def _draft(self, proposals: Sequence[Proposal], page: Revision | None) -> Draft | None:
        own = page and last_version_by(self._wiki, page.title, self._editor.username)
        if own and proposals[0].key in {row.key for row in rows_of(own.text)}:  # the reply to the edit was lost
            return None
        if page and page.redirect:
            raise _UnwelcomeError("is a redirect")
        texts = {title: article.text for title, article in self._wiki.read([proposals[0].pair.source]).items()}
        if not texts:
            raise _UnwelcomeError("has no article")
        for title, template in self._exclusions.forbidden(texts | ({page.title: page.text} if page else {})).items():
            raise _UnwelcomeError(f"is closed to the bot by {template} on {title}")
        post = post_text(self._wiki.site, self._editor.username, proposals)
        return Draft(f"{page.text}\n\n{post}".lstrip("\n") if page else post, post_summary(self._wiki.site, proposals))
