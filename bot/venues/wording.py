"""Tells what the plain words of a comment say, by the lists in the messages `marks.…`."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from config.messages import vocabulary, word_lists

FAULTS = ("everyday", "sense", "span")
FIRST_UNSPACED_LETTER = "\u0e00"
SPACED_LETTER = rf"[^\W{FIRST_UNSPACED_LETTER}-\uffff]"
CLAUSE_END = re.compile(r"[.,;:!?。、，；]")


def any_of(words: Iterable[str]) -> str:
    """A pattern that tries the longest first, so that "sea otter" is not taken for "otter"."""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})".replace("'", "['’]")


def whole(words: Collection[str], ending: str = "") -> str:
    """The same for whole words, in the scripts that have spaces."""
    spaced = {word for word in words if word[:1].isalnum() and word < FIRST_UNSPACED_LETTER}
    return rf"(?:(?<!{SPACED_LETTER}){any_of(spaced)}{ending}(?!{SPACED_LETTER})|{any_of(set(words) - spaced)})"


class Wording:
    def __init__(self, language: str, not_done_templates: Iterable[str], done_templates: Iterable[str]) -> None:
        self._language = language
        self.pattern = cache(self._pattern)
        self.not_done = self._opening(["not_done"], not_done_templates)
        self.done = self._opening(["done"], done_templates)
        self.no = self._opening(["no", "unwanted"])
        self._bare_no = self._opening(["no"])
        lists = reversed(word_lists(language, "ordinal_words"))
        places = {word: at for forms in lists for at, form in enumerate(forms) for word in form.split(",")}
        self.ordinals = places | dict.fromkeys(self.words("last"), -1)
        """Each with the place in a list that it names."""
        self._faults = {one: re.compile(any_of(vocabulary(language, f"{one}_reasons")), re.I) for one in FAULTS}

    def words(self, *kinds: str) -> list[str]:
        return [word for kind in kinds for word in vocabulary(self._language, f"{kind}_words")]

    def _pattern(self, *kinds: str) -> str:
        return whole(self.words(*kinds))

    def has(self, text: str, *kinds: str) -> bool:
        return bool(re.search(self.pattern(*kinds), text, re.IGNORECASE))

    def approves(self, text: str) -> bool:
        return any(self.has(part, "approving") and not self.has(part, "negating") for part in CLAUSE_END.split(text))

    def is_courtesy(self, text: str) -> bool:
        return not re.search(r"\w", re.sub(self.pattern("courtesy"), "", text, flags=re.IGNORECASE))

    def is_harmless(self, text: str) -> bool:
        """Whether nobody could have meant it as a refusal."""
        return self.is_courtesy(text) or (self.approves(text) and not self.has(text, "negating", "contrast"))

    def reason(self, text: str, answers_the_bot: bool) -> str:
        """What follows the mark."""
        for opening in (self.not_done, self.done, *[self._bare_no] * answers_the_bot):
            text = opening.sub(r"\g<said>", text)
        return text

    def fault(self, reason: str) -> str | None:
        return next((fault for fault, words in self._faults.items() if words.search(reason)), None)

    def _opening(self, kinds: Iterable[str], templates: Iterable[str] = ()) -> re.Pattern[str]:
        """Such words end, or go on with punctuation or a reason: "Not done yet" is no mark. A symbol needs neither.

        Nor does a template that was typed as text, unless the sentence is about it.
        """
        then = rf"\s*$|\s*[–—,:;!(。、：，]|\s*\.(?!\s*\d)|\s+-|-\s|\s+{any_of(self.words('because'))}\b"
        typed = rf"\{{\{{ *{any_of(templates)} *(?:\|(?P<said>[^{{}}]*))?\}}\}}(?!\s*(?:\?|{self.pattern('verb')}))"
        return re.compile(rf"^(?:{any_of(self.words(*kinds))}(?:(?<!\w)|(?={then}))|{typed})", re.IGNORECASE)
