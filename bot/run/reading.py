"""What the worklist and talk pages have in common: recognising the bot's rows on them, and reading the marks."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from bot.run.ledger import Ledger
from bot.venues.worklist.authors import counted_verdicts
from bot.venues.worklist.marks import MarkReader, Verdict
from bot.venues.worklist.rows import Row
from bot.wiki.client import Revision
from bot.wiki.editor import Editor
from bot.wiki.history import last_version_by, versions
from miner.wikitext.site import TEMPLATE
from storage.records import Key

MOST_VERSIONS = 500

RowsOf = Callable[[str], list[Row]]


class Reading:
    """Collects the verdicts on the pages that it is shown."""

    def __init__(self, editor: Editor, ledger: Ledger) -> None:
        self._editor = editor
        self._wiki = editor.wiki
        self._ledger = ledger
        self.verdicts: dict[Key, Verdict] = {}
        self.bookmarks: dict[str, int] = {}
        """To be saved once the verdicts are, so that a crash in between loses none."""

    def read(self, page: Revision, rows_of: RowsOf, *, venue: str, name: str, expected: Collection[Key] = ()) -> None:
        """`name` is the title that the store knows the page by, and `expected` the rows that should be on it."""
        rows = rows_of(page.text)
        present = {row.key for row in rows}
        if len(self._ledger.find(present)) < len(present):
            own = last_version_by(self._wiki, page.title, self._editor.username)
            self.recover([row for row in rows_of(own.text) if row.key in present] if own else [], venue, name)
        still_open = {key: found for key, found in self._ledger.find(present).items() if found.is_open}
        self._ledger.record_posted(still_open.values(), venue, name)

        since = self._ledger.bookmarks.get(name, 0)
        if since == page.id:
            return
        vanished = set(expected) - present
        if vanished or any(row.key in still_open and not row.untouched and self._marks.marks(row) for row in rows):
            history = versions(self._wiki, page, since=since, most=MOST_VERSIONS)
            self.verdicts |= counted_verdicts(history, rows_of, self._marks)
        # A bookmark on a damaged page would hide the marks that come back when it is mended.
        if not vanished:
            self.bookmarks[name] = page.id

    def recover(self, rows: Sequence[Row], venue: str, name: str) -> None:
        """Takes rows that the bot wrote back into a store that has lost them."""
        known = self._ledger.find({row.key for row in rows})
        lost = [row.proposal(venue) for row in rows if row.key not in known and row.intact]
        self._ledger.record_posted(filter(None, lost), venue, name)

    @cached_property
    def _marks(self) -> MarkReader:
        site = self._wiki.site
        titles = [f"{self._wiki.namespace_names[TEMPLATE]}:{name}" for name in MarkReader(site).template_names]
        pages = self._wiki.pages(titles, prop="redirects", rdlimit="max", rdnamespace=TEMPLATE)
        return MarkReader(
            site, {title: [alias["title"] for alias in page.get("redirects", ())] for title, page in pages.items()}
        )
