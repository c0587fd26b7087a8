"""The page on which editors list the targets, sources and phrases never to suggest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bot.venues.worklist.inert import attribute, link
from bot.venues.worklist.render import code
from bot.verdicts.replay import standing_entries, telling_versions
from bot.wiki import articles
from bot.wiki.client import Revision, Wiki
from bot.wiki.editor import END_OF_OWN_PART, Editor
from bot.wiki.history import MOST_VERSIONS, Trust, versions, with_texts
from config.messages import messages, vocabulary
from miner.wikitext.links import LINK
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.site import NOT_IN_TITLES, Site, decode_entities

NEVER = "Never suggest"
KINDS = ("target", "source", "phrase")
LONGEST_LINE, MOST_NOTICES, LONGEST_QUOTE = 1000, 20, 100
ENTRY = re.compile(r"[*#:\s]*+([^:：*#\[]++)[:：]\s*+(.+)")
BARE_ENTRY = re.compile(r"[*#]*+\s*+(\[\[.+|[\"“„«「].+)")
IN_QUOTES = re.compile(r"[\"“„«「](.+?)[\"”“»」]")
COMMENT_STARTS = re.compile(r"\s+(?:--|[-–—]\s|\(|\[\[|~~)")


class NeverEntry(NamedTuple):
    kind: str
    """One of KINDS, or empty for a line that looks like an entry and can't be read."""
    value: str
    """A title, a phrase in lower case, or the unreadable line."""


@dataclass(frozen=True)
class NeverList:
    targets: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    phrases: frozenset[str] = frozenset()
    """In lower case."""
    page: str = ""
    """Its title, after any move."""
    exists: bool = False
    ignored: tuple[tuple[str, NeverEntry], ...] = ()
    """The lines that don't count, each after the key of the message that says why."""
    missing: tuple[NeverEntry, ...] = ()
    """The entries that still count although an untrusted edit removed them."""

    def forbids(self, source: str, target: str, anchor: str) -> bool:
        return source in self.sources or target in self.targets or anchor.lower() in self.phrases


def read_never_list(editor: Editor, trust: Trust) -> NeverList:
    """Each line counts by its own author. Titles are followed through moves and redirects."""
    wiki, title = editor.wiki, editor.user_page(NEVER)
    page = editor.read([title]).get(title)
    if page is None:
        return NeverList(page=title)
    standing, moved_to = _replay(wiki, page, trust)
    if moved_to and not wiki.site.is_article(moved_to) and (moved := editor.read([moved_to]).get(moved_to)):
        page, (standing, _) = moved, _replay(wiki, moved, trust)
    found = articles.by_title(wiki, [entry.value for entry in standing if entry.kind in KINDS[:2]])
    barred = {kind: {entry.value for entry in standing if entry.kind == kind} for kind in KINDS}
    # Words in brackets that are no article's title can only be meant as a phrase.
    barred["phrase"] |= {target.lower() for target in barred["target"] - found.keys()}
    for kind in KINDS[:2]:
        barred[kind] |= {found[written].title for written in barred[kind] & found.keys()}

    above, _, below = page.text.partition(END_OF_OWN_PART)
    restored = messages(wiki.site.language, "notices")["never_missing"]
    peoples = list(entries(wiki.site, f"{above.partition(restored)[0]}\n{below}"))
    ignored = [
        ("unreadable" if not entry.kind else "no_article" if entry in standing else "untrusted", entry)
        for entry in dict.fromkeys(entries(wiki.site, page.text))
        if not entry.kind or entry not in standing or (entry.kind == "source" and entry.value not in found)
    ]
    missing = sorted(entry for entry in standing - set(peoples) if entry.kind)
    targets, sources, phrases = (frozenset(barred[kind]) for kind in KINDS)
    return NeverList(targets, sources, phrases, page.title, True, tuple(ignored), tuple(missing))


