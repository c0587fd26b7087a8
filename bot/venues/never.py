"""The page on which editors list what the bot is never to suggest."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bot.venues.wording import any_of
from bot.venues.worklist.inert import attribute, link
from bot.venues.worklist.render import code
from bot.verdicts.replay import standing_entries, telling_versions
from bot.wiki import articles
from bot.wiki.client import Revision, Wiki
from bot.wiki.editor import END_OF_OWN_PART, Editor
from bot.wiki.history import MOST_VERSIONS, Trust, versions, with_texts
from config.messages import message, vocabulary, wordings
from config.rules import rules_for
from miner.mentions.inflection import Inflection
from miner.mentions.letters import spelled
from miner.records import Pair
from miner.wikitext.links import LINK
from miner.wikitext.markup import without_inert_parts
from miner.wikitext.prose import Prose
from miner.wikitext.reading import heading_words
from miner.wikitext.scripts import without_accents
from miner.wikitext.site import CATEGORY, NOT_IN_TITLES, Site, decode_entities

NEVER = "Never suggest"
SIDES, WORDS = ("target", "source"), ("phrase", "prefix", "section")
KINDS = ("target", "source", "phrase", "category", "prefix", "section")
UNNAMED = "unnamed"
"""The kind of a line with no keyword and no heading, until its value tells."""
LONGEST_LINE, MOST_NOTICES, LONGEST_QUOTE = 1000, 20, 100
ENTRY = re.compile(r"[*#:\s]*+([^:：*#\[]++)[:：]\s*+(.+)")
BARE_ENTRY = re.compile(r"[*#]*+\s*+(\[\[.+|[\"“„«「].+)")
IN_QUOTES = re.compile(r"[\"“„«「](.+?)[\"”“»」]")
NO_ENTRY = ("*:", "**", ":", "{", "}", "|", "!", "<", "__", "----")
"""Replies and markup begin so."""
SENTENCE_ENDS = (".", "!", "?", ":", "。")
COMMENT_STARTS = re.compile(r"\s+(?:--|[-–—]\s|\(|\[\[|~~)")


class NeverEntry(NamedTuple):
    kind: str
    """One of KINDS, or empty for a line that looks like an entry and can't be read."""
    value: str
    """A title, words in lower case, or the unreadable line."""


class Phrases:
    """Words in any letter case and inflection."""

    def __init__(self, language: str, phrases: Collection[str]) -> None:
        self._rules = rules_for(language)
        self._inflection = Inflection(self._rules)
        self._alike: dict[tuple[int, str], list[list[str]]] = {}
        for words in map(spelled, phrases):
            self._alike.setdefault(self._key(words), []).append(words)

    def __contains__(self, anchor: str) -> bool:
        small = decode_entities(anchor).lower()
        return any(
            self._are_forms(phrase, words)
            for words in map(spelled, {small, self._inflection.without_loose_endings(small)})
            for phrase in self._alike.get(self._key(words), ())
        )

    def _key(self, words: list[str]) -> tuple[int, str]:
        """What no inflection changes."""
        return len(words), without_accents("".join(words))[:1]

    def _are_forms(self, phrase: list[str], words: list[str]) -> bool:
        fixed = 0 if self._rules.inflects_every_word else len(words) - 1
        is_form = partial(self._inflection.is_form, in_phrase=len(words) > 1)
        return all(
            one == other or (place >= fixed and (is_form(one, other) or is_form(other, one)))
            for place, (one, other) in enumerate(zip(phrase, words, strict=True))
        )


@dataclass(frozen=True)
class NeverList:
    targets: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    """These two also hold categories, as `Category:Name`."""
    phrases: Phrases | None = None
    prefixes: tuple[str, ...] = ()
    sections: frozenset[str] = frozenset()
    """These two are in lower case."""
    bars_lead: bool = False
    page: str = ""
    """Its title, after any move."""
    exists: bool = False
    ignored: tuple[tuple[str, NeverEntry], ...] = ()
    """The lines that may not do what was meant, each after the key of the message that says why."""
    missing: tuple[NeverEntry, ...] = ()
    """The entries that still count although an untrusted edit removed them."""

    def forbids(self, source: str, target: str, anchor: str) -> bool:
        return (
            source in self.sources
            or target in self.targets
            or any(title.lower().startswith(self.prefixes) for title in (source, target))
            or bool(self.phrases and anchor in self.phrases)
        )

    def forbids_section(self, number: int, heading: str) -> bool:
        return heading.lower() in self.sections if number else self.bars_lead

    def forbids_place(self, site: Site, prose: Prose, position: int) -> bool:
        """By its section, and those that this is part of."""
        heading = prose.heading(position)
        while not self.forbids_section(heading.number, heading_words(site, prose, position)):
            above = [one for one in prose.headings if one.start < heading.start and one.level < heading.level]
            if not above:
                return False
            heading, position = above[-1], above[-1].end
        return True


