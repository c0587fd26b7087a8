"""Renders a report as one HTML page that asks for nothing else."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.output.reports.table import Link

SHARED_TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: Path, **context: object) -> str:
    """The template extends "base.html" and may import "parts.html". Every value in it is escaped."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, SHARED_TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["web_link"] = _is_web_link
    return environment.get_template(template.name).render(context)


def _is_web_link(cell: object) -> bool:
    """Addresses can come from a dump's header, so other schemes such as javascript: stay text."""
    return isinstance(cell, Link) and cell.url.startswith(("https://", "http://"))
