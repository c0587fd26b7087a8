"""The words around a mention, and the rule that it is made of whole words and stands clear of links and addresses."""

import re
from dataclasses import dataclass
from itertools import accumulate, filterfalse

from config.rules import Rules
from miner.mentions.letters import APOSTROPHES, INVISIBLE, is_letter
from miner.mentions.rejections import Rejection
from miner.wikitext.links import MEDIA_FILE
from miner.wikitext.prose import BLOCK, CODE_NAME, HIDDEN, LINK, PADDING, TEMPLATE

WINDOW = 90
PAST_REFERENCES = 2_000
"""How far to look instead, where markup fills the window."""
UNSEEN = re.compile(r"\x00\x00*|\x01\x01*|\x04\x04*|''+|\x02(?<=\x02\x02)\x02*")
SENTENCE_END = re.compile(r"[.!?:…؟।。][\"”’'»)\]]*$")
OPENING_MARKS = "\"“„«'‘(["
HYPHENS = "-‐‑–־"
JOINERS = HYPHENS + "_"
HEBREW_ACRONYM = re.compile('[א-ת]["״”][א-ת](?![א-ת])')
"""The mark stands before the last letter."""
ADDRESS_BEFORE = re.compile(
    r"(?:www\.|\w\.\w+/|\w=)[!-~]*.$|[a-z0-9][.:·][a-z0-9]$|(?:\b[A-Z]\.|::|[@#\\\[<{$%|=]|^[./]).$"
    r"""|^[("'“`]*(?:~\w*|\.[\w.-]*|[$%]\{?\w+[%}]?|[A-Z]:)?/[!-~]*.$"""  # A file's path.
)
"""Ends with the mention's first character."""
ADDRESS_AFTER = re.compile(r"[.:·][a-z0-9]|\.[A-Z]\b|,\d|::|[@#+\\\]>}|=]|/[!-~]*\.[a-z]|(?:/[!-~]*)?/[.,;)]?$")
IN_CODE = re.compile(r"<(?:code|tt)>([\w.:]*)$")
LINK_BEFORE = re.compile(r"\x02(?:[a-zß-ÿа-я]*|[\"”»/]?)$")
FILE_NAME = re.compile(r"[\w \-]{0,40}" + MEDIA_FILE.pattern, re.IGNORECASE)
LATIN_NAME = re.compile(r"[a-zA-Z][ -][a-zA-Z0-9]")
HIRAGANA = re.compile("[ぁ-ゖ]")
NAME_DOTS = "·・‧＝="
"""They join the parts of a foreign name in Chinese and Japanese."""
_GLOSS = r"(?P<italics>'')?\[\[(?:[^\[\]|]++\|)?(?P<words>[^\[\]|\d]++)\]\]\w*+'*+"
GLOSS_AFTER, GLOSS_BEFORE = re.compile(rf" ?[(（]{_GLOSS}[)）]"), re.compile(rf"{_GLOSS} ?[(（]$")
ACRONYM = re.compile(r"\(([A-Z]{3,6})s?\)")
LONGEST_SMALL_WORD = 4
"""Where a language's function words are unknown, a word of this length may be one."""
SEGMENTED = 30
"""Characters on either side that the segmenter sees."""

Setting = tuple[bool, int, bool, bool]
"""A mention's `sentence_start`, `capitalised_neighbours`, `word_before` and `word_after`, as its facts have them."""


@dataclass(slots=True)
class Neighbours:
    """Words are split at spaces and keep their punctuation. A link is one LINK character."""

    before: list[str]
    """The nearest first."""
    prefix: str
    """What touches the mention from the left."""
    suffix: str
    after: list[str]
    is_before_italics: bool = False
    """Whether the next word is in italics, whose marks the words have lost."""

    def opens_sentence(self, place: int = -1) -> bool:
        """Whether that word before the mention does. The mention itself is -1."""
        if place + 1 >= len(self.before):
            return True
        return not (word := self.before[place + 1])[-1].isalpha() and bool(SENTENCE_END.search(word))


def neighbours(mask: str, start: int, end: int) -> Neighbours:
    behind = PAST_REFERENCES if start >= WINDOW and mask[start - WINDOW] <= LINK else WINDOW
    ahead = PAST_REFERENCES if mask[end + WINDOW : end + WINDOW + 1] <= LINK else WINDOW
    left = mask[start - behind if start > behind else 0 : start].rpartition("\n\n")[2].rpartition(BLOCK)[2]
    right = mask[end : end + ahead].partition("\n\n")[0].partition(BLOCK)[0]
    # The mention is stood in for by a letter, so that what touches it stays attached.
    before, after = f"{_seen(left)[-WINDOW:]}x".split(), f"x{_seen(right)[:WINDOW]}".split()
    prefix, suffix = before.pop()[:-1], after.pop(0)[1:]
    before.reverse()
    return Neighbours(before, prefix, suffix, after, mask.startswith(" ''", end + len(suffix)))


