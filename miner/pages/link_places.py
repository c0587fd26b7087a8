"""Where an article's links stand."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from miner.pages.corpus import Corpus
from miner.wikitext import prose
from miner.wikitext.enclosures import Enclosures
from miner.wikitext.links import LINK, OTHER_WIKI
from miner.wikitext.site import split_qualifier

# A link that opens the value of a template's field: | predecessor = [[...]]
FIELD_NAME = r"\|\s*([^\W\d][^=|{}\[\]\d]*+)\d*\s*=[\s']*"
FIELD = re.compile(f"{FIELD_NAME}$")
LONGEST_FIELD = 60
# A field whose template makes the link: | next = Otter
FIELD_WITH_TITLE = re.compile(FIELD_NAME + r"([^=|{}\[\]<\n]{1,255}+)(?=\s*[|}])")
# The signs by which a page leads on to the next: {{Series|[[...]]|[[...]]}}, "Next: [[...]]" and "[[...]] →".
UNNAMED_FIELD = re.compile(r"\{\{([^{}|]++)((?:\|(?:[^{}|\[]|\[\[[^\]]*+\]\])*+)*)(?<=\|)$")
LABEL, ARROW = re.compile(r"(\w+(?: \w+){0,2})[\s']*[:：][\s']*$"), re.compile(r"[→←»«►◄▶◀]|&[lr]arr;")
LONGEST_TEMPLATE, ARROW_REACH = 500, 8


class Placed(NamedTuple):
    start: int
    article: int
    """Its id, or -1 if the corpus doesn't have it."""


class LinkPlaces:
    def __init__(self, corpus: Corpus, page: int) -> None:
        self._corpus, self._page = corpus, page
        self.prose = prose.read_prose(corpus.site, corpus.text(page), plain=corpus.plain)

    @cached_property
    def links(self) -> list[Placed]:
        """The links to articles, in their order, without those in references and comments."""
        if self._corpus.plain:
            return sorted(self._first_mentions())
        site, mask = self._corpus.site, self.prose.mask
        written = [
            link
            for link in LINK.finditer(self.prose.text)
            if mask[link.start()] != prose.HIDDEN
            and not (site.namespace(link[1].lstrip(":")) or re.match(OTHER_WIKI, link[1]) or link[1].startswith("#"))
        ]
        articles = self._corpus.ids(pl.Series([link[1] for link in written], dtype=pl.String))
        return [Placed(link.start(), article) for link, article in zip(written, articles.tolist(), strict=True)]

    @cached_property
    def first_links(self) -> set[int]:
        """The first link of the prose, and the first outside brackets and italics: readers play by either rule."""
        mask = self.prose.mask
        in_prose = [link for link in self.links if mask[link.start] not in (prose.TEMPLATE, prose.BLOCK)]
        strict = next((link for link in in_prose if not self._is_aside(link.start)), None)
        return {link.article for link in [*in_prose[:1], strict] if link}

    def fields(self, article: int) -> set[str]:
        """The template fields whose value is a link to the article, or its title."""
        starts = [start for start, to in self.links if to == article and self.prose.mask[start] == prose.TEMPLATE]
        found = [FIELD.search(self.prose.text, max(start - LONGEST_FIELD, 0), start) for start in starts]
        found += [field for field, to in self._fields_with_titles if to == article]
        return {field[1].strip().lower() for field in found if field}

    def signposts(self, article: int) -> set[str]:
        """What marks the links to the article: an unnamed field of a template, a label, or an arrow."""
        text, signs = self.prose.text, set()
        for start in (start for start, to in self.links if to == article):
            before, end = text[max(start - LONGEST_TEMPLATE, 0) : start], text.find("]]", start) + 2
            if field := UNNAMED_FIELD.search(before.rstrip(" '\n")):
                signs.add(f"{field[1].strip().lower()}|{LINK.sub('', field[2]).count('|')}")
            if label := LABEL.search(before[-LONGEST_FIELD:]):
                signs.add(label[1].lower())
            signs.update(ARROW.findall(before[-ARROW_REACH:].rpartition("\n")[2].rpartition("]]")[2]))
            signs.update(ARROW.findall(text[end : end + ARROW_REACH].partition("\n")[0].partition("[[")[0]))
        return signs

    def first_link_to(self, article: int) -> int | None:
        return next((start for start, to in self.links if to == article), None)

    def shown_before(self, position: int) -> int:
        """About how many characters a reader passes on the way there."""
        mask = self.prose.mask
        return position - mask.count(prose.HIDDEN, 0, position) - mask.count(prose.TEMPLATE, 0, position)

    @cached_property
    def _fields_with_titles(self) -> list[tuple[re.Match[str], int]]:
        fields = FIELD_WITH_TITLE.finditer(self.prose.text)
        found = [field for field in fields if self.prose.mask[field.start()] == prose.TEMPLATE]
        articles = self._corpus.ids(pl.Series([field[2].strip(" '") for field in found], dtype=pl.String))
        return list(zip(found, articles.tolist(), strict=True))

    def _is_aside(self, start: int) -> bool:
        first, last = self.prose.paragraph(start)
        before = self.prose.mask[first:start]
        if sum(map(before.count, "(（")) > sum(map(before.count, ")）")):
            return True
        return any(kind == "italic" for kind, _ in Enclosures(self.prose.mask, first, last).around(start, start + 1))

    def _first_mentions(self) -> Iterator[Placed]:
        """A plain text doesn't show its links, so each is taken to be where its title first stands."""
        linked = np.asarray(self._corpus.links[[self._page]].indices)
        text = self.prose.text.replace("\n", " ")
        for article, title in zip(linked.tolist(), self._corpus.titles.gather(linked), strict=True):
            words = r"\s+".join(map(re.escape, split_qualifier(title)[0].split()))
            if found := re.search(rf"\b{words}", text, re.IGNORECASE):
                yield Placed(found.start(), article)
