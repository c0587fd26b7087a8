"""`desirelines patterns`."""

import logging
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import SettingsError

if TYPE_CHECKING:
    from config.settings import Settings

log = logging.getLogger(__name__)


@click.command()
@options.traces
@options.pages
@options.wiki
@click.option(
    "--reading-list", "--from", "starts", multiple=True, metavar="TITLE", help="Also show how readers go on from here."
)
@options.limit
@options.formats("table", "json", "html")
@click.option("--post", is_flag=True, help="Also write User:<the bot>/Patterns, without living people.")
@options.with_settings
def patterns(settings: "Settings", starts: tuple[str, ...], output_format: str, post: bool) -> None:
    """Report what readers do, beyond missing links.

    Shows targets that an article should mention, much used links that stand late, walks through lists, the following
    of first links, and reading lists. --limit is the most rows in each table.
    """
    from bot.inputs import open_pages, with_traces
    from bot.output.patterns.output import print_patterns
    from miner.studies.patterns.find import find_patterns
    from miner.wikitext.site import Site

    has_pages = bool(settings.pages or settings.wiki)
    if not (settings.logs or settings.paths):
        if starts:
            raise SettingsError("a reading list needs whole trails, which a clickstream lacks: add --logs or --paths")
        if settings.clickstream and not has_pages:
            raise SettingsError("a clickstream's patterns need the articles: add --wiki or --pages")
    wiki = None
    if post:
        from bot.wiki.adapter import connect

        wiki = connect(settings, login=True)
    pages = open_pages(settings, wiki) if has_pages else None
    if pages is None:
        log.warning("With no --wiki or --pages, only walks through lists and reading lists can be found")
    found = find_patterns(with_traces(settings.model_copy(update={"simulate": 0}), pages), pages, starts)
    print_patterns(found, pages.site if pages else Site(), output_format)
    if wiki:
        from bot.output.patterns.posting import post_patterns
        from bot.wiki.editor import Editor

        log.info("%s is up to date", post_patterns(found, Editor(wiki, settings)))