def _replay(wiki: Wiki, page: Revision, trust: Trust) -> tuple[set[NeverEntry], str]:
    """The entries that stand, and where the page redirects if a trusted editor left it so."""
    history = trust.vouch(versions(wiki, page))
    if len(history) == MOST_VERSIONS:  # What has stood for so many edits is the community's.
        history[0] = history[0]._replace(trusted=True)
    replayed, moved_to = [], ""
    for version, text in with_texts(wiki, telling_versions(history), page):
        replayed.append((version.trusted, Counter(entries(wiki.site, text))))
        if version.trusted:
            moved_to = articles.redirect_target(wiki.site, text)
    return standing_entries(replayed), moved_to


def entries(site: Site, text: str) -> Iterator[NeverEntry]:
    """Lines such as `* target: [[Water]]`. With no keyword, a link is what its heading says, or else a target."""
    kinds = {word: kind for kind in KINDS for word in vocabulary(site.language, f"never_{kind}")}

    def kind_named(written: str) -> str:
        keyword = written.strip(" '=").lower()
        return kinds.get(keyword) or kinds.get(keyword.removesuffix("s"), "")

    section = "target"
    for line in (whole[:LONGEST_LINE].strip() for whole in without_inert_parts(text, "").split("\n")):
        keyed, bare, listed = ENTRY.match(line), BARE_ENTRY.match(line), line.startswith(("*", "#"))
        if line.startswith("="):
            section = kind_named(line)
        elif keyed and kind_named(keyed[1]):
            yield _entry(site, kind_named(keyed[1]), keyed[2], line)
        elif bare and section and (listed or LINK.fullmatch(line) or IN_QUOTES.fullmatch(line)):
            yield _entry(site, section, bare[1], line)
        elif listed and section == "phrase" and not keyed:
            yield _entry(site, section, line.lstrip("*# "), line)
        elif (
            listed
            and line.strip("*# ")
            and not line.startswith(("*:", "**"))
            and not articles.redirect_target(site, line)
        ):
            yield NeverEntry("", line)


def _entry(site: Site, kind: str, written: str, line: str) -> NeverEntry:
    """A comment may follow a link, or words in quotation marks. Those are a phrase, whatever the keyword."""
    quoted, linked = IN_QUOTES.match(written), LINK.match(written.lstrip("'"))
    bare = COMMENT_STARTS.split(written)[0] if kind == "phrase" else written.partition(" [[")[0].rstrip(" -–—")
    if quoted and kind != "source":
        kind, words = "phrase", LINK.sub(lambda inner: inner[2] or inner[1], quoted[1])
    else:
        words = quoted[1] if quoted else bare if not linked else (kind == "phrase" and linked[2]) or linked[1]
    value = " ".join(decode_entities(words).lower().split()) if kind == "phrase" else site.title(words)
    return NeverEntry(kind, value) if value.strip("….\"'") and not NOT_IN_TITLES.search(value) else NeverEntry("", line)


def own_part(site: Site, never: NeverList) -> str:
    """What the bot keeps at the page's top: how to use it, and what it made of the lines that did not go as meant."""
    texts = messages(site.language, "notices")
    examples = {kind: code(_line(site, NeverEntry(kind, texts[f"example_{kind}"]))) for kind in KINDS}
    lines = [texts["never_instructions"].format(**examples)]
    for why, entry in never.ignored[:MOST_NOTICES]:
        quoted = _line(site, entry) if entry.kind else entry.value
        lines += ["", texts[f"never_{why}"].format(line=code(quoted[:LONGEST_QUOTE]))]
    if never.missing:
        lines += ["", texts["never_missing"], *(_line(site, entry) for entry in never.missing)]
    return "\n".join([*lines, "----"])


def _line(site: Site, entry: NeverEntry) -> str:
    value = f'"{attribute(entry.value)}"' if entry.kind == "phrase" else link(entry.value)
    return f"* {vocabulary(site.language, f'never_{entry.kind}')[0]}: {value}"
