"""Looks up on the live wiki the facts by which proposals are judged."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from bot.venues.never import NeverList
from bot.venues.userscript.place import LINK_MARKUP, fingerprint
from bot.verdicts.judge import WikiFacts, judge
from bot.verdicts.replay import ArticleVersion, after_check, versions_to_search, with_link_history
from bot.wiki import articles
from bot.wiki.client import Revision, Wiki
from bot.wiki.history import Trust, Version, versions, with_texts
from miner.mentions.check import relocate
from miner.pages.corpus import Pages
from miner.wikitext.links import linked_titles
from storage.records import FINAL, Key, Proposal, now


class Checker:
    def __init__(self, wiki: Wiki, live: Pages, never: NeverList, trust: Trust) -> None:
        self.wiki = wiki
        self.never = never
        self._live = live
        self._trust = trust

    def judged(self, proposals: Sequence[Proposal], deleted_pages: Collection[str] = ()) -> list[Proposal]:
        """Each proposal as it stands now, in the same order. Only the articles that have changed are read."""
        latest = {proposal.key: proposal for proposal in proposals if proposal.status not in FINAL}
        found = articles.by_id(
            self.wiki, {page: title for one in latest.values() for page, title in zip(one.key, one.pair, strict=True)}
        )
        redirects = articles.by_title(self.wiki, {one.redirect for one in latest.values()})
        leads_to = {title: article.id for title, article in redirects.items()}
        facts: dict[Key, WikiFacts] = {}
        to_read = []
        for key, old in latest.items():
            source, target = found.get(key.source), found.get(key.target)
            facts[key] = WikiFacts(
                source_gone=not source,
                target_gone=not target or target.disambiguates or target == source,
                redirect_changed=bool(old.redirect and target) and leads_to.get(old.redirect) != (target and target.id),
                list_deleted=old.page in deleted_pages,
            )
            if source and target:
                latest[key] = replace(old, suggestion=replace(old.suggestion, source=source.title, target=target.title))
                if not old.size or old.revision != source.revision or old.pair != latest[key].pair:
                    to_read.append((latest[key], old.revision not in (source.revision, source.previous_revision)))
        latest |= {proposal.key: proposal for proposal in self._with_texts(to_read)}

        unjudged = [one for one in latest.values() if not (one.link or one.decline or one.text_obstacle)]
        in_link_table = self._live.linked([one.pair for one in unjudged if facts[one.key] == WikiFacts()])
        for key, proposal in latest.items():
            barred = self.never.forbids(*proposal.pair, proposal.suggestion.mention.anchor)
            known = replace(facts[key], barred=barred, in_link_table=proposal.pair in in_link_table)
            latest[key] = judge(proposal, known, now())
        return [latest.get(proposal.key, proposal) for proposal in proposals]

    def _with_texts(self, wanted: Sequence[tuple[Proposal, bool]]) -> Iterator[Proposal]:
        """Checks each against its article. Its flag says if edits lie between the last one checked and the latest."""
        names = articles.spellings(self.wiki, {proposal.pair.target for proposal, _ in wanted})
        by_source: dict[str, list[tuple[Proposal, bool]]] = {}
        for proposal, unseen in wanted:
            by_source.setdefault(proposal.pair.source, []).append((proposal, unseen))
        for batch in self.wiki.batches(by_source):
            for title, page in self.wiki.read(batch).items():
                article = _Article(self.wiki, page, self._trust)
                yield from (article.check(one, names[one.pair.target], unseen) for one, unseen in by_source[title])


class _Article:
    """An article's text and history, fetched and parsed once for all of its proposals."""

    def __init__(self, wiki: Wiki, page: Revision, trust: Trust) -> None:
        self._wiki = wiki
        self._page = page
        self._links = linked_titles(wiki.site, page.text)
        self._trust = trust
        self._versions: list[Version] = []
        self._earlier: dict[Version, tuple[set[str], int, bool, int]] = {}
        """Each version's links, and the last three fields of its `ArticleVersion`."""

    def check(self, proposal: Proposal, target_names: set[str], unseen: bool) -> Proposal:
        text, old, linked = self._page.text, proposal.suggestion.mention, not target_names.isdisjoint(self._links)
        mention = (
            None
            if linked
            else relocate(self._wiki.site, proposal.pair.source, text, proposal.pair.target, old.anchor, old.context)
        )
        if mention:
            place = fingerprint(text, mention.start, mention.end)
            proposal = replace(proposal, suggestion=replace(proposal.suggestion, mention=mention), place=place)
        if wanted := versions_to_search(proposal, linked, unseen, self._versions_back_to):
            proposal = with_link_history(
                replace(proposal, size=proposal.size or len(text)),
                self._history(self._trust.vouch(wanted), target_names),
            )
        return after_check(proposal, self._page.id, len(text), linked=linked, mentioned=bool(mention))

    def _versions_back_to(self, is_early_enough: Callable[[Version], bool]) -> list[Version]:
        if not (self._versions and is_early_enough(self._versions[0])):
            self._versions = versions(self._wiki, self._page, is_early_enough)
        return self._versions

    def _history(self, wanted: Sequence[Version], target_names: set[str]) -> list[ArticleVersion]:
        site = self._wiki.site
        for version, text in with_texts(self._wiki, [one for one in wanted if one not in self._earlier], self._page):
            redirect, words = bool(articles.redirect_target(site, text)), hash(LINK_MARKUP.sub("", text))
            self._earlier[version] = linked_titles(site, text), len(text), redirect, words
        return [
            ArticleVersion(version, not target_names.isdisjoint(self._earlier[version][0]), *self._earlier[version][1:])
            for version in wanted
            if version in self._earlier
        ]
