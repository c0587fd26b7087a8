"""Looks up on the live wiki the facts by which proposals are judged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bot.venues.never import NeverList
from bot.venues.userscript.place import fingerprint
from bot.verdicts.judge import Facts, judge
from bot.verdicts.marks import Verdict
from bot.wiki import articles
from bot.wiki.client import Revision, Wiki
from bot.wiki.history import versions
from miner.mentions.check import relocate
from miner.pages.corpus import Pages
from miner.records import Pair
from miner.wikitext.links import linked_titles
from storage.records import Key, Proposal, Status, now
from storage.wiki import WikiStore

GONE = Facts(None, obstacle="the article has gone")
VERSIONS_SEARCHED = 20
"""How far back to look for a link that was added and removed between two runs."""


class Checker:
    def __init__(self, wiki: Wiki, live: Pages, store: WikiStore) -> None:
        self.wiki = wiki
        self._live = live
        self._store = store

    def judged(
        self, proposals: Sequence[Proposal], never: NeverList, verdicts: Mapping[Key, Verdict]
    ) -> list[Proposal]:
        """Each proposal as it stands now, in the same order."""
        results = {}
        for proposal, facts in self._facts(proposals):
            if never.forbids(*proposal.pair, proposal.suggestion.mention.anchor):
                facts = replace(facts, obstacle="it is on the never-suggest list")
            results[proposal.key] = judge(proposal, replace(facts, verdict=verdicts.get(proposal.key)), now())
        return [results[proposal.key] for proposal in proposals]

    def _facts(self, proposals: Sequence[Proposal]) -> Iterator[tuple[Proposal, Facts]]:
        """With each proposal under its pages' present titles. Only the articles that have changed are read."""
        titles = {page: title for one in proposals for page, title in zip(one.key, one.pair, strict=True)}
        found = articles.by_id(self.wiki, titles)
        present = []
        for proposal in proposals:
            source, target = found.get(proposal.key.source), found.get(proposal.key.target)
            if not source or not target or source == target or target.disambiguates:
                yield (
                    proposal,
                    Facts(None, obstacle="the target is no longer an article of its own") if source else GONE,
                )
                continue
            pair = Pair(source.title, target.title)
            moved = replace(proposal, suggestion=replace(proposal.suggestion, source=pair.source, target=pair.target))
            merged = pair != proposal.pair and Key(source.id, target.id) != proposal.key
            if merged and pair in self._store.pairs_from([pair.source]):
                yield moved, Facts(None, obstacle="its pages were merged into a pair that was already proposed")
            else:
                present.append((moved, source, pair != proposal.pair or proposal.revision != source.revision))

        linked = self._live.linked([proposal.pair for proposal, _, _ in present])
        to_read: dict[str, list[Proposal]] = {}
        for proposal, source, changed in present:
            if proposal.pair not in linked and (changed or proposal.status == Status.ACCEPTED):
                to_read.setdefault(source.title, []).append(proposal)
            else:
                yield proposal, Facts(proposal.pair in linked)
        names = articles.spellings(self.wiki, {one.pair.target for wanted in to_read.values() for one in wanted})
        for batch in self.wiki.batches(to_read):
            pages = self.wiki.read(batch)
            for proposal in (one for title in batch for one in to_read[title]):
                page = pages.get(proposal.pair.source)
                unseen = proposal.revision not in (0, found[proposal.key.source].previous_revision)
                yield self._in_text(proposal, page, names[proposal.pair.target], unseen) if page else (proposal, GONE)

    def _in_text(self, proposal: Proposal, page: Revision, names: set[str], unseen: bool) -> tuple[Proposal, Facts]:
        """`names` are the target's. `unseen` says that there are versions between the last one checked and this."""
        site, old = self.wiki.site, proposal.suggestion.mention
        if names & linked_titles(site, page.text):  # The link table can lag behind the text.
            return proposal, Facts(linked=True)
        between = versions(self.wiki, page, since=proposal.revision + 1, most=VERSIONS_SEARCHED)
        was_linked = unseen and proposal.is_open and any(names & linked_titles(site, one.text) for one in between)
        mention = relocate(site, proposal.pair.source, page.text, proposal.pair.target, old.anchor, old.context)
        if mention and proposal.is_open:
            place = fingerprint(page.text, mention.start, mention.end)
            proposal = replace(proposal, suggestion=replace(proposal.suggestion, mention=mention), place=place)
        return replace(proposal, revision=page.id), Facts(False, was_linked, "" if mention else "the mention has gone")
