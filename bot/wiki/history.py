"""Reads the earlier versions of a page."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from bot.wiki.client import Revision, Wiki
from bot.wiki.replies import Json

VERSIONS_A_REQUEST = 20
FIELDS = {"prop": "revisions", "rvprop": "ids|user|timestamp|content", "rvslots": "main"}


class Version(NamedTuple):
    id: int
    text: str
    user: str
    """Empty for someone who was not logged in, had only a temporary account, or whose name is hidden."""
    timestamp: datetime


def versions(wiki: Wiki, page: Revision, *, since: int, most: int, newest_first: bool = False) -> Iterator[Version]:
    """From revision `since` up to the one that was read, or the newest `most` of those. Hidden texts are left out."""
    listing = wiki.request("query", prop="revisions", pageids=page.page_id, rvprop="ids", rvlimit=most)
    ids = [revision["revid"] for revision in _revisions(listing["query"]) if since <= revision["revid"] <= page.id]
    ids.sort(reverse=newest_first)
    for start in range(0, len(ids), VERSIONS_A_REQUEST):
        replies = wiki.query(revids=ids[start : start + VERSIONS_A_REQUEST], **FIELDS)
        yield from sorted((version for reply in replies for version in _versions(reply)), reverse=newest_first)


def last_version_by(wiki: Wiki, title: str, user: str) -> Version | None:
    reply = wiki.request("query", titles=title, rvuser=user, rvlimit=1, **FIELDS)
    return next(_versions(reply["query"]), None)


def _revisions(reply: Json) -> list[Json]:
    return [revision for page in reply.get("pages", ()) for revision in page.get("revisions", ())]


def _versions(reply: Json) -> Iterator[Version]:
    for revision in _revisions(reply):
        text = revision.get("slots", {}).get("main", {}).get("content")
        if text is not None:
            user = "" if revision.get("anon") or revision.get("temp") else revision.get("user", "")
            yield Version(revision["revid"], text, user, datetime.fromisoformat(revision["timestamp"]))
