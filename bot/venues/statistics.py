"""The statistics page."""

from collections import Counter

from bot.venues.worklist.inert import link
from bot.wiki.editor import Editor
from config.messages import messages, number
from miner.wikitext.site import Site
from storage.outcomes import JUDGED, Statistics
from storage.records import Status

COLUMNS = (*JUDGED, Status.EXPIRED)


def write_statistics(editor: Editor, title: str, statistics: Statistics) -> None:
    if text := statistics_text(editor.wiki.site, statistics):
        editor.write_own_page(title, text, messages(editor.wiki.site.language, "statistics")["summary"])


def statistics_text(site: Site, statistics: Statistics) -> str:
    """Empty until an editor has judged something. It names no date, so it changes only when a figure does."""
    texts = messages(site.language, "statistics")
    months: dict[str, Counter[Status]] = {month: Counter() for month in statistics.clicks}
    for (month, status), count in statistics.finished.items():
        months.setdefault(month, Counter())[status] = count
    total = sum(months.values(), Counter())
    if not _judged(total):
        return ""
    clicks = sum(statistics.clicks.values())
    lines = [
        texts["introduction"].format(
            accepted=number(site.language, total[Status.ACCEPTED]),
            judged=number(site.language, _judged(total)),
            rate=_rate(total),
        ),
        texts["clicks_gained"].format(clicks=number(site.language, clicks)) if clicks else texts["no_clicks"],
        "",
        '{| class="wikitable sortable" style="text-align: end"',
        "! " + " !! ".join(texts[name] for name in ("month", *COLUMNS, "rate", "clicks")),
    ]
    for month, counts in sorted(months.items(), reverse=True):
        gained = number(site.language, statistics.clicks[month]) if month in statistics.clicks else ""
        cells = [month, *(number(site.language, counts[status]) for status in COLUMNS), _rate(counts), gained]
        lines += ["|-", "| " + " || ".join(cells)]
    lines.append("|}")
    if statistics.best:
        lines += ["", f"== {texts['best'].format(month=max(statistics.clicks))} =="]
        lines += [
            f"# {link(source)} → {link(target)}: {number(site.language, count)}"
            for source, target, count in statistics.best
        ]
    return "\n".join(line.rstrip() for line in lines)


def _judged(counts: Counter[Status]) -> int:
    return sum(counts[status] for status in JUDGED)


def _rate(counts: Counter[Status]) -> str:
    return f"{counts[Status.ACCEPTED] / _judged(counts):.0%}" if _judged(counts) else ""
