"""A report as one HTML page that asks for nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bot.output.tables import Link, Table

TEMPLATES = Path(__file__).with_name("templates")


class Subtitle(NamedTuple):
    text: str


class Headlines(NamedTuple):
    """Figures in large type."""

    figures: dict[str, str]
    """Each under the words that say what it is."""


class Plot(NamedTuple):
    title: str
    meaning: str
    """A sentence or two on what the plot shows."""
    svg: Markup


Content = str | Subtitle | Headlines | Table | list[Plot]
"""A string is a paragraph. The plots of one list stand side by side where there is room."""


def render_page(
    title: str, lead: str, parts: Sequence[Content], footer: str = "", template: str = "page.html", **context: object
) -> str:
    """Every value is escaped. Another template extends page.html, and may have a script of the same name."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["a"] = lambda part, kind: type(part).__name__ == kind
    # Addresses can come from a dump's header, so other schemes such as javascript: stay text.
    environment.tests["web_link"] = lambda cell: isinstance(cell, Link) and cell.url.startswith(("https://", "http://"))
    script = "".join(file.read_text(encoding="utf-8") for file in TEMPLATES.glob(f"{Path(template).stem}.js"))
    context |= {"script": Markup(script), "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}
    return environment.get_template(template).render(context, title=title, lead=lead, parts=parts, footer=footer)


def on_wiki(title: str, wiki: str) -> str:
    return f"{title} on {wiki}" if wiki else title
