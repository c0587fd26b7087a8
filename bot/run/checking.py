"""Looks up on the live wiki the facts by which proposals are judged, and the words that they may quote."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, pairwise

from bot.run.wordless import Wordless, new_mention
from bot.venues.never import BarredCategories, NeverList
from bot.venues.userscript.place import LINK_MARKUP, fingerprint, places_like
from bot.venues.worklist.search import search_phrase
from bot.verdicts.judge import WikiFacts, judge
from bot.verdicts.quotes import detours, with_description, with_why, without_sentence
from bot.verdicts.replay import (
    MENTION_GONE,
    ArticleVersion,
    Reach,
    after_check,
    is_wrecked,
    reach_of_search,
    with_link_history,
    within,
)
from bot.wiki import articles, history
from bot.wiki.articles import ArticleInfo
from bot.wiki.client import Revision, Wiki
from bot.wiki.history import Trust, Version
from bot.wiki.readers import Readers
from miner.mentions.check import relocate
from miner.mentions.record import mention_at, relinked
from miner.pages.corpus import Pages
from miner.wikitext.links import link_in, linked_titles
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import short_description
from miner.wikitext.site import Site
from storage.records import FINAL, Key, Proposal, now


class Checker:
    def __init__(
        self, wiki: Wiki, live: Pages, never: NeverList, trust: Trust, readers: Readers, wordless: Wordless
    ) -> None:
        self.wiki = wiki
        self.never = never
        self.categories = BarredCategories(wiki, never)
        self.names: dict[str, set[str]] = {}
        """The titles of each article that was looked up, by its own."""
        self._looked_up: dict[int, ArticleInfo] = {}
        self._detours: dict[str, ArticleInfo | None] = {}
        self._readers = readers
        self._live = live
        self._wordless = wordless
        self._trust = trust

    def look_up(self, titles: Collection[str]) -> dict[str, ArticleInfo]:
        """Follows redirects. What it finds is not asked again when proposals are judged."""
        found, names = articles.with_spellings(self.wiki, titles)
        self.names |= names
        self._looked_up |= {article.id: article for article in found.values()}
        return found

    def judged(self, proposals: Sequence[Proposal], deleted_pages: Collection[str] = ()) -> list[Proposal]:
        """Each proposal as it stands now, in the same order. Only the articles that have changed are read."""
        latest = {proposal.key: proposal for proposal in proposals if proposal.status not in FINAL}
        titles = {page: title for one in latest.values() for page, title in zip(one.key, one.pair, strict=True)}
        found = self._looked_up | articles.by_id(
            self.wiki, {page: title for page, title in titles.items() if page not in self._looked_up}
        )
        hidden = self._hidden(latest.values(), lambda one: [found[page].title for page in one.key if page in found])
        facts: dict[Key, WikiFacts] = {}
        to_read = []
        for key, old in latest.items():
            source, target = (
                article if (article := found.get(page)) and article.title not in hidden[old.venue] else None
                for page in key
            )
            facts[key] = WikiFacts(
                source_gone=not source,
                target_gone=not target or target.disambiguates or target == source or self.wiki.is_draft(target.title),
                list_deleted=old.page in deleted_pages,
            )
            latest[key] = new = _brought_up_to(self.wiki.site, old, source, target)
            lacks_sentence = not (new.suggestion.mention.context or new.text_obstacle)
            lacks_search = new.is_open and not (new.search or new.needs_words)
            is_stale = not old.size or old.pair != new.pair or lacks_sentence or lacks_search
            if source and target and (is_stale or old.revision != source.revision):
                to_read.append((new, old.revision not in (source.revision, source.previous_revision)))
        by_redirect = {key: one for key, one in latest.items() if one.redirect and key.target in found}
        targets = {one.pair.target for one in (*by_redirect.values(), *(one for one, _ in to_read))}
        self.look_up(targets - self.names.keys())
        for key, one in by_redirect.items():
            facts[key] = replace(facts[key], redirect_changed=one.redirect not in self.names.get(one.pair.target, ()))
        latest |= {proposal.key: proposal for proposal in self._with_texts(to_read)}

        unjudged = [one for one in latest.values() if not (one.link or one.decline or one.text_obstacle)]
        in_link_table = self._live.linked([one.pair for one in unjudged if facts[one.key] == WikiFacts()])
        in_category = self.categories.barred([one.pair for one in unjudged])
        for key, proposal in latest.items():
            mention = proposal.suggestion.mention
            barred = (
                proposal.pair in in_category
                or self.never.forbids(*proposal.pair, mention.anchor)
                or self.never.forbids_section(mention.section, mention.heading)
            )
            facts[key] = replace(facts[key], barred=barred, in_link_table=proposal.pair in in_link_table)
        # A redaction and a missing connection are judged by the new description, which only an open row needs.
        afresh = {key: replace(one, redacted="", unconnected=False) for key, one in latest.items() if not one.described}
        shown = [latest[key] for key, one in afresh.items() if judge(one, facts[key], now()).is_open]
        latest |= {one.key: one for one in self._described(shown)}
        judged = [judge(latest[one.key], facts[one.key], now()) if one.key in latest else one for one in proposals]
        return self.explained(judged, {one.key: one.pair.target for one in proposals})

    def _hidden(self, proposals: Collection[Proposal], titles: Callable[[Proposal], list[str]]) -> dict[str, set[str]]:
        """For each venue, those of its proposals' titles that its readers may not read."""
        return {
            venue: self._readers.closed(
                venue, {title for one in proposals if one.venue == venue for title in titles(one)}
            )
            for venue in {one.venue for one in proposals}
        }

    def _described(self, proposals: Sequence[Proposal]) -> Iterator[Proposal]:
        """From the targets as they are now, whatever a dump or a cache had."""
        for batch in self.wiki.batches(one.pair.target for one in proposals):
            pages = self.wiki.read(batch)
            described = [
                with_description(one, short_description(self.wiki.site, page.text, page.title), page.id)
                for one in proposals
                if (page := pages.get(one.pair.target))
            ]
            yield from (one for one in described if not one.unmentioned)
            if wordless := [one for one in described if one.unmentioned]:
                pages |= self.wiki.read({one.pair.source for one in wordless} - pages.keys())
                yield from self._wordless.tied(wordless, {title: page.text for title, page in pages.items()})

    def explained(self, proposals: Sequence[Proposal], old_targets: Mapping[Key, str] = {}) -> list[Proposal]:
        """With only such titles in the evidence as their readers can still find."""
        language = self.wiki.site.language
        named = partial(detours, language)
        unknown = {title for one in proposals for title in named(one)} - self._detours.keys()
        self._detours |= dict.fromkeys(unknown) | articles.by_title(self.wiki, sorted(unknown))
        hidden = self._hidden(proposals, named)
        gone = {title for title, article in self._detours.items() if not article}
        unshown = {venue: gone | titles for venue, titles in hidden.items()}
        return [with_why(language, one, old_targets.get(one.key), unshown[one.venue]) for one in proposals]

    def _with_texts(self, wanted: Sequence[tuple[Proposal, bool]]) -> Iterator[Proposal]:
        """Checks each against its article. Its flag says if edits lie between the last one checked and the latest."""
        by_source: dict[str, list[tuple[Proposal, bool]]] = {}
        for proposal, unseen in wanted:
            by_source.setdefault(proposal.pair.source, []).append((proposal, unseen))
        for batch in self.wiki.batches(by_source):
            pages = self.wiki.read(batch).items()
            read = [_Article(self.wiki, page, self._trust, by_source[title], self.names) for title, page in pages]
            self._step_back(read)
            for article in read:
                yield from article.checked(self._wordless)

    def _step_back(self, read: Sequence["_Article"]) -> None:
        """One request fetches the version before for all articles. Listing a history takes two for each."""
        for step in count():
            read = [article for article in read if article.next_older]
            if step >= 2 * len(read):
                return
            waiting = {article.next_older: article for article in read}
            read = [waiting[one.id].with_older(one, text) for one, text in history.by_id(self.wiki, waiting)]


