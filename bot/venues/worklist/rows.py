"""A suggestion as one line of wikitext, and back. Nothing else knows a row's markup.

A row opens with a span that holds its data, and the bot's part of it ends with the edit link. What follows is
people's. A checksum shows whether anyone has touched the bot's part.
"""

import html
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from bot.venues.worklist.inert import attribute, inert, link
from config.messages import messages, number
from miner.records import Mention, Suggestion
from miner.wikitext.site import Site
from storage.records import Key, Proposal

CONTEXT_EACH_SIDE = 200
LONGEST_TITLE = 255
LONGEST_ROW = 20_000
BLANK_SUM = 'data-sum=""'

KEY = re.compile(r'class="desirelines-row" data-id="([1-9][0-9]{0,14})-([0-9]{1,15})"')
SUM = re.compile(r'data-sum="(\w*)"')
DATA = re.compile(r'data-([a-z-]+)="([^"]*)"')
OWN_END = re.compile(r'class="desirelines-edit plainlinks">.*?</span>(?: ?\|\|)?')
CONTEXT = re.compile(r'class="desirelines-context">(.*?)<mark>(.*?)</mark>(.*?)</span>')
SMALL_PRINT = re.compile(r'class="desirelines-(why|description)">(.*?)</small>')


@dataclass(frozen=True)
class Row:
    key: Key
    own: str
    """The bot's part of the line."""
    notes: str
    """The rest of the line, and any lines that belong to it."""

    @cached_property
    def intact(self) -> bool:
        """Whether the bot's part is as the bot wrote it."""
        return _sealed(SUM.sub(BLANK_SUM, self.own, count=1)) == self.own

    @property
    def untouched(self) -> bool:
        return self.intact and not self.notes.strip()

    def proposal(self, venue: str) -> Proposal | None:
        """As much of it as the row tells, or None if its data are spoilt."""
        data = {name: html.unescape(value) for name, value in DATA.findall(self.own)}
        small = {name: html.unescape(value) for name, value in SMALL_PRINT.findall(self.own)}
        context = CONTEXT.search(self.own)
        before, words, after = map(html.unescape, context.groups()) if context else ("", "", "")
        highlight = len(before), len(before + words)
        try:
            if max(len(data["source"]), len(data["target"])) > LONGEST_TITLE:
                return None
            mention = Mention(
                data["anchor"], 0, 0, data["replacement"], before + words + after, highlight, int(data["section"]), ""
            )
            suggestion = Suggestion(
                data["source"],
                data["target"],
                mention,
                score=0,
                readers=int(data.get("sort-value", "0")[:15]),
                why=small.get("why", ""),
                description=small.get("description", ""),
            )
            return Proposal(self.key, suggestion, venue, data["place"])
        except (KeyError, ValueError):
            return None


def read_row(line: str, following: str = "") -> Row | None:
    """`following` is the lines below that belong to it, each with the line break before it."""
    key = KEY.search(line)
    if not key:
        return None
    end = OWN_END.search(line, key.end(), key.end() + LONGEST_ROW)
    split = end.end() if end else len(line)
    return Row(Key(int(key[1]), int(key[2])), line[:split], line[split:] + following)


def table_row(site: Site, proposal: Proposal) -> str:
    suggestion = proposal.suggestion
    readers = round(suggestion.readers)
    shown = number(site.language, readers) if readers else ""
    cells = [
        _data_span(proposal, link(suggestion.source)),
        _lines(_context(suggestion.mention), _small("why", suggestion.why)),
        _lines(link(suggestion.target), _small("description", suggestion.description)),
        f'data-sort-value="{readers}" align="right" | {shown}',
        _edit_span(site, suggestion, "<br>"),
    ]
    return _sealed(f"| {' || '.join(cells)} ||")


def list_row(site: Site, proposal: Proposal) -> str:
    suggestion = proposal.suggestion
    target = _data_span(proposal, link(suggestion.target))
    details = f"{_small('why', suggestion.why)} {_edit_span(site, suggestion, ' ')}"
    return _sealed(f"* {target}: <q>{_context(suggestion.mention)}</q><br>{details}")


def _sealed(own: str) -> str:
    return own.replace(BLANK_SUM, f'data-sum="{zlib.crc32(own.encode()):x}"', 1)


def _data_span(proposal: Proposal, content: str) -> str:
    mention = proposal.suggestion.mention
    data = {
        **proposal.pair._asdict(),
        "anchor": mention.anchor,
        "replacement": mention.replacement,
        "place": proposal.place,
        "section": str(mention.section),
    }
    attributes = " ".join(f'data-{name}="{attribute(value)}"' for name, value in data.items())
    key = f"{proposal.key.source}-{proposal.key.target}"
    return f'<span class="desirelines-row" data-id="{key}" {attributes} {BLANK_SUM}>{content}</span>'


def _context(mention: Mention) -> str:
    before, words, after = mention.around
    if len(before) > CONTEXT_EACH_SIDE:
        before = "…" + before[-CONTEXT_EACH_SIDE + 1 :].split(" ", 1)[-1]
    if len(after) > CONTEXT_EACH_SIDE:
        after = after[: CONTEXT_EACH_SIDE - 1].rsplit(" ", 1)[0] + "…"
    # The space is kept out of `inert`, which would take it for the start of a line.
    space = " " if after.startswith(" ") else ""
    sentence = f"{inert(before)}<mark>{inert(words)}</mark>{space}{inert(after.removeprefix(space))}"
    return f'<span class="desirelines-context">{sentence}</span>'


def _small(name: str, text: str) -> str:
    return f'<small style="opacity:.75" class="desirelines-{name}">{inert(text)}</small>' if text else ""


def _lines(*lines: str) -> str:
    return "<br>".join(filter(None, lines))


def _edit_span(site: Site, suggestion: Suggestion, gap: str) -> str:
    texts = messages(site.language, "worklist")
    if site.article_url:
        summary = texts["link_summary"].format(target=suggestion.target)
        query = urlencode({"action": "edit", "section": suggestion.mention.section, "summary": summary})
        url = f"{site.url(suggestion.source)}{'&' if '?' in site.article_url else '?'}{query}"
        edit = f"[{url.replace('~', '%7E').replace('__', '%5F%5F')} {texts['edit']}]"
    else:
        edit = f"[[Special:EditPage/{inert(suggestion.source)}|{texts['edit']}]]"
    paste = f"<code>{inert(suggestion.mention.replacement)}</code>"
    return f'<span class="desirelines-edit plainlinks">{edit}{gap}{paste}</span>'
