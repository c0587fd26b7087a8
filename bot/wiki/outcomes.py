"""What became of an edit."""

from dataclasses import dataclass
from typing import ClassVar

from bot.wiki.replies import ApiError, Json


@dataclass(frozen=True)
class Outcome:
    reason: str = ""
    """In the wiki's words, for the log."""
    retry: ClassVar[bool] = False
    """Whether it is worth reading the page again and then making the edit anew."""


@dataclass(frozen=True, kw_only=True)
class Saved(Outcome):
    revision: int
    merged: bool = False
    """Someone edited meanwhile, and MediaWiki kept both changes."""


class Unchanged(Outcome):
    """The page already had that text."""


class Conflict(Outcome):
    """The page was changed, created or deleted since it was read."""

    retry = True


class Unknown(Outcome):
    """The reply was lost. Only the page can tell whether the edit was saved."""

    retry = True


class TryLater(Outcome):
    """The wiki stayed lagged, busy or read-only through all retries. Nothing was saved."""

    retry = True


@dataclass(frozen=True, kw_only=True)
class Spam(Outcome):
    matches: tuple[str, ...]
    """The parts of the text that are on the spam blacklist."""


class Protected(Outcome):
    """The bot may not edit this page."""


class Filtered(Outcome):
    """An abuse filter or a captcha stopped the edit. A warning is never clicked through."""


class TooBig(Outcome):
    """The text is over the wiki's limit for a page."""


class Blocked(Outcome):
    """The account or its address is blocked."""


class Denied(Outcome):
    """Any other refusal that lasts until a person acts."""


# By the start of the error's code.
REFUSALS: dict[type[Outcome], tuple[str, ...]] = {
    Conflict: ("editconflict", "articleexists", "missingtitle", "pagedeleted", "nosuchrevid", "edit-gone-missing"),
    Protected: ("protected", "cascadeprotected", "titleblacklist", "no-direct-editing"),
    Filtered: ("abusefilter", "hookaborted", "filtered", "spamdetected", "spamprotection"),
    TooBig: ("contenttoobig",),
    Blocked: ("blocked", "autoblocked", "globalblocking", "wikimedia-globalblocking"),
}


def from_result(result: Json, base_id: int) -> Outcome:
    """For the `edit` part of a reply."""
    if result.get("result") != "Success":
        return Filtered("the wiki asks for a captcha" if "captcha" in result else "an extension stopped the edit")
    if result.get("nochange"):
        return Unchanged()
    return Saved(revision=result["newrevid"], merged=result["oldrevid"] != base_id)


def from_error(error: ApiError) -> Outcome:
    if error.code == "spamblacklist":
        return Spam(error.info, matches=tuple(error.details.get("spamblacklist", {}).get("matches", ())))
    kind = next((kind for kind, codes in REFUSALS.items() if error.code.startswith(codes)), Denied)
    return kind(f"{error.info} ({error.code})")
