"""Says why one pair is or is not suggested, by taking it through the same stages as `suggest`."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl
from scipy.special import expit

from config.rules import rules_for
from miner.mentions.check import MOST_TRIES, Wanted, check, search
from miner.mentions.people import may_be_posted
from miner.mentions.rejections import Rejection
from miner.pages.corpus import Pages
from miner.pages.documents import read_links, written_by_translate
from miner.pages.scope import Scope
from miner.proposing import edits, named_anywhere
from miner.ranking.classic import ClassicRanker
from miner.ranking.rank import MOST_LIFT, Ranker
from miner.ranking.scorer import FAULTS, influences
from miner.records import Document, Pair
from miner.traces.demand import EVIDENCE, PAIR, Demand, OtherWikis, merge_pairs
from miner.traces.evidence import explain
from miner.traces.privacy import only_articles
from miner.wikitext.site import HOW_TO_ADD_A_NAMESPACE

MOST_PHRASES_SHOWN, MOST_INFLUENCES = 8, 3
NEVER_MENTIONED = "the source never mentions the target"


class Fact(NamedTuple):
    topic: str
    text: str


class Explanation(NamedTuple):
    pair: Pair
    """By the articles' own titles."""
    outcome: str
    facts: list[Fact]


def explain_pair(
    pair: Pair, demand: Demand, pages: Pages, ranker: Ranker | ClassicRanker, scope: Scope, *, has_limit: bool
) -> Explanation:
    document = pages.documents([pair.source]).get(pair.source)
    is_draft = document is None and not pages.site.is_article(pair.source)
    document = next(iter(pages.drafts([pair.source])), None) if is_draft else document
    if not (document and (target := pages.article_titles(pl.Series([pair.target]))[0])):
        missing = pair.target if document else pair.source
        hints = [] if pages.site.is_article(missing) else [Fact("Try", HOW_TO_ADD_A_NAMESPACE)]
        return Explanation(pair, f"Not suggested: there is no article called {missing!r}.", hints)
    pair = Pair(document.title, target)
    if pair.source == pair.target or pages.site.main_page in (*pair, pages.site.translated(pair.source)[0]):
        cause = "both titles lead to one article" if pair.source == pair.target else "the main page is left alone"
        return Explanation(pair, f"Not suggested: {cause}.", [])
    if written_by_translate(pages.site, [document], pages.documents):
        return Explanation(pair, "Not suggested: Translate writes the source, so the link belongs in its original.", [])
    names = [target, *pages.redirects_to([target])]
    in_text = read_links(pages.site, [document]).to_articles["title"].is_in(names).any()
    if in_text or (target in pages.linked_by(document) if is_draft else pages.linked([pair])):
        how = "in its text" if in_text else "through a template"
        return Explanation(pair, f"Not suggested: the source links the target already, {how}.", [])

    of_source = demand.pairs.filter(pl.col("source").is_in([pair.source, *pages.redirects_to([pair.source])]))
    of_source = merge_pairs(only_articles(of_source, PAIR, pages.article_titles))
    wanted, frame = of_source.filter(target=target), pl.DataFrame([pair], PAIR, orient="row")
    evidence = {name: value for row in wanted.to_dicts() for name in EVIDENCE if (value := row[name])}
    facts = [Fact("Demand", explain(evidence, pair.target, "en").why or "No trace shows that readers want it.")]
    mentions, cause = _mentions(ranker, document, Wanted(frame))
    if isinstance(ranker, Ranker) and (scope.unmentioned or (scope.orphans and cause == NEVER_MENTIONED)):
        asked = wanted if len(wanted) else frame
        found = _connection(ranker, document, pages, asked, demand.lenders, has_limit=has_limit)
        if found[0] or cause == NEVER_MENTIONED:
            mentions, cause = found
        else:
            cause = "the source names the target, and --unmentioned takes only those that it doesn't"
    elif cause == NEVER_MENTIONED:
        mentions.append(Fact("Try", "--unmentioned takes pairs whose source doesn't name the target."))
    elif not cause:
        looked_for = (
            (Wanted(wanted), Wanted(of_source)) if len(wanted) else (Wanted(frame), Wanted.anything_in([pair.source]))
        )
        scores, cause = _score(ranker, document, pages, demand, *looked_for, has_limit=has_limit)
        mentions += scores
    always = scope.always_scanned()
    if not (cause or is_draft) and scope.keep(frame).is_empty():
        cause = "it lies outside the articles that --source, --target and their like choose"
    if not (cause or is_draft or len(wanted) or demand.scan or (always and len(always.keep(frame)))):
        cause = "no trace wants it. With --scan, or with --source naming the article, it would be"
    outcome = f"Not suggested: {cause}." if cause else "Suggested, if --limit and the cap for each article leave room."
    return Explanation(pair, outcome, facts + mentions)


