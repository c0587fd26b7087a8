"""Which words are forms of which: by a dictionary, by a stemmer, and by what a wiki's own anchors show."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from itertools import islice

import Stemmer

from config.rules import Rules
from miner.mentions.letters import HALF_SPACE, SPELLING, is_letter, lower
from miner.wikitext.scripts import without_accents

LONGEST_ENDING = 6
LONGEST_LOST_ENDING = 2
MOST_STEMMINGS = 4
REMEMBERED_WORDS = 1 << 14
ALPHABET = 32
"""The other letters of a script lie about so near to any one."""
AFTER_HALF_SPACE = re.compile(rf"{HALF_SPACE}\w+(?![\w{HALF_SPACE}])")
LEAST_BENT_SHARE = 0.1
"""Of a wiki's anchors. With fewer, its language hardly bends a noun, and what looks like an ending is mostly none."""
LEAST_EXAMPLES, MOST_CHANGES, SHORTEST_ROOT = 3, 8, 3

Change = tuple[tuple[str, str], ...]
"""For each word of a name, how it ends and what takes the place of that."""


@cache
def _dictionary(code: str) -> Mapping[str, str]:
    """Each form's likeliest lemma. It stays packed: Polish, the largest, then takes 50 MB."""
    if code == "none":
        return {}
    from simplemma.strategies.dictionaries import StreamDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return StreamDictionaryFactory().get_dictionary(code) if code in SUPPORTED_LANGUAGES else {}


def keys_version(rules: Rules) -> tuple[str, str]:
    """Words' keys, where they are cached, hold only for these rules and one release of the dictionaries."""
    return rules.version, "" if rules.dictionary == "none" else version("simplemma")


class Inflection:
    """Words are in lower case.

    The dictionary knows that "hevosen" is a form of "hevonen" and "kalem" none of "kale". The Snowball stemmer
    guesses for the words that it lacks, which are mostly names.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, language = rules, rules.language.split("-")[0]
        self._code = rules.dictionary or language
        self._endings = re.compile(rules.endings) if rules.endings else None
        # With nothing to narrow the stemmer, short words have too many false relatives.
        self._shortest = 3 if rules.endings else 4
        self._irregular = [
            (old, new.split("|")) for old, _, new in (entry.partition(">") for entry in sorted(rules.irregular_endings))
        ]
        self._look_up = lru_cache(REMEMBERED_WORDS)(self._entry)
        self._stem: Callable[[str], str] | None
        try:
            self._stem = Stemmer.Stemmer(rules.stemmer or language, maxCacheSize=0).stemWord
        except KeyError:
            self._stem = None
        self.has_stemmer = self._stem is not None

    @cached_property
    def has_dictionary(self) -> bool:
        return bool(_dictionary(self._code))

    def _entry(self, word: str, is_capital: bool) -> str:
        """The lemma of the word as a name, or as a common word. Empty if there is none that the rules allow."""
        lemma = _dictionary(self._code).get(word.capitalize() if is_capital else word, "")
        lemma = lower(self._rules, lemma).translate(SPELLING)
        return lemma if lemma == word or not self._endings or self._has_ending(lemma, word) else ""

    def lemmas(self, word: str) -> list[str]:
        """As a common word, and then as a name."""
        return list(filter(None, dict.fromkeys([self._look_up(word, False), self._look_up(word, True)])))

    def knows(self, name: str) -> bool:
        return self.has_dictionary and all(map(self.lemmas, lower(self._rules, name).split()))

    def key(self, word: str, is_capital: bool) -> str:
        """The same for nearly all forms of a word. A lemma or a stem may in turn look like another word's form."""
        for _ in range(MOST_STEMMINGS if self.has_dictionary else 0):
            word, before = self._look_up(word, is_capital) or self._look_up(word, not is_capital) or word, word
            if word == before:
                break
        return self._stemmed(word)

    def _stemmed(self, word: str) -> str:
        for _ in range(MOST_STEMMINGS):
            word, before = self._stem(word) if self._stem else word, word
            if word == before:
                break
        return word

    def is_form(self, word: str, form: str, *, in_phrase: bool = False) -> bool:
        if not (lemmas := self.lemmas(form) if self.has_dictionary else []):
            return self._seems_form(word, form)
        # A title may itself be a plural, or hold an adjective that agrees.
        own = [] if self._endings else self.lemmas(word)
        if any(lemma == word or (lemma in own and (in_phrase or self._is_base(lemma, word))) for lemma in lemmas):
            return len(form) >= SHORTEST_ROOT and _shared(word, form) > 0
        if not self._seems_form(word, form):
            return False
        # The dictionary may go too far, to the verb that both come from.
        if self._endings or not self._rules.dictionary_vetoes or not set(own).isdisjoint(lemmas):
            return True
        # It has one lemma for a form that two words share, and few of a name's forms.
        return form not in lemmas and (not self._look_up(form, False) or self._rhyme_bends_so(word, form))

    def _is_base(self, lemma: str, word: str) -> bool:
        """As a plural's singular is. Any other lemma of a title is mostly a verb."""
        return len(lemma) <= len(word) and (not self._stem or self._stemmed(lemma) == self._stemmed(word))

    def _rhyme_bends_so(self, word: str, form: str) -> bool:
        """It gives "sillalla" to "silla", but "illalla" to "ilta". So that is a form of "silta" too."""
        first = ord(word[0])
        starts = {"", *filter(str.isalpha, map(chr, range(max(first - ALPHABET, 0), first + ALPHABET)))} - {word[0]}
        return any(_dictionary(self._code).get(start + form[1:]) == start + word[1:] for start in starts)

    def _seems_form(self, word: str, form: str) -> bool:
        """A stemmer alone takes "university" for a form of "universe" and misses "wolves"."""
        if not self._stem or len(word) < self._shortest or not word[-1].isalpha():
            return False
        if form in self.irregular_forms(word):
            return True
        shared, stem = _shared(word, form), self._stem(word)
        root = min(max(_shared(word, stem), len(word) - LONGEST_LOST_ENDING, SHORTEST_ROOT), len(word))
        if shared < root or self._stem(form) not in (stem, word):
            return False
        return self._has_ending(word, form) if self._endings else 0 < len(form) - shared <= LONGEST_ENDING

    def _has_ending(self, word: str, form: str) -> bool:
        shared = _shared(word, form)
        return bool(self._endings and self._endings.fullmatch(without_accents(f"{word[shared:]}>{form[shared:]}")))

    def irregular_forms(self, word: str) -> list[str]:
        return [
            word.removesuffix(old) + new
            for old, endings in self._irregular
            if word.endswith(old) and len(word) > len(old) + 1
            for new in endings
        ]

    def without_loose_endings(self, words: str) -> str:
        """Those that Persian sets off with a half-space, as it does the second part of a compound."""
        return AFTER_HALF_SPACE.sub(lambda it: "" if self._has_ending("", it[0].replace("ي", "ی")) else it[0], words)


