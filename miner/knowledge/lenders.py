"""What wikis in other languages do with the same pairs of articles. A dump and a live wiki answer alike, in batches."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from config.errors import DesirelinesError, InputError
from config.rules import rules_for
from miner.knowledge.questions import RELATED
from miner.mentions.check import Wanted, search
from miner.mentions.people import knows_biographies, may_be_living
from miner.mentions.phrases import Lexicon, Targets
from miner.mentions.rejections import Rejection
from miner.mentions.search import reader_for
from miner.mentions.targets import Target
from miner.numbers import batches
from miner.pages.build import build_corpus
from miner.pages.corpus import Page, Pages
from miner.pages.documents import read_links
from miner.pages.languages import COUNTERPARTS, prefix_of, written_language_links
from miner.records import Document
from miner.traces.demand import PAIR
from miner.wikitext.bulk import normal_titles
from miner.wikitext.site import NOT_IN_TITLES, Site

log = logging.getLogger(__name__)

KINDS = (Rejection.GIVEN_NAME, Rejection.DATE, Rejection.EVERYDAY, Rejection.MAJOR_LANGUAGE)
"""What an article is in any language."""
ANSWERS = pl.Schema(
    dict.fromkeys([*PAIR, "lender", "kind"], pl.String()) | dict.fromkeys(["linked", "plain"], pl.Boolean())
)
"""Whether the other wiki's source has the link, or else a plain mention.

