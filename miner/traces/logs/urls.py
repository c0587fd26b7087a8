"""What an address on a wiki leads to: an article, a search, an asset, or something else."""

import binascii
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

import polars as pl

from miner.traces.logs.formats import for_each_value, split
from miner.traces.privacy import LIKE_A_NAMESPACE, in_other_namespace
from miner.wikitext.bulk import rewrite
from miner.wikitext.site import CANONICAL_NAMESPACES, NOT_IN_TITLES, Site

USUAL_PREFIX = "/wiki/"
# A prefix that this share of a log's pages have is in use.
SHARE_IN_USE = 0.1

PATH, QUERY = pl.col("path"), pl.col("query")
ORIGIN = r"^(?i:https?:)?//[^/?#]*"
SCRIPT = r"/index\.php5?$|^(?:/[a-z][^/]*)*/$"
ASSET = (
    r"(?i)\.(?:css|js|map|json|xml|txt|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf|eot|og[agv]|mp[34]|webm|pdf)$"
    r"|/(?:load|api|rest|thumb|img_auth|opensearch_desc)\.php|^/(?:api|static|beacon)/"
)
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

    @classmethod
    def of(cls, site: Site, article_path: str | None, served: pl.Series) -> Self:
        """Without an `article_path`, the addresses that were `served` show it."""
        return cls(site, article_path.removesuffix("$1") if article_path else article_prefix(site, served))

    def parse(self, urls: pl.Series) -> pl.DataFrame:
        """Columns `host`, `title` (of an article, else null), `query` (of a search, else null) and `asset`."""
        parts = _split(urls)
        if self.prefix == USUAL_PREFIX:
            parts = parts.with_columns(PATH.str.replace(LANGUAGE_VARIANT, USUAL_PREFIX))
        parts = parts.with_columns(script=PATH.str.contains(SCRIPT), words=QUERY.str.extract(r"(?:^|&)search=([^&]*)"))
        parts = parts.with_columns(title=self._names(parts))
        title, words = pl.col("title"), pl.col("words")
        on_wiki = title.is_not_null() | pl.col("script")
        parts = parts.with_columns(search=(words.is_not_null() & on_wiki) | title.str.contains(SEARCH_PAGE))
        is_article = ~pl.col("search") & ~QUERY.str.contains(NOT_PLAIN_READING) & self._is_article(title)
        return parts.select(
            "host",
            title=pl.when(is_article).then(title),
            query=pl.when("search").then(words.fill_null("")),
            asset=pl.when(title.is_null()).then(PATH).str.contains(ASSET).fill_null(False),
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
            elsewhere |= title.str.contains(LIKE_A_NAMESPACE)
        return ~elsewhere.fill_null(False) & (title != self.site.main_page) & ~title.str.contains(NOT_A_TITLE)


def article_prefix(site: Site, served: pl.Series) -> str:
    """What stands before the titles in these addresses: the wiki's own path, the usual one, or the commonest."""
    paths = _split(served.unique())["path"].drop_nulls()
    paths = paths.filter(~paths.str.contains(ASSET) & ~paths.str.contains(r"\.php|/$"))
    own = urlsplit(site.article_url).path
    for prefix in [own.removesuffix("$1")] * own.endswith("/$1") + [USUAL_PREFIX]:
        if prefix != "/" and paths.str.starts_with(prefix).sum() > SHARE_IN_USE * len(paths):
            return prefix
    folders = paths.str.extract(r"^(.*/)[^a-z/][^/]*$" if site.capitalises else r"^(.*/)").drop_nulls()
    return str(folders.mode().min() or USUAL_PREFIX)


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
