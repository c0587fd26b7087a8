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
    MAJOR_LANGUAGE = "the target is a major language, or the wiki's own"
    HATNOTE = "a template such as a hatnote links the target already"
    LINKED_ALIKE = "the source links the same name, but for its case, its script, its language or a leading article"
    POINTER = "the target only points to an address elsewhere"
    OWN_ORIGINAL = "the two are one page in different languages"
    OTHER_LANGUAGE = "the target is a translation into another language than the source's"
    TRANSLATED = "the target exists in the source's own language too"
    # The place
    SPLIT_MARKUP = "brackets there would cut through a line break, an entity, a formula or a link trail"
    BOLD = "the words are in bold type"
    QUOTATION = "the words are inside a quotation"
    ITALIC = "the words are in italics, as the title of some other work would be"
    BESIDE_LINK = "the words stand right beside a link, and the two would look like one"
    BIBLIOGRAPHY = "the line lists a publication, with its authors, its year and where it appeared"
    CITATION = "the line seems to be an entry of a bibliography"
    CAPTION = "the paragraph seems to be a caption"
    LIST_ITEM = "the words are in an item of a list that is no sentence"
    # What is linked in effect
    GLOSSED = "a link in brackets explains the words, or they explain a link"
    LINKED_NAMESAKE = "the source links another form of these words, or of the target's name, to another article"
    LINKED_NARROWER = "the source links a kind of the target, as CPU cache is of cache"
    # The words
    PART_OF_WORD = "the words are part of a longer word, number or address"
    HYPHENATED = "a hyphen joins the words to another"
    PART_OF_NAME = "the words are part of a longer name"
    AFTER_HEAD = "a noun before the words makes them the name of something else, such as a sea or a kingdom"
    COMPOUND = "the page uses the words and their neighbour as one term"
    MISSING_ACCENT = "without the accent, this may be another word"
    NAMESAKE = "the words are part of the name of a street, a school or a prize"
    EDITION = "a number before the words makes them one edition of many"
    LINKED_AS_WHOLE = "the words are part of a longer phrase that the wiki links as a whole"
    OTHER_TITLE = "the words, alone or with their neighbours, are the title of another article"
    GRAMMAR = "the words are only function words"
    VERB = "the word seems to be a verb here"
    # The sense
    OWN_NAME = "the words are the source's own name"
    LINKED_ELSEWHERE = "the source links these words to another article"
    UNMARKED_WORK = "the target is a work, and the words lack its italics or quotation marks"
    HOUSEKEEPING = "the target is one of the pages that any site has, and this seems to be the common word"
    COMMON_WORD = "the target has a proper name, and this seems to be the common word"
    PROPER_NAME = "the target is a common noun, and the capital makes this somebody's name"
    SURNAME = "a surname on its own means whoever the page has named in full"
    LONE_SURNAME = "one word of a person's name may mean anybody of that name"
    NAMED_IN_FULL = "the page has this surname as part of a longer name"
    OTHER_THING = "the target's own article links these words as the title of something else"
    OTHER_TIME = "the passage is about a time before the target existed"
    SHORT_FORM = "the page has used a longer name, for which these words are short"
    RARE_SENSE = "these words usually mean something else"
    UNRELATED_ANCHOR = "like “this page”, these words mostly lead elsewhere, or are no name of the target's"
    RARE_ANCHOR = "too few of the wiki's links use these words for the target"


EVERYDAY = frozenset({Rejection.EVERYDAY, Rejection.MAJOR_LANGUAGE})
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
        Rejection.MAJOR_LANGUAGE,
        Rejection.CITATION,
        Rejection.CAPTION,
        Rejection.LIST_ITEM,
        Rejection.GLOSSED,
        Rejection.LINKED_NAMESAKE,
        Rejection.LINKED_NARROWER,
        Rejection.AFTER_HEAD,
        Rejection.COMPOUND,
        Rejection.MISSING_ACCENT,
        Rejection.LONE_SURNAME,
        Rejection.OTHER_THING,
        Rejection.OTHER_TIME,
        Rejection.VERB,
    }
)
"""These rules guess. The learned ranker weighs them, while for the others every rule is a veto."""
