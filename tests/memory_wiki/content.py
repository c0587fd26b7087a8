"""Titles, pages and users, and what people can do to them."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from difflib import SequenceMatcher
from itertools import count

from tests.mediawiki.install import ADMIN, BOT, HUMAN

SUBJECTS = {0: "", 2: "User", 4: "TestWiki", 6: "File", 8: "MediaWiki", 10: "Template", 12: "Help", 14: "Category"}
NAMESPACES = {-1: "Special", **SUBJECTS, **{n + 1: f"{name} talk" if name else "Talk" for n, name in SUBJECTS.items()}}
NUMBERS = {name.lower(): number for number, name in NAMESPACES.items() if name} | {"project": 4, "project talk": 5}
VISITOR = "127.0.0.1"
INERT = re.compile(r"(<nowiki>.*?</nowiki>|<pre\b.*?</pre>|<!--.*?-->)", re.DOTALL)


class RefusalError(Exception):
    """Takes the API's error code."""


def normal(written, namespace=0):
    """Empty if it is no title."""
    title = " ".join(html.unescape(written).partition("#")[0].replace("_", " ").split())
    if title.startswith(":"):
        title, namespace = title[1:].strip(), 0
    prefix, colon, rest = title.partition(":")
    if colon and prefix.strip().lower() in NUMBERS:
        title, namespace = rest.strip(), NUMBERS[prefix.strip().lower()]
    if not title or re.search(r"[\[\]{}|<>]", title):
        return ""
    return f"{NAMESPACES[namespace]}:{title[0].upper()}{title[1:]}".removeprefix(":")


def namespace_of(title):
    return NUMBERS.get(title.partition(":")[0].lower(), 0) if ":" in title else 0


def bare(title):
    return title.partition(":")[2] if namespace_of(title) else title


def timestamp():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class Revision:
    id: int
    parent: int
    user: str
    timestamp: str
    comment: str
    text: str
    tags: list[str]


@dataclass
class Page:
    id: int
    title: str
    revisions: list[Revision] = field(default_factory=list)

    @property
    def text(self):
        return self.revisions[-1].text

    @property
    def redirect(self):
        found = re.match(r"(?i)#redirect\s*\[\[([^\]|]+)", self.text)
        return normal(found[1]) if found else ""


