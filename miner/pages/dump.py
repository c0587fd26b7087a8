"""Reads the site and the articles from one file of a MediaWiki XML export, whatever its compression."""

import re
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import indexed_bzip2
from lxml import etree
from xopen import xopen

from config.errors import InputError, SettingsError
from config.rules import rules_for
from config.wikimedia import is_wikimedia
from miner.files.limits import MEGABYTE, PAGE_BYTES, check_expansion
from miner.files.opening import reading
from miner.pages.corpus import Page
from miner.progress import Advance
from miner.wikitext.links import LINK_START
from miner.wikitext.site import CANONICAL_NAMESPACES, CATEGORY, FILE, NEVER_CONTENT, TEMPLATE, Site
from miner.workers import usable_cores

XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]+)*")
REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|]+)", re.IGNORECASE)
MAIN_PAGE_URL = re.compile(r"(https?://[^/]+(?:.*?\?title=|.*?/index\.php/|.*?/wiki/|.*/))(.+)")
NUMBER = re.compile(r"-?[0-9]{1,9}")

FIRST_ADDED_NAMESPACE = 100
WIKIMEDIA_CONTENT = {"anexo"}
# Widgets, maps, campaigns, subtitles, modules, translations, message walls, forums, gadgets and topics.
OF_EXTENSIONS = {274, 420, 460, 710, 828, 1198, 1200, 1202, 2000, 2300, 2302, 2600, 2900}
# Other wikis use these numbers for articles, and the names differ by language, so each set goes with a telltale.
FANDOM_HOST, MESSAGE_WALL = re.compile(r"\.(?:fandom\.com|wikia\.(?:com|org))/"), 1200
OF_FANDOM = {110, 400, 500, 502, 700, 1100, 2002}
"""Forums, videos, blogs, polls and topics."""
OF_SEMANTIC_MEDIAWIKI = {102, 104, 106, 108, 112, 114}
NO_ARTICLES = re.compile(
    r"(?i)(?:portal|portail|draft|entwurf|brouillon|borrador|sandbox|archive?|wikiproject|forum|blog|module|user.*)s?"
    r"|property|attribut|type|form|formular|concept|konzept|filter|rule|smw/.*"  # Semantic MediaWiki's
)
# Whole dumps too have the occasional page without its text.
STUBS_TO_BE_SURE = 100
# A page's revisions are nearly the same, and shrink far more than other text.
MOST_EXPANSION_WITH_HISTORIES = 3_000
# What it costs to read a page or a revision with no text, in bytes of text.
ELEMENT_BYTES = 300
# A page's title, namespace, id and redirect are among its first children.
FIRST_CHILDREN = 6

Element = etree._Element

BLOCK_BYTES = 1 << 18
NOT_A_DUMP = "this is not a MediaWiki XML export"


def read_site(path: Path, content_namespaces: Sequence[str] | None = None) -> Site:
    """`content_namespaces` are the names of those that hold articles beside the main one. None guesses them."""
    with closing(read_elements(path, lambda _: None, cores=1)) as elements:
        first = next(elements, None)
    if first is None:
        raise InputError(path, "the export holds no pages")
    return _site(first, content_namespaces)


def read_pages(path: Path, site: Site, advance: Advance) -> Generator[Page, None, None]:
    """The pages that the index needs, each in its newest revision. `advance` is told the file's bytes as they go by."""

    def is_indexed(title: str, namespace: int) -> bool:
        return namespace in (TEMPLATE, CATEGORY) or namespace - namespace % 2 in site.content_namespaces

    any_text, left_out, size, packed = False, 0, 0, path.stat().st_size
    with closing(read_elements(path, advance, usable_cores())) as elements:
        for page, revision, first_saved in _newest_revisions(elements):
            if found := _page(site, page, revision, first_saved, is_indexed):
                size += ELEMENT_BYTES + len(found.title) + len(found.text)
                check_expansion(path, packed, size)
                yield found
                any_text |= bool(found.text)
                left_out += not any_text and _text_is_left_out(revision)
                if left_out == STUBS_TO_BE_SURE:
                    break
    if left_out and not any_text:
        raise InputError(path, "this is a stub dump, without texts: use pages-articles")


