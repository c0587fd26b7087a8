"""Decides a proposal's status. A link outranks a mark, and a mark outranks expiry."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.verdicts.marks import Verdict
from storage.records import Proposal, Status


@dataclass(frozen=True)
class Facts:
    """What the wiki shows about one proposal."""

    linked: bool | None = False
    """Whether the source links the target. None if either page has gone."""
    was_linked: bool = False
    """Whether a version since the last check did."""
    obstacle: str = ""
    """Why the link can no longer be made as proposed."""
    verdict: Verdict | None = None


def judge(proposal: Proposal, facts: Facts, now: datetime) -> Proposal:
    verdict = facts.verdict
    if facts.linked:
        return _with_link(proposal, verdict, now)
    came_and_went = facts.was_linked and proposal.status == Status.POSTED and (not verdict or verdict.done)
    if facts.linked is False and (came_and_went or (proposal.status == Status.ACCEPTED and proposal.linked_at)):
        return _changed(proposal, Status.REVERTED, "the link was removed")
    if proposal.is_open and verdict:
        return _changed(proposal, Status.ACCEPTED if verdict.done else Status.DECLINED, verdict.reason, verdict.user)
    return _changed(proposal, Status.EXPIRED, facts.obstacle) if proposal.is_open and facts.obstacle else proposal


def _with_link(proposal: Proposal, verdict: Verdict | None, now: datetime) -> Proposal:
    if proposal.status == Status.QUEUED:
        return _changed(proposal, Status.EXPIRED, "it was linked before it was posted")
    if proposal.status == Status.ACCEPTED:
        return replace(proposal, linked_at=proposal.linked_at or now)
    if proposal.status in (Status.DECLINED, Status.EXPIRED):
        return proposal
    reason, user = (verdict.reason, verdict.user) if verdict and verdict.done else ("", "")
    return replace(_changed(proposal, Status.ACCEPTED, reason, user), linked_at=now)


def _changed(proposal: Proposal, status: Status, reason: str, user: str = "") -> Proposal:
    return replace(proposal, status=status, reason=reason, changed_by=user, retry_at=None)
