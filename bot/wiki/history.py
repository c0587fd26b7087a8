"""Reads the earlier versions of a page, and asks who their authors are."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from bot.wiki.client import Revision, Wiki
from bot.wiki.replies import Json
from config.messages import messages

MOST_VERSIONS = 500
TEXTS_A_REQUEST = 20
OWN_SUMMARIES = {
    "worklist": ["update_summary"],
    "talk": ["summary"],
    "notices": ["talk_summary", "instructions_summary"],
}
FIELDS = "ids|user|timestamp|comment|sha1"


class Version(NamedTuple):
    """One edit of a page, without the text."""

    id: int
    user: str
    """Empty for someone who was not logged in, had only a temporary account, or whose name is hidden."""
    timestamp: datetime
    summary: str = ""
    digest: str = ""
    """The same for versions with the same text."""
    trusted: bool = False
    by_a_run: bool = False
    """`Trust.vouch` sets these two."""


def versions(wiki: Wiki, page: Revision) -> list[Version]:
    """Up to the one that was read, oldest first. Versions whose text is hidden are left out."""
    query = {"pageids": page.page_id, "rvprop": FIELDS, "rvlimit": MOST_VERSIONS}
    listed = _revisions(wiki.request("query", prop="revisions", **query)["query"])
    return sorted(_version(one) for one in listed if one["revid"] <= page.id and "sha1" in one)


def with_texts(wiki: Wiki, wanted: Sequence[Version], latest: Revision) -> Iterator[tuple[Version, str]]:
    """In the same order, fetched as they are needed."""
    for start in range(0, len(wanted), TEXTS_A_REQUEST):
        batch, texts = wanted[start : start + TEXTS_A_REQUEST], {latest.id: latest.text}
        if ids := [version.id for version in batch if version.id != latest.id]:
            replies = wiki.query(revids=ids, prop="revisions", rvprop="ids|content", rvslots="main")
            texts |= {
                one["revid"]: text for reply in replies for one in _revisions(reply) if (text := _text(one)) is not None
            }
        yield from ((version, texts[version.id]) for version in batch if version.id in texts)


def last_version_by(wiki: Wiki, title: str, user: str) -> tuple[Version, str] | None:
    query = {"titles": title, "rvuser": user, "rvlimit": 1, "rvprop": f"{FIELDS}|content", "rvslots": "main"}
    found = _revisions(wiki.request("query", prop="revisions", **query)["query"])
    return (_version(found[0]), _text(found[0]) or "") if found else None


def last_text_by(wiki: Wiki, title: str, user: str) -> str:
    found = last_version_by(wiki, title, user)
    return found[1] if found else ""


def last_generated_text(wiki: Wiki, page: Revision, bot: str, summary: str) -> str:
    """What the bot last wrote on a page. A person may share its account, so its edits are known by their summary."""
    last = last_version_by(wiki, page.title, bot)
    if last and last[0].summary != summary:
        generated = [one for one in versions(wiki, page) if (one.user, one.summary) == (bot, summary)]
        last = next(with_texts(wiki, generated[-1:], page), last)
    return last[1] if last else ""


class Trust:
    """Whose edits may decline a suggestion, or bar one."""

    def __init__(self, wiki: Wiki, groups: Collection[str], bot: str) -> None:
        self._wiki = wiki
        self._groups = {group.lower() for group in groups}
        self._bot = bot
        self._users: dict[str, bool] = {}
        # A person may share the bot's account, so a run's edits are known by their summaries.
        texts = (messages(wiki.site.language, topic)[key] for topic, keys in OWN_SUMMARIES.items() for key in keys)
        self._own_summaries = [max(re.split(r"\{\w+\}", text), key=len) for text in texts]

    def vouch(self, history: Sequence[Version]) -> list[Version]:
        """The same versions, with `trusted` and `by_a_run` set."""
        own = {one for one in history if one.user == self._bot and any(map(one.summary.count, self._own_summaries))}
        for batch in self._wiki.batches(sorted({one.user for one in history if one not in own} - self._users.keys())):
            for user in self._wiki.request("query", list="users", ususers=batch, usprop="groups")["query"]["users"]:
                self._users[user["name"]] = not self._groups.isdisjoint(user.get("groups", ()))
        return [
            one._replace(by_a_run=True) if one in own else one._replace(trusted=self._users.get(one.user, False))
            for one in history
        ]


def _revisions(reply: Json) -> list[Json]:
    return [revision for page in reply.get("pages", ()) for revision in page.get("revisions", ())]


def _version(revision: Json) -> Version:
    user = "" if revision.get("anon") or revision.get("temp") else revision.get("user", "")
    time = datetime.fromisoformat(revision["timestamp"]).replace(tzinfo=None)
    return Version(revision["revid"], user, time, revision.get("comment", ""), revision.get("sha1", ""))


def _text(revision: Json) -> str | None:
    text: str | None = revision.get("slots", {}).get("main", {}).get("content")
    return text
