"""Reads and writes links. `LINK` is the one definition of a link, for single pages and for the bulk index."""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate, chain
from typing import NamedTuple

from config.rules import rules_for
from miner.wikitext.markup import outermost, without_inert_parts
from miner.wikitext.scripts import converts_surely, in_other_script
from miner.wikitext.site import CATEGORY, FILE, Site, decode_entities, decode_title

_BRACKET = r"(?:\]\[|\[\]|[\[\]])"
LINK_START = re.compile(r"\[\[([^\[\]{}<>|\x00-\x1f]+)")
"""Quicker, where the target is all that matters and a broken link does no harm."""
LINK = re.compile(rf"{LINK_START.pattern}(?:\|({_BRACKET}?[^\[\]]+(?:{_BRACKET}[^\[\]]+)*))?\]\]")
"""Its groups are the target as written, and the label, which may hold single brackets. Polars reads it too."""
OTHER_WIKI = r"^:?[a-z][a-z-]*:\S"
OTHER_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
MEDIA_FILE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|pdf|djvu|mp3|wav)\b", re.IGNORECASE)
INDIRECT_LINK = re.compile(r"\[\[(?: */| *\.\./|[^\[\]|:]+:[:=])")
"""The start of a relative link, or of an annotation of Semantic MediaWiki's. Polars reads it too."""
PROPERTIES = re.compile(r"(?:[^:#]+:[:=])+(?=.)")
QUERY = re.compile(r"\{\{\s*#(?:ask|show|concept|compound_query)\s*:", re.IGNORECASE)
PROPERTY_NAMESPACE = 102


def linked_titles(site: Site, text: str, title: str = "") -> set[str]:
    """Of every link in a page's wikitext, in any namespace. Where a wiki has two scripts, each is given in both."""
    links = LINK.findall(with_direct_links(site, title, without_inert_parts(text)))
    titles = {site.title(written) for written, _ in set(links)}
    return titles.union(map(partial(in_other_script, rules_for(site.language)), titles))


def with_direct_links(site: Site, title: str, text: str) -> str:
    """For reading what a page links: adds the plain form of each relative link and annotation.

    Each also stays as written, since a dump doesn't tell whether `/dev/null` and `std::map` are just titles.
    """
    if site.is_wikipedia or not INDIRECT_LINK.search(text):
        return text
    # In a query, an annotation is a condition.
    queries = [span for span in outermost(text, "{{", "}}") if QUERY.match(text, span[0])]
    edges = [0, *chain.from_iterable(queries), len(text)]
    added = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for written, label in LINK.findall(text, start, end):
            if (target := _led_to(title, written.strip())) and not label.isspace():
                added.append(f"[[{target}|{label}]]" if label else f"[[{target}]]")
    return " ".join([text, *added])


def _led_to(title: str, written: str) -> str:
    """Empty for a plain link."""
    if not written.startswith(("/", "../")):
        return written[found.end() :] if (found := PROPERTIES.match(written)) else ""
    path, parents = written.partition("#")[0], title.split("/")
    while path.startswith("../") and parents:
        path, parents = path[3:], parents[:-1]
    return "/".join([*parents, path.strip("/ ")]).rstrip("/") if any(parents) else ""


def shown_title(site: Site, written: str) -> str:
    """The words of a link that has no label."""
    is_semantic = ":" in written and PROPERTY_NAMESPACE in site.namespaces.values() and not site.is_wikipedia
    return written[found.end() :] if is_semantic and (found := PROPERTIES.match(written)) else written.removeprefix(":")


def shown_label(label: str) -> str:
    """A link's words as a reader sees them. Empty if tags or templates hide that."""
    return "" if "<" in label or "{" in label else " ".join(decode_entities(re.sub("''+", "", label)).split())


def link_trail(site: Site) -> re.Pattern[str]:
    """Matches the letters that join a link from behind, as the s does in `[[otter]]s`."""
    return _compiled_trail(site.link_trail, site.language)


@cache
def _compiled_trail(php_pattern: str | None, language: str) -> re.Pattern[str]:
    letters = re.match(r"/\^\((.*)\)\(\.\*\)\$/", php_pattern or "")
    if not letters or r"\p" in letters[1]:  # Python has no Unicode property classes.
        return re.compile(rules_for(language).link_trail)
    return re.compile(re.sub(r"\\x\{(\w+)\}", lambda code: chr(int(code[1], 16)), letters[1]) or "(?!)")


def categories(site: Site, text: str) -> list[str]:
    """In lower case, for a text without inert parts."""
    return [name.lower() for name in category_names(site, text)]


def category_names(site: Site, text: str) -> list[str]:
    return [site.capitalised(decode_title(name)) for name in _category_link(site.names_of(CATEGORY)).findall(text)]


@cache
def _category_link(names: frozenset[str]) -> re.Pattern[str]:
    prefix = rf"\[\[ *(?i:{'|'.join(map(re.escape, names))}) *:"
    return re.compile(LINK_START.pattern.replace(r"\[\[", prefix, 1))


def is_outside_sentence(site: Site, inside: str) -> bool:
    """Whether what stands between double brackets is a picture, a category or a link to another language."""
    written = inside.partition("|")[0]
    prefix, colon, name = written.partition(":")
    if not (colon and prefix):
        return False
    space = prefix.strip().lower()
    if space in site.names_of(FILE) or space in site.names_of(CATEGORY) or MEDIA_FILE.search(name):
        return True
    return written == inside and space not in site.namespaces and bool(OTHER_LANGUAGE.fullmatch(prefix))


class Unlinked(NamedTuple):
    """A text with each link's words in the link's place."""

    text: str
    edges: list[int]
    """Where each link's words start and end in that text, in turn, without their trails."""
    written: list[str]
    """Each link's target as written."""


def without_links(site: Site, text: str, only: Callable[[str], bool] | None = None) -> Unlinked:
    """`only` takes a link's target as written, and says whether to take that link out."""
    parts = LINK.split(text)
    pieces, targets = [parts[0]], []
    for written, label, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        inside = f"{written}|{label}" if label else written
        if (only and not only(written)) or (":" in written and is_outside_sentence(site, inside)):
            pieces[-1] += f"[[{inside}]]{after}"
        else:
            pieces += label or shown_title(site, written), after
            targets.append(written)
    return Unlinked("".join(pieces), list(accumulate(map(len, pieces[:-1]))), targets)


def written_link(site: Site, target: str, anchor: str) -> str:
    """The shortest wikitext that shows the anchor and links all of it to the target."""
    words, rest = anchor[: len(target)], anchor[len(target) :]
    if site.capitalised(words) == target and (not rest or link_trail(site).fullmatch(rest)):
        return f"[[{words}]]{rest}"
    title = site.capitalised(anchor.replace("_", " "))
    if title == target or converts_surely(rules_for(site.language), title, target):
        return f"[[{anchor}]]"
    return f"[[{target}|{anchor}]]"


def link_in(site: Site, replacement: str) -> str:
    """The title that a `written_link` has, with its section if it names one. Empty if there is no link."""
    title, mark, section = found[1].partition("#") if (found := LINK.search(replacement)) else ("", "", "")
    return site.title(title) + mark + section