class BarredCategories:
    """Asks the wiki about each article once, and only if the list names a category."""

    def __init__(self, wiki: Wiki, never: NeverList) -> None:
        self._wiki = wiki
        self._never = never
        self._named = sorted(title for title in never.sources | never.targets if _is_category(wiki.site, title))
        self._filed: dict[str, set[str]] = {}

    def barred(self, pairs: Collection[Pair]) -> set[Pair]:
        titles = sorted({title for pair in pairs for title in pair} - self._filed.keys())
        found: dict[str, set[str]] = {title: set() for title in titles}
        for batch in self._wiki.batches(self._named):
            for title, page in self._wiki.pages(titles, prop="categories", clcategories=batch, cllimit="max").items():
                found[title] |= {_category(self._wiki.site, one["title"]) for one in page.get("categories", ())}
        self._filed |= found
        return {
            pair
            for pair in pairs
            if self._filed[pair.source] & self._never.sources or self._filed[pair.target] & self._never.targets
        }


def _is_category(site: Site, title: str) -> bool:
    return site.namespace(title) == CATEGORY


def _category(site: Site, title: str) -> str:
    """In the one spelling that every wiki understands. The title may lack its namespace."""
    return f"Category:{site.namespace_and_name(title)[1] if _is_category(site, title) else title}"


def read_never_list(editor: Editor, trust: Trust) -> NeverList:
    """Each line counts by its own author. Titles are followed through moves and redirects."""
    wiki, site, title = editor.wiki, editor.wiki.site, editor.user_page(NEVER)
    page = editor.read([title]).get(title)
    if page is None:
        return NeverList(page=title)
    standing, moved_to = _replay(wiki, page, trust)
    if moved_to and not site.is_article(moved_to) and (moved := editor.read([moved_to]).get(moved_to)):
        page, (standing, _) = moved, _replay(wiki, moved, trust)
    barred = {kind: {entry.value for entry in standing if entry.kind == kind} for kind in KINDS}
    titles = barred["target"] | barred["source"] | barred["category"]
    categories = {title for title in titles if _is_category(site, title)}
    found = articles.by_title(wiki, sorted(titles - categories))
    unknown = titles - found.keys() - wiki.pages(sorted(categories)).keys()
    # Words in brackets that are no article's title can only be meant as a phrase.
    as_phrases = {target for target in barred["target"] & unknown if site.is_article(target)}
    for side in SIDES:
        barred[side] |= {found[written].title for written in barred[side] & found.keys()} | barred["category"]

    def trouble(entry: NeverEntry) -> str:
        if not entry.kind or entry not in standing:
            return "untrusted" if entry.kind else "unreadable"
        if entry.kind in WORDS or entry.value not in unknown or (entry.kind == "target" and entry.value in as_phrases):
            return ""
        return "no_category" if entry.value in categories else "no_article"

    above, marker, below = page.text.partition(END_OF_OWN_PART)
    restored = any_of(wordings(site.language, "notices.never_missing"))
    peoples = set(entries(site, f"{re.split(restored, above)[0]}\n{below}"))
    prose = (entry for entry in entries(site, below if marker else above, with_prose=True) if not entry.kind)
    return NeverList(
        targets=frozenset(barred["target"]),
        sources=frozenset(barred["source"]),
        phrases=Phrases(site.language, barred["phrase"] | {target.lower() for target in as_phrases}),
        prefixes=tuple(sorted(barred["prefix"])),
        sections=frozenset(barred["section"]),
        bars_lead=not barred["section"].isdisjoint(vocabulary(site.language, "never_lead")),
        page=page.title,
        exists=True,
        ignored=tuple(
            (why, one) for one in dict.fromkeys([*entries(site, page.text), *prose]) if (why := trouble(one))
        ),
        missing=tuple(sorted(entry for entry in standing - peoples if entry.kind)),
    )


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


