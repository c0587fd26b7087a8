"""Checks that a mention is made of whole words, and stands clear of links and addresses."""

import re
from itertools import accumulate

from config.rules import Rules
from miner.mentions.letters import INVISIBLE, is_letter
from miner.mentions.neighbours import Neighbours
from miner.wikitext.links import MEDIA_FILE
from miner.wikitext.prose import LINK

JOINERS = "-‐‑–_"
APOSTROPHES = "'’ʼʻ"
ADDRESS_BEFORE = re.compile(
    r"(?:www\.|\w\.\w+/|\w=)[!-~]*.$|[a-z0-9][.:·][a-z0-9]$|(?:\b[A-Z]\.|[@#\\\[<{$%|=]|^[./]).$"
)
"""Ends with the mention's first character."""
ADDRESS_AFTER = re.compile(r"[.:·][a-z0-9]|\.[A-Z]\b|,\d|[@#+\\\]>}|=]|\(\)")
LINK_BEFORE = re.compile(r"\x02(?:[a-zß-ÿа-я]*|[\"”»/]?)$")
FILE_NAME = re.compile(r"[\w \-]{0,40}" + MEDIA_FILE.pattern, re.IGNORECASE)
LATIN_NAME = re.compile(r"[a-zA-Z][ -][a-zA-Z0-9]")
HIRAGANA = re.compile("[ぁ-ゖ]")
NAME_DOTS = "·・‧＝="
"""They join the parts of a foreign name in Chinese and Japanese."""
SEGMENTED = 30
"""Characters on either side that the segmenter sees."""


class WordCheck:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._elision = re.compile(rf"(?i)\W*(?:{rules.elisions or '(?!)'})")
        self._clitic = re.compile(rf"(?:{rules.clitics or '(?!)'})(?!\w)")
        self._particle = re.compile(rf"(?:{rules.particles or '(?!)'})(?!\w)")
        self._compounds = [re.compile(f"{script}{{2}}") for script in rules.compound_scripts]
        self._name_end = re.compile(rules.name_ends)

    def is_whole(self, anchor: str, near: Neighbours) -> bool:
        prefix, suffix = near.prefix, near.suffix
        if (prefix and ADDRESS_BEFORE.search(prefix + anchor[0])) or ADDRESS_AFTER.match(suffix):
            return False
        if FILE_NAME.match(" ".join([suffix, *near.after[:4]])):
            return False
        if not self._rules.spaced:
            return self._is_segment(anchor, near)
        return not (prefix and self._continues_left(prefix)) and not (suffix and self._continues_right(suffix))

    def _continues_left(self, prefix: str) -> bool:
        last, rest = prefix[-1], prefix[:-1]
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
        before, after = self._segments(near.prefix[-SEGMENTED:]), self._segments(near.suffix[:SEGMENTED])
        return "".join(before[-1:]), "".join(after[:1])

    def _segments(self, text: str) -> list[str]:
        from icu4py.breakers import WordBreaker  # Large, and only a few languages need it.

        return list(WordBreaker(text, self._rules.language.split("-")[0]))

    def _is_segment(self, anchor: str, near: Neighbours) -> bool:
        prefix, suffix = near.prefix[-SEGMENTED:], near.suffix[:SEGMENTED]
        if self._name_end.match(suffix) or self._joins_compound(anchor, near):
            return False
        # A lone character is often a piece of a word that the segmenter doesn't know.
        if len(anchor) == 1 and (HIRAGANA.match(anchor) or self._is_content(self.next_segments(near)[1])):
            return False
        cuts = {0, *accumulate(map(len, self._segments(prefix + anchor + suffix)))}
        return len(prefix) in cuts and (len(prefix + anchor) in cuts or bool(self._particle.match(suffix)))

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


def touches_link(near: Neighbours) -> bool:
    """Two links with only a space or a mark between them look like one."""
    left = near.prefix.rstrip('"“«') or "".join(near.before[:1])
    right = near.suffix.lstrip('"”»') or "".join(near.after[:1])
    return right.lstrip('"“«/').startswith(LINK) or (LINK in left and bool(LINK_BEFORE.search(left)))
