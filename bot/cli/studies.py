"""The commands that study a wiki or a ranker: train, evaluate, patterns and navigability."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import options
from config.errors import InputError, SettingsError

if TYPE_CHECKING:
    import polars as pl

    from config.settings import Settings

log = logging.getLogger(__name__)

later_links = click.option(
    "--later-links", type=options.FILE, metavar="F", help="Links added since --pages, as source-tab-target lines."
)
later_pages = click.option(
    "--later-pages", type=options.FILE, multiple=True, metavar="F", help="A newer dump, or a part of one."
)


@click.command()
@options.inputs
@later_links
@later_pages
@click.option("--verdicts", is_flag=True, help="Learn from the editors' verdicts in the store. --db implies this.")
@options.store
@click.option("--model", type=options.FILE, metavar="F", help="Where to write the ranker.")
@options.with_settings
def train(settings: "Settings", later_links: Path | None, later_pages: tuple[Path, ...], verdicts: bool) -> None:
    """Fit a ranker to links that editors added.

    The labels come from a list of later links, a newer dump, or the store. Use the result with `suggest --model`.
    """
    verdicts |= options.typed("db")
    if not settings.model:
        raise SettingsError("say where to write the ranker: --model F")
    if verdicts == bool(later_links or later_pages):
        raise SettingsError("give one kind of labels: --later-links, --later-pages, or --verdicts for the store's")

    from bot.cli.labels import later_labels, verdict_labels
    from bot.rankers import check_destination, write_model
    from miner.studies.training import train_model

    check_destination(settings.model)
    labelled = verdict_labels(settings) if verdicts else later_labels(settings, later_links, later_pages)[0]
    pairs = labelled.rows
    write_model(train_model(labelled), settings.model)
    click.echo(
        f"Wrote {settings.model}, trained on {len(pairs):,} candidates from {pairs['source'].n_unique():,} articles. "
        f"Editors linked {pairs['accepted'].sum():,} of them."
    )


@click.command()
@options.inputs
@later_links
@later_pages
@click.option("--judged-targets", type=options.FILE, metavar="F", help="Judge only links to these titles, one a line.")
@click.option("--model", type=options.FILE, metavar="F", help="Also score this ranker, on sources that it hasn't seen.")
@click.option("--cross-validate", is_flag=True, help="Also train on four fifths of the sources and score the rest.")
@options.formats("table", "json", "html")
@options.with_settings
def evaluate(
    settings: "Settings",
    later_links: Path | None,
    later_pages: tuple[Path, ...],
    judged_targets: Path | None,
    cross_validate: bool,
    output_format: str,
) -> None:
    """Score the rankers against links that editors added later."""
    from bot.cli.labels import later_labels
    from bot.output.precision import print_comparison
    from bot.rankers import read_model
    from miner.files.rows import read_lines
    from miner.studies.comparison import compare_rankers
    from miner.wikitext.site import decode_title

    targets = [decode_title(line.text) for line in read_lines(judged_targets)[0]] if judged_targets else None
    trained = read_model(settings.model) if settings.model else None
    labels = later_labels(settings, later_links, later_pages)
    comparison = compare_rankers(*labels, trained=trained, cross_validate=cross_validate, targets=targets)
    print_comparison(comparison, output_format)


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
    from bot.mining import open_knowledge
    from bot.output.patterns import print_patterns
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
        from bot.wiki.client import connect
        from bot.wiki.readers import Readers

        wiki = connect(settings, login=True)
        settings = Readers(wiki).narrowed(f"User:{wiki.username}/Patterns", settings)
    pages = open_pages(settings, wiki) if has_pages else None
    if pages is None:
        log.warning("With no --wiki or --pages, only walks through lists and reading lists can be found")
    settings = with_traces(settings.model_copy(update={"simulate": 0}), pages, or_scan=False)
    found = find_patterns(settings, pages, starts, open_knowledge(settings, pages) if pages else None)
    print_patterns(found, pages.site if pages else Site(), output_format)
    if wiki:
        from bot.output.patterns_post import post_patterns
        from bot.wiki.editor import Editor

        log.info("%s is up to date", post_patterns(found, Editor(wiki, settings)))


@click.command()
@options.pages
@click.option("--paths", type=options.FILE, multiple=True, metavar="F", help="People's games. May be repeated.")
@click.option("--suggestions", type=options.FILE, metavar="F", help="Try these links: suggest's jsonl or csv.")
@click.option("--accepted", is_flag=True, help="Try the links that editors accepted. --db implies this.")
@options.store
@options.wiki
@click.option("--missions", type=int, metavar="N", help="How many missions to play.")
@click.option("--search-limit", type=int, metavar="N", help="After how many pages an agent gives up.")
@options.formats("table", "json", "html")
@options.with_settings
def navigability(settings: "Settings", suggestions: Path | None, accepted: bool, output_format: str) -> None:
    """Report how fast people and agents find pages, and what new links change.

    Needs the whole wiki: a dump from --pages, or a small live one.
    """
    accepted |= options.typed("db")
    if accepted and suggestions:
        raise SettingsError("try one set of links at a time: --suggestions, or the store's accepted links")

    from bot.inputs import open_pages, whole_corpus
    from bot.output.navigability import print_navigability
    from miner.pages.pairs import read_pairs
    from miner.studies.navigability.effect import compare, known_links
    from miner.studies.navigability.study import opened_pages, study_wiki
    from miner.traces.games import read_games

    pairs = read_pairs(suggestions) if suggestions else _accepted_links(settings) if accepted else None
    games = read_games(settings.paths) if settings.paths else None
    corpus = whole_corpus(settings, open_pages(settings))
    if not corpus.links.nnz:
        where = settings.pages[0] if settings.pages else corpus.site.name
        raise InputError(where, "no article links to another, so there is nothing to navigate")
    links = None if pairs is None else known_links(pairs, corpus)
    if links is not None and not links.nnz:
        raise InputError(suggestions or "the store", "no link here joins two of the articles. Is it for this wiki?")
    opened = [] if games is None else opened_pages(games, corpus)

    study = study_wiki(corpus, opened if settings.paths else None, settings)
    comparison = None if links is None else compare(links, corpus, study, opened)
    print_navigability(corpus.site.name, study, comparison, output_format)


def _accepted_links(settings: "Settings") -> "pl.DataFrame":
    import polars as pl

    from storage.outcomes import accepted_links
    from storage.overrides import open_wiki

    with open_wiki(settings.db, settings.wiki, "read") as store:
        if not (links := accepted_links(store)):
            raise InputError(store.database.name, "no suggestion has been accepted yet")
    return pl.DataFrame(links, ["id", "source", "target"], orient="row")