def _mentions(ranker: Ranker | ClassicRanker, document: Document, wanted: Wanted) -> tuple[list[Fact], str]:
    """Each mention with the rules that it breaks, and why none will do, if so."""
    knowledge, tolerated = ranker.knowledge, ranker.tolerated if isinstance(ranker, Ranker) else frozenset()
    knowledge.sift([document], wanted)  # A large wiki then also knows the words of the target's backlinks.
    lexicon = knowledge.lexicon(wanted)
    rows = check(search(lexicon, [document], wanted), knowledge, set(Rejection), MOST_TRIES)
    if rows.is_empty():
        [target] = lexicon.corpus.ids(wanted.pairs["target"])
        if target in named_anywhere(lexicon, [document])["target"]:
            advice = Fact("Try", "lists_and_tables = true allows mentions in lists and tables.")
            cause = "the target is named only outside running text, as in a heading, list, table, template or link"
            return [] if rules_for(knowledge.site.language).lists_and_tables else [advice], cause
        phrases = ", ".join(map(repr, lexicon.phrases.filter(target=target)["text"].head(MOST_PHRASES_SHOWN)))
        return [Fact("Looked for", phrases)], NEVER_MENTIONED
    facts, any_passes = [], False
    for names, mention in zip(rows["rejections"], edits(knowledge.site, rows, {document.title: document}), strict=True):
        rejections = [Rejection[name] for name in names.split()]
        any_passes |= tolerated.issuperset(rejections)
        facts.append(Fact("Mention", "{}⟦{}⟧{}".format(*mention.around)))
        facts += [
            Fact("", f"{'A doubt' if rule in tolerated else 'Rejected'} ({rule.name.lower()}): {rule.value}.")
            for rule in rejections
        ]
    return facts, "" if any_passes else "the style rules reject every mention"


def _score(
    ranker: Ranker | ClassicRanker,
    document: Document,
    pages: Pages,
    demand: Demand,
    wanted: Wanted,
    others: Wanted,
    *,
    has_limit: bool,
) -> tuple[list[Fact], str]:
    """`others` is all that `suggest` would look for in the source."""
    if isinstance(ranker, ClassicRanker):
        if (best := ranker.candidates([document], wanted, demand.traffic)).is_empty():
            return [], "where paths are the only evidence, this ranker takes only sources in their second half"
        return [Fact("Score", f"{best['score'][0]:.2f} by the {ranker.name} ranker, for “{best['anchor'][0]}”")], ""
    if (best := ranker.candidates([document], wanted, 0, demand.lenders)).is_empty():
        return [], "the style rules reject every mention"
    if best["score"][0] >= ranker.cut - MOST_LIFT:
        best = ranker.closer(best, lambda titles: pages.documents(titles) | {document.title: document})
    row = best.row(0, named=True)
    facts = [Fact("Score", f"{row['score']:.2f} by the learned ranker, for “{row['anchor']}”"), *_reasons(best)]
    if has_limit and row["score"] < ranker.cut:
        return facts, f"its confidence is under least_confidence, which is {ranker.cut}"
    rivals = ranker.candidates([document], others, 0, demand.lenders).filter(
        pl.col("start") < row["end"], pl.col("end") > row["start"]
    )
    if len(rivals) and row["target"] not in rivals["target"]:
        return facts, f"a surer link, to {rivals['target'][0]}, takes the same words"
    return facts, ""


def _connection(
    ranker: Ranker, document: Document, pages: Pages, pair: pl.DataFrame, lenders: OtherWikis | None, *, has_limit: bool
) -> tuple[list[Fact], str]:
    if (rows := ranker.connections([document], pair, 0, lenders)).is_empty():
        return [], "a hatnote links it, a page is a date or a disambiguation, or its readers only walk through a list"
    row, [place] = rows.row(0, named=True), edits(pages.site, rows, {document.title: document})
    facts = [
        Fact("Score", f"{row['score']:.2f} by the learned ranker, with no words to link"),
        Fact("Ties", " ".join([row["ties"], *(f"“{it}”" for it in [row["quote"]] if it)])),
        Fact("Place", f"Perhaps in {place.heading or 'the lead'}, after: {place.context}"),
    ]
    if not may_be_posted(
        pages.site, rows, lambda it: pages.documents(it) | {document.title: document}, pages.categories, lenders
    )[0]:
        return facts, "a page may be about a living person, and the target neither links nor names the source"
    if has_limit and row["score"] < (cut := ranker.cut_without_words(has_readers=row["demand"] > 0)):
        return facts, f"its confidence is under least_confidence, which is {cut} for such links"
    return facts, ""


def _reasons(best: pl.DataFrame) -> Iterator[Fact]:
    signals = best["signals"].struct.unnest()
    yield Fact("Chances", ", ".join(f"{words} {expit(-signals[fault][0]):.2f}" for fault, words in FAULTS.items()))
    moves = influences(signals)
    strongest = sorted(moves, key=lambda group: -abs(moves[group]))[:MOST_INFLUENCES]
    yield Fact("Moved most by", "; ".join(f"{group} ({moves[group]:+.2f})" for group in strongest))
