"""Finds the links and categories in a batch of pages."""

import re
from collections.abc import Sequence

import polars as pl

from miner.pages.titles import decode_entities, normal_titles, rewrite
from miner.wikitext.links import link_trail
from miner.wikitext.site import CATEGORY, Site

LITERAL_TAGS = "(?i-u:nowiki|pre|math|chem|syntaxhighlight|source|score|includeonly)"
LITERAL_START = rf"<{LITERAL_TAGS}(?:\s[^<>]*[^<>/]|\s)?>"
# The opening tag stays, because it ends a link trail. MediaWiki reads on after an unclosed one; matching all of that
# rest at once keeps the search linear.
INERT = rf"(?s)<!--.*?(?:-->|$)|({LITERAL_START}).*?</{LITERAL_TAGS}\s*>|({LITERAL_START}.*)"
LINK = r"\[\[[^\[\]{}<>|\n]+(?:\|(?:[^\[\]]|\[[^\[\]]*\])*)?\]\][^\s\[\]{}<>|.,;:)]*"
OTHER_WIKI = r"^:?[a-z][a-z-]*:\S"


def without_inert_parts(texts: pl.Series) -> pl.Series:
    """Drops comments, and the contents of tags in which markup means nothing."""
    return texts.str.replace_all(INERT, "${1}${2}")


def written_links(site: Site, texts: pl.Series) -> pl.DataFrame:
    """Columns `row` (the text's place), `written` (the target as typed) and `anchor`."""
    link, inside, after = pl.col("link"), pl.col("inside"), pl.col("after")
    links = (
        pl.DataFrame({"link": texts.str.extract_all(LINK)})
        .with_row_index("row")
        .explode("link", empty_as_null=False)
        .select("row", link.str.slice(2).str.splitn("]]", 2).struct.rename_fields(["inside", "after"]).struct.unnest())
        .select("row", after, inside.str.splitn("|", 2).struct.rename_fields(["written", "label"]).struct.unnest())
    )
    trail = link_trail(site)
    trails = rewrite(links["after"], ".", lambda letters: found[0] if (found := trail.match(letters)) else "")
    labels = links.select(pl.coalesce("label", pl.col("written").str.strip_chars_start(": "))).to_series()
    return links.select("row", "written", anchor=rewrite(labels + trails, r"''|[&<{\t\n]|  |^ | $", _visible))


def listed_links(lists: Sequence[Sequence[str] | None]) -> pl.DataFrame:
    """The same columns for plain texts, whose anchors are the linked titles."""
    rows = [row for row, titles in enumerate(lists) for _ in titles or ()]
    written = [title for titles in lists for title in titles or ()]
    schema = pl.Schema({"row": pl.UInt32(), "written": pl.String(), "anchor": pl.String()})
    return pl.DataFrame({"row": rows, "written": written, "anchor": written}, schema)


def sort_out(site: Site, links: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Links to articles (`row`, `key`, `anchor`, `other_wiki`) and category memberships (`row`, `key`)."""
    title, written = pl.col("title"), pl.col("written")
    links = links.with_columns(title=normal_titles(site, links["written"])).filter(title != "")
    prefixed = links["title"].str.contains(":", literal=True)
    with_colon = links.filter(prefixed)
    spaces = pl.Series([site.namespace(name) for name in with_colon["title"].to_list()], dtype=pl.Int32)
    articles = pl.concat([links.filter(~prefixed), with_colon.filter(spaces == 0)])
    filed = with_colon.filter(spaces == CATEGORY, ~written.str.contains(r"^\s*:"))
    names = normal_titles(site, filed["title"].str.replace("^[^:]*:", ""))
    return (
        articles.select("row", "anchor", key=title.hash(), other_wiki=written.str.contains(OTHER_WIKI)),
        filed.select("row", key=names.hash()),
    )


def _visible(label: str) -> str:
    """Empty if tags or templates hide what a reader sees."""
    if "<" in label or "{" in label:
        return ""
    return " ".join(decode_entities(re.sub("''+", "", label)).split())
