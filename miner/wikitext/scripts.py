"""Wikis that are written in two scripts: simplified and traditional Chinese, Cyrillic and Latin Serbian."""

import unicodedata
from collections.abc import Callable
from functools import cache, partial

from config.rules import Rules

Convert = Callable[[str], str]
# MediaWiki and OpenCC convert these differently, everywhere or in some words.
DISPUTED = frozenset(
    "鍾靦钁讎巹吒痾犛韝亘冲勋卤卺咤哗埙棂湿牦疱疴祢签糍腼艳虬袅鉴钟钩镢雠鞲个仑别历参发叶叹啮团坛坝夹尝尽广弥当恒恶摆术"
    "枪汇汤温灯炼烟纤练绣联胆脏苏荡药获证赞迹铲铺链锈镰闲阁须饥鹅"
)


def in_one_script(rules: Rules, words: str) -> str:
    """The same for both ways to write the words. It goes letter by letter, so it serves only to compare."""
    return words.translate(_letters(rules.two_scripts)) if rules.two_scripts and not words.isascii() else words


def in_other_script(rules: Rules, title: str) -> str:
    """The title that MediaWiki tries when no page has this one."""
    if not rules.two_scripts:
        return title
    there, back = _converters(rules.two_scripts)
    return converted if (converted := there(title)) != title else back(title)


def converts_surely(rules: Rules, words: str, title: str) -> bool:
    """Whether a link with just these words leads to the title, though MediaWiki's tables are not our libraries'."""
    if words == title or in_other_script(rules, words) != title:
        return False
    if rules.two_scripts == "serbian":
        # MediaWiki leaves Roman numerals alone.
        return not any(word.isupper() for word in words.split())
    pairs = zip(words, title, strict=False)
    return all(one == other or (one not in DISPUTED and is_one_character(one, other)) for one, other in pairs)


@cache
def is_one_character(one: str, other: str) -> bool:
    """Whether two common Chinese characters stand for each other and for nothing else. 后 is not always 後."""
    there, back = _converters("chinese")
    simple, traditional = (one, other) if there(other) == one else (other, one)
    is_pair = there(traditional) == simple and back(simple) == traditional
    return is_pair and _is_in("gb2312", simple) and _is_in("big5", traditional) and not _is_in("big5", simple)


def _is_in(character_set: str, character: str) -> bool:
    return bool(character.encode(character_set, "ignore"))


class _Letters(dict[int, str]):
    """A table for `str.translate` that asks the library once for each letter."""

    def __init__(self, convert: Convert) -> None:
        self._convert = convert

    def __missing__(self, point: int) -> str:
        letter = chr(point)
        self[point] = self._convert(letter) if letter.isalpha() else letter
        return self[point]


@cache
def _letters(scripts: str) -> _Letters:
    if scripts == "serbian":
        return _Letters(_converters(scripts)[0])
    from opencc import OpenCC

    # Taiwan and Hong Kong each have their own forms of some characters.
    from_taiwan, from_hong_kong = OpenCC("tw2s").convert, OpenCC("hk2s").convert
    return _Letters(lambda letter: from_hong_kong(from_taiwan(letter)))


@cache
def _converters(scripts: str) -> tuple[Convert, Convert]:
    """To simplified characters or Latin letters, and back. Only these few wikis load the libraries."""
    if scripts == "serbian":
        from cyrtranslit import to_cyrillic, to_latin

        return partial(to_latin, lang_code="sr"), partial(to_cyrillic, lang_code="sr")
    from opencc import OpenCC

    return OpenCC("t2s").convert, OpenCC("s2t").convert


def without_accents(word: str) -> str:
    """For Latin letters only: й is not и."""
    return "".join(unicodedata.normalize("NFD", letter)[0] if letter < "\u0250" else letter for letter in word)
