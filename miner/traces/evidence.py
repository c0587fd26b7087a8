"""Puts a pair's evidence into an editor's words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from config.messages import messages, number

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
MOST_SENTENCES = 2
MOST_DETOURS = 2
_WITHOUT_DETOUR = {"unlinked", "searches", "triangle", "abandoned", "back_clicks", "simulated"}


class Reason(NamedTuple):
    kind: str
    readers: float
    """Real readers. Simulated ones are not counted."""
    why: str


def explain(evidence: Mapping[str, Any], target: str, language: str) -> Reason:
    texts = messages(language, "evidence")
    counts = {name: evidence[name] for name in KINDS if evidence.get(name)}
    if counts.keys() & {"paths", "later"}:
        counts.pop("two_click", None)  # an estimate of the readers that these two count
    strongest = sorted(counts, key=lambda name: (name == "simulated", -counts[name]))
    told = strongest[:1] + [name for name in strongest[1:MOST_SENTENCES] if counts[name] >= 1]
    sentences = [_sentence(language, name, evidence, target) for name in told]
    if evidence.get("via") and "triangle" not in told and not _WITHOUT_DETOUR.issuperset(told):
        sentences.append(texts["via"].format(pages=texts["or"].join(evidence["via"][:MOST_DETOURS])))
    readers = sum(count for name, count in counts.items() if name != "simulated")
    return Reason(KINDS[strongest[0]] if strongest else "", round(readers, 2), " ".join(sentences))


def _sentence(language: str, name: str, evidence: Mapping[str, Any], target: str) -> str:
    texts = messages(language, "evidence")
    fields = {"target": target, "count": number(language, evidence[name])}
    if name == "triangle":
        fields["middle"] = evidence["via"][0] if evidence.get("via") else texts["another_page"]
        for part in ("triangle", "baseline"):
            hits, tries = evidence.get(part) or 0, evidence[f"{part}_of"]
            fields[part] = texts["share"].format(
                percent=round(100 * hits / tries), hits=number(language, hits), of=number(language, tries)
            )
    # An estimate below one reader, and a single reader, have wordings of their own.
    form = {0: f"{name}_few", 1: f"{name}_one"}.get(round(evidence[name]), name)
    return texts.get(form, texts[name]).format_map(fields)
