"""The knowledge of a wiki that is too large to fetch: a kept sample of it, and what its API tells cheaply."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from bot.wiki.client import BATCH
from bot.wiki.live import lists
from bot.wiki.live.cache import WEEK
from bot.wiki.live.catalogue import Entries, Entry, as_pages
from bot.wiki.live.pages import LivePages
from bot.wiki.live.scan import Scanner
from config.rules import rules_for
from miner.files.cache import digest, is_intact
from miner.knowledge.guesses import guessed_titles
from miner.knowledge.questions import OF_EACH_KIND, RELATED, Survey, lexicon_with
from miner.knowledge.sample import MOST_CHARACTERS, Sample, anchors_to, counted_links, sample_version
from miner.mentions.check import Wanted, search
from miner.mentions.holders import QUICKEST_BATCH, possible_names
from miner.mentions.phrases import Lexicon, Targets
from miner.mentions.search import reader_for
from miner.numbers import batches
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus
from miner.pages.documents import read_links
from miner.pages.scope import Scope, Titles
from miner.records import Document
from miner.traces.demand import PAIR, merge_pairs
from miner.wikitext.bulk import normal_titles
from miner.wikitext.links import category_names
from miner.wikitext.markup import without_inert_parts

log = logging.getLogger(__name__)

SAMPLE_SHARE = SURVEY_SHARE = 0.25
"""Of the budget."""
FEWEST_SAMPLED = 200
"""Nothing is judged by fewer articles: the wiki would seem to have no habits, and every mention would pass."""
WITH_REDIRECTS, FEW_PAIRS = 3, 250
"""Of many pairs, only each source's most wanted targets are looked for under their redirects too."""
CATEGORIES_READ = 2
FEW_TARGETS, LINKING_PAGES = 20, 5
"""For so few targets that no name finds, some pages that link each are read for the words that they use."""