def find_pages(path: Path, site: Site, titles: Collection[str]) -> Iterator[Page]:
    """Those of any namespace that have these titles and are no redirects."""
    wanted = set(map(site.namespace_and_name, titles))
    with closing(read_elements(path, lambda _: None, usable_cores())) as elements:
        for parts in _newest_revisions(elements):
            page = _page(site, *parts, lambda title, _: site.namespace_and_name(title) in wanted)
            if page and not page.redirect:
                yield page


def _site(first: Element, content: Sequence[str] | None) -> Site:
    """From the siteinfo, which lacks the namespaces' aliases. An export without one gives the defaults."""
    names = {
        namespace.text: int(key)
        for namespace in first.iter("{*}namespace")
        if namespace.text and NUMBER.fullmatch(key := namespace.get("key", ""))
    }
    code = LANGUAGE_CODE.fullmatch(first.getroottree().getroot().get(XML_LANGUAGE, "").lower())
    language = code[0] if code else Site.language
    rules = rules_for(language)
    aliases = dict.fromkeys(rules.file_namespaces, FILE) | dict.fromkeys(rules.category_namespaces, CATEGORY)
    address = MAIN_PAGE_URL.fullmatch(_text(first, "{*}base"))
    return Site(
        name=_text(first, "{*}dbname"),
        sitename=_text(first, "{*}sitename"),
        language=language,
        main_page=unquote(address[2]).replace("_", " ") if address else Site.main_page,
        article_url=f"{address[1]}$1" if address else "",
        capitalises=_text(first, "{*}case") != "case-sensitive",
        namespaces=CANONICAL_NAMESPACES | aliases | {name.lower(): number for name, number in names.items()},
        content_namespaces={0: ""} | _content_namespaces(names, content, _text(first, "{*}base")),
    )


def _content_namespaces(names: dict[str, int], chosen: Sequence[str] | None, base: str) -> dict[int, str]:
    """A dump doesn't say which they are. A wiki mostly adds a namespace for its articles, unless it is Wikimedia's."""
    subjects = {name.lower(): (number, name) for name, number in names.items() if number > 0 and not number % 2}
    possible = {name: space for name, space in subjects.items() if space[0] not in NEVER_CONTENT}
    if chosen is not None:
        wanted = [name.replace("_", " ").strip(" :").lower() for name in chosen]
        if unknown := [name for name in wanted if name not in possible]:
            known = ", ".join(name for _, name in possible.values()) or "none"
            raise SettingsError(
                f"content_namespaces: the dump has no {unknown[0]!r} that can hold articles, only {known}"
            )
        return dict(possible[name] for name in wanted)
    if is_wikimedia(base):
        return dict(space for name, space in possible.items() if name in WIKIMEDIA_CONTENT)
    return added_for_articles(dict(possible.values()), base)


def added_for_articles(namespaces: Mapping[int, str], url: str) -> dict[int, str]:
    """Those that a wiki has added, and that probably hold articles."""
    added = [
        (number, name) for number, name in namespaces.items() if number >= FIRST_ADDED_NAMESPACE and not number % 2
    ]
    is_fandom = MESSAGE_WALL in namespaces or FANDOM_HOST.search(url)
    is_semantic = any(name.lower().startswith("smw/") for name in namespaces.values())
    taken = OF_EXTENSIONS.union(OF_FANDOM if is_fandom else (), OF_SEMANTIC_MEDIAWIKI if is_semantic else ())
    return {number: name for number, name in added if number not in taken and not NO_ARTICLES.fullmatch(name)}


def _newest_revisions(elements: Iterator[Element]) -> Iterator[tuple[Element, Element, str]]:
    """Each page with its newest revision and the date of its oldest. One history can be larger than memory."""
    newest, first_saved = None, ""
    for element in elements:
        if not element.tag.endswith("revision"):
            if newest is not None:
                yield element, newest, first_saved
            newest, first_saved = None, ""
            _forget(element)
        elif newest is None:
            newest = element
        else:
            older, newest = sorted([newest, element], key=lambda revision: _text(revision, "{*}timestamp"))
            first_saved = min(first_saved or "9", _text(older, "{*}timestamp"))
            older.clear()
            if (page := element.getparent()) is not None:
                for child in list(element.itersiblings(preceding=True))[:-FIRST_CHILDREN]:
                    if child is not newest:
                        page.remove(child)


