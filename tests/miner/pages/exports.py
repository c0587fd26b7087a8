"""Writes small made-up XML exports, and opens them."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from config.settings import InputSettings
from miner.pages.offline import open_offline


def revision(text, saved="2026-01-01T00:00:00Z", model="wikitext"):
    return f"<revision><timestamp>{saved}</timestamp><model>{model}</model><text>{escape(text)}</text></revision>"


def page(title, *revisions, ns=0, redirect=None, number=None):
    numbered = f"<id>{number}</id>" if number else ""
    leads_to = f"<redirect title={quoteattr(redirect)} />" if redirect else ""
    return f"<page><title>{escape(title)}</title><ns>{ns}</ns>{numbered}{leads_to}{''.join(revisions)}</page>\n"


def export(*pages, wiki="testwiki", version="0.11", siteinfo="", language="en"):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{version}/" xml:lang="{language}">\n'
        f"<siteinfo><dbname>{wiki}</dbname>{siteinfo}</siteinfo>\n{''.join(pages)}</mediawiki>\n"
    ).encode()


def write(name, content):
    path = Path(name)
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(content)
    return path


def pages_of(*paths, links=None, cache="cache", **settings):
    return open_offline(InputSettings(pages=paths, links=links, cache_dir=cache, **settings))


def corpus_of(*paths, **options):
    return pages_of(*paths, **options).whole()


def texts_of(corpus):
    return {title: corpus.text(page) for page, title in enumerate(corpus.titles)}


def links_of(corpus):
    return {(corpus.titles[int(s)], corpus.titles[int(t)]) for s, t in zip(*corpus.links.nonzero(), strict=True)}


def anchors_of(corpus):
    rows = corpus.anchors(np.arange(len(corpus.titles), dtype=np.int32)).iter_rows()
    return {(corpus.titles[target], anchor): (count, total) for target, anchor, count, total in rows}
