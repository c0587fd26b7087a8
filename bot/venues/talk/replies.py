"""Finds the posts of a talk page, and the replies to each."""

import html
import re
from collections.abc import Iterator, Sequence

from bot.venues.marks import MarkReader, depth, standing_lines
from bot.venues.talk.meaning import Post, Reading
from bot.venues.talk.post import FOOTER
from bot.venues.venue import joined_marks, without_notices
from bot.venues.worklist.inert import attribute
from bot.venues.worklist.render import INSTALL
from bot.venues.worklist.rows import Row, added_words, read_row
from bot.verdicts.replay import Marks
from config.messages import message
from miner.wikitext.site import Site
from storage.records import Key

HEADING = re.compile(r"^==?[^=].*$", re.MULTILINE)
STRIKE_OPENS, STRIKE_CLOSES = '<s class="desirelines-withdrawn">', '</s> <small class="desirelines-withdrawn"'
STRUCK_BY_THE_BOT = re.compile(rf'{STRIKE_OPENS}(.*?){STRIKE_CLOSES} data-label="([^"<>]*)">(.*?)</small>')


def rows_of(text: str) -> list[Row]:
    """The rows of a talk page, without the replies below them."""
    return [row for line in as_people_left_it(text).split("\n") if (row := read_row(line))]


def as_people_left_it(text: str) -> str:
    """Without the bot's notices, and its strikes on withdrawn rows."""

    def unstruck(found: re.Match[str]) -> str:
        words = added_words(html.unescape(found[2]), found[3])
        return f"{found[1]} {words}" if words else found[1]

    return STRUCK_BY_THE_BOT.sub(unstruck, without_notices(text))


def struck(site: Site, row: Row) -> str:
    """The label stands in an attribute too, so that words which people add to it can be told from the bot's."""
    label = message(site.language, "notices.withdrawn")
    bullet = len(row.own) - len(row.own.lstrip("*: "))
    closing = f'{STRIKE_CLOSES} data-label="{attribute(label)}">{label}</small>'
    return f"{row.own[:bullet]}{STRIKE_OPENS}{row.own[bullet:]}{closing}{row.notes}"


def marks_by_row(reader: MarkReader, text: str) -> dict[Key, Marks]:
    """A reply right under a row is about that row. `Post.read` says which rows any other is about."""
    marked = []
    for rows, replies in _posts(text):
        marks = [mark for reading in _readings(reader, rows, replies) for mark in reading.marks]
        marked += [(row.key, reader.marks(row, [one for key, one in marks if key == row.key])) for row in rows]
    return joined_marks(marked)


def answered_rows(reader: MarkReader, text: str) -> dict[Key, bool]:
    """The rows of the posts that people have answered, each with whether the answer leaves doubt about it."""
    answered: dict[Key, bool] = {}
    for rows, replies in _posts(text):
        noted = [row for row in rows if standing_lines(row.notes)]
        unclear = {row.key for row in noted if not any(reader.marks(row)[:2])}
        unclear -= {row.key for row in noted if reader.wording.is_harmless(reader.unsigned(row.notes))}
        readings = list(_readings(reader, rows, replies))
        for reading in readings:
            unclear = (unclear - reading.clear) | reading.unclear
        if noted or any(reading.clear or reading.unclear for reading in readings):
            answered |= {row.key: row.key in unclear for row in rows}
    return answered


def _posts(text: str) -> Iterator[tuple[list[Row], list[str]]]:
    """Each section's rows, and the lines that reply to them all."""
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
        if rows:
            yield rows, replies


def _readings(reader: MarkReader, rows: Sequence[Row], replies: Sequence[str]) -> Iterator[Reading]:
    """A reply that names nothing, to one that does, is about the same rows."""
    post = Post(reader, rows)
    bot = next(reader.signed(replies[0]))[1] if replies else ""  # The first line is the post's signature.
    thread: dict[int, set[Key]] = {}
    for level, text, signer in _comments(reader, standing_lines("\n".join(replies))):
        thread = {above: keys for above, keys in thread.items() if above < level}
        inherited = thread[max(thread)] if thread else set()
        reading = post.read(text, signer, inherited, answers_the_bot=level <= 1 and reader.addressee(text) in ("", bot))
        thread[level] = reading.named or inherited
        yield reading


def _comments(reader: MarkReader, lines: Sequence[str]) -> list[tuple[int, str, str]]:
    """Each with its depth and its signer. The Reply box signs only the last line of what was typed."""
    comments: list[tuple[int, str, str]] = []
    for line in lines:
        level = depth(re.sub(r"^(:+)\*+", r"\1", line))  # A bullet in a reply is no reply to it.
        for text, signer in reader.signed(line):
            if comments and comments[-1][::2] == (level, "") and text.strip():
                text = f"{comments.pop()[1].rstrip('. ')}. {text.lstrip(':*# ')}"
            if text.strip():
                comments.append((level, text, signer))
    return comments
