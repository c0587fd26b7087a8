"""The phrases that name each article (its title, its redirects and the wiki's anchor texts), and where they stand."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import compress
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from config.rules import rules_for
from miner.mentions.inflection import Inflection, ShownEndings
from miner.mentions.search import PhraseTable, Places, WordReader, Words, chained, distinct
from miner.mentions.spelling import Fit, Speller
from miner.mentions.targets import LEAST_COUNT, Origin, Phrase, Target
from miner.pages.corpus import Corpus
from miner.wikitext.everyday import everyday
from miner.wikitext.site import Site, split_qualifier

Ids = NDArray[np.int32]
Filter = Callable[[Places, Ids], NDArray[np.bool_]]
"""Takes the numbers of texts and the ids of targets, and says which of those pairs to look for."""

# The first two are the thresholds of West, Paranjape and Leskovec (2015).
LEAST_LINK_PROBABILITY = 0.065
LEAST_SHARE = 0.01
LEAST_FOR_A_RARE_ANCHOR = 0.004
"""Of the articles that hold the words, the share that link the target with them."""
MOST_ANCHORS = 30
MOST_NAMESAKES = 3
LONGEST_ANCHOR = 100
MOST_EXAMPLES = 100_000
"""Links from which endings are learned."""
COUNTS = ("count", "total", "occurrences")


class Targets(dict[int, Target]):
    """A corpus's articles by id, each made when it is first asked for."""

    def __init__(self, corpus: Corpus, reader: WordReader) -> None:
        self.corpus, self.reader = corpus, reader

    @cached_property
    def _redirects(self) -> tuple[Ids, pl.Series, NDArray[np.bool_]]:
        redirects = self.corpus.redirects.sort("id")
        return redirects["id"].to_numpy(), redirects["title"], redirects["to_section"].to_numpy()

    def __missing__(self, page: int) -> Target:
        corpus, (ids, titles, to_section) = self.corpus, self._redirects
        start, end = np.searchsorted(ids, np.array([page, page + 1], ids.dtype)).tolist()
        redirects = titles.slice(start, end - start).to_list()
        to_sections = list(compress(redirects, to_section[start:end]))
        self[page] = Target(corpus.site, corpus.titles[page], partial(corpus.text, page), redirects, to_sections)
        return self[page]


class Lexicon:
    def __init__(self, targets: Targets, phrases: pl.DataFrame, table: PhraseTable) -> None:
        """`phrases` has `target` and the fields of `Phrase`. The table's numbers are its rows."""
        self.corpus, self.targets, self.reader = targets.corpus, targets, targets.reader
        self.phrases, self.table = phrases, table
        self.fits: list[Fit] = []
        self._fit_numbers: dict[int, int] = {}
        """For each phrase and spelling met so far, its place in `fits`, or -1."""

    @classmethod
    def of(cls, targets: Targets, anchors: pl.DataFrame) -> Self:
        """The names of all the targets, and these anchor texts.

        The columns are those of `Corpus.anchors`, `occurrences`, about how many articles hold the words, and `section`.
        """
        corpus, reader = targets.corpus, targets.reader
        names = _names(corpus)
        phrases = _phrases(names, _commonest(anchors))
        phrases = phrases.with_columns(established=_is_established(corpus, phrases))
        conceivable = pl.col("count") >= LEAST_FOR_A_RARE_ANCHOR * pl.col("occurrences")
        phrases = phrases.filter(pl.col("established") | conceivable)
        surnames = _surnames(names, reader.speller).join(phrases, ["target", "text"], "anti", maintain_order="left")
        phrases = pl.concat([phrases, surnames], how="diagonal_relaxed")
        # The names come first and are all kept, so their numbers hold.
        others = [(row, it) for row, name in enumerate(names["text"]) for it in reader.speller.other_spellings(name)]
        forms = _shown_forms(names, anchors, reader.speller.inflection)
        others += [(row, form) for row, some in forms.items() for form in some]
        column = pl.repeat("", len(phrases), eager=True).scatter(list(forms), list(map("\n".join, forms.values())))
        phrases = phrases.with_columns(forms=column)
        spellings = phrases.select("text").with_row_index("number")
        spellings = spellings.vstack(pl.DataFrame(others, spellings.schema, orient="row"))
        return cls(targets, phrases, PhraseTable.of(reader.read, spellings["text"], spellings["number"].to_numpy()))

    def hits(self, words: Words, wanted: Filter | None = None) -> pl.DataFrame:
        """Where the texts name a target, sorted by `text`, `target` and `start`. One target's hits don't overlap.

        `start` and `end` count in the text, `first` and `last` in `words`, and `fit` is a place in `fits`.
        """
        found = self.table.matches(words)
        targets = self.phrases["target"].to_numpy()[found.phrases]
        kept = wanted(words.texts[found.first], targets) if wanted else np.ones(len(targets), np.bool_)
        phrases, first, last, starts, ends = (column[kept] for column in found)
        keys, examples, of_match = distinct(chained(words.spelling(starts, ends), phrases.astype(np.uint64)))
        numbers = self._fitted(keys.tolist(), words.text, phrases[examples], starts[examples], ends[examples])
        fits = [self.fits[number] if number >= 0 else None for number in numbers]
        flaws = np.array([2 * fit.inflected + (not fit.exact_case) if fit else 0 for fit in fits], np.int32)
        hits = pl.DataFrame(
            {
                "text": words.texts[first],
                "target": targets[kept],
                "start": starts + np.array([fit.prefix if fit else 0 for fit in fits], np.int64)[of_match],
                "end": ends,
                "first": first,
                "last": last,
                "fit": np.array(numbers, np.int32)[of_match],
                "origin": self.phrases["origin"].gather(phrases),
                "rare": ~self.phrases["established"].gather(phrases),
                "flaws": flaws[of_match],
            }
        )
        hits = _without_overlaps(hits.filter(pl.col("fit") >= 0), len(words.text))
        return hits.with_columns(pl.col("start", "end") - pl.Series(words.text_starts).gather(hits["text"]))

    def _fitted(self, keys: list[int], text: str, phrases: Places, starts: Places, ends: Places) -> list[int]:
        new = [place for place, key in enumerate(keys) if key not in self._fit_numbers]
        rows = self.phrases[phrases[new]].iter_rows()
        for place, start, end, row in zip(new, starts[new].tolist(), ends[new].tolist(), rows, strict=True):
            target, words, origin, *others = row
            fit = self.reader.speller.fit(self.targets[target], Phrase(words, Origin(origin), *others), text[start:end])
            self._fit_numbers[keys[place]] = len(self.fits) if fit else -1
            self.fits += [fit] if fit else []
        return [self._fit_numbers[key] for key in keys]


