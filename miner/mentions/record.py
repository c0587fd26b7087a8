"""Builds the record that tells an editor where a link goes and what to paste."""

import re
from dataclasses import replace

from miner.records import Mention
from miner.wikitext.links import link_in, written_link
from miner.wikitext.prose import Prose
from miner.wikitext.reading import heading_words, sentence, visible
from miner.wikitext.site import Site

CONTEXT = 160
"""The most characters to show on either side of the words."""
UP_TO_LAST_WORD = re.compile(r"(?s).*\w")
EMPTY_BRACKETS = re.compile(r"(?: [(（]|\(|（)[ ,;]*[)）]")


def mention_at(site: Site, prose: Prose, start: int, end: int, link: str) -> Mention:
    """`link` is as `Target.link` gives it. With no words between `start` and `end`, it is a paragraph's end."""
    if start == end:
        return _place_at(site, prose, end)
    first, last = sentence(prose, start, end)
    before = EMPTY_BRACKETS.sub("", visible(site, prose, first, start)).lstrip()
    after = EMPTY_BRACKETS.sub("", visible(site, prose, end, last)).rstrip()
    if len(before) > CONTEXT:
        before = "…" + re.sub(r"^\S{0,20} ", "", before[-CONTEXT:])
    if len(after) > CONTEXT:
        after = re.sub(r" \S{0,20}$", "", after[:CONTEXT]) + "…"
    anchor, words = prose.text[start:end], visible(site, prose, start, end)
    return Mention(
        anchor=anchor,
        start=start,
        end=end,
        replacement=written_link(site, link, anchor),
        context=before + words + after,
        highlight=(len(before), len(before) + len(words)),
        section=prose.heading(start).number,
        heading=heading_words(site, prose, start),
    )


def sentence_at(site: Site, prose: Prose, start: int, end: int) -> str:
    """The one around these characters, as a mention's `context` has it."""
    return mention_at(site, prose, start, end, "").context


def _place_at(site: Site, prose: Prose, end: int) -> Mention:
    last_word = UP_TO_LAST_WORD.match(prose.mask, prose.paragraph(max(end - 1, 0))[0], end)
    words = sentence_at(site, prose, last_word.end() - 1, last_word.end()) if last_word else ""
    heading = prose.heading(end).number, heading_words(site, prose, end)
    return Mention("", end, end, "", words, (len(words), len(words)), *heading)


def relinked(site: Site, mention: Mention, old_title: str, title: str) -> Mention:
    """For a target that may have moved. A link to a section still leads there."""
    linked, mark, section = link_in(site, mention.replacement).partition("#")
    if title == old_title or linked != old_title or not mention.anchor:
        return mention
    return replace(mention, replacement=written_link(site, title + mark + section, mention.anchor))
