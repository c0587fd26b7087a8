"""The statistics page."""

import re
from collections import Counter
from dataclasses import replace

from bot.venues.worklist.inert import link
from bot.wiki.editor import Editor
from bot.wiki.readers import Readers
from config.messages import message, number
from miner.wikitext.site import Site
from storage.outcomes import Statistics
from storage.records import JUDGED, TALK, Status

STATISTICS = "Statistics"
COLUMNS = (*JUDGED, Status.EXPIRED, Status.RETIRED)
TABLE = '{| class="wikitable sortable" style="text-align: end"'
OWNER = re.compile(r"<!-- From the store (\w+) -->")


def statistics_title(editor: Editor, token: str) -> str:
    """The first statistics page that no other store has written. A dry run may have no token."""
    titles = editor.numbered_pages(STATISTICS)
    owners = ((title, token and OWNER.search(editor.own_text(title))) for title in titles)
    return next(title for title, owner in owners if not owner or owner[1] == token)


def write_statistics(editor: Editor, readers: Readers, title: str, token: str, statistics: Statistics) -> None:
    """It names only the articles and lists that its own readers can find. The others count in the totals."""
    site, venues = editor.wiki.site, {venue for venue, _ in statistics.by_venue}
    named = {page for *pair, _ in statistics.best for page in map(str, pair)} | (venues if len(venues) > 1 else set())
    closed = readers.closed_namespaces(title) if named else set()
    shown = {page for page in readers.shown(title, named) if site.namespace(page) not in closed} | {TALK}
    by_venue = {group: count for group, count in statistics.by_venue.items() if group[0] in shown}
    best = [one for one in statistics.best if shown.issuperset(one[:2])]
    if text := statistics_text(site, replace(statistics, by_venue=by_venue, best=best)):
        summary = message(editor.wiki.site.language, "statistics.summary")
        editor.write_own_page(title, f"{text}\n<!-- From the store {token} -->", summary)


def statistics_text(site: Site, statistics: Statistics) -> str:
    """Empty until an editor has judged something. It names no date, so it changes only when a figure does."""

    def text(name: str, *values: str | int) -> str:
        return message(site.language, f"statistics.{name}", *values)

    months: dict[str, Counter[Status]] = {month: Counter() for month in statistics.clicks}
    months |= _grouped(statistics.finished)
    total = sum(months.values(), Counter())
    if not _judged(total):
        return ""
    clicks = sum(statistics.clicks.values())
    lines = [
        text("introduction", total[Status.ACCEPTED], _judged(total), _rate(total)),
        text("clicks_gained", round(clicks)) if clicks else text("no_clicks"),
        "",
        TABLE,
        "! " + " !! ".join(text(name) for name in ("month", *COLUMNS, "rate", "clicks")),
    ]
    for month, counts in sorted(months.items(), reverse=True):
        gained = number(site.language, statistics.clicks[month]) if month in statistics.clicks else ""
        cells = [month, *(number(site.language, counts[status]) for status in COLUMNS), _rate(counts), gained]
        lines += ["|-", "| " + " || ".join(cells)]
    lines.append("|}")
    if len(venues := _grouped(statistics.by_venue)) > 1:
        lines += [TABLE, "! " + " !! ".join(text(name) for name in ("venue", *JUDGED, "rate"))]
        for venue, counts in sorted(venues.items()):
            cells = [number(site.language, counts[status]) for status in JUDGED]
            lines += [
                "|-",
                "| " + " || ".join([text("talk") if venue == TALK else link(venue), *cells, _rate(counts)]),
            ]
        lines.append("|}")
    if statistics.best:
        lines += ["", f"== {text('best', max(statistics.clicks))} =="]
        lines += [
            f"# {link(source)} → {link(target)}: {number(site.language, gain)}"
            for source, target, gain in statistics.best
        ]
    return "\n".join(line.rstrip() for line in lines)


def _grouped(counts: dict[tuple[str, Status], int]) -> dict[str, Counter[Status]]:
    groups: dict[str, Counter[Status]] = {}
    for (group, status), total in counts.items():
        groups.setdefault(group, Counter())[status] = total
    return groups


def _judged(counts: Counter[Status]) -> int:
    return sum(counts[status] for status in JUDGED)


def _rate(counts: Counter[Status]) -> str:
    return f"{counts[Status.ACCEPTED] / _judged(counts):.0%}" if _judged(counts) else ""
