"""The page on which editors ask for suggestions: its lines, who added them, and the bot's answers.

The store knows nothing of it. The summary of each answering edit says up to which revision all has been answered, and
which requests count against their askers' limits, so that nobody can change either.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from bot.venues.worklist.inert import inert
from bot.verdicts.replay import without_reverted
from bot.wiki.client import Revision
from bot.wiki.editor import Draft, Editor
from bot.wiki.history import Trust, Version, versions, with_texts
from config.errors import RefusedError
from config.messages import message, vocabulary
from miner.wikitext.links import LINK
from miner.wikitext.markup import INERT_START, extensions
from miner.wikitext.site import CATEGORY, SPECIAL, USER, USER_TALK, Site
from storage.records import now

REQUESTS = "Requests"
INSTRUCTIONS, ANSWER = "desirelines-requests", "desirelines-answer"
LONGEST_LINE, MOST_KEPT = 1000, 200
NO_REQUEST = re.compile(r"[*#]+:|\*\*|##|[:<{|!]")
"""Replies and markup begin so."""
KEYWORD = re.compile(r"([^:：\[]+)[:：]\s*(.+)")
BANNER = re.compile(r"\{\{(?:[Tt]l\w?\s*\|)?([^{}|]+)\}\}")
ADDRESS = re.compile(r"https?://\S+?(?:[?&]title=|/wiki/|/index\.php/)([^\s&?#\]]+)")
AFTER_A_TITLE = re.compile(r"\s(?:--|—|\[\[|~~)")
ANSWERED_TO, COUNTED = (re.compile(rf"\[\[Special:{page}/(\d+)\|") for page in ("PermanentLink", "Diff"))


class Request(NamedTuple):
    title: str
    """As the line names it. It may be no title at all."""
    ends_a_list: bool = False


class _Thread(NamedTuple):
    """A request's line, with the lines below it that are none."""

    request: Request
    lines: list[str]
    start: int
    names_more: bool

    @property
    def is_answered(self) -> bool:
        return any(ANSWER in line for line in self.lines[1:])


@dataclass(frozen=True)
class Waiting:
    asked: dict[Request, Version]
    """The edit that made each request, oldest first."""
    served_today: Counter[str]
    """By asker, in the last 24 hours."""
    answered_to: int
    read_to: int


def waiting_requests(editor: Editor, trust: Trust) -> Waiting | None:
    """None if the bot has nothing to write, which as a rule takes one request to tell."""
    wiki, title = editor.wiki, editor.user_page(REQUESTS)
    if not (page := editor.read([title, editor.stop_page]).get(title)):
        deletions = wiki.request("query", list="logevents", letype="delete", letitle=title, leprop="title", lelimit=1)
        return None if deletions["query"]["logevents"] else Waiting({}, Counter(), 0, 0)
    if page.redirect:
        raise RefusedError(f"{title} has been moved or redirected: put it back, or stop this job")
    if INSTRUCTIONS in page.text and not _unanswered(wiki.site, page.text):
        return None
    yesterday = now() - timedelta(days=1)
    history = trust.vouch(versions(wiki, page, lambda one: one.timestamp < yesterday))
    own, users = [one for one in history if one.user == editor.username], {one.id: one.user for one in history}
    answered_to = max((int(at) for one in own for at in ANSWERED_TO.findall(one.summary)), default=0)
    counted = (int(at) for one in own if one.timestamp > yesterday for at in COUNTED.findall(one.summary))
    asked = _replay(editor, page, history, answered_to) if _unanswered(wiki.site, page.text) else {}
    if not asked and (own or INSTRUCTIONS in page.text):
        return None
    return Waiting(asked, Counter(users.get(at, "") for at in counted), answered_to, page.id)


def _replay(editor: Editor, page: Revision, history: Sequence[Version], answered_to: int) -> dict[Request, Version]:
    """A request is theirs who added its line. Signing or moving it, or removing its answer, asks for nothing."""
    site, shown = editor.wiki.site, {0, *(one.id for one in history)}
    since = history[max(0, sum(one.id <= answered_to for one in history) - 1) :]
    asked: dict[Request, Version] = {}
    lines: Counter[tuple[Request, str]] = Counter()
    unanswered: Counter[Request] = Counter()
    for version, text in with_texts(editor.wiki, without_reverted(since, by_anyone=True), page):
        had_lines, lines = lines, Counter((one.request, one.lines[0]) for one in _threads(site, text))
        before, unanswered = unanswered, _unanswered(site, text)
        asked = {request: by for request, by in asked.items() if request in unanswered}
        for request, _ in lines - had_lines if version.id > answered_to else ():
            if unanswered[request] > before[request] and not (request in asked and asked[request].trusted):
                # After a hidden revision, the line may be from that one.
                asked[request] = version._replace(trusted=version.trusted and version.parent in shown)
    return asked


def _unanswered(site: Site, text: str) -> Counter[Request]:
    return Counter(thread.request for thread in _threads(site, text) if not thread.is_answered)