def _without_overlaps(hits: pl.DataFrame, size: int) -> pl.DataFrame:
    """Of those that overlap, a title or redirect beats an anchor text, and then the longest wins."""
    offset, length = pl.col("target").cast(pl.Int64) * size, pl.col("end") - pl.col("start")
    apart = offset + pl.col("start") >= (offset + pl.col("end")).cum_max().shift(fill_value=0)
    return (
        hits.sort(offset + pl.col("start"))
        .with_columns(cluster=apart.cum_sum())
        .sort("cluster", "rare", pl.col("origin") == Origin.ANCHOR, -length, "origin", "flaws", "start", "fit")
        .filter(pl.col("cluster").diff().fill_null(1) > 0)
        .sort("text", maintain_order=True)
        .drop("cluster", "rare", "origin", "flaws")
    )


def _names(corpus: Corpus) -> pl.DataFrame:
    titles = pl.DataFrame({"target": np.arange(len(corpus.titles), dtype=np.int32), "title": corpus.titles})
    redirects = corpus.redirects.select(target="id", title="title").sort("title")
    names = pl.concat(
        part.with_columns(origin=pl.lit(origin.value, pl.Int8))
        for origin, part in ((Origin.TITLE, titles), (Origin.REDIRECT, redirects))
    )
    schema = {"text": pl.String, "qualifier": pl.String}
    parts = pl.DataFrame(
        [split_qualifier(corpus.site.bare_title(title)) for title in names["title"]], schema, orient="row"
    )
    names = names.hstack(parts)
    names = names if corpus.site.is_wikipedia else pl.concat([names, _subpage_names(corpus.site, names)])
    return names.drop("title").unique(["target", "text"], keep="first", maintain_order=True)


