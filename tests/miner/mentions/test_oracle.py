"""A real MediaWiki renders the suggestions. The benchmarks do the same for thousands."""

import pytest

from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.prose import read_prose
from miner.wikitext.site import Site
from tests.miner.mentions import oracle
from tests.miner.mentions.test_cases import CASES, unmarked


@pytest.mark.parametrize(
    ("language", "articles", "sources"), [("en", 7, [1, 3]), ("ja", 8, [1, 2]), ("ltg", 200, None)]
)
def test_suggestions_on_real_articles_add_one_link_and_change_nothing_else(
    mediawiki, real_data, language, articles, sources
):
    corpus, count = oracle.with_linked_titles(real_data / "wikimedia/dumps" / oracle.DUMPS[language], articles)
    verdict = oracle.judge(mediawiki, corpus, sources or range(0, count, 25))
    assert verdict.wrong_pages == []
    assert verdict.suggestions >= 10


@pytest.mark.parametrize("language", ["en", "de", "ru", "fa", "tr", "zh"])
def test_replacements_of_the_cases_render_as_promised(mediawiki, language):
    cases = [case for case in CASES.values() if case["lang"] == language and "⟦" in case["text"]]
    by_target = {case["target"]: case for case in reversed(cases)}
    pages = [Page("All cases", "\n\n".join(unmarked(case) for case in by_target.values()))]
    pages += [Page(target, "") for target in by_target]
    verdict = oracle.judge(mediawiki, build_corpus(Site(language=language), pages, complete=True), [0])
    assert verdict.wrong_pages == []
    assert verdict.suggestions >= len(by_target) // 2


def test_the_oracle_notices_a_wrong_replacement(mediawiki, monkeypatch):
    monkeypatch.setattr("miner.mentions.record.written_link", lambda site, target, anchor: f"[[{target}]]")
    corpus = build_corpus(Site(), [Page("River", "Two otters swam."), Page("Otter", "")], complete=True)
    assert len(oracle.judge(mediawiki, corpus, [0]).wrong_pages) == 1


def test_sections_are_numbered_as_edit_links_are(mediawiki):
    text = "Lead\n==A==\n<!--\n==no==\n-->\n{{x|\n==no==\n}}\n"
    text += "<div>\n=== B ===<!-- -->\n</div>\n<pre>\n==no==\n</pre>\n=C=\nend"
    numbers = [section["index"] for section in mediawiki.render(text)["sections"]]
    assert numbers[-1] == str(read_prose(Site(), text).heading(len(text) - 1).number) == "4"
