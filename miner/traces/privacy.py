"""Keeps out of sight whatever a trace holds besides articles' titles: search words, user names, addresses, notes.

Where there are pages, they decide what is an article. Where there are none, the look of a title has to.
"""

from collections.abc import Callable, Sequence
from functools import cache

import polars as pl

from config.rules import read_rules
from miner.wikitext.site import Site

ArticleTitles = Callable[[pl.Series], pl.Series]
"""Gives the title to show for each of some titles, and null for what is no article."""

# An article's colon is nearly always followed by a space.
BEFORE_A_COLON = r"^([^:]{1,60}):\S"
# The namespaces that are not in MediaWiki's language files: the wiki's own name, and those of common extensions.
ADDED_NAMESPACE = (
    r"^(?:[vw]i[kcq]i\w*|\w+wiki|в[иі]к[иі]\w+|(?:ويكي|ویکی|ויקי|위키|विकि|วิกิ|维基|維基).*|βικι\w+|wp|meta"
    r"|message wall|thread|topic|board|translations|timedtext|gadget.*|(?:user|wikipedyst)\w*(?: \w+)?"
    r"|(?:portal|portale|portail|портал|draft|entwurf|brouillon|borrador|module|modul|модуль|property|form|blog)s?)$"
)
# As in "search:otter" or "Query:Otter". `Re:Zero` has neither a small letter nor such a word.
LIKE_A_NOTE = r"^\p{Ll}[^:]*:\S|^[\pL ]+:\p{Ll}|(?i)^(?:query|q|search|suche|note|comment|name|id|session):\S"
# Of a mailbox or a web page.
ADDRESS = r"\w@[\w-]+\.\w|://|^www\.|\.php\?|^/wiki/"
# IP addresses, temporary accounts, times and ids. A few of these are titles too.
LIKE_AN_ID = (
    r"(?i)(?:^|\D)(?:\d{1,3}\.){3}\d{1,3}(?:\D|$)|[0-9a-f]{1,4}::|(?:[0-9a-f]{1,4}:){5}|^::|^~\d{4}-\d"
    r"|^\d{4}-\d\d-\d\d|^\d\d?[./]\d\d?[./]\d{4}|^\d{9}|^[0-9a-f-]{16,}$"
)
# All of those have one of these, and few titles do. It is far quicker to look for.
MARKED = r"[:@./~]|^[0-9a-fA-F-]{9}"
SMALL_FIRST_LETTER = r"^\p{Ll}\P{Lu}"  # but not iPod
LIKE_A_SENTENCE = r" \p{Ll}+,? \p{Ll}+,? \S|\S \S+ \p{Ll}+[.!?]$"


def only_articles(rows: pl.DataFrame, columns: Sequence[str], articles: ArticleTitles) -> pl.DataFrame:
    """Drops the rows that have anything but an article in these columns, and takes all else out of `via`."""
    rows = rows.with_columns(articles(rows[name]).alias(name) for name in columns)
    rows = rows.drop_nulls(columns) if columns else rows
    if "via" not in rows.columns:
        return rows
    written = rows["via"].explode(empty_as_null=False).drop_nulls().unique()
    shown = articles(written)
    if shown.equals(written):
        return rows
    via = pl.col("via").list.eval(pl.element().replace_strict(written, shown, default=None, return_dtype=pl.String))
    # A triangle's counts are about the first page, so no other may take its place.
    counted_on_it = pl.col("triangle").is_not_null() & via.list.first().is_null()
    return rows.with_columns(via=pl.when(~counted_on_it).then(via.list.drop_nulls().list.unique(maintain_order=True)))


def in_other_namespace(title: pl.Expr, site: Site) -> pl.Expr:
    prefix = pl.when(title.str.contains(":", literal=True)).then(title).str.extract(r"^:?([^:]+?) ?:")
    others = [name for name, number in site.namespaces.items() if number not in site.content_namespaces]
    return prefix.str.to_lowercase().is_in(others).fill_null(False)


def in_any_namespace(title: pl.Expr) -> pl.Expr:
    """For a wiki whose own names are unknown: whether the title starts with one that wikis have, in any language."""
    talk, others = _namespace_names()
    prefix = pl.when(title.str.contains(":", literal=True)).then(title).str.extract(BEFORE_A_COLON).str.to_lowercase()
    is_talk = prefix.str.extract_all(r"[^ ‐-]+").list.eval(pl.element().is_in(talk)).list.any()
    return (prefix.is_in(others) | is_talk | prefix.str.contains(ADDED_NAMESPACE)).fill_null(False)


@cache
def _namespace_names() -> tuple[list[str], list[str]]:
    names = read_rules("namespace_names")
    return names["talk"], names["others"]


def possible_articles(site: Site) -> ArticleTitles:
    """Leaves out what is surely no article, so that a live wiki isn't even asked about it."""
    title = pl.first()
    return _without(in_other_namespace(title, site) | title.str.contains(ADDRESS))


def likely_articles(games: pl.DataFrame | None) -> ArticleTitles:
    """For want of pages, leaves out what doesn't look like an article. `games` are the paths among the traces."""
    title = pl.first()
    marked = pl.when(title.str.contains(MARKED)).then(title)
    odd = marked.str.contains(f"{ADDRESS}|{LIKE_AN_ID}").fill_null(False)
    odd |= in_other_namespace(title, Site()) | in_any_namespace(title)
    return _without(odd if games is None else odd | title.is_in(_doubtful_steps(games).implode()))


def known_articles(articles: ArticleTitles) -> ArticleTitles:
    """Keeps the titles as they are written, also those of redirects. What follows a # may be anything."""
    return lambda titles: _without(pl.lit(articles(titles)).is_null() | pl.first().str.contains("#"))(titles)


def _without(unwanted: pl.Expr) -> ArticleTitles:
    return lambda titles: titles.to_frame().select(pl.when(~unwanted).then(pl.first())).to_series()


def _doubtful_steps(games: pl.DataFrame) -> pl.Series:
    """A file of paths is often made by hand, and may have a name before each path or a note after it."""
    step, place = pl.col("steps"), pl.int_range(pl.len()).over("game")
    steps = games.select("steps").with_row_index("game").explode("steps", empty_as_null=False)
    steps = steps.with_columns(first=place == 0, last=place == pl.len().over("game") - 1)
    seen = steps.group_by(step).agg(pl.col("first", "last").all(), starts=pl.col("first").any())
    # Readers pass through the pages that others start from. Nobody passes through a user's name.
    names = pl.col("first") & (pl.col("first").sum() > (pl.col("starts").sum() / 2).clip(lower_bound=1))
    notes = pl.col("last") & step.str.contains(LIKE_A_SENTENCE)
    small = step.str.contains(SMALL_FIRST_LETTER) & (step.str.contains(r"^\p{Lu}").mean() > 1 / 4)
    return seen.filter(names | notes | small | step.str.contains(LIKE_A_NOTE))["steps"]
