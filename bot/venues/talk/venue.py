"""Posts one section on each article's talk page, and reads the answers."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.run.ledger import Ledger
from bot.run.reading import Reading
from bot.run.venue import Holds
from bot.venues.talk.post import post_summary, post_text, rows_of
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
    def __init__(self, reason: str, until: datetime | None = None) -> None:
        self.reason = reason
        self.until = until


class TalkPages:
    name = TALK

    def __init__(
        self, editor: Editor, ledger: Ledger, reading: Reading, holds: Holds, settings: PostingSettings
    ) -> None:
        self._editor = editor
        self._wiki = editor.wiki
        self._ledger = ledger
        self._reading = reading
        self._holds = holds
        self._pause = timedelta(days=settings.talk_pause_days)
        self._exclusions = Exclusions(editor.wiki, editor.username)
        self._tried: set[Key] = set()

    def read(self) -> None:
        """Queued proposals count too: a run may have died just after posting them."""
        mine = [proposal for proposal in self._ledger.open() if proposal.venue == TALK]
        # A talk page usually moves with its article, but not always.
        names = {talk_page(self._wiki, proposal.pair.source) for proposal in mine}
        names |= {proposal.page for proposal in mine if proposal.status == Status.POSTED}
        latest = self._wiki.pages(sorted(names), follow=True, prop="info")
        unconfirmed = {
            talk_page(self._wiki, proposal.pair.source) for proposal in mine if proposal.status == Status.QUEUED
        }
        changed = {
            page["title"]
            for name, page in latest.items()
            if name in unconfirmed or page["lastrevid"] != self._ledger.bookmarks.get(page["title"])
        }
        for batch in self._wiki.batches(sorted(changed)):
            for title, page in self._wiki.read(batch).items():
                self._reading.read(page, rows_of, venue=TALK, name=title)

    def occupied(self) -> int:
        """Nobody clears a talk page as they do a list, so a post gives up its place when the pause is over."""
        since = now() - self._pause
        return sum(
            proposal.venue == TALK and proposal.status == Status.POSTED and (proposal.posted_at or since) >= since
            for proposal in self._ledger.open()
        )

    def publish(self) -> None:
        by_source: dict[str, list[Proposal]] = {}
        for proposal in self._ledger.due():
            if proposal.key not in self._tried:
                self._tried.add(proposal.key)
                by_source.setdefault(proposal.pair.source, []).append(proposal)
        for source, proposals in by_source.items():
            self._post(source, proposals)

    def _post(self, source: str, proposals: Sequence[Proposal]) -> None:
        title = talk_page(self._wiki, source)
        try:
            outcome = self._editor.revise(title, lambda page: self._draft(source, page, proposals))
        except _UnwelcomeError as obstacle:
            self._holds.hold(self._unposted(proposals), f"{title} {obstacle.reason}", obstacle.until)
            return
        unposted = self._unposted(proposals)
        if isinstance(outcome, Done):
            self._ledger.record_posted(unposted, TALK, title)
        elif isinstance(outcome, outcomes.Protected | outcomes.TooBig):
            self._holds.hold(unposted, f"{title}: {outcome.reason}")
        elif len(unposted) == 1:
            self._holds.refuse(unposted[0], outcome.reason)
        else:
            # The half that is taken first is the page's one post. The pause then holds back the other.
            middle = (len(unposted) + 1) // 2
            self._post(source, unposted[:middle])
            self._post(source, unposted[middle:])

    def _draft(self, source: str, page: Revision | None, proposals: Sequence[Proposal]) -> Draft | None:
        last_post = last_version_by(self._wiki, page.title, self._editor.username) if page else None
        if page and last_post:
            # The bot's own version has its rows even when they have since been archived, or the store was lost.
            rows = rows_of(last_post.text)
            self._reading.recover(rows, TALK, page.title)
            there = {row.key for row in rows}
            self._ledger.record_posted([new for new in self._unposted(proposals) if new.key in there], TALK, page.title)
        unposted = self._unposted(proposals)
        if not unposted:
            return None
        if last_post and (until := last_post.timestamp.replace(tzinfo=None) + self._pause) > now():
            raise _UnwelcomeError("had a post lately", until)
        self._check_welcome(source, page)
        post = post_text(self._wiki.site, self._editor.username, unposted)
        return Draft(f"{page.text}\n\n{post}".lstrip("\n") if page else post, post_summary(self._wiki.site, unposted))

    def _check_welcome(self, source: str, page: Revision | None) -> None:
        if page and page.redirect:
            raise _UnwelcomeError("is a redirect")
        texts = {title: article.text for title, article in self._wiki.read([source]).items()}
        if not texts:
            raise _UnwelcomeError("has no article")
        for title, template in self._exclusions.forbidden(texts | ({page.title: page.text} if page else {})).items():
            raise _UnwelcomeError(f"is closed to the bot by {template} on {title}")

    def _unposted(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        latest = self._ledger.find([proposal.key for proposal in proposals])
        return [proposal for proposal in latest.values() if proposal.status == Status.QUEUED]
