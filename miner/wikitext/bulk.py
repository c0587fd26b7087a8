"""Titles and links as Polars columns, for indexing a whole wiki. The definitions are those of site.py and links.py."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl

from config.rules import rules_for
from miner.wikitext.links import INDIRECT_LINK, LINK, OTHER_WIKI, link_trail, shown_label, with_direct_links
from miner.wikitext.markup import template_name
from miner.wikitext.scripts import in_other_script
from miner.wikitext.site import CATEGORY, Site

# Most titles and labels need no change, and so never become Python objects.
MAYBE_NOT_NORMAL = r"^[\p{Changes_When_Titlecased}: ]|[_#&%\p{Cc}\p{Cf}[\s--[ ]]]|  | $|:.*/"
MAYBE_NOT_AS_SHOWN = r"''|[&<{[\s--[ ]]]|  |^ | $"
TEMPLATE_CALL = r"\{\{[^{}|#]+[|}]"
MAYBE_TRAIL = r"[^\s\[\]{}<>|.,;:)]*"


def rewrite(values: pl.Series, where: str, change: Callable[[str], str]) -> pl.Series:
    """Calls `change` once for each different value that matches the pattern."""

    def changed(chosen: pl.Series) -> pl.Series:
        different = chosen.unique()
        return chosen.replace(different, pl.Series(map(change, different.to_list()), dtype=pl.String))

    return _only(values, values.str.contains(where), changed)


def _only(values: pl.Series, where: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    rows = where.arg_true()
    return values.clone().scatter(rows, change(values.gather(rows))) if len(rows) else values


def normal_titles(site: Site, written: pl.Series) -> pl.Series:
    if site.capitalises:  # The commonest change by far. Only the capital of i depends on the language.
        is_small = written.str.contains(r"^[a-hj-z][ -~]")
        written = _only(written, is_small, lambda small: small.str.head(1).str.to_uppercase() + small.str.slice(1))
    titles = rewrite(written, MAYBE_NOT_NORMAL + ("|:" if len(site.content_namespaces) > 1 else ""), site.title)
    return _only(titles, titles.str.len_bytes() > titles.str.len_chars(), lambda wide: wide.str.normalize("NFC"))


def written_links(site: Site, texts: pl.Series) -> pl.DataFrame:
    """Columns `row` (the text's place), `written` (the target as typed) and `anchor`, for texts without inert parts."""
    link, inside, after = pl.col("link"), pl.col("inside"), pl.col("after")
    links = (
        pl.DataFrame({"link": texts.str.extract_all(LINK.pattern + MAYBE_TRAIL)})
        .with_row_index("row")
        .explode("link", empty_as_null=False)
        .select("row", link.str.slice(2).str.splitn("]]", 2).struct.rename_fields(["inside", "after"]).struct.unnest())
        .select("row", after, inside.str.splitn("|", 2).struct.rename_fields(["written", "label"]).struct.unnest())
    )
    trail = link_trail(site)
    trails = rewrite(links["after"], ".", lambda letters: found[0] if (found := trail.match(letters)) else "")
    labels = links.select(pl.coalesce("label", pl.col("written").str.strip_chars_start(": "))).to_series()
    return links.select("row", "written", anchor=rewrite(labels + trails, MAYBE_NOT_AS_SHOWN, shown_label))


def links_of_pages(site: Site, titles: Sequence[str], texts: pl.Series) -> pl.DataFrame:
    """The same, with the links that only a page's title explains. Words in one language name no page in another."""
    if site.is_wikipedia:
        return written_links(site, texts)
    rows = texts.str.contains(INDIRECT_LINK.pattern).arg_true()
    direct = pl.Series([with_direct_links(site, titles[row], texts[row]) for row in rows], dtype=pl.String)
    links = written_links(site, texts.clone().scatter(rows, direct))
    languages = pl.Series([site.translated(title)[1] for title in titles], dtype=pl.String).gather(links["row"])
    is_own = pl.col("written").str.replace("#.*", "").str.replace_all("_", " ").str.ends_with(pl.lit(languages))
    # Translate copies each original to the subpage of the wiki's own language.
    counts = is_own & (languages != f"/{site.language}")
    return links.with_columns(anchor=pl.when(counts).then("anchor").otherwise(pl.lit("")))


def listed_links(lists: Sequence[Sequence[str] | None]) -> pl.DataFrame:
    """The same columns for plain texts, whose anchors are the linked titles."""
    rows = [row for row, titles in enumerate(lists) for _ in titles or ()]
    written = [title for titles in lists for title in titles or ()]
    schema = pl.Schema({"row": pl.UInt32(), "written": pl.String(), "anchor": pl.String()})
    return pl.DataFrame({"row": rows, "written": written, "anchor": written}, schema)


def sort_out(site: Site, links: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Links to articles (`row`, `written`, `key`, `title`, `anchor`, `other_wiki`) and categories (`row`, `key`)."""
    title, written = pl.col("title"), pl.col("written")
    links = links.with_columns(title=normal_titles(site, links["written"])).filter(title != "")
    prefixed = links["title"].str.contains(":", literal=True)
    with_colon = links.filter(prefixed)
    spaces = pl.Series([site.namespace(name) for name in with_colon["title"].to_list()], dtype=pl.Int32)
    articles = pl.concat([links.filter(~prefixed), with_colon.filter(spaces.is_in(list(site.content_namespaces)))])
    filed = with_colon.filter(spaces == CATEGORY, ~written.str.contains(r"^\s*:"))
    names = normal_titles(site, filed["title"].str.replace("^[^:]*:", ""))
    return (
        articles.select(
            "row", "anchor", written, key=title.hash(), title=title, other_wiki=written.str.contains(OTHER_WIKI)
        ),
        filed.select("row", key=names.hash()),
    )


def other_script_keys(site: Site, titles: pl.Series) -> pl.Series:
    """The key that a link tries when no page has its title. Only for a wiki with two scripts."""
    return rewrite(titles, "", partial(in_other_script, rules_for(site.language))).hash()


def used_templates(site: Site, texts: pl.Series) -> pl.DataFrame:
    """Columns `row` and `key`, the hash of a `template_name`, for texts without inert parts."""
    calls = pl.DataFrame({"call": texts.str.extract_all(TEMPLATE_CALL)}).with_row_index("row")
    calls = calls.explode("call", empty_as_null=False).unique()
    names = rewrite(calls["call"], "", lambda call: template_name(site, call[2:-1]))
    return calls.select("row", key=names.hash()).filter(names != "").unique()
