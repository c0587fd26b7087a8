"""Guesses which phrases of an article are titles, for a wiki that is too large to list."""

import re
from collections import Counter
from collections.abc import Iterator

from config.rules import Rules, rules_for
from miner.mentions.inflection import Inflection
from miner.mentions.words import segments
from miner.wikitext.links import linked_titles
from miner.wikitext.prose import PADDING, read_prose
from miner.wikitext.site import NOT_IN_TITLES, Site

BREAK = re.compile(r"""[\x00-\x03\n,;:!?()"“”„«»#—。、，；：！？（）「」『』《》।،؟]|''+|(?<=\w\w)\.(?!\w)""")
LONGEST_NAME, LONGEST_TERM = 6, 3
SHORTEST_WORD, SHORTEST_UNSPACED_WORD = 3, 2
LONGEST_JOINT = 3
"""Of a small word inside a name, as in "Bank of England"."""

# How likely each kind of phrase is to be worth a link, against the others.
FULL_NAME, LONE_NAME, JOINED_NAME, PART_OF_NAME = 1.0, 0.6, 0.3, 0.1
TERMS = {1: 0.06, 2: 0.03, 3: 0.004}
"""By the number of words."""
UNINFLECTED = 0.6


def likely_titles(site: Site, text: str) -> list[str]:
    """The likeliest first, as titles. Those that the text links already are left out."""
    rules = rules_for(site.language)
    inflection = Inflection(rules)
    weights: dict[str, float] = {}
    counts: Counter[str] = Counter()
    for run in BREAK.split(read_prose(site, text).mask.replace(PADDING, "")):
        words = run.split() if rules.spaced else segments(rules, run)
        for phrase, weight in _phrases(rules, [_without_affixes(rules, word) for word in words]):
            *first, last = phrase
            lemmas = [last[0] + lemma[1:] for lemma in inflection.lemmas(last.lower())]
            bases = dict.fromkeys([last[:-1], last[:-2], *lemmas])
            forms = [(base, UNINFLECTED) for base in bases if base != last and _is_form(rules, inflection, base, last)]
            for word, share in [(last, 1.0), *forms]:
                title = site.capitalised((" " if rules.spaced else "").join([*first, word]).strip())
                weights[title] = max(weights.get(title, 0), weight * share)
                counts[title] += 1
    titles = (title for title in weights.keys() - linked_titles(site, text) if not NOT_IN_TITLES.search(title))
    # Repeats speak for a phrase of several words. A single word that is repeated is more often an everyday one.
    return sorted(titles, key=lambda title: (-weights[title] * min(counts[title], 4 if " " in title else 1), title))


def _without_affixes(rules: Rules, word: str) -> str:
    """`l'Etna` and `Darwin's` give the name."""
    before, _, after = word.replace("’", "'").partition("'")
    if after and re.fullmatch(rules.elisions, before.lower()):
        return after
    return before if before and after and re.fullmatch(rules.clitics, after) else word


def _is_form(rules: Rules, inflection: Inflection, word: str, form: str) -> bool:
    may_inflect = form.islower() or rules.inflects_names or rules.capitalises_nouns
    return may_inflect and inflection.is_form(word.lower(), form.lower())


def _phrases(rules: Rules, words: list[str]) -> Iterator[tuple[list[str], float]]:
    shortest = SHORTEST_WORD if rules.spaced else SHORTEST_UNSPACED_WORD
    content = [word.lower() not in rules.function_words and any(map(str.isalpha, word)) for word in words]
    # The False at the end also stands before the first word.
    capital = [is_content and word[0].isupper() for word, is_content in zip(words, content, strict=True)] + [False]
    for start in filter(content.__getitem__, range(len(words))):
        for end in range(start + 1, min(start + LONGEST_NAME, len(words)) + 1):
            phrase = words[start:end]
            if capital[start] and capital[end - 1] and len(phrase[-1]) > 1:
                whole = not capital[start - 1] and not capital[end]
                if weight := _name_weight(phrase, whole=whole, opens=start == 0):
                    yield phrase, weight
            elif len(phrase) <= LONGEST_TERM and content[end - 1] and len("".join(phrase)) >= shortest:
                # Where no list tells the small words of a language, their length does.
                yield phrase, TERMS[len(phrase)] * min(len(phrase[0]), len(phrase[-1]), 9) / 9


def _name_weight(phrase: list[str], *, whole: bool, opens: bool) -> float:
    """For words with capitals at both ends. A sentence's first word has one anyway."""
    joints = [word for word in phrase if word[0].islower()]
    if len(joints) > 2 or any(len(word) > LONGEST_JOINT for word in joints):
        return 0
    if not whole:
        return PART_OF_NAME / (1 + len(joints) + (len(phrase) == 1))
    if len(phrase) == 1:
        return PART_OF_NAME if opens else LONE_NAME
    return JOINED_NAME if joints else FULL_NAME
