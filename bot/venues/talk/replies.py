"""Works out which suggestions of a talk page each reply is about."""

import html
import re
from collections.abc import Iterator, Sequence

from bot.venues.marks import SENTENCE_END, Comment, MarkReader, depth, standing_lines
from bot.venues.talk.post import FOOTER
from bot.venues.venue import joined_marks, without_notices
from bot.venues.worklist.inert import attribute
from bot.venues.worklist.render import INSTALL
from bot.venues.worklist.rows import Row, added_words, read_row
from bot.verdicts.replay import Marks
from config.messages import messages
from miner.wikitext.links import LINK
from miner.wikitext.site import Site, split_qualifier
from storage.records import Key

HEADING = re.compile(r"^==?[^=].*$", re.MULTILINE)
CLAUSE_END = re.compile(rf"{SENTENCE_END.pattern}|(?<=[,、，])(?![^\[\]{{}}]{{0,255}}(?:\]\]|\}}\}}))")
STRIKE_OPENS, STRIKE_CLOSES = '<s class="desirelines-withdrawn">', '</s> <small class="desirelines-withdrawn"'
STRUCK_BY_THE_BOT = re.compile(rf'{STRIKE_OPENS}(.*?){STRIKE_CLOSES} data-label="([^"<>]*)">(.*?)</small>')
FIRST_UNSPACED_LETTER = "\u0e00"


def rows_of(text: str) -> list[Row]:
    """Without the replies below them."""
    return [row for line in as_people_left_it(text).split("\n") if (row := read_row(line))]


def as_people_left_it(text: str) -> str:
    """Without the bot's notices, and its strikes on withdrawn rows."""

    def unstruck(found: re.Match[str]) -> str:
        words = added_words(html.unescape(found[2]), found[3])
        return f"{found[1]} {words}" if words else found[1]

    return STRUCK_BY_THE_BOT.sub(unstruck, without_notices(text))


def struck(site: Site, row: Row) -> str:
    """The label stands in an attribute too, so that words which people add to it can be told from the bot's."""
    label = messages(site.language, "notices")["withdrawn"]
    bullet = len(row.own) - len(row.own.lstrip("*: "))
    closing = f'{STRIKE_CLOSES} data-label="{attribute(label)}">{label}</small>'
    return f"{row.own[:bullet]}{STRIKE_OPENS}{row.own[bullet:]}{closing}{row.notes}"


def marks_by_row(reader: MarkReader, text: str) -> dict[Key, Marks]:
    """A reply right under a row is about that row. Any other is about those that it names, or else about them all."""
    marked = []
    for section in HEADING.split(INSTALL.sub(r"\2\n", as_people_left_it(text))):
        rows: list[Row] = []
        replies: list[str] = []
        for line in section.split("\n"):
            if row := read_row(line):
                rows.append(row)
            elif rows and not replies and line.startswith(("*:", "**", ":")):
                rows[-1] = Row(rows[-1].key, rows[-1].own, f"{rows[-1].notes}\n{line}")
            elif rows and line:
                replies.append(line.rpartition("</small>")[2] if FOOTER in line else line)
        about = list(_comments(reader, rows, replies))
        marked += [(row.key, reader.marks(row, [comment for key, comment in about if key == row.key])) for row in rows]
    return joined_marks(marked)


def _comments(reader: MarkReader, rows: Sequence[Row], replies: Sequence[str]) -> Iterator[tuple[Key, Comment]]:
    """A reply that names nothing, to one that does, is about the same rows."""
    names = _Names(rows)
    thread: dict[int, set[Key]] = {}
    for line in standing_lines("\n".join(replies)):
        level = depth(line)
        thread = {above: keys for above, keys in thread.items() if above < level}
        inherited = thread[max(thread)] if thread else set()
        for text, signer in reader.signed(line):
            thread[level] = thread.get(level) or names.found_in(text) or inherited
            for statement in _statements(reader, names, text, level <= 1):
                comment = reader.comment(statement, level <= 1)
                mark = comment.mark or reader.comment(names.without(statement), False).mark
                marked = [
                    one for one in SENTENCE_END.split(statement) if reader.comment(names.without(one), False).mark
                ]
                named = names.found_in(" ".join(marked)) or names.found_in(statement) or inherited
                for key in (named or [row.key for row in rows]) if mark else ():
                    yield key, comment._replace(mark=mark, general=not named, signer=signer)


def _statements(reader: MarkReader, names: "_Names", text: str, answers_the_bot: bool) -> list[str]:
    """A comment in parts with one mark each, such as "Otter {{done}}," and "Basalt {{not done}}"."""
    statements, has_mark = [""], False
    for number, clause in enumerate(CLAUSE_END.split(text)):
        marks = reader.comment(names.without(clause), answers_the_bot and not number).mark is not None
        if marks and has_mark and names.found_in(clause):
            statements.append("")
        statements[-1] += f" {clause}"
        has_mark |= marks
    return statements


class _Names:
    """What a reply may call each suggestion: its target, with or without a qualifier, or the words to link."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._keys: dict[str, set[Key]] = {}
        for proposal in filter(None, (row.proposal("") for row in rows)):
            target = proposal.pair.target
            for name in filter(None, (target, split_qualifier(target)[0], proposal.suggestion.mention.anchor)):
                self._keys.setdefault(name.lower(), set()).add(proposal.key)
        # The longest first, so that "sea otter" doesn't name Otter.
        names = sorted(self._keys, key=len, reverse=True)
        whole = (
            re.escape(name) if name >= FIRST_UNSPACED_LETTER else rf"(?<!\w){re.escape(name)}(?!\w)" for name in names
        )
        self._pattern = re.compile("|".join(whole) or "(?!)", re.IGNORECASE)

    def found_in(self, text: str) -> set[Key]:
        return {
            key for name in self._pattern.findall(text.replace("_", " ")) for key in self._keys.get(name.lower(), ())
        }

    def without(self, text: str) -> str:
        unlinked = LINK.sub(lambda link: "" if self.found_in(link[1]) else link[0], text)
        return self._pattern.sub("", unlinked)