def _page(
    site: Site, page: Element, revision: Element, first_saved: str, is_wanted: Callable[[str, int], bool]
) -> Page | None:
    title, written = _text(page, "{*}title"), _text(page, "{*}ns")
    namespace = int(written) if NUMBER.fullmatch(written) else site.namespace(title)
    if not title or not is_wanted(title, namespace) or _text(revision, "{*}model") not in ("", "wikitext"):
        return None
    text, saved, number = _text(revision, "{*}text"), _text(revision, "{*}timestamp"), _text(page, "{*}id")
    redirect = next((element.get("title") for element in page.iterchildren("{*}redirect")), None)
    if redirect is None and (linked := REDIRECT.match(text)):
        redirect = linked[1]
    elif redirect and (linked := LINK_START.search(text)) and (section := linked[1].partition("#")[2].strip()):
        redirect += f"#{section}"  # The element leaves it out.
    return Page(
        title,
        text,
        redirect,
        saved,
        None,
        namespace,
        int(number) if NUMBER.fullmatch(number) else 0,
        first_saved or saved,
    )


def _text_is_left_out(revision: Element) -> bool:
    return any(text.get("bytes", "0") != "0" for text in revision.iterchildren("{*}text"))


def _text(parent: Element, tag: str) -> str:
    """Like `findtext`, which is several times slower."""
    for child in parent.iterchildren(tag):
        return child.text or ""
    return ""


def _forget(page: Element) -> None:
    page.clear()
    while (earlier := page.getprevious()) is not None and (root := page.getparent()) is not None:
        root.remove(earlier)


def read_elements(path: Path, advance: Advance, cores: int) -> Generator[Element, None, None]:
    """Each child of the root and each revision, when it is complete."""
    tags = ["{*}siteinfo", "{*}revision", "{*}page", "{*}logitem"]
    parser = etree.XMLPullParser(tag=tags, remove_comments=True, collect_ids=False)
    done, unpacked, unfinished = None, 0, 0
    try:
        for block, position in _blocks(path, cores):
            if done is None:
                _check_start(path, block)
            parser.feed(block)
            advance(position - (done or 0))
            done = position
            unpacked, unfinished = unpacked + len(block), unfinished + len(block)
            check_expansion(path, position, unpacked, MOST_EXPANSION_WITH_HISTORIES)
            for element in _reported(parser):
                unpacked, unfinished = unpacked + ELEMENT_BYTES, 0
                yield element
            if unfinished > PAGE_BYTES - 2 * BLOCK_BYTES:  # just before lxml would call it damaged
                raise InputError(path, f"a page is too large: the limit is about {PAGE_BYTES // MEGABYTE} MB of XML")
    except etree.XMLSyntaxError as error:
        raise InputError(path, f"the XML is damaged: {error.msg}") from None
    try:
        parser.close()
    except etree.XMLSyntaxError:
        raise InputError(path, "the file is cut off: fetch it again" if done else "the file is empty") from None


def _blocks(path: Path, cores: int) -> Iterator[tuple[bytes, int]]:
    """Decompressed bytes, each with how far the file has been read."""
    with reading(path), path.open("rb") as file:
        if path.suffix.lower() != ".bz2":
            with xopen(file, "rb", threads=0) as stream:
                yield from ((block, file.tell()) for block in iter(lambda: stream.read(BLOCK_BYTES), b""))
            return
        try:
            with indexed_bzip2.open(str(path), cores) as bzip2:
                for block in iter(lambda: bzip2.read(BLOCK_BYTES), b""):
                    yield block, bzip2.tell_compressed() // 8
        except (RuntimeError, ValueError) as error:
            raise (EOFError if "End of file" in str(error) else OSError("this is not sound bzip2 data")) from error


def _reported(parser: etree.XMLPullParser) -> Iterator[Element]:
    return (element for _, element in parser.read_events() if isinstance(element, Element))


def _check_start(path: Path, block: bytes) -> None:
    """Refuses other files at once, and with them any entity declarations."""
    parser = etree.XMLPullParser(["start"], resolve_entities=False, recover=True)
    parser.feed(block)
    root = next(_reported(parser), None)
    if root is None or root.tag.rpartition("}")[2] != "mediawiki":
        raise InputError(path, NOT_A_DUMP)
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(path, f"{NOT_A_DUMP}: it has a DOCTYPE")
