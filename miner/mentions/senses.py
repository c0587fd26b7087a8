"""Catches words that are spelled like a target's name and mean something else."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from config.rules import Rules
from miner.mentions.letters import lower
from miner.mentions.rejections import Rejection
from miner.mentions.targets import LEAST_COUNT, Origin, Phrase, Target
from miner.mentions.words import NAME_DOTS, Neighbours, neighbours
from miner.wikitext.everyday import everyday
from miner.wikitext.kinds import PageKind
from miner.wikitext.prose import BLOCK, HIDDEN, Prose
from miner.wikitext.scripts import in_one_script
from miner.wikitext.site import split_qualifier

RARE_SENSE = 4
"""A sense is rare if fewer than one in so many links with the words lead to it."""
MOST_EARLIER_USES, LONGEST_WORD = 10, 30
PASSAGE = 250
"""Characters on either side of the words, in which years tell the time."""
YEAR = re.compile(r"(?<![\d.,])(?:1\d|20|[3-9])\d\d(?![\d%]|[.,]\d)")
CYRILLIC = re.compile("[Ѐ-џ]")
PLURAL = re.compile("(?:(?<=[sxz])e|(?<=[cs]h)e)?s$")
SECTION = re.compile("#.*")
LAST_WORD = re.compile(r"""(?<![\w’-])(?<!\w')([^\W\d_](?:\.|[\w-]*+["”]?))(?: (?:v[ao]n|de[nr]|te[nr]|bin))* $""")
"""With the particles of a surname after it."""
GOES_ON = re.compile(r"\w| (?![JS]r\b)[A-Z\d]")
END_OF_LINK = re.compile(r"(?:(?: \(|, | [JS]r)[^\[\]|\n]{0,60}+)?(?:\]\]|\|[^\[\]{}=\n]{0,200}+\]\])")
REST_OF_LINKED_NAME = re.compile(r" ([^\W\d])[\w .]{0,40}(?=\]\]|\|)")


class Senses:
    def __init__(self, rules: Rules, title: str, prose: Prose, kind: PageKind) -> None:
        self._rules, self._prose, self._kind = rules, prose, kind
        self._everyday = everyday(rules)
        self._own_name = split_qualifier(title)[0]
        self._small_name = in_one_script(rules, self._own_name).lower()

    def taken(self, anchor: str) -> Rejection | None:
        """Whether the words have another meaning on this page."""
        if in_one_script(self._rules, anchor).lower() == self._small_name:
            return Rejection.OWN_NAME
        return Rejection.LINKED_ELSEWHERE if _bare_name(self._rules, anchor) in self._link_words else None

    def links_alike(self, target: Target) -> bool:
        """Whether the page links the target's title, but for its case, its script or a leading article."""
        return _bare_name(self._rules, target.title).lower() in self._linked_titles

    def linked_in_effect(self, target: Target, phrase: Phrase, *, is_term: bool) -> Rejection | None:
        """For a page that has a link which serves its readers as well."""
        name, labels, titles = split_qualifier(target.title)[0].lower(), self._small_link_words, self._title_lines
        is_term = is_term and self._title_words.issuperset(name.split())  # That spares most searches.
        if name in labels or phrase.text.lower() in labels or (is_term and f"\n{name} (" in titles):
            return Rejection.LINKED_NAMESAKE
        # Where every word takes an ending, the noun of a term may also come first.
        if is_term and (f" {name}\n" in titles or (self._rules.inflects_every_word and f"\n{name} " in titles)):
            return Rejection.LINKED_NARROWER
        return None

    def other_subjects(self, target: Target, phrase: Phrase, start: int) -> Iterator[Rejection]:
        """For words that are not the target's whole title, and so may be a town's, a people's or an office's name."""
        if phrase.origin == Origin.TITLE and not phrase.qualifier:
            return
        # What a lead links by a redirect's name is the article itself.
        is_name = not phrase.text[0].islower() and not target.traits.is_common and phrase.text not in target.redirects
        if is_name and f"\n{phrase.text.lower()}\n" in target.traits.other_things:
            yield Rejection.OTHER_THING
        if target.traits.first_year and 0 < self._latest_year(start) < target.traits.first_year:
            yield Rejection.OTHER_TIME

    def _latest_year(self, position: int) -> int:
        """Of the passage and the page's title, or 0. A number of three digits is a year only if it is linked."""
        first, last = self._prose.paragraph(position)
        passage = self._prose.text[max(first, position - PASSAGE) : min(last, position + PASSAGE)]
        years = [*YEAR.findall(passage), *YEAR.findall(self._own_name)]
        return max((int(year) for year in years if len(year) > 3 or f"[[{year}]]" in passage), default=0)

    @cached_property
    def _title_lines(self) -> str:
        """What the page links, in lower case, each between two line breaks."""
        written = SECTION.sub("", "\n".join(self._kind.link_targets)).replace("_", " ")
        return f"\n{_bare(self._rules, written).lower()}\n"

    @cached_property
    def _linked_titles(self) -> set[str]:
        return set(self._title_lines.split("\n"))

    @cached_property
    def _title_words(self) -> set[str]:
        return set(self._title_lines.split())

    @cached_property
    def _link_words(self) -> set[str]:
        words = "\n".join([label or written for written, label in self._prose.links])
        return set(_bare(self._rules, words).split("\n"))

    @cached_property
    def _small_link_words(self) -> set[str]:
        return set(map(str.lower, self._link_words))

    @cached_property
    def _last_link_words(self) -> set[str]:
        return {words.rpartition(" ")[2] for words in self._link_words if " " in words}

    def is_short_form(self, target: Target, start: int, anchor: str, near: Neighbours) -> bool:
        """Whether the page has used a longer name before, as "Ned Harrowby" for "Harrowby" or "the Harrowbys"."""
        text = self._prose.text
        first, _, rest = anchor.partition(" ")
        # In mid-sentence, the capital of "The Cult" makes the article a part of the name.
        has_article = rest and (first.lower() if near.opens_sentence() else first) in self._rules.leading_articles
        name = PLURAL.sub("", rest) if has_article else anchor
        if not name[:1].isupper() and self._rules.spaced:
            return False
        is_located = bool(near.before) and near.before[0].lower() in self._rules.place_prepositions
        at = 0
        for _ in range(MOST_EARLIER_USES):
            if (at := text.find(name, at + 1, start)) < 0:
                break
            longer = self._longer_name(at, at + len(name), is_located=is_located and not target.traits.is_no_place)
            if longer and longer != target.title and longer not in target.redirects:
                return True
        return False

    def has_longer_name(self, surname: str) -> bool:
        """Whether the surname is part of a name anywhere on the page, or of its title."""
        text, at = self._prose.text, 0
        for _ in range(MOST_EARLIER_USES):
            if (at := text.find(surname, at + 1)) < 0:
                return surname in self._own_name or surname in self._last_link_words
            if self._longer_name(at, at + len(surname), is_located=False) or GOES_ON.match(text, at + len(surname)):
                break
        return True

    def _longer_name(self, start: int, end: int, *, is_located: bool) -> str:
        """The name that ends with these words or, if it is linked, begins with them. Empty if there is none."""
        text, mask = self._prose.text, self._prose.mask
        if mask[start] == HIDDEN or not self._rules.spaced:
            return text[start - 1 : end] if mask[start] != HIDDEN and text[start - 1] in NAME_DOTS else ""
        if text.endswith("[[", 0, start):
            rest = REST_OF_LINKED_NAME.match(text, end)
            return text[start : rest.end()] if rest and rest[1].isupper() and not is_located else ""
        before = text[max(start - LONGEST_WORD, 0) : start]
        if not before.endswith(" ") or not (word := LAST_WORD.search(before)) or GOES_ON.match(text, end):
            return ""
        small, is_linked = word[1].lower(), bool(END_OF_LINK.match(text, end))
        if not word[1][0].isupper() or small in self._rules.function_words or small in self._everyday.calendar:
            return ""
        if not is_linked and (is_located or mask[start] <= BLOCK or self._is_plain_word(small, start - len(word[0]))):
            return ""
        return text[start - len(word[0]) : end]

    def _is_plain_word(self, small: str, start: int) -> bool:
        """Whether a word may have its capital without being part of a name."""
        mask = self._prose.mask
        if self._rules.capitalises_nouns:
            return True
        return neighbours(mask, start, start + 1).opens_sentence() and f" {small} " in mask

    def rejections(self, target: Target, phrase: Phrase, anchor: str, near: Neighbours) -> Iterator[Rejection]:
        """For words that are not set as the title of a work."""
        if target.traits.style in ("italic", "quotation") and target.traits.is_name:
            yield Rejection.UNMARKED_WORK
        if self._is_grammar(anchor, lower(self._rules, anchor)):
            yield Rejection.GRAMMAR
        # Editors link "soundtrack" to one film's, but the word on another page is about another film.
        if phrase.origin == Origin.ANCHOR and anchor.islower() and target.traits.is_name:
            yield Rejection.COMMON_WORD
        if phrase.qualifier and (self._everyday.is_date(anchor) or self._is_rare_sense(phrase, anchor, near)):
            yield Rejection.RARE_SENSE
        if self._rules.two_scripts == "serbian" and _is_foreign(phrase, anchor, near):
            yield Rejection.RARE_SENSE
        if " " in anchor or not anchor[0].isupper() or self._rules.capitalises_nouns:
            return
        if self._has_telling_capital(target, phrase, anchor, near):
            yield Rejection.COMMON_WORD if near.opens_sentence() else Rejection.PROPER_NAME
        if self._is_surname(phrase, anchor):
            yield Rejection.SURNAME
        elif phrase.origin != Origin.TITLE and target.traits.is_person:
            yield Rejection.LONE_SURNAME

    def _is_grammar(self, anchor: str, small: str) -> bool:
        """Function words alone, unless capitals set them apart, as in "the Who" or "WHO"."""
        return self._rules.function_words.issuperset(small.split()) and anchor[1:] == anchor[1:].lower()

    def _is_rare_sense(self, phrase: Phrase, anchor: str, near: Neighbours) -> bool:
        """A small article counts too: "the Republican" is seldom the newspaper."""
        first, *others = anchor.split()
        rare = (
            (anchor.lower() in self._everyday.places and not anchor.islower())
            or _is_rare(phrase)
            or (len(others) == 1 and first in self._rules.articles)
        )
        return rare and not _has_cue(phrase, near)

    def _has_telling_capital(self, target: Target, phrase: Phrase, anchor: str, near: Neighbours) -> bool:
        """A common noun with a capital is someone's name. A name that opens a sentence may be a common word."""
        if not anchor[1:].islower():
            return len(anchor) == 1 and near.opens_sentence()
        if near.opens_sentence():
            return target.traits.is_name and f" {anchor.lower()} " in self._prose.mask
        return target.traits.is_common and phrase.origin == Origin.TITLE

    def _is_surname(self, phrase: Phrase, anchor: str) -> bool:
        """On its own, a surname means whoever the page has named in full."""
        if anchor in self._own_name.split() and (phrase.origin != Origin.TITLE or self._kind.is_person):
            return True
        return phrase.origin != Origin.TITLE and anchor in self._last_link_words


def _bare(rules: Rules, names: str) -> str:
    """Takes one name a line, and gives them in one script and without a leading article."""
    return _leading_article(rules).sub("\n", "\n" + in_one_script(rules, names))[1:]


_bare_name = lru_cache(maxsize=100_000)(_bare)


@cache
def _leading_article(rules: Rules) -> re.Pattern[str]:
    articles = (re.escape(article) + " " * article[-1].isalpha() for article in rules.leading_articles)
    return re.compile(rf"\n(?i:{'|'.join(articles) or '(?!)'})(?=\S)")


def yields_to_article(phrase: Phrase, near: Neighbours) -> bool:
    """Whether an article with exactly these words for its title has the better claim to them."""
    if phrase.origin >= Origin.ANCHOR:
        return phrase.origin == Origin.SURNAME or _is_rare(phrase)
    return bool(phrase.qualifier) and phrase.count < LEAST_COUNT and not _has_cue(phrase, near)


def _is_foreign(phrase: Phrase, anchor: str, near: Neighbours) -> bool:
    """Latin letters amid Cyrillic ones are another language's word, though they may spell a Cyrillic title."""
    around = "".join(near.after[:1] if near.opens_sentence() else near.before[:1])
    return bool(CYRILLIC.search(phrase.text) and CYRILLIC.search(around)) and not CYRILLIC.search(anchor)


def _is_rare(phrase: Phrase) -> bool:
    return RARE_SENSE * (phrase.count + 1) < phrase.total


def _has_cue(phrase: Phrase, near: Neighbours) -> bool:
    """Whether the title's qualifier stands close by, as it does in "the band Europe"."""
    around = " ".join([*near.before[:2], near.prefix[-8:], near.suffix[:8], *near.after[:2]]).lower()
    return any(word in around for word in phrase.qualifier.split() if len(word) > 2 or not word.isascii())