def _seen(stretch: str) -> str:
    has_marks = LINK in stretch or "''" in stretch or HIDDEN in stretch or TEMPLATE in stretch or PADDING in stretch
    return UNSEEN.sub("", stretch) if has_marks else stretch


def is_capitalised(word: str) -> bool:
    return word.lstrip(OPENING_MARKS)[:1].isupper()


def is_name(word: str) -> bool:
    """Whether the word has a capital, or is a link, whose words the mask hides."""
    return word.startswith(LINK) or is_capitalised(word)


class WordCheck:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._elision = re.compile(rf"(?i)\W*(?:{rules.elisions or '(?!)'})")
        self._clitic = re.compile(rf"(?:{rules.clitics or '(?!)'})(?!\w)")
        self._particle = re.compile(rf"(?:{rules.particles or '(?!)'})(?!\w)")
        self._prefix = re.compile(rf"\W*(?=\w)(?:{rules.prefixes or '(?!)'})[-־]?")
        self._compounds = [re.compile(f"{script}{{2}}") for script in rules.compound_scripts]
        self._compound_seam = re.compile(f"(?:{'|'.join(rules.compound_scripts) or '(?!)'}){{2}}")
        self._name_end = re.compile(rules.name_ends)

    def rejection(self, anchor: str, near: Neighbours) -> Rejection | None:
        prefix, suffix = near.prefix, near.suffix
        if suffix and self._rules.spaced and not anchor[-1].islower() and (ending := self._particle.match(suffix)):
            suffix = suffix[ending.end() :]
        if (prefix and ADDRESS_BEFORE.search(prefix + anchor[0])) or (suffix and ADDRESS_AFTER.match(suffix)):
            return Rejection.PART_OF_WORD
        if not anchor.isascii() and any(map(HEBREW_ACRONYM.match, [prefix[-2:] + anchor, anchor[-1] + suffix])):
            return Rejection.PART_OF_WORD
        if suffix.startswith("()") and not CODE_NAME.fullmatch(anchor):
            return Rejection.PART_OF_WORD
        if "." in (ahead := " ".join([suffix, *near.after[:4]])) and FILE_NAME.match(ahead):
            return Rejection.PART_OF_WORD
        if not self._rules.spaced:
            if not self._is_segment(anchor, near):
                return Rejection.PART_OF_WORD
            return Rejection.PART_OF_NAME if self._ends_compound(anchor, near) else None
        left = prefix[-1] if prefix and self._continues_left(prefix) else ""
        right = suffix[0] if suffix and self._continues_right(suffix) else ""
        if not (left or right):
            return None
        return Rejection.PART_OF_WORD if (left + right).strip(HYPHENS) else Rejection.HYPHENATED

    def setting(self, near: Neighbours) -> Setting:
        before, after, small = near.before[:2], near.after[:2], self._rules.function_words
        return (
            near.opens_sentence(),
            sum(map(is_capitalised, filterfalse(str.islower, before + after))),
            bool(before) and not near.prefix and before[0][-1].isalpha() and before[0].lower() not in small,
            bool(after) and not near.suffix and after[0][0].isalpha() and after[0].lower() not in small,
        )

    def is_verb(self, anchor: str, near: Neighbours) -> bool:
        """As in "this may help", "to help you" and "it helps the crew"."""
        if " " in anchor or near.prefix or not (anchor.islower() or near.opens_sentence()):
            return False
        before = "" if near.opens_sentence() else near.before[0].lower()
        has_object = not near.suffix and bool(near.after) and near.after[0].rstrip(".,") in self._rules.after_verbs
        return before in self._rules.before_verbs or (has_object and before in self._rules.may_precede_verbs)

    def is_in_term(self, anchor: str, near: Neighbours, page: str) -> bool:
        """Whether the page repeats the words with their neighbour, or abbreviates them together."""
        if not anchor.islower():
            return False
        left = near.before[0] if near.before and not near.prefix else ""
        right = near.after[0].rstrip(".,;:") if near.after and not near.suffix else ""
        if self._is_term_word(left):
            initials = "".join(word[0] for word in (left, *anchor.split())).upper()
            if ((short := ACRONYM.match(right)) and short[1].endswith(initials)) or _repeats(page, f"{left} {anchor}"):
                return True
        return self._is_term_word(right) and _repeats(page, f"{anchor} {right}")

    def _is_term_word(self, word: str) -> bool:
        is_long_enough = len(word) > (2 if self._rules.knows_openers else LONGEST_SMALL_WORD)
        return is_long_enough and word.isalpha() and word.lower() not in self._rules.function_words

    def _continues_left(self, prefix: str) -> bool:
        last, rest = prefix[-1], prefix[:-1]
        if self._prefix.fullmatch(prefix):
            return False
        if last in APOSTROPHES and rest[-1:].isalpha():
            return not self._elision.fullmatch(rest)
        return is_letter(last) or last in INVISIBLE or (last in JOINERS and (bool(rest) or last != "–"))

    def _continues_right(self, suffix: str) -> bool:
        first, rest = suffix[0], suffix[1:]
        if first in APOSTROPHES and rest[:1].isalpha():
            return not self._clitic.match(rest)
        return is_letter(first) or (first in JOINERS and (bool(rest) or first != "–"))

    def next_segments(self, near: Neighbours) -> tuple[str, str]:
        """The words that touch a mention in a script without spaces."""
        before, after = segments(self._rules, near.prefix[-SEGMENTED:]), segments(self._rules, near.suffix[:SEGMENTED])
        return "".join(before[-1:]), "".join(after[:1])

    def _is_segment(self, anchor: str, near: Neighbours) -> bool:
        prefix, suffix = near.prefix[-SEGMENTED:], near.suffix[:SEGMENTED]
        if self._name_end.match(suffix) or self._joins_compound(anchor, near):
            return False
        # A lone character is often a piece of a word that the segmenter doesn't know.
        if len(anchor) == 1 and (HIRAGANA.match(anchor) or self._is_content(self.next_segments(near)[1])):
            return False
        cuts = {0, *accumulate(map(len, segments(self._rules, prefix + anchor + suffix)))}
        return len(prefix) in cuts and (len(prefix + anchor) in cuts or bool(self._particle.match(suffix)))

    def _ends_compound(self, anchor: str, near: Neighbours) -> bool:
        """In Japanese a compound may change its script, as エジプト共産党 does."""
        return bool(self._compound_seam.fullmatch(near.prefix[-1:] + anchor[0])) and self._is_content(
            self.next_segments(near)[0]
        )

    def _is_content(self, word: str) -> bool:
        return word[:1].isalpha() and word not in self._rules.function_words

    def _joins_compound(self, anchor: str, near: Neighbours) -> bool:
        left = (near.prefix or "".join(near.before[:1]) + " ")[-2:]
        right = (near.suffix or " " + "".join(near.after[:1]))[:2]
        if LATIN_NAME.fullmatch(left + anchor[0]) or LATIN_NAME.fullmatch(anchor[-1] + right):
            return True
        if left[-1] in NAME_DOTS or right[0] in NAME_DOTS:
            return True
        seams = (left[-1] + anchor[0], anchor[-1] + right[0])
        return any(
            self._is_content(word) and any(script.fullmatch(seam) for script in self._compounds)
            for seam, word in zip(seams, self.next_segments(near), strict=True)
        )


