"""Says why one pair is or is not suggested, by taking it through the same stages as `suggest`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from config.settings import Settings
from miner.mentions.check import MOST_TRIES, Wanted, check, describe_all, search
from miner.mentions.phrases import Lexicon, Targets
from miner.mentions.rejections import Rejection
from miner.pages.corpus import Pages
from miner.pages.scope import Scope
from miner.ranking import learned
from miner.ranking.rank import Ranker
from miner.records import Pair
from miner.suggest import resolved
from miner.traces.demand import EVIDENCE, PAIR, Demand
from miner.traces.evidence import explain
from miner.traces.privacy import only_articles
from miner.wikitext.prose import decode_in_place
from miner.wikitext.site import HOW_TO_ADD_A_NAMESPACE

MOST_PHRASES_SHOWN, MOST_INFLUENCES = 8, 3
ANSWERS = {"sense": "the right sense", "span": "the whole words", "need": "a link that readers need"}


class Fact(NamedTuple):
    topic: str
    text: str


class Explanation(NamedTuple):
    pair: Pair
    """By the articles' own titles."""
    outcome: str
    facts: list[Fact]


def explain_pair(pair: Pair, demand: Demand, pages: Pages, settings: Settings, scope: Scope) -> Explanation:
    titles = pages.article_titles(pl.Series(pair))
    if missing := [title for title, own in zip(pair, titles, strict=True) if own is None]:
        hints = [] if pages.site.is_article(missing[0]) else [Fact("Try", HOW_TO_ADD_A_NAMESPACE)]
        return Explanation(pair, f"Not suggested: there is no article called {missing[0]!r}.", hints)
    pair = Pair(*titles)
    if pair.source == pair.target or pages.site.main_page in pair:
        cause = "both titles lead to one article" if pair.source == pair.target else "the main page is left alone"
        return Explanation(pair, f"Not suggested: {cause}.", [])
    frame = pl.DataFrame([pair], PAIR, orient="row")
    corpus = pages.corpus(frame)
    source, target = corpus.ids(titles).tolist()
    if corpus.links[source, target] or pages.linked([pair]):
        how = "in its text" if corpus.links[source, target] else "through a template"
        return Explanation(pair, f"Not suggested: the source links the target already, {how}.", [])

    of_source = demand.pairs.filter(pl.col("source").is_in([pair.source, *pages.redirects_to([pair.source])]))
    of_source = resolved(of_source, corpus)
    wanted = only_articles(of_source.filter(target_id=target), [], pages.article_titles)
    evidence = {name: value for row in wanted.to_dicts() for name in EVIDENCE if (value := row[name])}
    facts = [Fact("Demand", explain(evidence, pair.target, "en").why or "No trace shows that readers want it.")]
    ranker = Ranker(corpus, demand.traffic, settings)
    scan = Wanted(np.array([source], np.int32), np.array([target], np.int32))
    mentions, cause = _mentions(ranker, scan, lists_and_tables=settings.lists_and_tables)
    if not cause:
        looked_for = (Wanted.of(wanted), Wanted.of(of_source)) if len(wanted) else (scan, Wanted(scan.sources))
        scores, cause = _score(ranker, *looked_for, settings)
        mentions += scores
    always = scope.always_scanned()
    if not cause and scope.keep(frame).is_empty():
        cause = "it lies outside the articles that --source, --target and their like choose"
    if not cause and not (len(wanted) or demand.scan or (always and len(always.keep(frame)))):
        cause = "no trace wants it. With --scan, or with --source naming the article, it would be"
    outcome = f"Not suggested: {cause}." if cause else "Suggested, if --limit and the cap for each article leave room."
    return Explanation(pair, outcome, facts + mentions)


def _mentions(ranker: Ranker, wanted: Wanted, *, lists_and_tables: bool) -> tuple[list[Fact], str]:
    """Each mention with the rules that it breaks, and why none will do, if so."""
    corpus = ranker.corpus
    lexicon = Lexicon.of(Targets(corpus), wanted.targets, rare=True)
    rows = check(lexicon, next(search(lexicon, wanted)), set(Rejection), MOST_TRIES)
    if rows.is_empty():
        if len(lexicon.hits(lexicon.reader.read([decode_in_place(corpus.text(wanted.sources[0]))]))):
            advice = Fact("Try", "lists_and_tables = true allows mentions in lists and tables.")
            cause = "the target is named only outside running text, as in a heading, list, table, template or link"
            return [] if lists_and_tables else [advice], cause
        phrases = ", ".join(map(repr, lexicon.phrases["text"].head(MOST_PHRASES_SHOWN)))
        return [Fact("Looked for", phrases)], "the source never mentions the target"
    facts, any_passes = [], False
    for names, mention in zip(rows["rejections"], describe_all(corpus, rows), strict=True):
        rejections = [Rejection[name] for name in names.split()]
        any_passes |= ranker.tolerated.issuperset(rejections)
        facts.append(Fact("Mention", "{}⟦{}⟧{}".format(*mention.around)))
        facts += [
            Fact("", f"{'A doubt' if rule in ranker.tolerated else 'Rejected'} ({rule.name.lower()}): {rule.value}.")
            for rule in rejections
        ]
    return facts, "" if any_passes else "the style rules reject every mention"


def _score(ranker: Ranker, wanted: Wanted, others: Wanted, settings: Settings) -> tuple[list[Fact], str]:
    """`others` is all that `suggest` would look for in the source."""
    best = ranker.candidates(wanted)
    if best.is_empty():
        rule = "where paths are the only evidence, this ranker takes only sources in their second half"
        return [], "the style rules reject every mention" if ranker.is_learned else rule
    row = (ranker.reread(best) if len(best.filter(ranker.worth_rereading)) else best).row(0, named=True)
    facts = [Fact("Score", f"{row['score']:.2f} by the {settings.ranker} ranker, for “{row['anchor']}”")]
    if "sense" in row:
        facts += _reasons(ranker, wanted, row)
    if settings.limit and row["score"] < ranker.least_score:
        return facts, f"its confidence is under least_confidence, which is {ranker.least_score}"
    if ranker.is_learned:
        rivals = ranker.candidates(others)
        rivals = rivals.filter(pl.col("start") < row["end"], pl.col("end") > row["start"])
        if len(rivals) and row["target"] not in rivals["target"]:
            return facts, f"a surer link, to {rivals['target'][0]}, takes the same words"
    return facts, ""


def _reasons(ranker: Ranker, wanted: Wanted, row: dict[str, float]) -> Iterator[Fact]:
    yield Fact("Chances", ", ".join(f"{words} {expit(row[question]):.2f}" for question, words in ANSWERS.items()))
    if described := ranker.describe(wanted):
        signals = described.signals.filter(described.mentions["start"] == row["start"])
        influences = learned.influences(signals, ranker.weights)
        strongest = sorted(influences, key=lambda group: -abs(influences[group]))[:MOST_INFLUENCES]
        yield Fact("Moved most by", "; ".join(f"{group} ({influences[group]:+.2f})" for group in strongest))
