"""Reads what people write on a row or in a reply: their marks, and their reasons."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import mwparserfromhell

from bot.venues.wording import Wording, any_of
from bot.venues.worklist.inert import inert
from bot.venues.worklist.rows import STRIKE_END, Row
from bot.verdicts.replay import Marks
from bot.wiki.client import Wiki
from config.messages import shipped, sources, vocabulary
from miner.wikitext.links import LINK
from miner.wikitext.markup import TEMPLATE_NAME, template_name, without_inert_parts
from miner.wikitext.site import FILE, SPECIAL, TEMPLATE, USER, USER_TALK, Site

LONGEST_REASON = 500
# Anyone can write on a row, and parsing hostile wikitext takes time out of all proportion to its length.
LONGEST_TEXT, LONGEST_COMMENT = 10_000, 1000
SIGNATURE_NAMESPACES = (SPECIAL, USER, USER_TALK)
SCRIPT_FAULTS = {"common": "everyday", "target": "sense", "words": "span"}
"""The user script's codes for its reasons, and the store's."""

STRIKE_TAG = re.compile(r"<(?:s|del|strike)(?:\s[^<>]*)?>|text-decoration\s*:\s*line-through", re.IGNORECASE)
STRUCK_TEXT = re.compile(r"<(s|del|strike)(?:\s[^<>]*)?>.*?</\1\s*>", re.IGNORECASE | re.DOTALL)
REPLY_LINE = re.compile(r"^(?::|\*[:*]).*", re.MULTILINE)
TYPED = re.compile(r"<nowiki>([^<]*)</nowiki>")
"""How the Reply box saves markup that was typed in its visual mode."""
SCRIPT_FAULT = re.compile(r'data-reason="(\w+)"')
SIGNATURE_END = re.compile(r"\d\d?[:.h]\d\d[^()\n]{0,40}\([^()\n]{2,8}\)")
"""A time and, soon after it, its zone. Languages put the date before, between or after them."""
LEFT_BY_A_SIGNATURE = re.compile(r"[(（][\s|·•]*[)）]")
SIGNATURE_STYLE = re.compile(r"(?:<\w[^<>]*>|'''?){1,5}$")
SENTENCE_END = re.compile(r"(?<=[.!;])\s+(?!\d)|(?<=[。；])")
EDGES = " \t|*:-–—;,、，：@"


class Mark(Enum):
    NOT_DONE = "not_done"
    DONE = "done"
    CLOSED = "closing"
    """It ends a thread, and says nothing of the outcome."""
    STRIKE = "strike"


SIGNS = {Mark.NOT_DONE: "❌", Mark.DONE: "✅"}


class Comment(NamedTuple):
    mark: Mark | None
    reason: str = ""
    fault: str | None = None
    general: bool = False
    """Whether it is about a whole post."""
    marks: int = 1
    """Unsigned marks on one line run together, and each must still be seen to be new."""
    signer: str = ""


class MarkReader:
    def __init__(self, site: Site, aliases: Mapping[str, Iterable[str]] | None = None) -> None:
        """`aliases` has the other titles that any of the templates goes by."""
        self._site = site
        self._templates = {name: mark for mark in Mark for name in vocabulary(site.language, f"{mark.value}_templates")}
        for title, others in (aliases or {}).items():
            for other in others:
                self._templates.setdefault(template_name(site, other), self._templates[template_name(site, title)])
        names = {mark: [name for name, its in self._templates.items() if its is mark] for mark in SIGNS}
        self.wording = Wording(site.language, names[Mark.NOT_DONE], names[Mark.DONE])
        # Without a template the script writes words, which begin a comment even after one that is not signed.
        declining = any_of(self.wording.words("not_done"))
        self._script_mark = re.compile(rf'(?={declining}: <span class="desirelines-reason)')
        self.comment = lru_cache(maxsize=4096)(self._comment)  # a page's history repeats its comments
        words = sorted(self._templates), [sources(site.language, key) for key in shipped("en")]
        self.checksum = zlib.crc32(repr(words).encode()) >> 1
        """Of the templates and of every message. It fits a signed column."""

    @classmethod
    def of(cls, wiki: Wiki) -> "MarkReader":
        """Knows the redirects to the templates, and those that the templates' names are themselves."""
        titles = [f"{wiki.namespace_names[TEMPLATE]}:{name}" for name in cls(wiki.site)._templates]
        pages = wiki.pages(titles, follow=True, prop="redirects", rdlimit="max", rdnamespace=TEMPLATE)
        others = {title: [one["title"] for one in (page, *page.get("redirects", ()))] for title, page in pages.items()}
        return cls(wiki.site, others)

    def marks(self, row: Row, replies: Sequence[Comment] = ()) -> Marks:
        """Striking out the suggestion declines it, unless a mark says that it is struck because it is finished."""
        if row.untouched and not replies:
            return Marks()
        lines = standing_lines(f"{row.inserted}\n{row.notes}")
        comments = [
            self.comment(part, depth(line) <= 1)._replace(signer=signer)
            for line in lines
            for text, signer in self.signed(line)
            for part in self._script_mark.split(text)
        ]
        own = "" if row.intact else without_inert_parts(row.own[:LONGEST_TEXT], "")
        inside = self._templates_in(own) + [Mark.STRIKE] * bool(STRIKE_TAG.search(own))
        made = {*inside, *(comment.mark for comment in (*comments, *replies))}
        declines = [comment for comment in (*comments, *replies) if comment.mark is Mark.NOT_DONE]
        struck = Mark.STRIKE in inside and not made & {Mark.DONE, Mark.CLOSED}
        if struck or (Mark.NOT_DONE in inside and not declines):
            words = " ".join(comment.reason for comment in comments if comment.reason)[:LONGEST_REASON]
            declines.insert(0, Comment(Mark.NOT_DONE, words, self.wording.fault(words)))
        if not declines:
            return Marks(done=Mark.DONE in made)
        newest = declines[-1]
        count = sum(one.marks for one in declines)
        return Marks(count, Mark.DONE in made, newest.reason, newest.fault, newest.general, newest.signer)

    def signed(self, line: str) -> Iterator[tuple[str, str]]:
        """The comments on one line, each with its signer. A signature runs from the signer's first link to the time."""
        start = 0
        for end in SIGNATURE_END.finditer(line):
            users = [(link.start(), self._user(link[1])) for link in LINK.finditer(line, start, end.start())]
            if names := [name for _, name in users if name]:
                signature = next(at for at, name in users if name == names[-1])
                yield SIGNATURE_STYLE.sub("", line[start:signature]), names[-1]
                start = end.end()
        yield line[start:], ""

    def addressee(self, text: str) -> str:
        """The user whose name a comment opens with, as in "@Ann: no"."""
        link = LINK.match(text.lstrip(EDGES))
        return self._user(link[1]) if link else ""

    def unsigned(self, lines: str) -> str:
        """The words of these comments, without markup and signatures."""
        return " ".join(self.plain(text) for line in standing_lines(lines) for text, _ in self.signed(line))

    def _comment(self, text: str, answers_the_bot: bool) -> Comment:
        """A bare "no" is a mark only in answer to the bot. Deeper in a thread it answers a person."""
        text = text[:LONGEST_COMMENT]
        templates = [mark for mark in self._templates_in(text) if mark is not Mark.STRIKE]
        words = self.plain(text)
        wording, sentences = self.wording, SENTENCE_END.split(words)
        openings = {Mark.NOT_DONE: wording.not_done, Mark.DONE: wording.done}
        found = [mark for sentence in sentences for mark, opening in openings.items() if opening.match(sentence)]
        found += [Mark.NOT_DONE] * bool(answers_the_bot and wording.no.match(words) and not wording.approves(words))
        reason = wording.reason(words, answers_the_bot).lstrip(EDGES + ".!。").rstrip(EDGES)[:LONGEST_REASON]
        coded = SCRIPT_FAULT.search(text)
        fault = SCRIPT_FAULTS.get(coded[1]) if coded else wording.fault(reason)
        deciding = next((mark for mark in Mark if mark in (templates or found)), None)
        return Comment(deciding, reason, fault, marks=max(1, (templates + found).count(Mark.NOT_DONE)))

    def plain(self, text: str, signs: Mapping[Mark, str] = {}) -> str:
        """A reason is often among the parameters of a decline's template. `signs` stand in for the templates."""
        code = mwparserfromhell.parse(
            LINK.sub(lambda link: "" if self._decorates(link[1]) else link[0], text).lstrip(EDGES)
        )
        for template in code.filter_templates(recursive=False):
            mark = self._templates.get(template_name(self._site, str(template.name)))
            said = " ".join(str(one.value) for one in template.params) if mark is Mark.NOT_DONE else ""
            code.replace(template, f" {signs[mark]} {said}" if mark and mark in signs else said)
        return " ".join(LEFT_BY_A_SIGNATURE.sub("", code.strip_code()).split()).strip(EDGES)

    def _templates_in(self, text: str) -> list[Mark]:
        names = (template_name(self._site, name) for name in TEMPLATE_NAME.findall(text))
        return [self._templates[name] for name in names if name in self._templates]

    def _user(self, title: str) -> str:
        """Whose user page, talk page or contributions a link leads to, if anyone's."""
        namespace, name = self._site.namespace(title), title.partition(":")[2]
        owner = name.partition("/")[2 if namespace == SPECIAL else 0]
        return self._site.title(owner) if namespace in SIGNATURE_NAMESPACES else ""

    def _decorates(self, title: str) -> bool:
        return self._site.namespace(title) in (*SIGNATURE_NAMESPACES, FILE)


def standing_lines(text: str) -> list[str]:
    """Without what is quoted, or struck out: striking one's comment takes it back. What was typed stays, as text."""
    typed = REPLY_LINE.sub(lambda line: TYPED.sub(lambda found: inert(found[1]), line[0]), text[:LONGEST_TEXT])
    unquoted = without_inert_parts(typed, "")
    return [line for line in STRIKE_END.sub("", STRUCK_TEXT.sub("", unquoted)).split("\n") if line.strip()]


def depth(line: str) -> int:
    """How deep in a thread a line stands. A reply to a row's bullet, `*:`, is at 1."""
    indent = len(line) - len(line.lstrip(":*"))
    return indent - line.startswith(("*:", "**", ":*"))
