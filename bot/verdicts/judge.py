"""Decides a proposal's status from what stands on the wiki now, whatever its status was before.

So a link or a mark that was undone counts for nothing. A link outranks a decline, a decline outranks the link's
removal, and any of them outranks an obstacle.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.verdicts.quotes import REDACTED, article_words
from bot.verdicts.replay import LINK_WAS_ADDED
from storage.records import FINAL, OPERATOR, Act, Proposal, Status


@dataclass(frozen=True)
class WikiFacts:
    """What the wiki shows about a proposal, beside its article's text. `bot.run.checking` looks it up."""

    source_gone: bool = False
    """Deleted, redirected, moved out of the articles, or closed to some who read its list."""
    target_gone: bool = False
    """The same, or turned into a disambiguation page."""
    redirect_changed: bool = False
    """The words named the target through a redirect, which no longer leads there."""
    barred: bool = False
    in_link_table: bool = False
    list_deleted: bool = False


LIST_DELETED = "its list has been deleted"


def judge(proposal: Proposal, facts: WikiFacts, now: datetime) -> Proposal:
    """The proposal comes with the acts that `bot.verdicts.replay` has found."""
    link, removal, decline = proposal.link, proposal.removal, proposal.decline
    if proposal.status in FINAL:
        return proposal
    if link and not removal and not (decline and decline.by == OPERATOR and decline.at > link.at):
        return _verdict(proposal, Status.ACCEPTED, link)
    if decline:
        return _verdict(proposal, Status.DECLINED, decline)
    if removal:
        return _verdict(proposal, Status.REVERTED, removal)
    if proposal.status in LINK_WAS_ADDED and not proposal.size:
        return proposal  # An older store's verdict stands until its article can be checked.
    if obstacle := _obstacle(proposal, facts):
        return replace(proposal, status=Status.EXPIRED, reason=obstacle, changed_by="")
    # The wiki's filters may have refused its text, which is then not tried again for a while.
    if proposal.is_open or (proposal.posted_at and proposal.is_held(now)):
        return proposal
    status = Status.POSTED if proposal.posted_at else Status.QUEUED
    return replace(
        proposal, status=status, reason="", changed_by="", hold=None if proposal.posted_at else proposal.hold
    )


def _obstacle(proposal: Proposal, facts: WikiFacts) -> str:
    obstacles = {
        "the article has gone": facts.source_gone,
        "the target is no longer an article of its own": facts.target_gone,
        "the words no longer lead to the target": facts.redirect_changed,
        "it is on the never-suggest list": facts.barred,
        proposal.text_obstacle: bool(proposal.text_obstacle),
        REDACTED: bool(proposal.posted_at) and proposal.redacted == article_words(proposal),
        "it may be about a living person, and the wiki doesn't connect the two": proposal.unconnected,
        "a template links it": facts.in_link_table,
        LIST_DELETED: facts.list_deleted,
    }
    return next((obstacle for obstacle, applies in obstacles.items() if applies), "")


def _verdict(proposal: Proposal, status: Status, act: Act) -> Proposal:
    return replace(proposal, status=status, reason=act.reason, changed_by=act.by, hold=None)
