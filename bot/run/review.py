"""Checks proposals against the live articles, and decides what has become of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bot.venues.userscript.place import fingerprint
from bot.venues.worklist.marks import Verdict
from bot.venues.worklist.never import NeverList
from bot.wiki import articles
from bot.wiki.articles import Article
from bot.wiki.client import Revision, Wiki
from bot.wiki.history import versions
from miner.mentions.check import relocate
from miner.pages.corpus import Pages
from miner.records import Pair
from miner.wikitext.links import linked_titles
from storage.records import Key, Proposal, Status, now
from storage.wiki import WikiStore

GONE = "the article has gone"
VERSIONS_SEARCHED = 20
"""How far back to look for a link that was added and removed between two runs."""


@dataclass(frozen=True)
class _Case:
    """A proposal under its pages' present titles."""

    proposal: Proposal
    source: Article
    retitled: bool
    verdict: Verdict | None


class _Text:
    """An article's text, and what is worked out from it once for all of its proposals."""

    def __init__(self, wiki: Wiki, page: Revision) -> None:
        self._wiki = wiki
        self.page = page
        self._linked_since: dict[int, set[str]] = {}

    @cached_property
    def links(self) -> set[str]:
        return linked_titles(self._wiki.site, self.page.text)

    def linked_since(self, revision: int) -> set[str]:
        if revision not in self._linked_since:
            history = versions(self._wiki, self.page, since=revision + 1, most=VERSIONS_SEARCHED)
            self._linked_since[revision] = {
                title for old in history for title in linked_titles(self._wiki.site, old.text)
            }
        return self._linked_since[revision]


class Reviewer:
    def __init__(self, wiki: Wiki, live: Pages, store: WikiStore, never: NeverList) -> None:
        self._wiki = wiki
        self._live = live
        self._store = store
        self.never = never

    def review(self, proposals: Sequence[Proposal], verdicts: Mapping[Key, Verdict]) -> list[Proposal]:
        """Each proposal as it stands now, in the same order. A link outranks a mark, and a mark outranks expiry."""
        titles = {
            page: title for proposal in proposals for page, title in zip(proposal.key, proposal.pair, strict=True)
        }
        found = articles.by_id(self._wiki, titles)
        results: dict[Key, Proposal] = {}
        cases = []
        for proposal in proposals:
            source, target = found.get(proposal.key.source), found.get(proposal.key.target)
            if source and target and source != target and not target.disambiguates:
                cases.append(self._case(proposal, source, target, verdicts.get(proposal.key)))
            else:
                fault = "the target is no longer an article of its own" if source else GONE
                results[proposal.key] = _closed(proposal, verdicts.get(proposal.key), fault)

        linked = self._live.linked([case.proposal.pair for case in cases])
        to_read = []
        for case in cases:
            proposal = case.proposal
            if proposal.pair in linked:
                results[proposal.key] = _with_link(case)
            elif case.retitled or proposal.revision != case.source.revision or _had_link(proposal):
                to_read.append(case)
            else:
                results[proposal.key] = self._without_link(case)
        results |= {proposal.key: proposal for proposal in self._by_text(to_read)}
        return [results[proposal.key] for proposal in proposals]

    def _case(self, proposal: Proposal, source: Article, target: Article, verdict: Verdict | None) -> _Case:
        pair = Pair(source.title, target.title)
        if pair == proposal.pair:
            return _Case(proposal, source, False, verdict)
        merged = Key(source.id, target.id) != proposal.key
        if merged and pair in self._store.pairs_from([pair.source]):
            proposal = _closed(proposal, verdict, "its pages were merged into a pair that was already proposed")
        suggestion = replace(proposal.suggestion, source=pair.source, target=pair.target)
        return _Case(replace(proposal, suggestion=suggestion), source, True, verdict)

    def _by_text(self, cases: Sequence[_Case]) -> Iterator[Proposal]:
        by_source: dict[str, list[_Case]] = {}
        for case in cases:
            by_source.setdefault(case.source.title, []).append(case)
        spellings = articles.spellings(self._wiki, {case.proposal.pair.target for case in cases})
        for batch in self._wiki.batches(by_source):
            pages = self._wiki.read(batch)
            for title in batch:
                text = _Text(self._wiki, pages[title]) if title in pages else None
                for case in by_source[title]:
                    if text:
                        yield self._in_text(case, text, spellings[case.proposal.pair.target])
                    else:
                        yield _closed(case.proposal, case.verdict, GONE)

    def _in_text(self, case: _Case, text: _Text, target_names: set[str]) -> Proposal:
        # The link table can lag behind the text.
        if target_names & text.links:
            return _with_link(case)
        proposal = case.proposal
        if _had_link(proposal):
            return _reverted(proposal)
        unseen_versions = proposal.revision not in (0, case.source.previous_revision, text.page.id)
        if proposal.status == Status.POSTED and unseen_versions and target_names & text.linked_since(proposal.revision):
            return _judged(proposal, case.verdict) if case.verdict and not case.verdict.done else _reverted(proposal)
        proposal = replace(self._without_link(case), revision=text.page.id)
        return self._placed(proposal, text.page.text) if proposal.is_open else proposal

    def _without_link(self, case: _Case) -> Proposal:
        proposal = case.proposal
        if case.verdict or self.never.forbids(*proposal.pair, proposal.suggestion.mention.anchor):
            return _closed(proposal, case.verdict, "it is on the never-suggest list")
        return proposal

    def _placed(self, proposal: Proposal, text: str) -> Proposal:
        source, target = proposal.pair
        old = proposal.suggestion.mention
        mention = relocate(self._wiki.site, source, text, target, old.anchor, old.context)
        if not mention:
            return _changed(proposal, Status.EXPIRED, "the mention has gone")
        place = fingerprint(text, mention.start, mention.end)
        return replace(proposal, suggestion=replace(proposal.suggestion, mention=mention), place=place)


def _had_link(proposal: Proposal) -> bool:
    return proposal.status == Status.ACCEPTED and proposal.linked_at is not None


def _with_link(case: _Case) -> Proposal:
    proposal = case.proposal
    if proposal.status == Status.QUEUED:
        return _changed(proposal, Status.EXPIRED, "it was linked before it was posted")
    if _had_link(proposal) or proposal.status in (Status.DECLINED, Status.EXPIRED):
        return proposal
    if proposal.is_open and case.verdict and case.verdict.done:
        proposal = _judged(proposal, case.verdict)
    elif proposal.status != Status.ACCEPTED:
        proposal = _changed(proposal, Status.ACCEPTED, "")
    return replace(proposal, linked_at=now())


def _closed(proposal: Proposal, verdict: Verdict | None, fault: str) -> Proposal:
    """By its mark if it has one, or else for the fault."""
    if not proposal.is_open:
        return proposal
    return _judged(proposal, verdict) if verdict else _changed(proposal, Status.EXPIRED, fault)


def _reverted(proposal: Proposal) -> Proposal:
    return _changed(proposal, Status.REVERTED, "the link was removed")


def _judged(proposal: Proposal, verdict: Verdict) -> Proposal:
    return _changed(proposal, Status.ACCEPTED if verdict.done else Status.DECLINED, verdict.reason, verdict.user)


def _changed(proposal: Proposal, status: Status, reason: str, user: str = "") -> Proposal:
    return replace(proposal, status=status, reason=reason, changed_by=user, retry_at=None)
