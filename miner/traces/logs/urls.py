"""What an address on a wiki leads to: an article, a search, an asset, or something else."""

import binascii
import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

import polars as pl

from miner.traces.logs.formats import for_each_value, split
from miner.traces.privacy import in_any_namespace, in_other_namespace
from miner.wikitext.bulk import rewrite
from miner.wikitext.site import CANONICAL_NAMESPACES, NOT_IN_TITLES, Site

USUAL_PREFIX = "/wiki/"
# A prefix that this share of a log's pages have is in use. For the wiki's own, one page is enough.
SHARE_IN_USE = 0.1

PATH, QUERY = pl.col("path"), pl.col("query")
ORIGIN = r"^(?i:https?:)?//[^/?#]*"
SCRIPT = r"/index\.php5?$|^(?:/[a-z][^/]*)*/$"
ASSET = (
    r"(?i)\.(?:css|js|map|json|xml|txt|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf|eot|og[agv]|mp[34]|webm|pdf)$"
    r"|/(?:load|api|rest|thumb|img_auth|opensearch_desc)\.php|^/(?:api|static|beacon)/"
)
SCRIPT_FOLDER = r"^(.*?/)(?:index|load|api|rest)\.php"
# What a search box asks for as the reader types: the API's prefix search, OpenSearch, and the REST API's titles.
SUGGESTIONS = (
    r"/api\.php\?(?:.*&)?(?:action=opensearch|(?:generator|list)=prefixsearch)(?:&|$)|/rest\.php/v1/search/title\?"
)
# Stands for whatever was typed, or each keystroke would count as a page that the client opened.
TYPED_WORDS = "&"
NOT_PLAIN_READING = r"(?:^|&)(?:(?:oldid|diff|veaction|printable|feed)=|redirect=no|action=(?:[^v]|v[^i]))"
# A broken escape, or an escaped control character.
BAD_ESCAPE = r"%(?:[^2-9a-fA-F]|.[^0-9a-fA-F]|.?$)"
NOT_A_TITLE = f"^$|{NOT_IN_TITLES.pattern}"
# Any search for words is known by its query. These names find the empty form, and Special:Search/words.
SEARCH_PAGE = (
    r"(?i)^\pL+:(?:search|suche|recherche|buscar|ricerca|pesquisar|szukaj|zoeken|sök|haku|cerca|hledání|ara"
    r"|поиск|пошук|بحث|جستجو|検索|搜索|搜尋)(?:/|$)"
)
# sr.wikipedia.org/sr-el/Title shows /wiki/Title in another script.
LANGUAGE_VARIANT = r"^/(?:zh|sr|kk|ku|uz|tg|iu|gan|shi|crh)(?:-[a-z]{2,4})?/"


@dataclass(frozen=True)
class Addresses:
    site: Site
    prefix: str
    """What stands before a title, such as /wiki/."""
    other_scripts: tuple[str, ...] = ()
    """The folders that hold the index.php of other wikis on this host."""

    @classmethod
    def of(cls, site: Site, article_path: str | None, served: pl.Series, referrers: pl.Series) -> Self:
        """Without an `article_path`, the addresses that were `served` show it. Each has its place in `referrers`."""
        prefix = article_path.removesuffix("$1") if article_path else article_prefix(site, served)
        calls = _script_calls(site, prefix, served, referrers)
        if calls["folder"].n_unique() < 2:
            return cls(site, prefix)
        named = re.match(SCRIPT_FOLDER, urlsplit(article_path or site.article_url).path)
        callers = calls.group_by("folder").agg(pl.sum("from_article"), pl.len()).sort("from_article", "len", "folder")
        own = named[1] if named and named[1] in calls["folder"] else callers["folder"][-1]
        # One wiki may answer at two addresses, and its own pages then lead to both.
        from_here = pl.col("caller").eq_missing(own)
        if own == callers["folder"][-1]:
            from_here |= pl.col("from_article")
        else:  # The short addresses are another wiki's.
            prefix = f"{own}index.php/"
        from_elsewhere = pl.col("referred") & ~from_here
        others = calls.group_by("folder").agg(other=from_elsewhere.sum() > from_here.sum()).filter("other")
        return cls(site, prefix, tuple(sorted(set(others["folder"]) - {own})))

    def parse(self, urls: pl.Series) -> pl.DataFrame:
        """Columns `host`, `title` (of an article, else null), `query` (of a search, else null), and the flags `asset`,
        `typing` (a search box asks for suggestions) and `front` (it names no page, and so leads to the main page)."""
        parts = _split(urls)
        if self.other_scripts:
            foreign = PATH.str.extract(SCRIPT_FOLDER).is_in(self.other_scripts).fill_null(False)
            parts = parts.with_columns(pl.when(~foreign).then(PATH))
        if self.prefix == USUAL_PREFIX:
            parts = parts.with_columns(PATH.str.replace(LANGUAGE_VARIANT, USUAL_PREFIX))
        parts = parts.with_columns(script=PATH.str.contains(SCRIPT), words=QUERY.str.extract(r"(?:^|&)search=([^&]*)"))
        parts = parts.with_columns(title=self._names(parts))
        title, words = pl.col("title"), pl.col("words")
        on_wiki = title.is_not_null() | pl.col("script")
        parts = parts.with_columns(search=(words.is_not_null() & on_wiki) | title.str.contains(SEARCH_PAGE))
        is_article = ~pl.col("search") & ~QUERY.str.contains(NOT_PLAIN_READING) & self._is_article(title)
        nameless = pl.when(title.is_null()).then(PATH)
        typing = (nameless + "?" + QUERY).str.contains(SUGGESTIONS).fill_null(False)
        return parts.select(
            "host",
            title=pl.when(is_article).then(title),
            query=pl.when("search").then(words.fill_null("")).when(typing).then(pl.lit(TYPED_WORDS)),
            asset=nameless.str.contains(ASSET).fill_null(False) & ~typing,
            typing=typing,
            front=(pl.col("script") & (QUERY == "")).fill_null(False),
        )

    def _names(self, parts: pl.DataFrame) -> pl.Series:
        """The page that each address names, in any namespace."""
        rest = PATH.str.strip_prefix(self.prefix)
        pretty = PATH.str.starts_with(self.prefix) & (self.prefix != PATH)
        if self.prefix == "/":  # Scripts and images share the root with the articles.
            pretty &= ~rest.str.contains(r"^[a-z.]" if self.site.capitalises else ASSET)
        in_query = QUERY.str.extract(r"(?:^|&)title=([^&]*)").str.replace_all("+", " ", literal=True)
        written = (
            pl.when("script")
            .then(in_query)
            .otherwise(pl.coalesce(PATH.str.extract(r"/index\.php5?/(.+)"), pl.when(pretty).then(rest)))
        )
        names = _decode(parts.select(written).to_series()).str.replace_all("_", " ", literal=True)
        untidy = r"^[ :]|  | $|#" + (r"|^\p{Ll}" if self.site.capitalises else "")
        return rewrite(names, untidy + "|:" * (len(self.site.content_namespaces) > 1), self.site.title)

    def _is_article(self, title: pl.Expr) -> pl.Expr:
        elsewhere = in_other_namespace(title, self.site)
        if self.site.namespaces == CANONICAL_NAMESPACES:  # The wiki's own names are unknown.
            elsewhere |= in_any_namespace(title)
        return ~elsewhere.fill_null(False) & (title != self.site.main_page) & ~title.str.contains(NOT_A_TITLE)


