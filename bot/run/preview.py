"""The dry run's stand-in for the editor, and its output."""

import logging
from typing import NamedTuple

from bot.output.suggestions import print_suggestions
from bot.output.tables import printable
from bot.run.ledger import Ledger
from bot.venues.worklist.rows import read_row
from bot.wiki import outcomes
from bot.wiki.client import Revision, Wiki
from bot.wiki.editor import Draft, Editor
from config.errors import RefusedError
from config.settings import PostingSettings
from miner.records import Suggestion
from storage.records import Key

log = logging.getLogger(__name__)


class _PlannedEdit(NamedTuple):
    title: str
    draft: Draft
    before: str

    def new_lines(self) -> list[str]:
        """A table's separator is new if the row below it is."""
        old, lines = set(self.before.splitlines()), self.draft.text.split("\n")
        pairs = zip(lines, [*lines[1:], ""], strict=True)
        return [line for line, below in pairs if (below if line == "|-" else line) not in old]

    def new_suggestions(self, ledger: Ledger) -> list[Suggestion]:
        old = set(_keys(self.before))
        found = ledger.find([key for key in _keys(self.draft.text) if key not in old])
        return [proposal.suggestion for proposal in found.values() if proposal.is_open]


class Previewer(Editor):
    """Notes each edit instead of saving it."""

    def __init__(self, wiki: Wiki, settings: PostingSettings, username: str) -> None:
        super().__init__(wiki, settings, username)
        self._noted: list[_PlannedEdit] = []
        try:
            super().check_stop_page()
        except RefusedError as error:
            log.warning("A real run would go no further: %s", error)

    def check_stop_page(self) -> None:
        """A dry run goes on, since it is how an operator looks into the complaint."""

    def show(self, ledger: Ledger, output_format: str) -> None:
        if output_format not in ("table", "wikitext"):
            suggestions = [suggestion for edit in self._noted for suggestion in edit.new_suggestions(ledger)]
            print_suggestions(suggestions, self.wiki.site, output_format)
            return
        for edit in self._noted:
            heading = printable(f"{edit.title}: {edit.draft.summary}")
            if output_format == "wikitext":
                print(f"<!-- {heading} -->", *edit.new_lines(), "", sep="\n")
                continue
            print(heading, end="\n\n")
            if suggestions := edit.new_suggestions(ledger):
                print_suggestions(suggestions, self.wiki.site, output_format)

    def _send(self, title: str, draft: Draft, base: Revision | None) -> outcomes.Outcome:
        self._noted.append(_PlannedEdit(title, draft, base.text if base else ""))
        return outcomes.Saved(revision=0)


def _keys(text: str) -> list[Key]:
    return [row.key for line in text.split("\n") if (row := read_row(line))]
