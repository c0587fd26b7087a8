"""Reads the worklist's pages, and brings them in line with the store."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from bot.venues.marks import MarkReader
from bot.venues.userscript.publishing import script_to_offer
from bot.venues.venue import Changes, Reading, Record, after_refusal, posted, posted_to, read_page
from bot.venues.worklist.archive import Archive
from bot.venues.worklist.render import FORMAT, BotPages, introduction, with_instructions
from bot.venues.worklist.rows import Row, table_row
from bot.venues.worklist.sheet import Block, blocks_of, format_of, has_list, is_written_on, rewrite, rows_of
from bot.venues.worklist.subpages import Subpages, with_page_links
from bot.wiki import outcomes
from bot.wiki.client import Revision, Wiki
from bot.wiki.editor import Done, Draft, Editor
from bot.wiki.history import versions
from config.errors import RefusedError, SettingsError
from config.messages import messages
from config.settings import PostingSettings
from storage.outcomes import JUDGED
from storage.records import Key, Proposal, Status

VERSIONS_SEARCHED = 50
"""How far back to look for the list when its page has been blanked."""


@dataclass
class _Plan:
    """What one page needs."""

    put: list[Proposal] = field(default_factory=list)
    drop: set[Key] = field(default_factory=set)
    archived: set[Row] = field(default_factory=set)
    links: list[str] = field(default_factory=list)


class Worklist:
    def __init__(self, titles: BotPages, editor: Editor, record: Record, settings: PostingSettings) -> None:
        self.name = titles.worklist
        self._titles = titles
        self._editor = editor
        self._wiki = editor.wiki
        self._record = record
        self._subpages = Subpages(editor.wiki, self.name, settings)

    def read(self, marks: MarkReader) -> Iterator[Reading]:
        subpages = self._subpages.existing()
        for name, page in self._pages(subpages).items():
            yield read_page(self._editor, self._record, marks, page, rows_of, self.name, name)
        for lost in Archive(self._editor, self.name, subpages).recover(self._record, marks):
            yield Reading(lost)

    def occupied(self) -> int:
        return len(posted_to(self._record, self.name))

    def publish(self) -> Changes:
        subpages = self._subpages.existing()
        pages = self._pages(subpages)
        texts = {name: self._whole_text(name, pages.get(name)) for name in {*pages, *self._expected()}}
        blocks = {name: blocks_of(text) for name, text in texts.items()}
        known = self._record.find({block.row.key for found in blocks.values() for block in found})
        finished = {key: proposal for key, proposal in known.items() if not proposal.is_open}

        archive = Archive(self._editor, self.name, subpages)
        written_on = [
            block for found in blocks.values() for block in found if block.row.key in finished and is_written_on(block)
        ]
        archived = archive.keep(written_on, finished)

        plans = {name: _Plan(drop=set(finished), archived=archived) for name in [self.name, *sorted(texts)]}
        for name, proposal in self._rows_to_put(texts, blocks, set(finished)):
            plans.setdefault(name, _Plan()).put.append(proposal)
        plans[self.name].links = [name for name in plans if name != self.name] + archive.titles
        if any(proposal.status in JUDGED for proposal in finished.values()):
            plans[self.name].links.append(self._titles.statistics)
        for name, plan in plans.items():
            page = pages.get(name)
            # Trying the plan on the text at hand saves reading the page again, and waiting for a turn to edit.
            if plan.put or (self._draft(name, page, plan, []).text != page.text if page else plan.links):
                yield from self._write(name, page.title if page else name, plan, plan.put)

    def _rows_to_put(
        self, texts: dict[str, str], blocks: dict[str, list[Block]], finished: set[Key]
    ) -> list[tuple[str, Proposal]]:
        """New rows, rows that someone removed, and rows whose article has changed, each with its page."""
        site = self._wiki.site
        present = {block.row.key: (name, block.row) for name, found in blocks.items() for block in found}
        due = {proposal.key for proposal in self._record.due()}
        rows = Counter(name for key, (name, _) in present.items() if key not in finished)
        put, new = [], []
        for proposal in self._record.open():
            if proposal.key in present:
                name, row = present[proposal.key]
                if proposal.status == Status.QUEUED or row.restored(site, table_row(site, proposal)) != row:
                    put.append((name, proposal))
            elif proposal.key in due:
                new.append(proposal)
            elif proposal.status == Status.POSTED and proposal.venue == self.name:
                put.append((proposal.page, proposal))
                rows[proposal.page] += 1
        return put + self._subpages.place(
            new, rows, Counter({name: len(text.encode()) for name, text in texts.items()})
        )

    def _write(self, name: str, title: str, plan: _Plan, put: Sequence[Proposal]) -> Changes:
        outcome = self._editor.revise(title, lambda page: self._draft(name, page, plan, put))
        if isinstance(outcome, Done):
            yield [posted(proposal, self.name, name) for proposal in put]
        elif not put or isinstance(outcome, outcomes.Protected | outcomes.TooBig):
            raise RefusedError(f"{title}: {outcome.reason}; mend that on the wiki, or name another --worklist")
        else:
            yield from after_refusal(self._editor, put, outcome, partial(self._write, name, title, plan))

    def _draft(self, name: str, page: Revision | None, plan: _Plan, put: Sequence[Proposal]) -> Draft:
        site = self._wiki.site
        before = self._whole_text(name, page)
        lines = {proposal.key: table_row(site, proposal) for proposal in put}
        text = rewrite(site, before, put=lines, drop=plan.drop, archived=plan.archived)
        text = with_instructions(site, text, self._titles)
        old, new = ({row.key for row in rows_of(version)} for version in (page.text if page else "", text))
        summary = messages(site.language, "worklist")["update_summary"].format(
            added=len(new - old), finished=len(old - new)
        )
        return Draft(with_page_links(site, text, self.name, plan.links), summary)

    def _whole_text(self, name: str, page: Revision | None) -> str:
        """The page's text with a list in it. After a blanking, the last list comes back with people's comments."""
        if page is None:
            if name in self._expected():
                raise RefusedError(f"{name} has been deleted: create it again, even empty, and the bot will go on")
            return introduction(self._wiki.site, self._titles) + "\n"
        if format_of(page.text) > FORMAT:
            raise RefusedError(f"{page.title} was written by a newer version of desirelines: upgrade it")
        if has_list(page.text):
            return page.text
        history = versions(self._wiki, page, since=0, most=VERSIONS_SEARCHED, newest_first=True)
        last = next((old.text for old in history if has_list(old.text)), None)
        return f"{page.text}\n\n{last or introduction(self._wiki.site, self._titles)}".lstrip("\n")

    def _expected(self) -> set[str]:
        """The pages that should have rows."""
        return {proposal.page for proposal in posted_to(self._record, self.name)}

    def _pages(self, subpages: Sequence[str]) -> dict[str, Revision]:
        names = dict.fromkeys([self.name, *filter(self._subpages.is_list_page, subpages), *self._expected()])
        return read_lists(self._wiki, names)


def bot_pages(editor: Editor, worklist: str | None) -> BotPages:
    """The worklist's title is normalised by the wiki, so that the store knows it by one spelling."""
    asked = editor.wiki.site.title(worklist or editor.user_page("Worklist"))
    editor.wiki.check_editable(asked)
    pages = editor.wiki.request("query", titles=asked)["query"].get("pages", [])
    if len(pages) != 1 or pages[0].get("invalid"):
        raise SettingsError(f"worklist: {asked!r} is not a valid title")
    own = (editor.user_page(name) for name in ("Statistics", "Never suggest", "Stop"))
    return BotPages(pages[0]["title"], *own)._replace(script=script_to_offer(editor))


def read_lists(wiki: Wiki, names: Iterable[str]) -> dict[str, Revision]:
    """A page that was moved is followed. Any other redirect is not, since anyone could point it anywhere."""
    pages = wiki.read(names)
    moved = wiki.read([name for name, page in pages.items() if page.redirect], follow=True)
    return pages | {
        name: page for name, page in moved.items() if has_list(page.text) and wiki.site.namespace(page.title) > 0
    }