class Content:
    def __init__(self):
        self.pages, self.deleted, self.blocks, self.protected, self.events = {}, {}, {}, set(), []
        """By title, or for blocks by user. Events are creations, moves and deletions, oldest first."""
        confirmed = ["*", "user", "autoconfirmed"]
        self.groups = {BOT: ["bot", *confirmed], HUMAN: confirmed, ADMIN: ["sysop", *confirmed]}
        self._page_ids, self._revision_ids = count(1), count(1)
        self.save("Main Page", "MediaWiki has been installed.", "MediaWiki default")

    def follow(self, title):
        return (title in self.pages and self.pages[title].redirect) or title

    # The link tables

    def templates(self, page):
        return sorted(self._expanded(page.text)[1])

    def links(self, page):
        return self._linked(page, categories=False)

    def categories(self, page):
        return self._linked(page, categories=True)

    def _linked(self, page, categories):
        written = re.findall(r"\[\[([^\[\]|]+)", self._expanded(page.text)[0])
        titles = {normal(one) for one in written if (namespace_of(normal(one)) == 14 and one[0] != ":") == categories}
        return sorted((one for one in titles if one and namespace_of(one) >= 0), key=lambda t: (namespace_of(t), t))

    def _expanded(self, text):
        """The text with that of its templates after it, and their titles. Parameters are not filled in."""
        texts, used = [INERT.sub("", text)], set()
        for part in texts:
            for title in {normal(name, 10) for name in re.findall(r"\{\{([^{}|#]+)[|}]", part)} - used - {""}:
                used |= {title, self.follow(title)}
                if template := self.pages.get(self.follow(title)):
                    texts.append(re.sub(r"(?s)<noinclude>.*?</noinclude>", "", INERT.sub("", template.text)))
        return "\n".join(texts), used

    # Changes

    def save(self, title, text, user, comment="", tags=(), at=None):
        if title not in self.pages:
            self.pages[title] = Page(next(self._page_ids), title)
            self.events.append({"type": "create", "title": title, "timestamp": at or timestamp()})
        history = self.pages[title].revisions
        parent = history[-1].id if history else 0
        history.append(Revision(next(self._revision_ids), parent, user, at or timestamp(), comment, text, list(tags)))
        return history[-1]

    def may_edit(self, user, title):
        """The error's code, if not."""
        block = self.blocks.get(user)
        if block and title in block.get("pages", [title]):
            return "blocked"
        if title in self.protected and user != ADMIN:
            return "protectedpage" if title in self.pages else "protectedtitle"
        return ""

    def edit(self, user, given):
        title, base, undone = normal(given["title"]), int(given.get("baserevid", 0)), int(given.get("undo", 0))
        page = self.pages.get(title)
        create_only, no_create = "createonly" in given, "nocreate" in given
        if refusal := self.may_edit(user, title) or (
            "articleexists" if page and create_only else "missingtitle" if no_create and not page else ""
        ):
            raise RefusalError(refusal)
        history = {one.id: one for one in page.revisions} if page else {}
        old, text = page.text if page else "", given.get("text")
        if undone:
            text = _merged(history[undone].text, history[history[undone].parent].text, old)
        elif text is None:
            text = old + given["appendtext"]
        elif base:
            text = _merged(history[base].text, text, old)
        text, summary = _as_saved(text, user), given.get("summary", "")
        if page and text == old:
            return {"result": "Success", "nochange": True}
        is_revert = any(one.text == text for one in list(history.values())[-15:])
        saved = self.save(title, text, user, summary, ["mw-undo"] if undone else ["mw-manual-revert"] * is_revert)
        return {"result": "Success", "oldrevid": saved.parent, "newrevid": saved.id}

    def move(self, user, given):
        old, new = normal(given["from"]), normal(given["to"])
        moves, redirect = {old: new}, "noredirect" not in given
        if "movetalk" in given and not namespace_of(old) % 2 and not namespace_of(new) % 2:
            moves[normal(bare(old), namespace_of(old) + 1)] = normal(bare(new), namespace_of(new) + 1)
        if "movesubpages" in given:
            moves |= {title: new + title.removeprefix(old) for title in self.pages if title.startswith(f"{old}/")}
        for old, new in [move for move in moves.items() if move[0] in self.pages]:
            if new in self.pages and self.pages[new].redirect != old:
                raise RefusalError("articleexists")
            page = self.pages[new] = self.pages.pop(old)
            page.title, comment = new, f"{user} moved page [[{old}]] to [[{new}]]"
            self.save(new, page.text, user, comment)
            if redirect:
                self.save(old, f"#REDIRECT [[{new}]]", user, comment)
                self.events.pop()  # It is logged as the move.
            self.events.append(
                {"type": "move", "title": old, "timestamp": timestamp(), "params": {"target_title": new}}
            )

    def delete(self, _, given):
        title = normal(given["title"])
        self.deleted[title] = self.pages.pop(title)
        self.events.append({"type": "delete", "title": title, "timestamp": timestamp()})

    def undelete(self, _, given):
        title = normal(given["title"])
        self.pages[title] = self.deleted.pop(title)
        self.events.append({"type": "delete", "title": title, "timestamp": timestamp()})

    def protect(self, _, given):
        assert given["protections"].endswith("=sysop")
        self.protected.add(normal(given["title"]))

    def block(self, user, given):
        partial, expiry = "partial" in given, given.get("expiry", "infinite")
        self.blocks[given["user"]] = {
            "blockid": len(self.blocks) + 1,
            "blockedby": user,
            "blockreason": given.get("reason", ""),
            "blockedtimestamp": timestamp(),
            "blockexpiry": expiry if expiry == "infinite" else "2999-01-01T00:00:00Z",
            "blockpartial": partial,
        } | ({"pages": given["pagerestrictions"].split("|")} if partial else {})
        given.get("reblock"), given.get("allowusertalk")  # Neither makes a difference here.

    def unblock(self, _, given):
        del self.blocks[given["user"]]


def _as_saved(text, user):
    """Signed, normalised and without space at its end."""
    name = f"[[User:{user}|{user}]] ([[User talk:{user}|talk]])"
    if user == VISITOR:
        name = f"[[Special:Contributions/{user}|{user}]]"
    moment = datetime.now(UTC)
    date = f"{moment:%H:%M}, {moment.day} {moment:%B %Y} (UTC)"
    signatures = {"~~~~~": date, "~~~~": f"{name} {date}", "~~~": name}
    parts = INERT.split(unicodedata.normalize("NFC", text))
    parts[::2] = [re.sub("~{3,5}", lambda tildes: signatures[tildes[0]], part) for part in parts[::2]]
    return "".join(parts).rstrip()


def _merged(base, ours, theirs):
    """Both sets of changes, unless they touch the same or neighbouring lines."""
    if base == theirs:
        return ours
    lines = base.split("\n")
    changes = sorted(
        (start, end, other[begin:stop])
        for other in (ours.split("\n"), theirs.split("\n"))
        for tag, start, end, begin, stop in SequenceMatcher(None, lines, other, autojunk=False).get_opcodes()
        if tag != "equal"
    )
    limit = len(lines) + 1
    for start, end, new in reversed(changes):
        if end >= limit:
            raise RefusalError("editconflict")
        lines[start:end], limit = new, start
    return "\n".join(lines)
