"""Reads the earlier versions of a page, and asks who their authors are."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from bot.wiki.client import EDIT_FIELDS, Revision, Wiki
from bot.wiki.replies import Json
from config.messages import BLANK, PLURAL, other_wordings, wordings
from storage.records import SETTLING_TIME

MOST_VERSIONS = 500
TEXTS_A_REQUEST = 20
WITH_TEXT = {"prop": "revisions", "rvprop": f"{EDIT_FIELDS}|content", "rvslots": "main"}
OWN_SUMMARIES = (
    "worklist.update_summary",
    "talk.summary",
    "notices.talk_summary",
    "notices.instructions_summary",
    "requests.summary",
)
UNDO_TAGS = {"mw-undo", "mw-rollback", "mw-manual-revert"}
ADMIN_GROUPS = {"sysop", "suppress", "oversight"}


class Version(NamedTuple):
    """One edit of a page, without the text."""

    id: int
    user: str
    """Empty for someone who was not logged in, had only a temporary account, or whose name is hidden."""
    timestamp: datetime
    summary: str = ""
    digest: str = ""
    """The same for versions with the same text. Empty if that is hidden."""
    trusted: bool = False
    by_a_run: bool = False
    blocked: bool = False
    """Whether its author was blocked for good soon after. `Trust.vouch` sets these three."""
    undoes: bool = False
    """Whether it restores an earlier text, or the wiki has tagged it as an undo."""
    parent: int = 0


def latest_version(page: Revision) -> Version:
    return _version(page.edit)


def versions(wiki: Wiki, page: Revision, back_to: Callable[[Version], bool] = lambda _: True) -> list[Version]:
    """Up to the one that was read, oldest first. Versions whose text is hidden are left out.

    They are the last `MOST_VERSIONS`, and as many more as it takes to reach one of which `back_to` is true.
    """
    if page.edit.get("parentid") == 0 and page.edit.get("sha1"):
        return [latest_version(page)]
    query = {"pageids": page.page_id, "rvprop": EDIT_FIELDS, "rvlimit": MOST_VERSIONS}
    found: list[Version] = []
    for reply in wiki.query(prop="revisions", **query):
        found += [one for one in map(_version, _revisions(reply.get("pages", ()))) if one.id <= page.id and one.digest]
        if found and back_to(found[-1]):
            break
    return in_order(found)


def in_order(found: Collection[Version]) -> list[Version]:
    """Oldest first. Those that bring back the text of an earlier one are marked as undos."""
    first_with = {version.digest: version.id for version in sorted(found, reverse=True)}
    return [one._replace(undoes=one.undoes or first_with[one.digest] < one.id) for one in sorted(found)]


def with_texts(wiki: Wiki, wanted: Sequence[Version], latest: Revision) -> Iterator[tuple[Version, str]]:
    """In the same order, fetched as they are needed."""
    for start in range(0, len(wanted), TEXTS_A_REQUEST):
        batch, texts = wanted[start : start + TEXTS_A_REQUEST], {latest.id: latest.text}
        texts |= {one.id: text for one, text in by_id(wiki, [one.id for one in batch if one.id != latest.id])}
        yield from ((version, texts[version.id]) for version in batch if version.id in texts)


def by_id(wiki: Wiki, ids: Iterable[int]) -> Iterator[tuple[Version, str]]:
    """Versions of any pages with their texts, in no order. Those whose text is hidden are left out."""
    if wiki.restricts_reading:  # The wiki would refuse all texts for the sake of one.
        ids = [one["revid"] for one in _revisions(wiki.by_ids("revids", ids, prop="revisions", rvprop="ids"))]
    found = _revisions(wiki.by_ids("revids", ids, **WITH_TEXT))
    return ((_version(one), text) for one in found if (text := _text(one)) is not None)


def authors(wiki: Wiki, ids: Iterable[int]) -> dict[int, str]:
    """By revision, the account's name as the wiki shows it now. Hiding a user hides their name on every edit."""
    pages = wiki.by_ids("revids", sorted(ids), prop="revisions", rvprop="ids|user|timestamp")
    return {one.id: one.user for one in map(_version, _revisions(pages)) if one.user}


def last_version_by(wiki: Wiki, title: str, user: str) -> tuple[Version, str] | None:
    pages = wiki.request("query", titles=title, rvuser=user, rvlimit=1, **WITH_TEXT)["query"].get("pages", ())
    return next(((_version(one), _text(one) or "") for one in _revisions(pages)), None)


def last_own_version(wiki: Wiki, page: Revision | None, bot: str, summary: str = "") -> tuple[Version, str] | None:
    """What the bot last wrote on a page, of what is not hidden.

    A person may share its account, so a part of its `summary` may be given.
    """
    if page is None:
        return None
    last = _last_by(wiki, page, bot)
    summaries = other_wordings(wiki.site.language, summary) if summary else [""]
    if last and not (any(map(last[0].summary.count, summaries)) and last[0].digest):
        generated = [one for one in versions(wiki, page) if one.user == bot and any(map(one.summary.count, summaries))]
        return next(with_texts(wiki, generated[-1:], page), last)
    return last


