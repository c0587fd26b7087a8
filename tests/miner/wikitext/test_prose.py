import re
import weakref

import mwparserfromhell
from hypothesis import given
from hypothesis import strategies as st

from miner.wikitext.prose import CHARACTERS_KEPT, read_prose
from miner.wikitext.site import Site

WRAPPERS = ["{{t|%s}}", "{{t|a=%s|b}}", "<ref>%s</ref>", "[[File:A.jpg|%s]]", "<code>%s</code>", "<!-- %s -->"]
WORDS = st.sampled_from(["basalt", "chalk", "[[link|label]]", "<ref name=a />", "[https://example.org label]"])


def wrapped(inner):
    def wrap(wrapper, pieces):
        text = " ".join(pieces)
        # References and comments don't nest.
        return text if wrapper[:4] in ("<ref", "<!--") and ("</ref>" in text or "-->" in text) else wrapper % text

    return st.builds(wrap, st.sampled_from(WRAPPERS), st.lists(inner, min_size=1, max_size=3))


@given(st.lists(st.recursive(WORDS, wrapped, max_leaves=8), max_size=6))
def test_prose_is_what_mwparserfromhell_leaves_at_the_top_level(pieces):
    text = " ".join(["So", *pieces])
    top_level = " ".join(str(node) for node in mwparserfromhell.parse(text).filter_text(recursive=False))
    assert re.findall(r"\w+", read_prose(Site(), text).mask) == re.findall(r"\w+", top_level)


@given(
    st.lists(
        st.sampled_from([*"{}[]<>|=*'\n\r a_", "{{", "}}", "[[", "]]", "<ref>", "<b>", "</b>", "{|", "|}", "-{", "}-"])
    ),
    st.booleans(),
)
def test_the_mask_only_hides(pieces, plain):
    text = "".join(pieces)
    mask = read_prose(Site(), text, plain=plain).mask
    assert all(shown == written or shown < " " or written == "\r" for shown, written in zip(mask, text, strict=True))


def test_pages_are_remembered_by_their_length_and_not_their_number():
    site = Site()
    first = weakref.ref(read_prose(site, "Basalt is a rock."))
    assert read_prose(site, "Basalt is a rock.") is first()
    for letter in "ab":
        read_prose(site, letter * (CHARACTERS_KEPT // 2))
    assert first() is None
