"""The worklist's archives. They keep what people wrote on finished rows, and the verdicts if the store is lost."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import count

from bot.venues.marks import MarkReader
from bot.venues.venue import Changes, Record, as_finished, rows_as_written, up_to_date
from bot.venues.worklist.render import FORMAT, with_todays_introduction
from bot.venues.worklist.rows import AsWritten, Row, table_row
from bot.venues.worklist.sheet import ARCHIVE_CLASS, Block, blocks_of, format_of, has_list, parts_of, rows_of, with_rows
from bot.venues.worklist.subpages import subpages_of
from bot.verdicts.quotes import row_words
from bot.wiki.client import Revision
from bot.wiki.editor import Done, Draft, Editor
from bot.wiki.outcomes import Outcome
from bot.wiki.readers import Readers
from config.messages import message, wordings
from storage.records import OPEN, OPERATOR, TALK, Act, Key, Proposal, Status, now

log = logging.getLogger(__name__)

# Far below MediaWiki's limit, since people's templates are in here and a last batch can double the size.
FULL_BYTES = 250_000
FINISHED = "|".join(status for status in Status if status not in OPEN)
STAMP = re.compile(rf'data-status="({FINISHED})" data-posted="([\d: -]{{19}})"')


class Archive:
    def __init__(self, editor: Editor, worklist: str, subpages: Sequence[str]) -> None:
        """`worklist` is the title that the archives lie below."""
        self._editor = editor
        self._worklist = worklist
        self._language = editor.wiki.site.language
        self.titles: list[str] = []
        """Oldest first. Each has the name that the wiki's language had for it when it was begun."""
        existing = set(subpages)
        for number in count(1):
            if not (found := [worklist + one for one in endings(self._language, number) if worklist + one in existing]):
                break
            self.titles += found
        self._next = number

    @classmethod
    def below(cls, editor: Editor, titles: Collection[str]) -> list["Archive"]:
        """Of those of the titles that have archives, in their order. What was moved away is not counted."""
        firsts, seconds = (endings(editor.wiki.site.language, number) for number in (1, 2))
        pages = editor.read([title + ending for title in titles for ending in (*firsts, *seconds)])
        homes = [one for one in titles if any((page := pages.get(one + end)) and not page.redirect for end in firsts)]
        has_more = {one for one in homes if any(one + end in pages for end in seconds)}
        return [cls(editor, one, subpages_of(editor.wiki, one) if one in has_more else list(pages)) for one in homes]

    def recover(self, venue: str, record: Record, marks: MarkReader) -> Iterator[list[Proposal]]:
        """What a lost or restored store lacks, newest first, until an archive tells nothing new."""
        for title in reversed(self.titles):
            blocks = blocks_of(self._editor.own_text(title))
            known = record.find({block.row.key for block in blocks})
            news = [one for block in blocks if (one := _recovered(venue, block, known.get(block.row.key), marks))]
            if blocks and not news:
                return
            yield news

    def rows(self, keys: Collection[Key]) -> dict[Key, Row]:
        """The newest copy of each, as people have left it."""
        found: dict[Key, Row] = {}
        for title in reversed(self.titles):
            if len(found) < len(keys) and (page := self._editor.read([title]).get(title)):
                found = {row.key: row for row in rows_of(page.text) if row.key in keys} | found
        return found

    def convert(self) -> None:
        """Into the current format. The newest goes last, so that it tells whether any are left."""
        if any(map(_is_outdated, self._editor.read(self.titles[-1:]).values())):
            for title, page in self._editor.read(self.titles).items():
                if _is_outdated(page) and not isinstance(outcome := self._add(title, []), Done):
                    log.warning("%s stays in an older format: %s", title, outcome.reason)

    def tidy(self, record: Record, readers: Readers) -> Changes:
        """Takes out of the bot's part of each row what the wiki no longer shows. Other stores' rows are theirs."""
        self.convert()
        pages = self._editor.read(self.titles)
        known = record.find({row.key for page in pages.values() for row in rows_of(page.text)})
        shown = as_finished(self._editor.wiki.site, readers, next(iter(self.titles), self._new_title()), known.values())
        change = partial(self._tidied, shown)
        for title, page in pages.items():
            if change(page) and not isinstance(outcome := self._editor.revise(title, change), Done):
                log.warning("%s may quote what the wiki no longer shows, and stays so: %s", title, outcome.reason)
                known = {}
        yield [replace(one, quoted=row_words(shown[key])) for key, one in known.items() if one.venue != TALK]

    def _tidied(self, shown: Mapping[Key, Proposal], page: Revision | None) -> Draft | None:
        site, as_written = self._editor.wiki.site, rows_as_written(self._editor, page, rows_of)
        parts = parts_of(page.text if page else "")
        for at, part in enumerate(parts):
            if isinstance(part, Block) and (proposal := shown.get(part.row.key)):
                parts[at] = replace(
                    part, row=up_to_date(site, part.row, proposal, table_row(site, proposal), as_written)
                )
        text = "\n".join(map(str, parts))
        summary = message(self._language, "worklist.removal_summary")
        return Draft(text, summary) if page and parts != parts_of(page.text) else None

    def keep(self, found: Sequence[Block], finished: Mapping[Key, Proposal], as_written: AsWritten) -> set[Row]:
        """Takes the proposals as `as_finished` gives them. Returns the rows whose comments are now in an archive."""
        site = self._editor.wiki.site
        copies = {one.row: one.row.restored(site, table_row(site, finished[one.row.key]), as_written) for one in found}
        blocks = [Block(block.separator, copies[block.row]) for block in found]
        newest = next(iter(self._editor.read(self.titles[-1:]).values()), None) if blocks else None
        held = _comments(newest.text if newest else "")
        kept = {block.row for block in blocks if _comment(block.row) in held}
        waiting = [block for block in blocks if block.row not in kept]
        has_room = newest is not None and not newest.redirect and len(newest.text.encode()) < FULL_BYTES
        for batch in _batches(waiting):
            title = self.titles[-1] if has_room else self._new_title()
            stamped = [_stamped(block, finished[block.row.key]) for block in batch]
            outcome = self._add(title, stamped)
            if not isinstance(outcome, Done):
                log.warning("Finished rows stay on the list, since %s refused them: %s", title, outcome.reason)
                break
            if not has_room:
                self.titles.append(title)
                self._next += 1
            has_room = False
            kept |= {block.row for block in batch}
        return {row for row, copy in copies.items() if copy in kept}

    def _add(self, title: str, blocks: Sequence[Block]) -> Outcome:
        def change(page: Revision | None) -> Draft:
            text = page.text if page else ""
            if not has_list(text):
                introduction = message(self._language, "worklist.archive_introduction", self._worklist)
                text = f"{text}\n{introduction}\n".lstrip("\n")
            text = with_todays_introduction(self._editor.wiki.site, text)
            held = _comments(text)
            new = [str(block) for block in blocks if _comment(block.row) not in held]
            return Draft(
                with_rows(self._editor.wiki.site, parts_of(text), new, ARCHIVE_CLASS),
                message(self._language, "worklist.archive_summary"),
            )

        return self._editor.revise(title, change)

    def _new_title(self) -> str:
        return self._worklist + endings(self._language, self._next)[0]


