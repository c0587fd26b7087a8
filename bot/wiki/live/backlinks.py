"""Picks a few pages that link to the most wanted targets: their links show which words editors use."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from bot.wiki.client import Wiki, merged_pages
from bot.wiki.live.cache import KEPT_SECONDS, LiveCache

PAGES_A_TARGET = 20
MOST_TARGETS = 100
MOST_REQUESTS = 4


def linking_sample(wiki: Wiki, cache: LiveCache, passed_through: Mapping[str, Sequence[str]], size: int) -> list[str]:
    """Takes the pages that readers went through to each target. Where there are none, it asks for backlinks."""
    unknown = [target for target, pages in passed_through.items() if not pages][:MOST_TARGETS]
    backlinks: dict[str, list[str]] = cache.get("backlinks", unknown, KEPT_SECONDS)
    fetched = _fetch(wiki, [target for target in unknown if target not in backlinks])
    cache.put("backlinks", fetched)
    linking = {**passed_through, **backlinks, **fetched}
    in_turns = chain.from_iterable(zip_longest(*linking.values()))
    return list(dict.fromkeys(filter(None, in_turns)))[:size]


def _fetch(wiki: Wiki, targets: list[str]) -> dict[str, list[str]]:
    """One target's thousands of backlinks can fill a reply, so the others are asked for again rather than continued."""
    found: dict[str, list[str]] = {target: [] for target in targets}
    waiting = targets
    for _ in range(MOST_REQUESTS):
        if not waiting:
            break
        batch = waiting[: wiki.batch_size]
        only_articles = {"lhnamespace": 0, "lhshow": "!redirect", "lhprop": "title", "lhlimit": "max"}
        reply = wiki.request("query", titles=batch, prop="linkshere", **only_articles)
        for title, page in merged_pages([reply["query"]]).items():
            found[title] = [link["title"] for link in page.get("linkshere", ())[:PAGES_A_TARGET]]
        crowded_out = [target for target in batch if not found[target]] if "continue" in reply else []
        waiting = crowded_out + waiting[len(batch) :]
    return found
