"""A real MediaWiki renders the suggestions. The benchmarks do the same for thousands."""

import random
import re
from collections import Counter

import lxml.html
import pytest

from config.rules import rules_for
from miner.pages.build import build_corpus
from miner.pages.corpus import Page
from miner.wikitext.enclosures import Enclosures
from miner.wikitext.links import linked_titles, written_link
from miner.wikitext.prose import read_prose
from miner.wikitext.reading import visible
from miner.wikitext.scripts import in_other_script
from miner.wikitext.site import Site
from tests.miner.mentions import oracle
from tests.miner.mentions.test_cases import CASES, mentions_in, unmarked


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


@pytest.mark.parametrize("language", ["en", "de", "ru", "fa", "tr"])
def test_replacements_of_the_cases_render_as_promised(mediawiki, language):
    cases = [case for case in CASES.values() if case["lang"] == language and "⟦" in case["text"]]
    # This wiki lacks the templates that close tables.
    by_target = {
        case["target"]: case for case in reversed(cases) if "{|" not in case["text"] or "{{" not in case["text"]
    }
    pages = [Page("All cases", "\n\n".join(unmarked(case) for case in by_target.values()))]
    pages += [Page(target, "") for target in by_target]
    verdict = oracle.judge(mediawiki, build_corpus(Site(language=language), pages), [0])
    assert verdict.wrong_pages == []
    assert verdict.suggestions >= len(by_target) // 2


@pytest.mark.parametrize("language", ["zh", "sr", "he", "ar", "ko"])
def test_replacements_in_other_scripts_and_beside_affixes_lead_to_the_target(mediawiki, language):
    """The targets exist, since MediaWiki converts a link only to find a page."""
    found = {CASES[source]["target"]: (CASES[source], mention) for source, mention in mentions_in(language).items()}
    mediawiki.configure(f"$wgLanguageCode = '{language}';")
    mediawiki.add_pages(dict.fromkeys(found, "A subject."), links=False)
    texts, changed, added = [], [], Counter()
    for target, (case, mention) in found.items():
        texts.append(text := unmarked(case))
        changed.append(text[: mention.start] + mention.replacement + text[mention.end :])
        added[target, oracle.linked_words(Site(language=language), mention), True] += 1
        assert target in linked_titles(Site(language=language), changed[-1])
    (words, links), (new_words, new_links) = (oracle.rendered(mediawiki, "A", "\n\n".join(x)) for x in (texts, changed))
    assert (new_words, new_links) == (words, links + added)
    assert len(found) >= 7


def test_every_character_that_is_linked_as_it_stands_is_one_that_mediawiki_converts(mediawiki):
    site, characters = Site(language="zh"), map(chr, range(0x4E00, 0xA000))
    pairs = {one: in_other_script(rules_for("zh"), one) for one in characters}
    bare = {one: other for one, other in pairs.items() if one != other and "|" not in written_link(site, other, one)}
    mediawiki.configure("$wgLanguageCode = 'zh';")
    converted = [
        lxml.html.fromstring(page["parse"]["text"]).text_content().split()
        for variant in ("zh-hans", "zh-hant")
        for page in [mediawiki.anonymous.api("parse", text=" ".join(bare), title="A", variant=variant)]
    ]
    assert [one for one, *others in zip(bare, *converted, strict=True) if bare[one] not in others] == []
    assert len(bare) > 4000


def test_apostrophes_are_read_as_mediawiki_renders_them(mediawiki):
    chance = random.Random(0)
    pieces = [
        "l",
        "à",
        "word",
        "s",
        " ",
        " ",
        " l",
        "[[A|b]].",
        *("'" * length for length in (1, 2, 2, 3, 3, 3, 4, 5, 6)),
    ]
    lines = ["x" + "".join(chance.choices(pieces, k=chance.randint(2, 12))) + "x" for _ in range(1500)]
    paragraphs = lxml.html.fromstring(mediawiki.render("\n\n".join(lines))["text"]).findall("p")
    for line, paragraph in zip(lines, paragraphs, strict=True):
        prose = read_prose(Site(), line)
        enclosures = Enclosures(prose.mask, 0, len(line))
        ours = [
            (letter[0], {kind for kind, _ in enclosures.around(*letter.span())} - {"quotation"})
            for letter in re.finditer(r"\w", prose.mask)
        ]
        theirs = []
        for text in paragraph.xpath(".//text()[not(parent::a)]"):
            holder = text.getparent().getparent() if text.is_tail else text.getparent()
            kinds = {
                {"i": "italic", "b": "bold"}[tag.tag] for tag in holder.xpath("ancestor-or-self::*[self::i or self::b]")
            }
            theirs += [(letter, kinds) for letter in re.findall(r"\w", text)]
        assert ours == theirs, line
        assert visible(Site(), prose, 0, len(line)).split() == paragraph.text_content().split(), line


def test_the_oracle_notices_a_wrong_replacement(mediawiki, monkeypatch):
    monkeypatch.setattr("miner.mentions.record.written_link", lambda site, target, anchor: f"[[{target}]]")
    corpus = build_corpus(Site(), [Page("River", "Two otters swam."), Page("Otter", "")])
    assert len(oracle.judge(mediawiki, corpus, [0]).wrong_pages) == 1


def test_sections_are_numbered_as_edit_links_are(mediawiki):
    text = "Lead\n==A==\n<!--\n==no==\n-->\n{{x|\n==no==\n}}\n"
    text += "<div>\n=== B ===<!-- -->\n</div>\n<pre>\n==no==\n</pre>\n=C=\nend"
    numbers = [section["index"] for section in mediawiki.render(text)["sections"]]
    assert numbers[-1] == str(read_prose(Site(), text).heading(len(text) - 1).number) == "4"
