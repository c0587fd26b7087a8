"""Says in a few words what an article is about."""

import re
import textwrap

from config.rules import rules_for
from miner.site import Site
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import plain_words, sentence, visible
from miner.wikitext.templates import Templates

LONGEST = 140
OPENING = 20_000
"""Characters that hold an article's first sentence, behind its infobox."""
ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")


def short_description(site: Site, text: str) -> str:
    """The page's own short description, or else its first sentence without asides. Plain text, on one line."""
    opening = text[:OPENING]
    for values in Templates(site, opening[:1000]).parameters(rules_for(site.language).description_templates):
        if values and values[0].lower() not in ("", "none"):
            return _shortened(plain_words(values[0]))
    prose = read_prose(site, opening)
    first = re.search(r"\w", prose.mask)
    if not first:
        return ""
    return _shortened(ASIDE.sub("", ASIDE.sub("", visible(site, prose, *sentence(prose, *first.span())))))


def _shortened(words: str) -> str:
    words = " ".join(words.split())
    return words if len(words) <= LONGEST else textwrap.wrap(words, LONGEST - 1)[0] + "…"