class LargeWiki:
    is_whole = False

    def __init__(self, pages: LivePages, sample_articles: int, scan_articles: int) -> None:
        self.site, self._wiki = pages.site, pages.wiki
        self._pages, self._catalogue, self._cache = pages, pages.catalogue, pages.cache
        self._sample_articles, self._scanner = sample_articles, Scanner(pages, scan_articles)
        self._reader = reader_for(rules_for(self.site.language))
        self._more_links: list[pl.DataFrame] = []
        self._surveys_left = int(SURVEY_SHARE * pages.wiki.budget.limits.max_requests)
        log.info("Reading as much of the wiki as the list needs, within a budget of %s", pages.wiki.budget)

    @cached_property
    def sample(self) -> Sample:
        """The same random articles on any day. Once it has them all, it is kept until a run finds one changed."""
        samples, key = self._pages.samples, digest([sample_version(self.site), self._sample_articles])
        if (name := self._cache.get("sample", [key]).get(key)) and is_intact(samples.root / name / "sample"):
            return Sample.load(samples.root / name / "sample")
        entries, is_complete = self._drawn()
        name = digest([key, [(entry.title, entry.sha1) for entry in entries]])

        def learn(folder: Path) -> None:
            folder.mkdir()
            Sample.of(self.site, [it.length for it in entries], lambda row: self._document(entries[row])).save(folder)

        samples.keep_only(name)
        self._cache.put("sampled", {"": {entry.title: entry.sha1 for entry in entries}})
        folder = samples.derived(name, "sample", learn)
        self._cache.put("sample", {key: is_complete and name})
        return Sample.load(folder)

    def sift(self, documents: Sequence[Document], wanted: Wanted) -> Wanted:
        """Only a few wanted pairs in a hundred have a mention."""
        pairs, open_ended = wanted.pairs.drop_nulls("target"), wanted.pairs.filter(pl.col("target").is_null())
        if len(open_ended):
            guesses = self._guesses([it for it in documents if it.title in open_ended["source"]], wanted)
            pairs = pl.concat([pairs, open_ended.drop("target").join(guesses, "source")], how="diagonal")
        named = self._named(documents, pairs)
        nameless = set(pairs["target"]) - set(named.filter(~pl.col("rare"))["target"])
        if nameless and pairs["target"].n_unique() <= FEW_TARGETS and self._read_backlinks(nameless):
            named = self._named(documents, pairs)
        found = self._catalogue.look_up(set(named["target"]), redirects=True, text=True)
        own = {title: entry.title for title, entry in found.items() if entry}
        named = named.drop("rare").with_columns(
            pl.col("target").replace_strict(own, default=None, return_dtype=pl.String)
        )
        named = named.filter(
            pl.col("target").is_not_null() if wanted.among is None else pl.col("target").is_in(list(wanted.among))
        )
        self._scanner.note_read(open_ended["source"].to_list())
        return Wanted(merge_pairs(named) if "demand" in named else named.unique(PAIR, maintain_order=True))

    def lexicon(self, wanted: Wanted) -> Lexicon:
        return self._lexicon(self._pages.corpus(wanted.pairs["target"].drop_nulls().unique()))

    def article_titles(self, titles: pl.Series) -> pl.Series:
        return self._pages.article_titles(titles, WEEK)

    def linked_phrases(self, phrases: pl.Series) -> pl.DataFrame:
        return self.sample.linked_phrases(phrases)

    def survey(self, mentions: pl.DataFrame, links: pl.DataFrame) -> Survey:
        """One request for each, until their share of the budget is used. Remembered answers use it too, so that a
        repeated command gives the same scores."""
        asked = mentions.select("anchor", "target").unique(maintain_order=True).head(self._surveys_left).rows()
        self._surveys_left -= len(asked)
        keys = {(words, target): f"{words}|{target}" for words, target in asked}
        known, left, self._surveys_left = self._cache.get("survey", keys.values()), self._surveys_left, 0
        with lists.optional("the wiki's search"):
            for question in (question for question, key in keys.items() if key not in known):
                known[keys[question]] = answer = lists.survey(self._wiki, *question)
                self._cache.put("survey", {keys[question]: answer})
            self._surveys_left = left
        linked = {source: set(titles) for source, titles in links.group_by("source").agg("title").iter_rows()}
        found = np.full((len(mentions), len(Survey._fields)), np.nan)
        for row, (source, words, target) in enumerate(mentions.select("source", "anchor", "target").iter_rows()):
            holders, backlinks = known.get(f"{words}|{target}", (None, []))
            # The source itself holds the words, so a search that finds none is not kept up to date.
            if holders:
                found[row] = len(backlinks), holders, len(linked.get(source, set()).intersection(backlinks))
        return Survey(*found.T)

    def related(self, documents: Sequence[Document], among: Titles | None, *, as_targets: bool) -> pl.DataFrame:
        titles, links = [it.title for it in documents], read_links(self.site, documents).to_articles
        known: dict[str, list[list[str]]] = self._cache.get("related", titles, WEEK)
        linking = {} if as_targets else lists.backlinks(self._wiki, titles, requests=4)
        pairs = []
        for row, document in enumerate(documents):
            if (title := document.title) not in known:
                filed = category_names(self.site, without_inert_parts(document.text))[:CATEGORIES_READ]
                known[title] = [lists.similar(self._wiki, title), lists.in_small_categories(self._wiki, filed)]
                self._cache.put("related", {title: known[title]})
            linked = links.filter(row=row)["title"].unique(maintain_order=True).to_list()
            for kind in (linked if as_targets else linking.get(title, []), *known[title]):
                new = (it for it in kind if it != title and (as_targets or it not in linked))
                pairs += [
                    (title, it) for it in islice((it for it in new if among is None or it in among), OF_EACH_KIND)
                ]
        self._scanner.note_read(titles)
        found = pl.DataFrame(pairs, RELATED, orient="row")
        return (
            found.with_columns(article=self.article_titles(found["article"])).drop_nulls().unique(maintain_order=True)
        )

    def to_scan(self, scope: Scope) -> pl.DataFrame:
        return self._scanner.todays(scope)

    def _drawn(self) -> tuple[list[Entry], bool]:
        """The articles that the budget allows, with their texts, and whether those are all."""
        coming, fetched = self._random_batches(), list[Entry]()
        while len(fetched) < FEWEST_SAMPLED and (batch := next(coming, None)) is not None:
            fetched += batch
        with self._wiki.budget.at_most(SAMPLE_SHARE):
            for batch in coming:
                fetched += batch
            return fetched, True
        log.warning(
            "The budget leaves the sample at %s articles. Scores move a little as it grows", f"{len(fetched):,}"
        )
        return fetched, False

    def _random_batches(self) -> Iterator[list[Entry]]:
        """Their size is the same for any login, so that the sample ends at the same article."""
        entries, size = islice(self._catalogue.at_random(), self._sample_articles), 0
        while size < MOST_CHARACTERS and (batch := list(islice(entries, BATCH))):
            yield list(filter(None, self._catalogue.look_up([it.title for it in batch], text=True).values()))
            size += sum(entry.length for entry in batch)

    def _document(self, entry: Entry) -> Document:
        return Document(entry.title, self._catalogue.text(entry))

    def _guesses(self, documents: Sequence[Document], wanted: Wanted) -> pl.DataFrame:
        """Pairs whose target is an existing article."""
        if wanted.among is not None and len(wanted.among) <= FEW_PAIRS:
            pairs = [(document.title, target) for document in documents for target in sorted(wanted.among)]
            return pl.DataFrame(pairs, dict.fromkeys(PAIR, pl.String), orient="row")
        guesses = pl.concat(guessed_titles(self.site, self.sample, self._reader, it, wanted.among) for it in documents)
        return guesses.filter(self.article_titles(guesses["target"]).is_not_null())

    def _named(self, documents: Sequence[Document], pairs: pl.DataFrame) -> pl.DataFrame:
        """Those whose source names the target in its prose without linking it. No target is fetched to tell.

        They are `rare` if it does so only in words that seldom mean the target.
        """
        pairs = pairs.with_columns(target=normal_titles(self.site, pairs["target"]))
        first = pairs.filter((pl.int_range(pl.len()).over("source") < WITH_REDIRECTS) | (len(pairs) <= FEW_PAIRS))
        known = self._catalogue.look_up(set(first["target"]), redirects=True, max_age=WEEK * (len(pairs) > FEW_PAIRS))
        names = {name for entry in known.values() if entry for name in entry.names}
        guessed: Entries = {title: Entry(title) for title in set(pairs["target"]) - names - known.keys()}
        outline = build_corpus(self.site, as_pages(guessed | known, None))
        lexicon, titles = self._lexicon(outline), pl.Series([document.title for document in documents])
        pairs = pairs.with_columns(page=outline.ids(pairs["target"]))
        maybe = possible_names(lexicon, [document.text for document in documents])
        maybe = maybe.select(page="target", source=titles.gather(maybe["row"]))
        pairs = pairs.join(maybe, ["source", "page"], "semi", maintain_order="left")
        if not (documents := [document for document in documents if document.title in pairs["source"]]):
            return pairs.drop("page").with_columns(rare=False)
        parts = batches([len(document.text) for document in documents], QUICKEST_BATCH)
        hits = pl.concat(_hits(lexicon, documents[part], pairs) for part in parts)
        return pairs.join(hits.group_by("source", "page").min(), ["source", "page"], maintain_order="left").drop("page")

    def _read_backlinks(self, targets: set[str]) -> bool:
        known: dict[str, list[str]] = self._cache.get("backlinks", targets)
        fetched = lists.backlinks(self._wiki, sorted(targets - known.keys()), requests=4)
        self._cache.put("backlinks", fetched)
        titles = {title for linking in (known | fetched).values() for title in linking[:LINKING_PAGES]}
        entries = filter(None, self._catalogue.look_up(titles, text=True, max_age=WEEK).values())
        links = read_links(self.site, list(map(self._document, entries))).to_articles
        self._more_links.append(counted_links(links.filter(pl.col("title").is_in(list(targets)))))
        return bool(len(self._more_links[-1]))

    def _lexicon(self, corpus: Corpus) -> Lexicon:
        sample, links = self.sample, self.sample.links
        if self._more_links:  # A page may be counted in both.
            links = pl.concat([links, *self._more_links]).sort("count", descending=True, maintain_order=True)
            links = links.unique(["anchor", "title"], keep="first", maintain_order=True)
        return lexicon_with(Targets(corpus, self._reader), anchors_to(corpus, links), sample, int(sample.lengths.sum()))


def _hits(lexicon: Lexicon, documents: Sequence[Document], pairs: pl.DataFrame) -> pl.DataFrame:
    hits, titles = search(lexicon, documents, Wanted(pairs)).hits, pl.Series([it.title for it in documents])
    rare = pl.Series([not lexicon.fits[fit].phrase.established for fit in hits["fit"]], dtype=pl.Boolean)
    return hits.select(rare=rare, page="target", source=titles.gather(hits["text"]))
