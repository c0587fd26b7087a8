"""A made-up wiki with a Wikipedia's awkward parts: navigation boxes, redirects, hubs, and mostly idle pairs."""

import random
from itertools import product
from typing import NamedTuple

from tests.mediawiki.server import MediaWiki

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
HUBS = 10
SOURCES_A_BOX = 20


class MadeUp(NamedTuple):
    pairs: list[tuple[str, str]]
    """Ten a source, the most wanted first."""
    missing_links: set[tuple[str, str]]
    """The pairs that should be suggested: one a source."""


def fill(wiki: MediaWiki, source_count: int) -> MadeUp:
    """Each source also mentions a hub that it links to, and a page that only its box links to, through a redirect."""
    chance = random.Random(1)
    words = chance.sample(["".join(parts) for parts in product(SYLLABLES, repeat=3)], source_count * 10 + HUBS * 2)
    names = [f"{first.title()}k {second.title()}n" for first, second in zip(words[::2], words[1::2], strict=True)]
    sources, hubs, targets = names[:source_count], names[source_count:][:HUBS], names[source_count + HUBS :]
    plain = {title: f"'''{title}''' is a made-up place." for title in hubs + targets}
    plain |= {f"{title} ({kind})": f"#REDIRECT [[{title}]]" for title in targets[::2] for kind in ("town", "village")}
    boxed = targets[source_count * 2 :: 2][: source_count // SOURCES_A_BOX + 1]
    linking = {f"Template:Box {number}": f"[[{title} (town)]]" for number, title in enumerate(boxed)}

    pairs = []
    for number, (source, wanted) in enumerate(zip(sources, targets, strict=False)):
        hub, box = hubs[number % HUBS], number // SOURCES_A_BOX
        others = ", ".join(f"[[{title}]]" for title in chance.sample(sources, 20))
        linking[source] = (
            f"'''{source}''' is a made-up place. A road leads to {wanted} in summer. It trades with [[{hub}]].\n\n"
            f"The river comes from {boxed[box]} in spring. Others are {others}.\n\n{{{{Box {box}}}}}"
        )
        idle = chance.sample(targets[source_count:], 7)
        pairs += [(source, target) for target in dict.fromkeys([wanted, hub, boxed[box], *idle])]
    wiki.add_pages(plain, links=False)
    wiki.add_pages(linking)
    return MadeUp(pairs, set(zip(sources, targets, strict=False)))


def clickstream(pairs: list[tuple[str, str]]) -> str:
    """Unlinked transitions, in the pairs' order."""
    rows = (f"{source}\t{target}\tother\t{20 + len(pairs) - place}\n" for place, (source, target) in enumerate(pairs))
    return "".join(rows).replace(" ", "_")