def _subpage_names(site: Site, names: pl.DataFrame) -> pl.DataFrame:
    """`Engine/Mapgen` is as good as a redirect `Mapgen (engine)`. A part that many pages have, as `/Gallery`, is not.

    Nor is the end of `TCP/IP` or `Scroll left/right`, unless other titles show that the start is a parent.
    """
    parent, leaf, original = pl.col("parent"), pl.col("leaf"), pl.col("original")
    parts = pl.col("text").str.extract_groups(r"^(?<parent>.*\S)/(?<leaf>\pL[^/]+)$").struct.unnest()
    found = names.filter(pl.col("text").str.contains("/")).with_columns(parts).drop_nulls("leaf")
    found = found.with_columns(original=pl.Series([site.translated(it)[0] for it in found["title"]], dtype=pl.String))
    is_parent = parent.is_in(names["text"].implode()) | (leaf.n_unique().over(parent) > 1)
    looks_so = pl.col("text").str.contains(r"^\S+/\p{Lu}\p{Ll}{2}[^/]+$")
    found = found.filter(is_parent | looks_so, original.n_unique().over(leaf.str.to_lowercase()) == 1)
    origin = pl.lit(Origin.REDIRECT.value, pl.Int8)
    return found.with_columns(text=leaf, qualifier=parent.str.to_lowercase(), origin=origin).select(names.columns)


def _shown_forms(names: pl.DataFrame, anchors: pl.DataFrame, inflection: Inflection) -> dict[int, list[str]]:
    """By the row of a name, for those that neither a stemmer nor the dictionary can bend."""
    if inflection.has_stemmer:
        return {}
    links = names.filter(origin=Origin.TITLE.value).join(anchors, "target", maintain_order="left")
    links = links.select(pl.col("text", "anchor").str.to_lowercase()).unique().sort("text", "anchor")
    if not (endings := ShownEndings(links.gather_every(len(links) // MOST_EXAMPLES + 1).iter_rows())):
        return {}
    unknown = ((row, name) for row, name in enumerate(names["text"]) if not inflection.knows(name))
    return {row: forms for row, name in unknown if (forms := endings.forms(name))}


def _surnames(names: pl.DataFrame, speller: Speller) -> pl.DataFrame:
    """As phrases. One that ends many titles would mean none of them, and would multiply the matches."""
    titles = names.filter(origin=Origin.TITLE.value)
    found = titles.select("target", text=pl.Series(map(speller.surname, titles["text"]), dtype=pl.String))
    found = found.filter(pl.col("text") != "", pl.len().over("text") <= MOST_NAMESAKES)
    found = found.with_columns(origin=pl.lit(Origin.SURNAME.value, pl.Int8), qualifier=pl.lit(""))
    return found.with_columns(count=0, total=0, occurrences=0, section=pl.lit(""), established=False)


def _commonest(anchors: pl.DataFrame) -> pl.DataFrame:
    """Each target's commonest anchor texts, with their spellings in different case taken together."""
    anchor = pl.col("anchor")
    return (
        anchors.filter(anchor.str.len_chars().is_between(1, LONGEST_ANCHOR))
        .sort("count", "anchor", descending=[True, False])
        .group_by("target", anchor.str.to_lowercase().alias("small"), maintain_order=True)
        .agg(anchor.first().alias("text"), pl.col("count", "total").sum(), pl.max("occurrences"), pl.first("section"))
        .filter(pl.int_range(pl.len()).over("target") < MOST_ANCHORS)
    )


def _phrases(names: pl.DataFrame, anchors: pl.DataFrame) -> pl.DataFrame:
    counted = names.with_columns(small=pl.col("text").str.to_lowercase()).join(
        anchors.drop("text", "section"), ["target", "small"], "left", maintain_order="left"
    )
    others = anchors.join(names, ["target", "text"], "anti", maintain_order="left")
    others = others.with_columns(origin=pl.lit(Origin.ANCHOR.value, pl.Int8), qualifier=pl.lit(""))
    phrases = pl.concat([counted, others], how="diagonal")
    phrases = phrases.select(
        "target", "text", "origin", "qualifier", pl.col(*COUNTS).fill_null(0), pl.col("section").fill_null("")
    )
    return phrases.with_columns(pl.col("occurrences").clip(pl.col("total")))


def _is_established(corpus: Corpus, phrases: pl.DataFrame) -> pl.Series:
    count, total, is_name = pl.col("count"), pl.col("total"), phrases["origin"] != Origin.ANCHOR
    # "France" is linked to teams and "2005" to seasons, but a mention means the country and the year.
    known = everyday(rules_for(corpus.site.language))
    usual = phrases.select(
        (count >= LEAST_COUNT)
        & (count >= LEAST_SHARE * total)
        & (total >= LEAST_LINK_PROBABILITY * pl.col("occurrences"))
        & ~pl.col("text").str.to_lowercase().is_in([*known.territories, *known.units])
    ).to_series()
    dates = [text for text in phrases["text"].filter(usual & ~is_name) if known.is_date(text)]
    return is_name | (usual & ~phrases["text"].is_in(dates))
