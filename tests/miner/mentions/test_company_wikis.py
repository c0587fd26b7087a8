"""Content namespaces, and mentions in lists and tables."""

import pytest

from config.own_files import use_own_files
from config.settings import TextSettings
from miner.mentions.check import relocate
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.site import CANONICAL_NAMESPACES, Site
from tests.miner.mentions import oracle
from tests.miner.mentions.finding import edits_of, mentions_of

SITE = Site(namespaces=CANONICAL_NAMESPACES | {"handbook": 3000}, content_namespaces={0: "", 3000: "Handbook"})
TARGET = "Handbook:Expenses"
IN_LISTS = [
    "* Taxi\n* Other ⟦expenses⟧",
    "# First\n## ⟦Expenses⟧",
    ": see ⟦expenses⟧",
    "; Expenses : travel and other ⟦expenses⟧",
    "{|\n|+ Expenses\n! Expenses !! Limit\n|-\n| Taxi || under ⟦expenses⟧ || 30\n|}",
    '{| class="expenses"\n|- title="expenses"\n| title="expenses" | Taxi || id="expenses" | ⟦Expenses⟧\n|}',
    "{|\n|\nFile your ⟦expenses⟧ here\n|}",
    "{|\n|\n* all ⟦expenses⟧\n|}",
    "{|\n | [[Taxi|cab]] || ⟦Expenses⟧\n|}",
    "<table><tr><th>Expenses</th></tr><tr><td>Taxi</td><td>⟦Expenses⟧</td></tr></table>",
    "<ul><li>Taxi</li><li>⟦Expenses⟧</li></ul>",
    "== Expenses ==\n expenses --all\n* <code>expenses</code>\n== See also ==\n* Expenses",
]


def mention_in(text, *others):
    pages = [Page("Travel", text), Page(TARGET, "A policy.", namespace=3000), *others]
    corpus = build_corpus(SITE, pages)
    found = edits_of(corpus, mentions_of(corpus, [("Travel", TARGET)]))
    return found[0] if found else None


def unmarked(text):
    return text.replace("⟦", "").replace("⟧", "")


def test_a_page_in_a_content_namespace_is_mentioned_without_it():
    text = "File your expenses each month."
    mention = mention_in(text)
    assert mention.replacement == "[[Handbook:Expenses|expenses]]"
    assert relocate(SITE, "Travel", text, TARGET, mention.anchor, mention.context) == mention
    assert relocate(SITE, "Travel", text + " [[handbook:expenses|How]]", TARGET, mention.anchor) is None
    assert mention_in(text + " [[handbook: expenses|How]]") is None


def test_a_longer_title_in_a_content_namespace_takes_the_words():
    assert mention_in("File your travel expenses.", Page("Handbook:Travel expenses", "", namespace=3000)) is None


@pytest.mark.parametrize("marked", IN_LISTS)
def test_lists_and_tables_count_only_with_the_setting(marked):
    text = unmarked(marked)
    assert mention_in(text) is None
    assert relocate(SITE, "Travel", text, TARGET, "expenses") is None
    use_own_files(TextSettings(lists_and_tables=True))
    mention = mention_in(text)
    assert marked == (f"{text[: mention.start]}⟦{mention.anchor}⟧{text[mention.end :]}" if mention else text)
    if mention:
        assert relocate(SITE, "Travel", text, TARGET, mention.anchor, mention.context) == mention


def test_a_cell_is_quoted_on_its_own():
    use_own_files(TextSettings(lists_and_tables=True))
    assert mention_in("{|\n| Taxi || under expenses || 30\n|}").context == "under expenses"


def test_links_in_lists_and_tables_change_nothing_else(mediawiki):
    use_own_files(TextSettings(lists_and_tables=True))
    mediawiki.configure("$wgExtraNamespaces = [3000 => 'Handbook'];")
    for text in map(unmarked, IN_LISTS[:-1]):
        mention = mention_in(text)
        changed = text[: mention.start] + mention.replacement + text[mention.end :]
        (words, links), (new_words, new_links) = (oracle.rendered(mediawiki, "A", one) for one in (text, changed))
        assert words == new_words
        assert [link[:2] for link in new_links - links] == [(TARGET, mention.anchor)]
