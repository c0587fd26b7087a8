"""Makes many suggestions on real articles, and has a real MediaWiki judge them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import lxml.html

from config.errors import InputError
from miner.pages.build import build_corpus
from miner.pages.corpus import Corpus, Page
from miner.pages.dump import read_pages, read_site
from miner.records import Mention
from miner.wikitext.links import LINK
from miner.wikitext.site import Site
from tests.mediawiki.server import MediaWiki
from tests.miner.mentions.finding import edits_of, mentions_of

DUMPS = {
    "en": "enwiki-2022-wp2txt.xml.bz2",
    "ja": "jawiki-2022-wp2txt.xml.bz2",
    "ltg": "ltgwiki-2017-09-pages-articles.xml.bz2",
}
NOT_PROSE = (
    "ancestor::*[self::table or self::blockquote or self::b or self::pre or self::h2 or self::h3]"
    " | ancestor::code[count(node()) > 1]"
)
"""A name that stands alone in `<code>` is part of its sentence."""


class Verdict(NamedTuple):
    suggestions: int
    wrong_pages: list[str]


def with_linked_titles(dump: Path, articles: int) -> tuple[Corpus, int]:
    """The dump's first articles, and how many they are, then an empty page for each other title that they link."""
    site, pages = read_site(dump), list[Page]()
    with suppress(InputError):  # Two of the dumps are cut off.
        pages.extend(
            islice(
                (page for page in read_pages(dump, site, lambda _: None) if not (page.redirect or page.namespace)),
                articles,
            )
        )
    linked = {site.title(link[1]) for page in pages for link in LINK.finditer(page.text)}
    stubs = [Page(title, "") for title in sorted(linked - {page.title for page in pages}) if _is_plain(title)]
    return build_corpus(site, pages + stubs), len(pages)


def _is_plain(title: str) -> bool:
    return bool(title) and not set(title) & set(":&%\u200e")


def suggestions_by_page(corpus: Corpus, sources: Sequence[int]) -> Iterator[tuple[int, list[tuple[str, Mention]]]]:
    """Each source against every title. Of suggestions that overlap or touch, the first."""
    found = mentions_of(corpus, [(corpus.titles[source], None) for source in sources])
    found = found.with_columns(source_id=corpus.ids(found["source"]))
    for (source,), rows in found.sort("source_id", "start").group_by("source_id", maintain_order=True):
        apart: list[tuple[str, Mention]] = []
        for target, mention in zip(rows["target"], edits_of(corpus, rows), strict=True):
            if not apart or mention.start > apart[-1][1].end:
                apart.append((target, mention))
        yield source, apart


def judge(wiki: MediaWiki, corpus: Corpus, sources: Sequence[int]) -> Verdict:
    """Applies all of a page's suggestions. The text must stay, and each must add its one link, in prose."""
    wiki.configure(f"$wgLanguageCode = '{corpus.site.language}';")
    count, wrong = 0, []
    for source, suggestions in suggestions_by_page(corpus, sources):
        title, text = corpus.titles[source], corpus.text(source)
        changed = text
        for _, mention in reversed(suggestions):
            changed = changed[: mention.start] + mention.replacement + changed[mention.end :]
        (words, links), (new_words, new_links) = rendered(wiki, title, text), rendered(wiki, title, changed)
        added = Counter((target, linked_words(corpus.site, mention), True) for target, mention in suggestions)
        if words != new_words or links + added != new_links:
            wrong.append(f"{title}: {list((links + added) - new_links)} became {list(new_links - (links + added))}")
        count += len(suggestions)
    return Verdict(count, wrong)


def linked_words(site: Site, mention: Mention) -> str:
    """On an Arabic wiki, the letters in front of a link join it."""
    before, words, _ = mention.around
    return " ".join(((re.search(r"\w*$", before)[0] if site.language == "ar" else "") + words).split())


def rendered(wiki: MediaWiki, title: str, text: str) -> tuple[str, Counter[tuple[str, str, bool]]]:
    """The visible text, and each link's target and words, and whether it stands in prose."""
    page = lxml.html.fromstring(wiki.render(text, title)["text"])
    links = Counter(
        (_title(link.get("href")), " ".join(link.text_content().split()), not link.xpath(NOT_PROSE))
        for link in page.xpath("//a[contains(@href, 'index.php')]")
    )
    return page.text_content(), links


def _title(href: str) -> str:
    address = urlsplit(href)
    in_query = parse_qs(address.query).get("title")
    return (in_query[0] if in_query else unquote(address.path.partition("index.php/")[2])).replace("_", " ")
