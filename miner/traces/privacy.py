"""Keeps out of sight whatever a trace holds besides articles' titles: search words, user names, addresses, notes.

Where there are pages, they decide what is an article. Where there are none, the look of a title has to.
"""

from collections.abc import Callable, Sequence

import polars as pl

from miner.wikitext.site import Site

ArticleTitles = Callable[[pl.Series], pl.Series]
"""Gives the title to show for each of some titles, and null for what is no article."""

# An article's colon is nearly always followed by a space.
LIKE_A_NAMESPACE = r"^[\pL\pM]+(?: [\pL\pM]+){0,2}:\S"
# The special and user pages of the larger wikis, and their talk pages.
PERSONAL_NAMESPACE = (
    r"(?i)^(?:\pL+ ){0,2}(?:e?sp[eé][cz]ia+le?|specjalna|speciální|özel|служебная|спеціальна"
    r"|خاص|ویژه|מיוחד|特別|特殊|특수|benutzer(?:in)?|utilisat(?:eur|rice)|usu[aá]ri[oa](?:\(a\))?|utente"
    r"|wikipedyst\pL+|gebruiker|användare|kullanıcı|участни\pL+|користувач\pL*"
    r"|مستخدم|کاربر|משתמש|利用者|用户|使用者|사용자)(?:[ ‐]\pL+)?:\S"
)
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


def possible_articles(site: Site) -> ArticleTitles:
    """Leaves out what is surely no article, so that a live wiki isn't even asked about it."""
    title = pl.first()
    return _without(in_other_namespace(title, site) | title.str.contains(ADDRESS))


def likely_articles(games: pl.DataFrame | None) -> ArticleTitles:
    """For want of pages, leaves out what doesn't look like an article. `games` are the paths among the traces."""
    title = pl.first()
    marked = pl.when(title.str.contains(MARKED)).then(title)
    odd = marked.str.contains(f"(?:{PERSONAL_NAMESPACE})|{ADDRESS}|{LIKE_AN_ID}").fill_null(False)
    odd |= in_other_namespace(title, Site())
    return _without(odd if games is None else odd | title.is_in(_doubtful_steps(games).implode()))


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
    return seen.filter(names | notes | small | step.str.contains(LIKE_A_NAMESPACE))["steps"]
