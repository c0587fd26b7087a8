"""The names of the style rules. Each value says, for `explain`, why the rule rejects a mention."""

from enum import Enum


class Rejection(Enum):
    __hash__ = object.__hash__  # Enum's own is written in Python, and sets of these are asked for every mention.

    # The two pages
    SOURCE_DISAMBIGUATES = "the source is a disambiguation page"
    TARGET_DISAMBIGUATES = "the target is a disambiguation page"
    GIVEN_NAME = "the target is about a given name or a surname"
    DATE = "the target is a date or a bare number"
    EVERYDAY = "the target is a common unit, a major country or a continent"
    HATNOTE = "a template such as a hatnote links the target already"
    LINKED_ALIKE = "the source links the same name, but for its case, its script or a leading article"
    # The place
    SPLIT_MARKUP = "brackets there would cut through a line break, an entity, a formula or a link trail"
    BOLD = "the words are in bold type"
    QUOTATION = "the words are inside a quotation"
    ITALIC = "the words are in italics, as the title of some other work would be"
    BESIDE_LINK = "the words stand right beside a link, and the two would look like one"
    # The words
    PART_OF_WORD = "the words are part of a longer word, number or address"
    HYPHENATED = "a hyphen joins the words to another"
    PART_OF_NAME = "the words are part of a longer name"
    NAMESAKE = "the words are part of the name of a street, a school or a prize"
    EDITION = "a number before the words makes them one edition of many"
    LINKED_AS_WHOLE = "the words are part of a longer phrase that the wiki links as a whole"
    OTHER_TITLE = "the words, alone or with their neighbours, are the title of another article"
    GRAMMAR = "the words are only function words"
    # The sense
    OWN_NAME = "the words are the source's own name"
    LINKED_ELSEWHERE = "the source links these words to another article"
    UNMARKED_WORK = "the target is a work, and the words lack its italics or quotation marks"
    COMMON_WORD = "the target has a proper name, and this seems to be the common word"
    PROPER_NAME = "the target is a common noun, and the capital makes this somebody's name"
    SURNAME = "a surname on its own means whoever the page has named in full"
    SHORT_FORM = "the page has used a longer name, for which these words are short"
    RARE_SENSE = "these words usually mean something else"
    RARE_ANCHOR = "too few of the wiki's links use these words for the target"


DOUBTS = frozenset(
    {
        Rejection.EVERYDAY,
        Rejection.ITALIC,
        Rejection.HYPHENATED,
        Rejection.PART_OF_NAME,
        Rejection.EDITION,
        Rejection.LINKED_AS_WHOLE,
        Rejection.OTHER_TITLE,
        Rejection.UNMARKED_WORK,
        Rejection.COMMON_WORD,
        Rejection.PROPER_NAME,
        Rejection.SURNAME,
        Rejection.SHORT_FORM,
        Rejection.RARE_SENSE,
        Rejection.RARE_ANCHOR,
    }
)
"""These rules guess. The learned ranker weighs them, while for the others every rule is a veto."""
