"""A made-up dump in English Wikipedia's proportions: the same bytes, redirects and links for each article."""

import bz2
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

ENGLISH_BYTES = 100e9
LINKS_IN_ARTICLE = 36
REDIRECTS_TO_ARTICLE = 11 / 7
WORDS_BETWEEN_LINKS = 24
VOCABULARY = 500_000
ARTICLES_IN_STREAM = 100

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo><dbname>madeupwiki</dbname><case>first-letter</case></siteinfo>
"""
PAGE = """  <page>
    <title>{title}</title>
    <ns>{namespace}</ns>
    <id>1</id>{redirect}
    <revision>
      <id>2</id>
      <parentid>1</parentid>
      <timestamp>2026-01-01T00:00:00Z</timestamp>
      <contributor>
        <username>Example</username>
        <id>1</id>
      </contributor>
      <comment>Made up</comment>
      <origin>2</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{text}</text>
      <sha1>0000000000000000000000000000000</sha1>
    </revision>
  </page>
"""


class MadeUpWiki:
    def __init__(self, articles: int) -> None:
        self.articles = articles
        self._random = np.random.default_rng(0)
        syllables = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
        # Common words are short, as in a real language.
        self._words = [
            "".join(syllables[number // 80**place % 80] for place in range(len(str(number)) // 2 + 1))
            for number in range(VOCABULARY)
        ]

    def title(self, article: int) -> str:
        return f"{self._words[article % VOCABULARY].title()} {self._words[article // 7 % VOCABULARY]} {article}"

    def write(self, path: Path) -> None:
        """As multistream bzip2."""
        draft = path.with_suffix(".part")
        with draft.open("wb") as file:
            file.write(bz2.compress(HEADER.encode()))
            for first in range(0, self.articles, ARTICLES_IN_STREAM):
                articles = range(first, min(first + ARTICLES_IN_STREAM, self.articles))
                file.write(bz2.compress("".join(page for at in articles for page in self._pages(at)).encode()))
            file.write(bz2.compress(b"</mediawiki>\n"))
        draft.rename(path)

    def _pages(self, article: int) -> Iterator[str]:
        title = self.title(article)
        links = max(1, round(self._random.exponential(LINKS_IN_ARTICLE)))
        sentences = "".join(self._sentence(target) for target in self._skewed(self.articles, links))
        categories = "".join(f"\n[[Category:{self.title(number)}]]" for number in self._skewed(self.articles // 3, 5))
        text = f"{{{{Infobox\n| name = {title}\n| born = {{{{Date|1|2}}}}\n}}}}\n'''{title}''' {sentences}{categories}"
        yield PAGE.format(title=title, namespace=0, redirect="", text=escape(text))
        for number in range(self._random.poisson(REDIRECTS_TO_ARTICLE)):
            redirect = f'\n    <redirect title="{title}" />'
            yield PAGE.format(
                title=f"{title} ({number})", namespace=0, redirect=redirect, text=f"#REDIRECT [[{title}]]"
            )
        yield PAGE.format(title=f"Template:{title}", namespace=10, redirect="", text=self._prose(650))

    def _sentence(self, target: int) -> str:
        title = self.title(target)
        forms = [title, title, title.lower(), f"{title}|{title.partition(' ')[0]}", f"{title} (0)|{self._prose(2)}"]
        reference = f"<ref>{{{{cite web |url=https://example.org/{target} |title={self._prose(12)}}}}}</ref>"
        cited = reference if self._random.random() < 0.45 else ""
        return f"{self._prose(WORDS_BETWEEN_LINKS)} [[{forms[self._random.integers(len(forms))]}]].{cited}\n"

    def _prose(self, words: int) -> str:
        return " ".join(self._words[number] for number in self._skewed(VOCABULARY, words))

    def _skewed(self, below: int, count: int) -> list[int]:
        """Zipf's law."""
        numbers: list[int] = (below ** self._random.random(count)).astype(np.int64).tolist()
        return numbers
