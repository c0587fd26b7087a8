"""Replays the history of a page to learn what people did there, and which of it stands.

Every history here is oldest first. An edit that was reverted never happened, as far as the record goes.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

from bot.wiki.history import Version
from storage.records import LOGGED_OUT, OPERATOR, SETTLING_TIME, Act, Key, Proposal, Status

Item = TypeVar("Item", bound=Hashable)
LINK_WAS_ADDED = (Status.ACCEPTED, Status.REVERTED)
MENTION_GONE = "the mention has gone"


def without_reverted(history: Sequence[Version], *, by_anyone: bool = False) -> list[Version]:
    """The edits that led to the latest text. A trusted edit that restores an earlier text cancels those since."""
    kept: list[Version] = []
    pasts: dict[str, list[Version]] = {}
    for version in history:
        past = pasts.get(version.digest, [])
        # Whoever redoes only what strangers did, or undoes only what the bot did, acts in their own name.
        redone = set(past) - set(kept) if past else set()
        own_act = (redone and not any(one.trusted for one in redone)) or (
            past == kept[:-1] and past and kept[-1].by_a_run
        )
        if past and (by_anyone or version.trusted) and not own_act:
            kept = past
        else:
            kept = [*kept, version]
            if version.trusted or not past:
                pasts[version.digest] = kept
    return kept


# Articles


class ArticleVersion(NamedTuple):
    version: Version
    linked: bool
    """Whether its own text links the target."""
    size: int
    redirect: bool = False
    words_hash: int = 0
    """The same for versions that differ only in their links."""


Reach = Callable[[Version], bool]
"""True of the versions at or before which a search of a history starts."""


def reach_of_search(proposal: Proposal, linked: bool, unseen: bool) -> Reach | None:
    """How far back an article's history can tell something new about the link. Usually it can't.

    `linked` is about the latest version. `unseen` says that others came between it and the last one checked.
    """
    if proposal.link:
        since = proposal.link.revision
        # A removal that came from the journal lacks its edit summary.
        wanted = (linked or not proposal.size) if proposal.removal else unseen or not linked
    else:
        may_have_passed = unseen and not proposal.decline
        since, wanted = proposal.revision, linked or may_have_passed or proposal.status in LINK_WAS_ADDED
    if not wanted or not (posted_at := proposal.posted_at):
        return None
    # A rebuilt store may know no revision.
    return lambda version: version.id <= since if since else version.timestamp < posted_at


def within(history: Sequence[Version], reach: Reach) -> Sequence[Version]:
    return history[max(0, sum(map(reach, history)) - 1) :]


def is_wrecked(proposal: Proposal, size: int) -> bool:
    """Whether its article has been blanked, or the like, since it was proposed."""
    return 2 * size < proposal.size


def after_check(proposal: Proposal, revision: int, size: int, *, linked: bool, mentioned: bool) -> Proposal:
    """Notes what the latest text shows. After a blanking, the next check still starts from the revision before it."""
    if linked and not proposal.link and proposal.status == Status.ACCEPTED and proposal.posted_at:
        proposal = replace(proposal, link=Act("", proposal.posted_at))  # The history no longer tells who added it.
    gone = "most of the article has gone" if proposal.unmentioned else MENTION_GONE
    obstacle = "" if mentioned else "the article links it already" if linked else gone
    if not is_wrecked(proposal, size) or (proposal.link.revision == revision if proposal.link else mentioned):
        proposal = replace(proposal, revision=revision, size=max(1, min(proposal.size or size, size)))
    return replace(proposal, text_obstacle=obstacle)


def _has_link(history: Sequence[ArticleVersion], usual_size: int) -> dict[Version, bool]:
    """Whether each version has the link. Versions that say nothing about one particular link are left out.

    Those are redirects, blankings and replacements, unless an account wrote the shorter text with the link in it.
    """
    has_link: dict[Version, bool] = {}
    wrecks: set[str] = set()
    link_is_from_a_wreck = False
    for version, linked, size, redirect, _ in history:
        rewritten = linked and version.user and version.digest not in wrecks and not link_is_from_a_wreck
        if not redirect and (2 * size >= usual_size or rewritten):
            has_link[version._replace(trusted=bool(version.user))] = linked
        else:
            wrecks.add(version.digest)
        link_is_from_a_wreck = linked and version.digest in wrecks
    return has_link


def with_link_history(proposal: Proposal, history: Sequence[ArticleVersion]) -> Proposal:
    """Finds who added the link and who removed it. The history starts where it was added, or else before that."""
    linked, by_id = _has_link(history, proposal.size), {one.version.id: one for one in history}
    link, removal = proposal.link, None
    while link or (link := next((_act(new) for old, new in pairwise(linked) if linked[new] > linked[old]), None)):
        since = without_reverted([version for version in linked if version.id >= link.revision], by_anyone=True)
        removals = [(by_id[old.id], by_id[new.id]) for old, new in pairwise(since) if linked[new] < linked[old]]
        if removals and _leaves_no_verdict(link, by_id.get(link.revision), *removals[0]):
            linked = {version: has for version, has in linked.items() if version.id >= removals[0][1].version.id}
            link = None  # The search goes on from the removal.
            continue
        if since and not linked[since[-1]]:
            turns = [by_id[new.id].version for old, new in pairwise(linked) if linked[new] != linked[old]]
            removal = _act(_first_remover(removals[-1][1].version, turns)) if removals else proposal.removal
        return replace(
            proposal,
            link=link._replace(reason=""),
            removal=removal if removal and removal.at - link.at <= SETTLING_TIME else None,
        )
    return replace(proposal, link=None, removal=None)


def _leaves_no_verdict(link: Act, adding: ArticleVersion | None, before: ArticleVersion, after: ArticleVersion) -> bool:
    """Whether a removal says nothing of the link: people took out their own, or a vandal's work was undone."""
    remover = after.version
    if remover.timestamp - link.at > SETTLING_TIME:
        return False
    if remover.user and remover.user == link.by:
        return True
    if not adding or adding.version.trusted or not remover.undoes:
        return False
    return adding.version.blocked or before.words_hash != after.words_hash


