"""Keeps a link whose words are not there yet in step with its two articles, as the wiki now shows them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import permutations

import polars as pl

from bot.mining import Miner
from bot.venues.see_also import Customs
from bot.venues.userscript.place import line_fingerprint
from bot.verdicts.quotes import with_ties
from config.messages import message
from miner.mentions.check import Wanted, relocate
from miner.mentions.people import may_be_posted
from miner.mentions.record import mention_at
from miner.mentions.ties import Said, in_words, said_of
from miner.numbers import evenly
from miner.records import Document, Mention, Pair
from miner.traces.evidence import explain
from miner.wikitext.links import category_names, linked_titles
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import paragraphs
from miner.wikitext.site import Site
from storage.records import Proposal

READ_FOR_CUSTOMS, FETCHED_FOR_CUSTOMS = 4000, 300
SAME_PARAGRAPH = 0.6


class Wordless:
    def __init__(self, miner: Miner) -> None:
        self._miner, self._pages, self._site = miner, miner.pages, miner.pages.site

    @cached_property
    def _customs(self) -> Customs:
        if corpus := self._pages.whole():
            return Customs.learn(self._site, map(corpus.text, evenly(len(corpus.lengths), READ_FOR_CUSTOMS).tolist()))
        documents = self._pages.documents(list(self._miner.ranker.knowledge.sample.titles[:FETCHED_FOR_CUSTOMS]))
        return Customs.learn(self._site, (one.text for one in documents.values()))

    def placed(self, text: str, proposal: Proposal) -> Proposal:
        """At the same paragraph, wherever it now stands. If it has gone, at the nearest, in its section if possible."""
        prose, old = read_prose(self._site, text), proposal.suggestion.mention

        def fit(place: Mention) -> tuple[float, bool, int]:
            likeness = SequenceMatcher(a=old.context, b=place.context).ratio()
            opens_alike = proposal.place and line_fingerprint(text, place.end) == proposal.place
            sameness = likeness if likeness >= SAME_PARAGRAPH else SAME_PARAGRAPH * bool(opens_alike)
            return sameness, place.heading == old.heading, -abs(place.end - old.end)

        places = [mention_at(self._site, prose, end, end, "") for _, end in paragraphs(prose)]
        nowhere = Mention("", len(text), len(text), "", "", (0, 0), 0, "")
        mention = old if old in places else max(places, key=fit, default=nowhere)
        return replace(
            proposal,
            suggestion=replace(proposal.suggestion, mention=mention),
            place=line_fingerprint(text, mention.end) if places else "",
            search="",
            see_also=self._customs.section_in(self._site, prose),
        )

    def tied(self, proposals: Sequence[Proposal], texts: Mapping[str, str]) -> Iterator[Proposal]:
        """With the target's sentence, and the reasons that still hold. The texts are those of both articles."""
        site, documents = self._site, {title: Document(title, text) for title, text in texts.items()}
        proposals = [one for one in proposals if one.pair.source in documents]
        pairs = pl.DataFrame([one.pair for one in proposals], dict.fromkeys(Pair._fields, pl.String), orient="row")
        lexicon = self._miner.ranker.knowledge.lexicon(Wanted(pairs.select(source="target", target="source")))
        said = said_of(
            lexicon, [documents[title] for title in pairs["target"]], list(map(site.subject, pairs["source"]))
        )
        pairs = pairs.with_columns(
            is_connected=pl.Series(map(any, said), dtype=pl.Boolean),
            scanned=pl.Series((not one.suggestion.readers for one in proposals), dtype=pl.Boolean),
        )
        safe = may_be_posted(site, pairs, lambda titles: {it: documents[it] for it in titles}, self._pages.categories)
        for one, words, is_safe in zip(proposals, said, safe, strict=True):
            old, new = one.suggestion, replace(one, ties=_ties(site, one, words, texts))
            why = with_ties(explain(old.evidence, old.target, site.language).why, new)
            suggestion = replace(old, why=why, quote=words.sentence)
            yield replace(new, suggestion=suggestion, unconnected=one.needs_words and not is_safe)


def new_mention(site: Site, text: str, proposal: Proposal) -> Mention | None:
    """The target's title, if the source has come to hold it where it could be linked."""
    source, target = proposal.pair
    spellings = (words for words in dict.fromkeys([target, target[0].lower() + target[1:]]) if words in text)
    return next(filter(None, (relocate(site, source, text, target, words) for words in spellings)), None)


def _ties(site: Site, proposal: Proposal, said: Said, texts: Mapping[str, str]) -> str:
    """Of the categories and links that the two share, those that the miner chose to name."""
    (source, target), why = proposal.pair, proposal.suggestion.why

    def was_told(key: str, *titles: str) -> bool:
        return message(site.language, f"evidence.{key}", *titles) in why

    filed = set(category_names(site, texts[source])).intersection(category_names(site, texts[target]))
    linked = [it for it in linked_titles(site, texts[source]) & linked_titles(site, texts[target]) if it in why]
    links = [it for two in permutations(linked, 2) if was_told("same_links", *two) for it in two]
    links = links or [it for it in linked if was_told("same_link", it)]
    ties = in_words(site.language, target, said, sorted(it for it in filed if was_told("same_category", it)), links)
    return f"{ties} {message(site.language, 'evidence.orphan', target)}" if was_told("orphan", target) else ties