def _threads(site: Site, text: str) -> list[_Thread]:
    shown = re.sub("</?nowiki ?/?>", "", text)  # The visual editor wraps a typed link so.
    for start, end in reversed(list(extensions(shown, INERT_START))):
        shown = shown[:start] + "\n" * shown.count("\n", start, end) + shown[end:] if end else shown
    lines, read = text.split("\n"), (_read_line(site, line[:LONGEST_LINE].strip()) for line in shown.split("\n"))
    found = [(at, requests) for at, requests in enumerate(read) if requests]
    ends = [*(at for at, _ in found[1:]), len(lines)]
    return [_Thread(all_[0], lines[at:end], at, len(all_) > 1) for (at, all_), end in zip(found, ends, strict=False)]


def _read_line(site: Site, line: str) -> list[Request]:
    """A line names pages by links or addresses. With a bullet, it may also name one in plain words."""
    if not (words := line.lstrip("*#= ")) or NO_REQUEST.match(line):
        return []
    keyed, is_listed = KEYWORD.match(words), line.startswith(("*", "#"))
    ends = bool(keyed and keyed[1].strip().lower() in vocabulary(site.language, "request_end"))
    words = keyed[2] if keyed and ends else words
    linked = (one[1] for one in LINK.finditer(words) if is_listed or site.namespace(one[1]) != CATEGORY)
    titles = [site.title(one) for one in (*linked, *ADDRESS.findall(words))]
    titles = [title for title in titles if not _signs(site, title)]
    if is_listed and (banner := BANNER.match(words)) and not titles:
        titles = [banner[1].strip() if site.namespace(banner[1]) else f"Template:{site.title(banner[1])}"]
    if is_listed and not titles:
        titles = [site.title(AFTER_A_TITLE.split(words)[0])]
    return [Request(title, ends) for title in dict.fromkeys(titles)]


def _signs(site: Site, title: str) -> bool:
    namespace = site.namespace(title)
    return namespace in (SPECIAL, USER_TALK) or (namespace == USER and "/" not in title)


def answer(editor: Editor, waiting: Waiting, answers: Mapping[Request, str], counted: Sequence[Version]) -> None:
    """In one edit, each below its line. An answer names no page that was asked for, and no user."""
    site, title = editor.wiki.site, editor.user_page(REQUESTS)
    done = waiting.read_to if len(answers) == len(waiting.asked) else waiting.answered_to
    links = [f"[[Special:PermanentLink/{done}|↑]]"] * bool(done) + [f"[[Special:Diff/{one.id}|+]]" for one in counted]

    def change(page: Revision | None) -> Draft:
        lines = (text := page.text if page else "").split("\n")
        for thread in reversed(_threads(site, text)):
            if not thread.is_answered and (words := answers.get(thread.request)):
                words += f" {message(site.language, 'requests.one_a_line')}" * thread.names_more
                indent = "".join(re.findall(r"^[*#]", thread.lines[0]))
                lines.insert(thread.start + 1, f'{indent}: <span class="{ANSWER}">{words}</span>')
        lines[:0] = [] if INSTRUCTIONS in text else [_instructions(site)]
        return Draft("\n".join(lines), " ".join([message(site.language, "requests.summary"), *links]))

    editor.insist(title, change)
    _archive(editor, title)


def _instructions(site: Site) -> str:
    """Written once, and then people's to change."""
    page, group = (message(site.language, f"requests.example_{kind}") for kind in ("page", "category"))
    lines = (f"[[{page}]]", f"[[:{group}]]", f"{vocabulary(site.language, 'request_end')[0]}: [[:{group}]]")
    examples = (f'<code style="display:inline-block">{inert(f"* {one}")}</code>' for one in lines)
    words = message(site.language, "requests.instructions", *examples)
    paragraphs = "".join(f"<p>{one}</p>" for one in words.split("\n") if one)
    return f'<div class="{INSTRUCTIONS}">{paragraphs}</div>'


def _archive(editor: Editor, title: str) -> None:
    """A long page's older half goes to the month's archive. It leaves the page only once it stands there."""
    site, summary = editor.wiki.site, message(editor.wiki.site.language, "requests.archive_summary")
    page = editor.read([title]).get(title)
    old = list(_answered(site, page.text if page else ""))
    if len(old) <= MOST_KEPT:
        return
    old = old[: -MOST_KEPT // 2]

    def keep(archive: Revision | None) -> Draft:
        text = archive.text if archive else ""
        return Draft("\n".join([text, *(one for one in old if one.rstrip() not in text)]).strip(), summary)

    def clear(page: Revision | None) -> Draft | None:
        text = page.text if page else ""
        for thread in set(old).intersection(_answered(site, text)):
            text = text.replace(f"\n{thread}\n", "\n", 1)
        return Draft(text, f"{summary}: [[{archive}]]") if page else None

    editor.insist(archive := f"{title}/{message(site.language, 'pages.archive')} {now():%Y-%m}", keep)
    editor.insist(title, clear)


def _answered(site: Site, text: str) -> Iterator[str]:
    return ("\n".join(thread.lines) for thread in _threads(site, text) if thread.is_answered)
