"""The templates' own texts in the index, and the links that they add to an article."""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from isal import isal_zlib

from miner.pages.columns import ColumnWriter
from miner.pages.corpus import IDS, Corpus, Page, with_ids
from miner.records import Document, Pair
from miner.wikitext.braces import Part, parse_braces
from miner.wikitext.expansion import Library, expanded
from miner.wikitext.links import linked_titles
from miner.wikitext.markup import transcluded_part
from miner.wikitext.site import TEMPLATE, Site

TEMPLATES_KEPT = 2_000
MOST_REDIRECTS = 2


def append_templates(site: Site, pages: Iterable[Page], writer: ColumnWriter) -> None:
    names, texts = [], []
    for page in (page for page in pages if page.namespace == TEMPLATE):
        names.append(_name(site, page.title))
        stored = json.dumps([page.saved, page.redirect or "", transcluded_part(page.text)], ensure_ascii=False)
        texts.append(isal_zlib.compress(stored.encode(), 1))
    writer.append("template_keys", _keys(names), np.uint64)
    writer.append_blobs("template_texts", b"".join(texts), list(map(len, texts)))


class TemplateLinks:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._site, self._columns = corpus, corpus.site, corpus.columns
        self._library = Library(lru_cache(TEMPLATES_KEPT)(self._parse), lru_cache(TEMPLATES_KEPT)(self._exists))

    def linked(self, pairs: Collection[Pair]) -> set[Pair]:
        """Those whose source links the target once its templates are expanded, if the index has any templates."""
        if not len(self._columns["template_keys"]):
            return set()
        asked = pl.DataFrame(list(pairs), dict.fromkeys(Pair._fields, pl.String), orient="row")
        known = with_ids(asked, self._corpus).filter(pl.min_horizontal(IDS) >= 0)
        found: set[Pair] = set()
        for (page,), rows in known.group_by("source_id"):
            is_linked = np.isin(rows["target_id"], self.of(self._corpus.document(page)))
            found.update(map(Pair._make, rows.filter(is_linked).select(Pair._fields).iter_rows()))
        return found

    def of(self, document: Document) -> np.ndarray:
        """The ids of the articles that it links once its templates are expanded. None if there are no templates."""
        if "{{" not in document.text or not len(self._columns["template_keys"]):
            return np.empty(0, np.int32)
        text = expanded(self._site, document.title, document.text, self._library)
        titles = linked_titles(self._site, text, document.title)
        return np.setdiff1d(self._corpus.ids(pl.Series(list(titles), dtype=pl.String)), [-1])

    def _article(self, title: str) -> str | None:
        page = int(self._corpus.ids(pl.Series([title]))[0])
        return self._corpus.text(page) if page >= 0 else None

    def _parse(self, name: str) -> Part | None:
        if name.startswith(":") or (self._site.namespace(name) and self._site.is_article(name)):
            text = self._article(name)
            return None if text is None else parse_braces(transcluded_part(text))
        text = self._template(name)
        return None if text is None else parse_braces(text)

    def _exists(self, title: str) -> bool:
        read = self._template if self._site.namespace(title) == TEMPLATE else self._article
        return read(title) is not None

    def _template(self, name: str) -> str | None:
        for _ in range(MOST_REDIRECTS + 1):
            rows = np.flatnonzero(self._columns["template_keys"] == _keys([_name(self._site, name)])[0])
            if not len(rows):
                break
            versions = [json.loads(isal_zlib.decompress(blob)) for blob in self._columns.blobs("template_texts", rows)]
            _, name, text = max(reversed(versions), key=lambda version: version[0])
            if not name:
                return str(text)
        return None


def _name(site: Site, written: str) -> str:
    """Unlike `template_name` it keeps the case: "Infobox Person" is often a redirect to "Infobox person"."""
    return site.title(written.partition(":")[2] if site.namespace(written) == TEMPLATE else written)


def _keys(names: Sequence[str]) -> np.ndarray:
    return pl.Series(names, dtype=pl.String).hash().to_numpy()