def _brought_up_to(site: Site, proposal: Proposal, source: ArticleInfo | None, target: ArticleInfo | None) -> Proposal:
    """With its articles' present titles, and without the words that they may no longer have."""
    if not source or proposal.text_obstacle == MENTION_GONE:
        proposal = without_sentence(proposal)
    if not target or target.revision != proposal.described:
        proposal = with_description(proposal, "", 0)
    if source and target:
        old = proposal.suggestion
        mention = relinked(site, old.mention, old.target, target.title)
        return replace(proposal, suggestion=replace(old, source=source.title, target=target.title, mention=mention))
    return proposal


class _Article:
    """An article's text and history, fetched and parsed once for all of its proposals."""

    def __init__(
        self,
        wiki: Wiki,
        page: Revision,
        trust: Trust,
        wanted: Sequence[tuple[Proposal, bool]],
        names: Mapping[str, set[str]],
    ) -> None:
        self._wiki = wiki
        self._page = page
        self._trust = trust
        self._wanted = wanted
        self._names = {one.key: names.get(one.pair.target, {one.pair.target}) for one, _ in wanted}
        self._linked = self._linked_in(page.text)
        self._versions = [history.latest_version(page)]
        self._parsed: dict[int, tuple[set[Key], ArticleVersion]] = {}
        """By revision: the proposals whose link it has, and what else is kept of its text."""

    @property
    def next_older(self) -> int:
        """The revision before those at hand, if a search will need it."""
        oldest = self._versions[0]
        reaches = (self._glance(one, unseen) or self._reach(one, unseen) for one, unseen in self._wanted)
        return oldest.parent if oldest.parent < oldest.id and any(one and not one(oldest) for one in reaches) else 0

    def with_older(self, version: Version, text: str) -> "_Article":
        self._versions = history.in_order([version, *self._versions])
        self._parse(version, text)
        return self

    def checked(self, wordless: Wordless) -> Iterator[Proposal]:
        return (self._check(proposal, unseen, wordless) for proposal, unseen in self._wanted)

    def _check(self, proposal: Proposal, unseen: bool, wordless: Wordless) -> Proposal:
        text, old, linked = self._page.text, proposal.suggestion.mention, proposal.key in self._linked
        source, target = proposal.pair
        site, standing = self._wiki.site, places_like(text, old.anchor, proposal.place) if old.anchor else []
        context = old.context
        if standing and not (context or linked):  # The sentence had gone, and is back.
            context = mention_at(
                site, read_prose(site, text), standing[0], standing[0] + len(old.anchor), target
            ).context
        link = link_in(site, old.replacement)
        link = link if site.title(link) in self._names[proposal.key] else target
        mention = relocate(site, source, text, target, old.anchor, context, link) if old.anchor and not linked else None
        if proposal.unmentioned:
            # Words that have come since make it a row like any other, for as long as they stay.
            mention = mention or (None if linked else new_mention(site, text, proposal))
            proposal = with_description(proposal, "", 0)  # Its reasons rest on this text too.
        if mention:
            place = fingerprint(text, mention.start, mention.end)
            proposal = replace(proposal, suggestion=replace(proposal.suggestion, mention=mention), place=place)
            proposal = replace(proposal, search=search_phrase(text, mention.start, mention.end), see_also=None)
        elif proposal.unmentioned and not (linked or is_wrecked(proposal, len(text))):
            proposal = wordless.placed(text, proposal)
            mention = proposal.suggestion.mention
        elif not (linked and standing):
            proposal = without_sentence(proposal)
        if glance := self._glance(proposal, unseen):
            unseen = not all(one.linked for one in self._history(proposal.key, glance))
        if (reach := self._reach(proposal, unseen)) and (found := self._history(proposal.key, reach)):
            if any(before.linked > after.linked for before, after in pairwise(found)):  # Only then does trust matter.
                vouched = self._trust.vouch([one.version for one in found])
                found = [one._replace(version=version) for one, version in zip(found, vouched, strict=True)]
            proposal = with_link_history(replace(proposal, size=proposal.size or len(text)), found)
        return after_check(proposal, self._page.id, len(text), linked=linked, mentioned=bool(mention))

    def _reach(self, proposal: Proposal, unseen: bool) -> Reach | None:
        return reach_of_search(proposal, proposal.key in self._linked, unseen)

    def _glance(self, proposal: Proposal, unseen: bool) -> Reach | None:
        """A link that stands is searched from its beginning only if a version since the last check lacks it."""
        stands = unseen and proposal.link and not proposal.removal and proposal.key in self._linked
        return self._reach(replace(proposal, link=None), unseen) if stands else None

    def _history(self, key: Key, reach: Reach) -> list[ArticleVersion]:
        if not (self._versions and reach(self._versions[0])):
            self._versions = history.versions(self._wiki, self._page, reach)
        wanted = within(self._versions, reach)
        unread = [one for one in wanted if one.id not in self._parsed]
        for version, text in history.with_texts(self._wiki, unread, self._page):
            self._parse(version, text)
        parsed = ((one, *self._parsed[one.id]) for one in wanted if one.id in self._parsed)
        return [kept._replace(version=version, linked=key in linked) for version, linked, kept in parsed]

    def _parse(self, version: Version, text: str) -> None:
        is_redirect = bool(articles.redirect_target(self._wiki.site, text))
        kept = ArticleVersion(version, False, len(text), is_redirect, hash(LINK_MARKUP.sub("", text)))
        self._parsed[version.id] = self._linked_in(text), kept

    def _linked_in(self, text: str) -> set[Key]:
        links = linked_titles(self._wiki.site, text, self._page.title)
        return {key for key, names in self._names.items() if not names.isdisjoint(links)}