def hidden_own_version(wiki: Wiki, page: Revision, bot: str) -> Version | None:
    """The bot's last one, if an admin has hidden its text."""
    last = _last_by(wiki, page, bot)
    return last[0] if last and not last[0].digest else None


def own_text_as_shown(wiki: Wiki, page: Revision, bot: str, summary: str) -> str:
    """Where the bot's last version is hidden, the next tells what the admin let stand of it."""
    if hidden := hidden_own_version(wiki, page, bot):
        later = [one for one in versions(wiki, page, lambda one: one.id < hidden.id) if one.id > hidden.id]
        return "".join(text for _, text in with_texts(wiki, later[:1], page))
    return last_own_text(wiki, page, bot, summary)


def _last_by(wiki: Wiki, page: Revision, user: str) -> tuple[Version, str] | None:
    return (latest_version(page), page.text) if page.user == user else last_version_by(wiki, page.title, user)


def last_own_text(wiki: Wiki, page: Revision | None, bot: str, summary: str = "") -> str:
    found = last_own_version(wiki, page, bot, summary)
    return found[1] if found else ""


class Trust:
    """Whose edits may decline a suggestion, or bar one."""

    def __init__(self, wiki: Wiki, groups: Collection[str], bot: str) -> None:
        self._wiki = wiki
        self._groups = {group.lower() for group in groups}
        self._bot = bot
        self._in_groups: dict[str, bool] = {}
        self._admins: set[str] = set()
        self._blocked_at: dict[str, datetime] = {}
        self._expected: set[str] = set()
        # A person may share the bot's account, so a run's edits are known by their summaries.
        texts = (PLURAL.sub("$1", text) for key in OWN_SUMMARIES for text in wordings(wiki.site.language, key))
        self._own_summaries = [max(BLANK.split(text), key=len) for text in texts]

    def vouch(self, history: Sequence[Version]) -> list[Version]:
        """The same versions, with `trusted`, `by_a_run` and `blocked` set."""
        own = {one for one in history if one.user == self._bot and any(map(one.summary.count, self._own_summaries))}
        self.look_up(one.user for one in history if one not in own)
        return [
            one._replace(by_a_run=True)
            if one in own
            else one._replace(blocked=True)
            if self.blocked_after(one.user, one.timestamp)
            else one._replace(trusted=self._in_groups.get(one.user, False))
            for one in history
        ]

    def expect(self, names: Iterable[str]) -> None:
        """They will be asked about, so the next request takes them along."""
        self._expected.update(names)

    def look_up(self, names: Iterable[str]) -> None:
        unknown = set(names) - self._in_groups.keys() - {""}
        for batch in self._wiki.batches(sorted(unknown and unknown | (self._expected - self._in_groups.keys()))):
            reply = self._wiki.request("query", list="users", ususers=batch, usprop="groups|blockinfo")
            for user in reply["query"]["users"]:
                self._in_groups[user["name"]] = not self._groups.isdisjoint(user.get("groups", ()))
                if ADMIN_GROUPS.intersection(user.get("groups", ())):
                    self._admins.add(user["name"])
                if user.get("blockexpiry") in ("infinite", "infinity") and not user.get("blockpartial"):
                    self._blocked_at[user["name"]] = _time(user["blockedtimestamp"])

    def by_admins(self, history: Sequence[Version]) -> list[Version]:
        """The edits of those who may hide revisions. The bot's own runs are not among them, whatever its rights."""
        return [one for one in self.vouch(history) if one.user in self._admins and not one.by_a_run]

    def blocked_after(self, user: str, edited: datetime) -> bool:
        """For a user who was looked up. A short or partial block, or one long after, says nothing about the edit."""
        return user in self._blocked_at and self._blocked_at[user] - edited <= SETTLING_TIME


def _revisions(pages: Iterable[Json]) -> Iterator[Json]:
    return (revision for page in pages for revision in page.get("revisions", ()))


def _version(revision: Json) -> Version:
    """What an admin has hidden is left out, also where the bot's rights let it see that."""
    unnamed = any(map(revision.get, ("anon", "temp", "userhidden")))
    return Version(
        revision["revid"],
        "" if unnamed else revision.get("user", ""),
        _time(revision["timestamp"]),
        "" if revision.get("commenthidden") else revision.get("comment", ""),
        "" if revision.get("sha1hidden") else revision.get("sha1", ""),
        undoes=not UNDO_TAGS.isdisjoint(revision.get("tags", ())),
        parent=revision.get("parentid", 0),
    )


def _time(timestamp: str) -> datetime:
    return datetime.fromisoformat(timestamp).replace(tzinfo=None)


def _text(revision: Json) -> str | None:
    slot = revision.get("slots", {}).get("main", {})
    return None if slot.get("texthidden") else slot.get("content")
