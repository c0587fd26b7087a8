"""Says in a few words what an article is about."""

import re
import textwrap

from config.rules import rules_for
from miner.wikitext.kinds import split_qualifier
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import plain_words, sentence, visible
from miner.wikitext.site import Site
from miner.wikitext.templates import Templates

LONGEST = 140
OPENING = 20_000
"""Characters that hold an article's first sentence, behind its infobox."""
MOST_SENTENCES = 8
FULL_STOPS = (".", "。", "।")
WORD = re.compile(r"\w")
ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")


def short_description(site: Site, text: str, title: str = "", *, plain: bool = False) -> str:
    """The page's own short description, or else the sentence that introduces it. Plain text, on one line."""
    for values in Templates(site, text[:1000]).parameters(rules_for(site.language).description_templates):
        if values and values[0].lower() not in ("", "none"):
            return _shortened(plain_words(values[0]))
    prose = read_prose(site, text[:OPENING].partition("\n==")[0], plain=plain)
    name, end = split_qualifier(title)[0].lower(), 0
    # Captions and notes may come first, so the sentence must have the subject's name, or bold type.
    for _ in range(MOST_SENTENCES):
        if not (word := WORD.search(prose.mask, end)):
            break
        start, end = sentence(prose, *word.span())
        words = ASIDE.sub("", ASIDE.sub("", visible(site, prose, start, end))).strip()
        if "'''" in prose.mask[start:end] or (name in words.lower() and words.endswith(FULL_STOPS)):
            return _shortened(words)
    return ""


def _shortened(words: str) -> str:
    words = " ".join(words.split())
    return words if len(words) <= LONGEST else textwrap.wrap(words, LONGEST - 1)[0] + "…"