def _first_remover(remover: Version, turns: Sequence[Version]) -> Version:
    """Whoever undoes a stranger's return of the link only restores the removal before. `turns` add or remove it."""
    earlier = [version for version in turns if version.id < remover.id]
    while remover.undoes and len(earlier) > 1 and earlier[-2].trusted and not earlier[-1].trusted:
        *earlier, remover, _ = earlier
    return remover


def _act(version: Version) -> Act:
    return Act(version.user or LOGGED_OUT, version.timestamp, version.id, version.summary)


# Worklists and talk pages


class Marks(NamedTuple):
    """What stands written on one row."""

    declines: int = 0
    done: bool = False
    reason: str = ""
    fault: str | None = None
    general: bool = False
    """Whether the newest decline is a reply to a whole post, and so only about what is open."""
    signer: str = ""
    """Who signed the newest decline, if anyone."""


def versions_to_replay(history: Sequence[Version], bookmark: int) -> list[Version]:
    """Those from the bookmark on. All of them after a revert to an older text, which can bring old marks back."""
    older = {version.digest for version in history if version.id < bookmark}
    newer = [version for version in history if version.id >= bookmark]
    reverts = any(version.trusted and version.digest in older for version in newer if version.id > bookmark)
    return list(history) if reverts or not newer or newer[0].id > bookmark else newer


def standing_declines(
    proposals: Mapping[Key, Proposal], replayed: Sequence[Version], marks: Iterable[tuple[Version, Mapping[Key, Marks]]]
) -> dict[Key, Act | None]:
    """Each row's decline after these versions. `marks` are those of the versions that `without_reverted` leaves.

    Only a trusted edit makes a decline or takes one back. A mark that a row has when it first appears is nobody's.
    """
    void = {one.id for one in replayed} - {one.id for one in without_reverted(replayed) if not one.blocked}
    declines = {
        key: None if one.decline and one.decline.revision in void else one.decline for key, one in proposals.items()
    }
    former = {key: one.former_decline for key, one in proposals.items()}
    seen: dict[Key, Marks] = {}  # A row that vanishes keeps its marks, so blanking a page changes nothing.
    previous: Mapping[Key, Marks] | None = None
    for version, rows in marks:
        for key, row in rows.items() if version.trusted and previous is not None else ():
            decline, before = declines.get(key), seen.get(key, row)
            if not decline:
                if row.declines > before.declines and _may_decline(proposals.get(key), version, row):
                    own = Act(version.user, version.timestamp, version.id, row.reason, row.fault)
                    declines[key] = former[key] if _brings_back(former.get(key), version, row, void) else own
            elif decline.revision == version.id and not decline.reason:  # The journal has none.
                declines[key] = decline._replace(reason=row.reason)
            elif decline.by != OPERATOR and decline.revision < version.id:
                if _takes_back(decline, before, row) or not (row.declines or key in (previous or ())):
                    declines[key], former[key] = None, decline
                elif row.declines and version.user == decline.by and row != before:
                    declines[key] = decline._replace(reason=row.reason, fault=row.fault)
        seen |= rows
        previous = rows
    return declines


def _takes_back(decline: Act, before: Marks, row: Marks) -> bool:
    """Whether the mark has gone that made the decline. Others that never counted may stay."""
    was_newest = before.reason == decline.reason and before.signer in ("", decline.by)
    newest_has_gone = (row.reason, row.signer) != (before.reason, before.signer)
    return row.declines < before.declines and (not row.declines or (was_newest and newest_has_gone))


def _brings_back(former: Act | None, version: Version, row: Marks, void: Collection[int]) -> bool:
    """Whether a new mark is someone else's old one. An unsigned one is the editor's own, unless the edit is an undo."""
    if not former or former.by == version.user or former.revision in void or former.reason != row.reason:
        return False
    return row.signer == former.by if row.signer else version.undoes


def _may_decline(proposal: Proposal | None, version: Version, marks: Marks) -> bool:
    if proposal and proposal.reopening and version.timestamp < proposal.reopening.at:
        return False
    return not proposal or proposal.is_open or not marks.general


# The never-suggest page


def telling_versions(history: Sequence[Version]) -> list[Version]:
    """Enough to tell which entries trusted editors made: a long row of trusted edits needs only its ends."""
    kept = without_reverted(history)
    trusted = [True, *(version.trusted for version in kept), False]
    return [version for at, version in enumerate(kept) if not all(trusted[at : at + 3])]


def standing_entries(history: Iterable[tuple[bool, Counter[Item]]]) -> set[Item]:
    """Takes whether each version is trusted, and its entries. Only a trusted edit adds or removes one."""
    standing: set[Item] = set()
    before: Counter[Item] = Counter()
    for trusted, entries in history:
        if trusted:
            standing = (standing - (before.keys() - entries.keys())) | (entries - before).keys()
        before = entries
    return standing