Null is unknown. `lender` is a wiki that has the link, and `kind` the name of one of KINDS that fits the target.
"""
AT_ONCE = 1_000


@dataclass(eq=False)
class Lender:
    """One other wiki, as seen from the `own` one."""

    name: str
    """As editors read it."""
    site: Site
    own: Pages
    pages: Pages | None = None
    """None where only its clicks are at hand."""
    is_mutual: bool = False
    """Whether the two are known to have the same language links, as Wikidata gives them."""
    sparing: Callable[[], AbstractContextManager[None]] = nullcontext
    """Ends the work in it quietly, once borrowing has had its share of the budget."""
    backlinks: Callable[[Sequence[str]], dict[str, list[str]]] | None = None
    """Some of the articles that link each title, for a live wiki."""
    is_down: bool = False

    @contextmanager
    def asking(self) -> Iterator[None]:
        """A run is worth having without the other wiki. A file that can't be read is still the user's to mend."""
        try:
            with self.sparing():
                yield
        except InputError:
            raise
        except DesirelinesError as error:
            log.warning("Going on without %s: %s", self.name, error)
            self.is_down, self.pages = True, None

    def counterparts(self, titles: Collection[str] | None = None, documents: Sequence[Document] = ()) -> pl.DataFrame:
        """Of these articles, or else of all. Where the two wikis disagree, the own one counts."""
        parts = [written_language_links(documents, prefix_of(self.site))]
        with self.asking():
            parts.append(self.own.language_links(self.site, titles))
        found = pl.concat([*parts, self._links_back]).filter(titles is None or pl.col("title").is_in(list(titles)))
        # A link to a section says that the other wiki has no such article.
        found = found.filter(~pl.col("other").str.contains(f"#|{NOT_IN_TITLES.pattern}"))
        found = found.with_columns(other=normal_titles(self.site, found["other"]))
        is_article = pl.Series([bool(it) and self.site.is_article(it) for it in found["other"]], dtype=pl.Boolean)
        return found.filter(is_article).unique("title", keep="first", maintain_order=True)

    @cached_property
    def _links_back(self) -> pl.DataFrame:
        if self.pages and not self.is_mutual:
            with self.asking():
                found = self.pages.language_links(self.own.site, None).filter(~pl.col("other").str.contains("#"))
                titles, whole = normal_titles(self.own.site, found["other"]), self.own.whole()
                return found.select(title=whole.article_titles(titles) if whole else titles, other="title").drop_nulls()
        return COUNTERPARTS.to_frame()

    def about(self, pairs: pl.DataFrame, documents: Sequence[Document] = ()) -> pl.DataFrame:
        """As ANSWERS, for those of the pairs whose target has a counterpart."""
        known = self.counterparts({*pairs["source"], *pairs["target"]}, documents)
        there = pairs.select(pl.col(PAIR).replace_strict(*known, default=None, return_dtype=pl.String))
        there = there.hstack(pairs.select(pl.col(PAIR).name.prefix("own_"))).drop_nulls("target")
        found = ANSWERS.to_frame()
        if self.pages and len(there):
            with self.asking():
                found = _Reading(self.pages, there["target"].unique()).answers(there.select(PAIR).unique())
        found = there.join(found, PAIR, nulls_equal=True).with_columns(source="own_source", target="own_target")
        return found.with_columns(lender=pl.when("linked").then(pl.lit(self.name))).select(ANSWERS.names())

    def related(self, titles: Collection[str], *, as_targets: bool) -> pl.DataFrame:
        """As RELATED: the articles whose counterparts those of the titles link, or `as_targets` are linked by."""
        if as_targets and not self.backlinks:
            return self._every_link.filter(pl.col("document").is_in(list(titles)))
        theirs, links = self._by_own_titles.filter(pl.col("title").is_in(list(titles))), dict[str, Collection[str]]()
        if self.pages and len(theirs):
            with self.asking():
                if as_targets and self.backlinks:
                    links.update(self.backlinks(theirs["other"].to_list()))
                else:
                    sources = self.pages.documents(set(theirs["other"]))
                    linked = _links(self.site, list(set(sources.values())))
                    links.update({title: linked[page.title] for title, page in sources.items()})
        found = pl.DataFrame([(title, it) for title in links for it in links[title]], RELATED, orient="row")
        found = found.with_columns(article=self._followed(found["article"]))
        found = found.join(theirs, left_on="document", right_on="other").select("article", document="title")
        found = found.join(self._by_own_titles, left_on="article", right_on="other").select("document", article="title")
        return found.filter(pl.col("document") != pl.col("article"))

    @cached_property
    def _by_own_titles(self) -> pl.DataFrame:
        known = self.counterparts()
        return known.with_columns(other=self._followed(known["other"]))

    def _followed(self, titles: pl.Series) -> pl.Series:
        """Through a dump's redirects. A live wiki would take a request for every 50 links."""
        return (
            whole.article_titles(titles).fill_null(titles) if self.pages and (whole := self.pages.whole()) else titles
        )

    @cached_property
    def _every_link(self) -> pl.DataFrame:
        """From the target's side. An index has no link to a page that a part of a dump lacks, so the texts are read."""
        parts = (self.related(set(it["title"]), as_targets=False) for it in self._by_own_titles.iter_slices(AT_ONCE))
        return pl.concat([RELATED.to_frame(), *parts]).select(document="article", article="document")

    def living(self, titles: Collection[str]) -> dict[str, bool]:
        """Whether each may be about a living person, of those whose counterpart can tell."""
        known = self.counterparts(titles)
        if self.pages and knows_biographies(self.site.language):
            with self.asking():
                pages = self.pages.documents(set(known["other"]))
                filed = self.pages.categories(pages.keys())
                return {
                    title: may_be_living(self.site, page.title, page.text, filed.get(other, []))
                    for title, other in known.iter_rows()
                    if (page := pages.get(other))
                }
        return {}


class Lenders(tuple[Lender, ...]):
    @property
    def any_is_down(self) -> bool:
        return any(lender.is_down for lender in self)

    def about(self, pairs: pl.DataFrame, documents: Sequence[Document] = ()) -> pl.DataFrame:
        """One row for each pair of which any of them knows something. A link in one counts for more than its lack."""
        answers = pl.concat(
            [ANSWERS.to_frame(), *(lender.about(pairs.select(PAIR).unique(), documents) for lender in self)]
        )
        merged = answers.group_by(PAIR).agg(pl.col(pl.Boolean).max(), pl.col("lender", "kind").drop_nulls().first())
        return merged.with_columns(pl.col("plain") & ~pl.col("linked"))

    def related(self, titles: Collection[str], *, as_targets: bool) -> pl.DataFrame:
        return pl.concat(lender.related(titles, as_targets=as_targets) for lender in self).sort(RELATED.names())

    def living(self, titles: Collection[str]) -> dict[str, bool]:
        answers = [answer for lender in self for answer in lender.living(titles).items()]
        return dict(sorted(answers))  # Where they disagree, a yes comes last.


