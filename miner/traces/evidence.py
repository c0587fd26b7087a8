"""Puts a pair's evidence into an editor's words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from config.messages import message

# The demand table's columns that count readers, and the kind of trace that each comes from.
KINDS = {
    "unlinked": "clickstream",
    "indirect": "clickstream",
    "searches": "logs",
    "triangle": "logs",
    "paths": "paths",
    "abandoned": "paths",
    "back_clicks": "paths",
    "later": "paths",
    "two_click": "paths",
    "simulated": "simulated",
}
BORROWED = "borrowed"
"""The kind of a pair that only another wiki's readers want."""
MOST_SENTENCES = 2
MOST_DETOURS = 2
_WITHOUT_DETOUR = {"unlinked", "searches", "triangle", "abandoned", "back_clicks", "simulated"}


class Reason(NamedTuple):
    kind: str
    readers: float
    """Real readers. Simulated ones are not counted."""
    why: str


def explain(evidence: Mapping[str, Any], target: str, language: str) -> Reason:
    counts = {name: evidence[name] for name in KINDS if evidence.get(name)}
    if counts.keys() & {"paths", "later"}:
        counts.pop("two_click", None)  # an estimate of the readers that these two count
    strongest = sorted(counts, key=lambda name: (name == "simulated", -counts[name]))
    told = strongest[:1] + [name for name in strongest[1:MOST_SENTENCES] if counts[name] >= 1]
    sentences = [_sentence(language, name, evidence, target) for name in told]
    if evidence.get("via") and "triangle" not in told and not _WITHOUT_DETOUR.issuperset(told):
        pages = message(language, "evidence.or").join(evidence["via"][:MOST_DETOURS])
        sentences.append(message(language, "evidence.via", pages))
    readers = sum(count for name, count in counts.items() if name != "simulated")
    kind = KINDS[strongest[0]] if strongest else ""
    if evidence.get("borrowed"):
        name = max("borrowed_clicks", "borrowed_unlinked", key=lambda name: evidence.get(name) or 0)
        sentences.append(
            message(language, f"evidence.{name}", evidence["borrowed_from"], round(evidence[name]), target)
        )
        kind = kind or BORROWED
    return Reason(kind, round(readers, 2), " ".join(sentences))


def _sentence(language: str, name: str, evidence: Mapping[str, Any], target: str) -> str:
    if name == "triangle":
        middle = evidence["via"][0] if evidence.get("via") else message(language, "evidence.another_page")
        counts = ((round(evidence.get(part) or 0), round(evidence[f"{part}_of"])) for part in (name, "baseline"))
        shares = (message(language, "evidence.share", round(100 * hits / of), hits, of) for hits, of in counts)
        return message(language, "evidence.triangle", target, middle, *shares)
    count = round(evidence[name])
    # An estimate below one reader has a wording of its own.
    key = f"{name}_few" if not count and name in ("unlinked", "indirect") else name
    return message(language, f"evidence.{key}", target, count)
