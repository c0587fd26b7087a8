"""What two articles' own texts show to connect them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from config.messages import message
from miner.mentions.phrases import Lexicon
from miner.mentions.record import sentence_at
from miner.mentions.targets import Origin
from miner.numbers import batches
from miner.pages.columns import pair_key
from miner.pages.documents import read_links
from miner.records import Document
from miner.wikitext.links import LINK
from miner.wikitext.prose import LINK as IN_A_LINK
from miner.wikitext.prose import read_prose


class Said(NamedTuple):
    """What a page says of a subject."""

    links: bool = False
    sentence: str = ""
    """The first that links it, or else that has its title or a redirect. Empty if the running text has neither."""


def said_of(lexicon: Lexicon, pages: Sequence[Document], subjects: Sequence[str]) -> list[Said]:
    """For each page and its subject. A subject that the lexicon lacks, such as a draft, counts only if it is linked."""
    asked: dict[str, tuple[Document, set[str]]] = {}
    for page, subject in zip(pages, subjects, strict=True):
        asked.setdefault(page.title, (page, set()))[1].add(subject)
    questions, found = list(asked.values()), dict[tuple[str, str], Said]()
    for part in batches([len(page.text) for page, _ in questions]):
        found |= _said(lexicon, questions[part])
    return [found.get((page.title, subject), Said()) for page, subject in zip(pages, subjects, strict=True)]


def _said(lexicon: Lexicon, asked: list[tuple[Document, set[str]]]) -> Iterator[tuple[tuple[str, str], Said]]:
    corpus, site, pages = lexicon.corpus, lexicon.corpus.site, [page for page, _ in asked]
    wanted = pl.DataFrame(
        [(row, it) for row, (_, all_) in enumerate(asked) for it in all_], ["row", "own"], orient="row"
    )
    keys = pair_key(wanted["row"].to_numpy(), corpus.ids(wanted["own"]))
    links = read_links(site, pages).to_articles
    links = links.select(pl.col("row").cast(pl.Int64), "title", own=corpus.article_titles(links["title"]))
    links = links.with_columns(pl.col("own").fill_null(pl.col("title"))).join(wanted, ["row", "own"])
    prose = [read_prose(site, page.text, plain=page.links is not None) for page in pages]
    words = lexicon.reader.read([it.mask for it in prose])
    hits = lexicon.hits(words, lambda texts, targets: np.isin(pair_key(texts, targets), keys))
    places = {
        (row, corpus.titles[page]): (start, end)
        for row, page, start, end, fit in hits.select("text", "target", "start", "end", "fit").reverse().iter_rows()
        if lexicon.fits[fit].phrase.origin <= Origin.REDIRECT
    }
    for (row,), own in links.group_by("row"):
        subjects = dict(own.select("title", "own").iter_rows())
        for link in reversed(list(LINK.finditer(pages[row].text))):
            if prose[row].mask[link.start()] == IN_A_LINK and (subject := subjects.get(site.title(link[1]))):
                places[row, subject] = link.span()
    linked = set(links.select("row", "own").iter_rows())
    for row, subject in linked | places.keys():
        sentence = sentence_at(site, prose[row], *places[row, subject]) if (row, subject) in places else ""
        yield (pages[row].title, subject), Said((row, subject) in linked, sentence)


def in_words(language: str, target: str, said: Said, categories: Sequence[str], links: Sequence[str]) -> str:
    """Why a source and this target belong together, given the categories and the links that they share."""
    ties = []
    if any(said):
        ties.append(message(language, "evidence.links_back" if said.links else "evidence.names_back", target))
    if categories:
        ties.append(message(language, "evidence.same_category", categories[0]))
    if links:
        ties.append(message(language, "evidence.same_links" if links[1:] else "evidence.same_link", *links[:2]))
    return " ".join(ties) or message(language, "evidence.alike")