def _repeats(page: str, words: str) -> bool:
    return page.find(words, page.find(words) + 1) >= 0


def is_piece_of_code(text: str, start: int, end: int) -> bool:
    """Whether the words are only some of a name that is set as code."""
    inside = IN_CODE.search(text, max(start - WINDOW, 0), start)
    return bool(inside and (inside[1] or not text.startswith(("(", "<"), end)))


def is_glossed(text: str, start: int, end: int) -> bool:
    """As in "heaven ([[jannah]])" and "[[jannah]] (heaven)", but not "guitarist ([[Iron Meadow]])"."""
    gloss = GLOSS_AFTER.match(text, end)
    if not gloss and text.startswith((")", "）"), end):
        gloss = GLOSS_BEFORE.search(text, max(start - WINDOW, 0), start)
    return bool(gloss and (gloss["italics"] or not gloss["words"][0].isupper()))


def segments(rules: Rules, text: str) -> list[str]:
    """The words of a script without spaces."""
    from icu4py.breakers import WordBreaker  # Large, and only a few languages need it.

    return list(WordBreaker(text, rules.language.split("-")[0]))


def touches_link(near: Neighbours) -> bool:
    """Two links with only a space or a mark between them look like one."""
    left = near.prefix.rstrip('"“«') or (near.before[0] if near.before else "")
    right = near.suffix.lstrip('"”»') or (near.after[0] if near.after else "")
    return (LINK in right and right.lstrip('"“«/')[0] == LINK) or (LINK in left and bool(LINK_BEFORE.search(left)))