class ShownEndings:
    """How a wiki's links bend its titles. `[[Rēzekne|Rēzeknē]]` and two like it tell how other names in -e bend."""

    def __init__(self, links: Iterable[tuple[str, str]]) -> None:
        """Each is a name and an anchor for it, in lower case, and stands once."""
        changes = Counter(_change(name.split(), anchor.split()) for name, anchor in links)
        shown = [(change, count) for change, count in changes.most_common() if change and count >= LEAST_EXAMPLES]
        self._changes: dict[tuple[int, str], list[Change]] = {}
        if sum(count for _, count in shown) >= LEAST_BENT_SHARE * changes.total():
            for change, _ in shown:
                self._changes.setdefault((len(change), change[-1][0][-1]), []).append(change)

    def __bool__(self) -> bool:
        return bool(self._changes)

    def forms(self, name: str) -> list[str]:
        """The commonest first."""
        words = name.split()
        forms = (
            " ".join(word.removesuffix(old) + new for word, (old, new) in zip(words, change, strict=True))
            for change in self._changes.get((len(words), name[-1:]), ())
            if all(_can_lose(word, old) for word, (old, _) in zip(words, change, strict=True))
        )
        return list(islice(forms, MOST_CHANGES))


def _can_lose(word: str, ending: str) -> bool:
    return not ending or (word.endswith(ending) and len(word) - len(ending) >= SHORTEST_ROOT)


def _change(words: list[str], forms: list[str]) -> Change:
    """Empty unless they differ only in their endings. The last word's last letter always counts as part of one."""
    if len(words) != len(forms) or words == forms:
        return ()
    change = []
    for place, (word, form) in enumerate(zip(words, forms, strict=True), 1):
        kept = min(_alike(word, form), len(word) - (word != form or place == len(words)))
        old, new = word[kept:], form[kept:]
        is_short = len(old) <= LONGEST_LOST_ENDING + 1 and 0 < len(new) <= LONGEST_ENDING
        is_letters = all(is_letter(letter) and not letter.isdigit() for letter in old + new)
        if word != form and not (is_short and is_letters and kept >= SHORTEST_ROOT):
            return ()
        change.append((old, new))
    return tuple(change)


def _shared(word: str, form: str) -> int:
    """How many letters they begin with alike, accents apart."""
    return len(word) if form.startswith(word) else _alike(without_accents(word), without_accents(form))


def _alike(word: str, form: str) -> int:
    pairs = enumerate(zip(word, form, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(word), len(form)))