def article_prefix(site: Site, served: pl.Series) -> str:
    """What stands before the titles in these addresses: the wiki's own path, the usual one, or the commonest."""
    paths = _split(served.unique())["path"].drop_nulls()
    paths = paths.filter(~paths.str.contains(ASSET) & ~paths.str.contains(r"\.php|/$"))
    own = urlsplit(site.article_url).path
    if own.endswith("/$1") and own != "/$1" and paths.str.starts_with(own.removesuffix("$1")).any():
        return own.removesuffix("$1")
    if paths.str.starts_with(USUAL_PREFIX).sum() > SHARE_IN_USE * len(paths):
        return USUAL_PREFIX
    folders = paths.str.extract(r"^(.*/)[^a-z/][^/]*$" if site.capitalises else r"^(.*/)").drop_nulls()
    return str(folders.mode().min() or USUAL_PREFIX)


def _script_calls(site: Site, prefix: str, urls: pl.Series, referrers: pl.Series) -> pl.DataFrame:
    """For each request to a script: its `folder`, whether it was `referred`, and then whether it came `from_article`
    under the prefix, or the folder of the script that was its `caller`."""
    calls = urls.str.contains(".php", literal=True).fill_null(False)
    before = _split(referrers.filter(calls))["path"]
    caller = before.str.extract(SCRIPT_FOLDER)
    from_article = before.str.starts_with(prefix) & (caller.is_null() | (".php" in prefix))
    if prefix == "/" and site.capitalises:
        from_article &= ~before.str.contains("^/[a-z]")
    return pl.DataFrame(
        {
            "folder": _split(urls.filter(calls))["path"].str.extract(SCRIPT_FOLDER),
            "referred": before.str.contains("^/.").fill_null(False),
            "from_article": from_article.fill_null(False),
            "caller": caller,
        }
    ).drop_nulls("folder")


def wiki_host(hosts: pl.Series) -> pl.Series:
    """One name for a wiki's desktop and mobile hosts, on any port."""
    name = hosts.str.to_lowercase().str.replace(r"\.?(?::[0-9]+)?$", "")
    return name.str.replace_all(r"(^|\.)(?:www|m|mobile|zero)\.", "${1}")


def _split(urls: pl.Series) -> pl.DataFrame:
    """Columns `host`, `path` and `query`."""
    origins = urls.str.extract(ORIGIN, 0)
    local = urls.to_frame("url").select(pl.col("url").str.strip_prefix(origins.fill_null("")).str.replace("#.*", ""))
    return split(local, "url", "?", "path", "query").select(
        PATH, QUERY.fill_null(""), host=for_each_value(origins, lambda written: written.str.replace(".*/", ""))
    )


def _decode(written: pl.Series) -> pl.Series:
    """Undoes percent-encoding, and gives null where it is broken."""
    written = written.set(written.str.contains(BAD_ESCAPE), None)
    escaped = written.str.contains("%", literal=True).arg_true()
    if escaped.is_empty():
        return written
    # Quoted-printable is the same code with another sign, and its decoder takes all titles in one call.
    joined = written.gather(escaped).str.replace_all("\n", "\x00", literal=True).str.join("\n").item()
    decoded = binascii.a2b_qp(joined.encode().replace(b"=", b"=3D").replace(b"%", b"="))
    return written.scatter(escaped, decoded.decode(errors="replace").split("\n"))