class _Reading:
    """Some targets in the other wiki, by its own titles."""

    def __init__(self, pages: Pages, titles: pl.Series) -> None:
        self._pages, self._site, self._reader = pages, pages.site, reader_for(rules_for(pages.site.language))
        corpus = pages.corpus(titles)
        articles, ids = Targets(corpus, self._reader), corpus.ids(titles).tolist()
        self._missing = {title for title, page in zip(titles, ids, strict=True) if page < 0}
        # A part of a dump may lack the article. Its title can still be linked, and still tells a year or a country.
        self._targets = {
            title: articles[page] if page >= 0 else Target(self._site, title, read=str)
            for title, page in zip(titles, ids, strict=True)
        }

    def answers(self, pairs: pl.DataFrame) -> pl.DataFrame:
        sources = self._pages.documents(set(pairs["source"].drop_nulls()))
        links = _links(self._site, list(set(sources.values())))
        rows = []
        for source, title in pairs.iter_rows():
            target, page = self._targets[title], sources.get(source)
            kind = target.traits.rejection.name if target.traits.rejection in KINDS else None
            names = {target.title, *target.redirects}
            linked = bool(links[page.title] & names) if page and page.title != target.title else None
            rows.append((source, title, None, kind, linked, None))
        found = pl.DataFrame(rows, ANSWERS, orient="row")
        mentioned = self._mentioned(found.filter(~pl.col("linked")).select(PAIR).rows(), sources)
        plain = pl.Series([pair in mentioned for pair in pairs.iter_rows()], dtype=pl.Boolean)
        # Without the article, its redirects are unknown, and the source may link one of those.
        is_known = pl.col("linked") | plain | ~pl.col("target").is_in(list(self._missing))
        return found.with_columns(linked=pl.when(is_known).then("linked")).with_columns(
            plain=pl.when(pl.col("linked").is_not_null()).then(plain)
        )

    def _mentioned(self, pairs: list[tuple[str, str]], sources: dict[str, Document]) -> set[tuple[str, str]]:
        """Those whose source has one of the target's titles in its prose."""
        if not pairs:
            return set()
        targets = {self._targets[title].title: self._targets[title] for _, title in pairs}
        names = [Page(name, "", it.title) for it in targets.values() for name in it.redirects]
        outline = build_corpus(self._site, [*(Page(title, "") for title in targets), *names])
        anchors = outline.anchors(outline.ids(outline.titles)).with_columns(occurrences="total", section=pl.lit(""))
        lexicon = Lexicon.of(Targets(outline, self._reader), anchors)
        own = [(sources[source].title, self._targets[title].title) for source, title in pairs]
        wanted, documents = Wanted(pl.DataFrame(own, PAIR, orient="row")), list({sources[it] for it, _ in pairs})
        found = set()
        for part in (documents[part] for part in batches([len(document.text) for document in documents])):
            hits = search(lexicon, part, wanted).hits.select("text", "target").unique()
            found |= {(part[text].title, outline.titles[target]) for text, target in hits.iter_rows()}
        return {pair for pair, resolved in zip(pairs, own, strict=True) if resolved in found}


def _links(site: Site, documents: list[Document]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {document.title: set() for document in documents}
    for part in (documents[part] for part in batches([len(document.text) for document in documents])):
        for row, titles in read_links(site, part).to_articles.group_by("row").agg("title").iter_rows():
            found[part[row].title].update(titles)
    return found