def endings(language: str, number: int) -> list[str]:
    """What the title of an archive may end in, with today's first."""
    return [f"/{name} {number}" for name in wordings(language, "pages.archive")]


def _recovered(venue: str, block: Block, known: Proposal | None, marks: MarkReader) -> Proposal | None:
    stamp = STAMP.search(block.separator)
    if not stamp:
        return None
    if known and known.archived:
        return None
    status, marked = Status(stamp[1]), marks.marks(block.row)
    if known and not known.is_open:
        if known.decline and known.decline.by != OPERATOR and not known.decline.reason:  # The journal has none.
            known = replace(known, decline=known.decline._replace(reason=marked.reason))
        reason = act.reason if (act := known.act(known.status)) else known.reason
        return replace(known, reason=reason, archived=True, left_comments=True)
    # A proposal that an operator has reopened since is queued, or was posted at another time.
    if known and (status == Status.EXPIRED or (known.status, str(known.posted_at)) != (Status.POSTED, stamp[2])):
        return None
    proposal = known or block.row.proposal(venue)
    decline = Act("", now(), 0, marked.reason, marked.fault) if status == Status.DECLINED else None
    when = datetime.fromisoformat(stamp[2])
    return proposal and replace(
        proposal,
        status=status,
        reason=marked.reason,
        decline=decline,
        posted_at=when,
        archived=True,
        left_comments=True,
    )


def _comment(row: Row) -> tuple[Key, str]:
    """What tells two copies of a row apart. The bot's part changes with the wiki."""
    return row.key, row.notes.rstrip()


def _comments(text: str) -> set[tuple[Key, str]]:
    return set(map(_comment, rows_of(text)))


def _is_outdated(page: Revision) -> bool:
    return 0 < format_of(page.text) < FORMAT


def _stamped(block: Block, proposal: Proposal) -> Block:
    stamp = f'data-status="{proposal.status}" data-posted="{proposal.posted_at}"'
    return Block(f"{block.separator or '|-'} {stamp}", block.row)


def _batches(blocks: Sequence[Block]) -> list[list[Block]]:
    batches: list[list[Block]] = []
    size = FULL_BYTES
    for block in blocks:
        if size >= FULL_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(block)
        size += len(str(block).encode())
    return batches
