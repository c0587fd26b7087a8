"""Suggestions as one HTML page that can be sorted, filtered and shared."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from bot.output.reports.page import render_page
from bot.output.reports.table import Link
from miner.records import Suggestion
from miner.wikitext.site import Site

HERE = Path(__file__).parent


def suggestions_page(suggestions: Sequence[Suggestion], site: Site) -> str:
    script = (HERE / "suggestions.js").read_text(encoding="utf-8")
    clicks = [suggestion.expected_clicks for suggestion in suggestions if suggestion.expected_clicks is not None]
    headlines = [
        (f"{len(suggestions):,}", "suggested links"),
        (f"{len({suggestion.source for suggestion in suggestions}):,}", "articles"),
    ]
    if clicks:
        headlines.append((f"{sum(clicks):,.0f}", "clicks a month expected"))
    return render_page(
        HERE / "suggestions.html",
        suggestions=suggestions,
        site=site,
        link=lambda title: Link(title, site.url(title)),
        headlines=headlines,
        timed=bool(clicks),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
