"""The statistics page."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from bot.venues.worklist.inert import inert, link
from bot.wiki.editor import Editor
from bot.wiki.history import authors
from bot.wiki.readers import Readers
from config.messages import arrow, message, number
from miner.wikitext.site import Site
from storage.outcomes import FINISHED, Month, Statistics
from storage.records import JUDGED, TALK, Status

STATISTICS = "Statistics"
MONTHS_WITH_HELPERS = 12
TABLE = '{| class="wikitable" style="text-align: end"'
OWNER = re.compile(r"<!-- From the store (\w+) -->")

Months = Mapping[str, Month]
"""The newest first."""


def statistics_title(editor: Editor, token: str) -> str:
    """The first statistics page that no other store has written. A dry run may have no token."""
    titles = editor.numbered_pages(STATISTICS)
    owners = ((title, token and OWNER.search(editor.own_text(title))) for title in titles)
    return next(title for title, owner in owners if not owner or owner[1] == token)


def write_statistics(editor: Editor, readers: Readers, title: str, token: str, statistics: Statistics) -> None:
    """It names only the articles and lists that its own readers can find. The others count in the totals."""
    site, venues = editor.wiki.site, {venue for venue, _ in statistics.months}
    if not any(_judged(month.finished) for month in statistics.months.values()):
        return
    named = {page for *pair, _ in statistics.best for page in map(str, pair)} | venues
    closed = readers.closed_namespaces(title)
    shown = {page for page in readers.shown(title, named - {TALK}) if site.namespace(page) not in closed} | {TALK}
    lists = {
        venue: dict(sorted(((month, one) for (own, month), one in statistics.months.items() if own == venue))[::-1])
        for venue in sorted(venues & shown)
    }
    recent = [month for months in lists.values() for month in islice(months.values(), MONTHS_WITH_HELPERS)]
    names = authors(editor.wiki, {revision for month in recent for revision in month.helpers})
    best = [one for one in statistics.best if shown.issuperset(one[:2])]
    text = _text(site, replace(statistics, best=best), lists, names)
    summary = _say(site, "summary")
    editor.write_own_page(title, f"{text}\n<!-- From the store {token} -->", summary)


def _text(site: Site, statistics: Statistics, lists: Mapping[str, Months], names: Mapping[int, str]) -> str:
    """It names no date, so it changes only when a figure does."""
    totals: defaultdict[str, Month] = defaultdict(Month)
    for (_, month), figures in sorted(statistics.months.items(), key=lambda item: item[0][1], reverse=True):
        totals[month].finished += figures.finished
        totals[month].clicks += figures.clicks
    lines = _sums(site, totals) + [_say(site, "rescued", statistics.rescued), ""] * bool(statistics.rescued)
    if not lists or len({venue for venue, _ in statistics.months}) > 1:
        lines += _table(site, totals, {})
    for venue, months in lists.items():
        lines += ["", f"== {_say(site, 'talk') if venue == TALK else link(venue)} =="]
        lines += [*(_sums(site, months) if len(lists) > 1 else ()), *_table(site, months, names)]
    if statistics.best:
        lines += ["", f"== {_say(site, 'best', next(month for month in totals if totals[month].clicks))} =="]
        lines += [
            f"# {link(source)} {arrow(site.language)} {link(target)}: {number(site.language, gain)}"
            for source, target, gain in statistics.best
        ]
    return "\n".join(line.rstrip() for line in lines)


def _sums(site: Site, months: Months) -> list[str]:
    total = sum((month.finished for month in months.values()), Counter[Status]())
    clicks = sum(month.clicks for month in months.values())
    sums = _say(site, "introduction", total[Status.ACCEPTED], _judged(total), _rate(total))
    gain = _say(site, "clicks_gained", clicks) if clicks else _say(site, "no_clicks")
    return [sums, gain] if _judged(total) else []


def _table(site: Site, months: Months, names: Mapping[int, str]) -> list[str]:
    """Helpers have a row of their own, which a phone shows without scrolling."""
    columns = ("month", *FINISHED, "rate", "clicks")
    lines = [TABLE, "! " + " !! ".join(_say(site, name) for name in columns)]
    for month, figures in months.items():
        counts = (number(site.language, figures.finished[status]) for status in FINISHED)
        gained = number(site.language, figures.clicks) if figures.clicks else ""
        lines += ["|-", "| " + " || ".join([month, *counts, _rate(figures.finished), gained])]
        if helpers := dict.fromkeys(inert(names[revision]) for revision in figures.helpers if revision in names):
            links = ", ".join(f"[[Special:Contributions/{name}|{name}]]" for name in helpers)
            cell = f'colspan="{len(columns)}" style="text-align: start" | {_say(site, "helpers", links)}'
            lines += ["|-", f"| {cell}"]
    return [*lines, "|}"]


def _say(site: Site, name: str, *values: str | int) -> str:
    return message(site.language, f"statistics.{name}", *values)


def _judged(counts: Counter[Status]) -> int:
    return sum(counts[status] for status in JUDGED)


def _rate(counts: Counter[Status]) -> str:
    return f"{counts[Status.ACCEPTED] / _judged(counts):.0%}" if _judged(counts) else ""