def entries(site: Site, text: str, *, with_prose: bool = False) -> Iterator[NeverEntry]:
    """Lines such as `* target: [[Water]]`. With no keyword, a link is what its heading says, or else a target.

    An unreadable line without a bullet is given only `with_prose`, since the bot's own lines are such.
    """
    kinds = {word: kind for kind in KINDS for word in vocabulary(site.language, f"never_{kind}")}

    def kind_named(written: str) -> str:
        keyword = written.strip(" '=").lower()
        return kinds.get(keyword) or kinds.get(keyword.removesuffix("s"), "")

    section = UNNAMED
    for line in (whole[:LONGEST_LINE].strip() for whole in without_inert_parts(text, "").split("\n")):
        keyed, bare, listed = ENTRY.match(line), BARE_ENTRY.match(line), line.startswith(("*", "#"))
        words = line.lstrip("*# ")
        if line.startswith("="):
            section = kind_named(line)
        elif keyed and kind_named(keyed[1]):
            yield _entry(site, kind_named(keyed[1]), keyed[2], line)
        elif bare and section:
            yield _entry(site, section, bare[1], line)
        elif not words or line.startswith(NO_ENTRY) or articles.redirect_target(site, line):
            continue
        elif section in ("category", *WORDS) and not keyed and (listed or not line.endswith(SENTENCE_ENDS)):
            yield _entry(site, section, words, line)
        elif listed or with_prose:
            yield NeverEntry("", line)


def _entry(site: Site, kind: str, written: str, line: str) -> NeverEntry:
    """A comment may follow a link, or words in quotation marks. As a target, those are a phrase."""
    quoted, linked = IN_QUOTES.match(written), LINK.match(written.lstrip("'"))
    if quoted:
        kind = "phrase" if kind in ("target", UNNAMED) else kind
        words = LINK.sub(lambda inner: inner[2] or inner[1], quoted[1])
    elif linked:
        words = (kind == "phrase" and linked[2]) or linked[1]
    else:
        words = COMMENT_STARTS.split(written)[0] if kind in WORDS else written.partition(" [[")[0].rstrip(" -–—")
    if kind in WORDS:
        words = decode_entities(words).lower()
        # As in `List_of*` and `== Plot ==`.
        value = " ".join((words if kind == "phrase" else words.replace("_", " ")).split())
        value = value if kind == "phrase" else value.strip("*…= ")
    else:
        value = site.title(words)
    is_one_articles_section = kind == "section" and linked and "#" in value
    if not value.strip("….\"'") or NOT_IN_TITLES.search(value) or is_one_articles_section:
        return NeverEntry("", line)
    if kind == "category" or (kind not in WORDS and _is_category(site, value)):
        return NeverEntry("category" if kind == UNNAMED else kind, _category(site, value))
    return NeverEntry("target" if kind == UNNAMED else kind, value)


def own_part(site: Site, never: NeverList) -> str:
    """What the bot keeps at the page's top: how to use it, and what it made of the lines that did not go as meant."""
    examples = (NeverEntry(kind, message(site.language, f"notices.example_{kind}")) for kind in KINDS)
    lines = [
        message(site.language, "notices.never_instructions", *map(_as_code, (_line(site, one) for one in examples)))
    ]
    for why, entry in never.ignored[:MOST_NOTICES]:
        quoted = _line(site, entry) if entry.kind else entry.value
        lines += ["", message(site.language, f"notices.never_{why}", _as_code(quoted[:LONGEST_QUOTE]))]
    if more := len(never.ignored[MOST_NOTICES:]):
        lines += ["", message(site.language, "notices.never_more", more)]
    if never.missing:
        lines += ["", message(site.language, "notices.never_missing"), *(_line(site, entry) for entry in never.missing)]
    return "\n".join([*lines, "----"])


def _as_code(line: str) -> str:
    """As an editor would type it."""
    return code(decode_entities(line))


def _line(site: Site, entry: NeverEntry) -> str:
    value = f'"{attribute(entry.value)}"' if entry.kind in WORDS else link(entry.value)
    return f"* {vocabulary(site.language, f'never_{entry.kind}')[0]}: {value}"
