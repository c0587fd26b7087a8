"""Reads the site and the articles from one file of a MediaWiki XML export."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

from config.errors import InputError
from config.rules import rules_for
from miner.pages.elements import Element, read_elements
from miner.pages.protocol import Page
from miner.pages.workers import usable_cores
from miner.progress import Advance
from miner.wikitext.site import CANONICAL_NAMESPACES, CATEGORY, FILE, Site

XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]+)*")
REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|]+)", re.IGNORECASE)
MAIN_PAGE_URL = re.compile(r"(https?://[^/]+(?:.*?\?title=|.*?/index\.php/|.*?/wiki/|.*/))(.+)")
# Whole dumps too have the occasional page without its text.
STUBS_TO_BE_SURE = 100


def read_site(path: Path) -> Site:
    with closing(read_elements(path, lambda _: None, cores=1)) as elements:
        first = next(elements, None)
    if first is None:
        raise InputError(path, "the export holds no pages")
    return _site(first)


def read_articles(path: Path, site: Site, advance: Advance) -> Generator[Page, None, None]:
    """Articles and their redirects, each in its newest revision. `advance` is told the file's bytes as they go by."""
    any_text, left_out = False, 0
    with closing(read_elements(path, advance, usable_cores())) as elements:
        for page, revision in _newest_revisions(elements):
            if article := _article(site, page, revision):
                yield article
                any_text |= bool(article.text)
                left_out += not any_text and _text_is_left_out(revision)
                if left_out == STUBS_TO_BE_SURE:
                    break
    if left_out and not any_text:
        raise InputError(path, "this is a stub dump, without texts: use pages-articles")


def _site(first: Element) -> Site:
    """From the siteinfo, which lacks the namespaces' aliases. An export without one gives the defaults."""
    names = {
        namespace.text.lower(): int(key)
        for namespace in first.iter("{*}namespace")
        if namespace.text and re.fullmatch(r"-?\d+", key := namespace.get("key", ""))
    }
    code = LANGUAGE_CODE.fullmatch(first.getroottree().getroot().get(XML_LANGUAGE, "").lower())
    language = code[0] if code else Site.language
    rules = rules_for(language)
    aliases = dict.fromkeys(rules.file_namespaces, FILE) | dict.fromkeys(rules.category_namespaces, CATEGORY)
    address = MAIN_PAGE_URL.fullmatch(_text(first, "{*}base"))
    return Site(
        name=_text(first, "{*}dbname"),
        language=language,
        main_page=unquote(address[2]).replace("_", " ") if address else Site.main_page,
        article_url=f"{address[1]}$1" if address else "",
        capitalises=_text(first, "{*}case") != "case-sensitive",
        namespaces=CANONICAL_NAMESPACES | aliases | names,
    )


def _newest_revisions(elements: Iterator[Element]) -> Iterator[tuple[Element, Element]]:
    """Each page with its newest revision. All else is dropped at once, since one history can be larger than memory."""
    newest = None
    for element in elements:
        if not element.tag.endswith("revision"):
            if newest is not None:
                yield element, newest
            newest = None
            _forget(element)
        elif newest is None:
            newest = element
        else:
            older, newest = sorted([newest, element], key=lambda revision: _text(revision, "{*}timestamp"))
            older.clear()


def _article(site: Site, page: Element, revision: Element) -> Page | None:
    title, namespace = _text(page, "{*}title"), _text(page, "{*}ns")
    in_articles = namespace == "0" if namespace else not site.namespace(title)
    if not title or not in_articles or _text(revision, "{*}model") not in ("", "wikitext"):
        return None
    text = _text(revision, "{*}text")
    redirect = next((element.get("title") for element in page.iterchildren("{*}redirect")), None)
    if redirect is None and (written := REDIRECT.match(text)):
        redirect = written[1]
    return Page(title, text, redirect, _text(revision, "{*}timestamp"))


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
