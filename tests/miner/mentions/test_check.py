import json
from functools import partial
from xml.sax.saxutils import escape
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner import proposing
from miner.knowledge.whole import WholeWiki
from miner.mentions.check import FACTS, Wanted, relocate
from miner.mentions.search import distinct
from miner.numbers import batches
from miner.pages.build import build_corpus
from miner.pages.columns import sorting_order
from miner.pages.corpus import Page
from miner.proposing import first_mentions, propose
from miner.records import Document
from miner.wikitext.site import Site
from tests.miner.mentions.finding import edits_of, mentions_of
from tests.miner.mentions.hostile import HOSTILE, hostile_wiki


def wiki(texts):
    """The first page is the source, and the second the target."""
    return build_corpus(Site(), [Page(title, text) for title, text in texts.items()])


def first_pair(corpus):
    return mentions_of(corpus, [tuple(corpus.titles[:2])])


def anchors(texts):
    return first_pair(wiki(texts))["anchor"].to_list()


def pages(count, text):
    return {f"Page {crc32(text.encode())} {number}": text for number in range(count)}


RIVER = {"River": "A water dog swam by.", "Lutra": "A genus."}


def test_an_anchor_text_counts_once_two_articles_use_it():
    assert anchors(RIVER | pages(1, "A [[Lutra|water dog]].")) == []
    assert anchors(RIVER | pages(2, "A [[Lutra|water dog]].")) == ["water dog"]


@pytest.mark.parametrize(("plain", "found"), [(27, ["water dog"]), (28, [])])
def test_an_anchor_text_must_be_linked_in_enough_of_the_articles_that_hold_it(plain, found):
    # With the source, 2 of 30 articles are 6.7% and 2 of 31 are 6.45%.
    assert anchors(RIVER | pages(2, "A [[Lutra|water dog]].") | pages(plain, "Any water dog.")) == found


@pytest.mark.parametrize(("elsewhere", "found"), [(198, ["water dog"]), (199, [])])
def test_an_anchor_text_must_lead_to_the_target_often_enough(elsewhere, found):
    assert anchors(RIVER | pages(2, "A [[Lutra|water dog]].") | pages(elsewhere, "A [[Poodle|water dog]].")) == found


def test_a_title_counts_however_seldom_it_is_linked():
    assert anchors({"River": "An otter swam by.", "Otter": ""} | pages(50, "Any otter.")) == ["otter"]


@pytest.mark.parametrize(
    ("target", "article", "words"),
    [("Kenya national team", "", "Kenya"), ("2005 in music", "", "2005"), ("Cars (film)", "", "soundtrack")],
)
def test_an_anchor_text_that_means_something_else_elsewhere_does_not_count(target, article, words):
    assert anchors({"Song": f"It suits {words} well.", target: article} | pages(3, f"[[{target}|{words}]]")) == []


def test_a_surname_alone_does_not_name_a_person():
    person = {"Ada Holm": "A singer.[[Category:1950 births]]"} | pages(3, "[[Ada Holm|Holm]]")
    assert anchors({"Song": "It suited Holm well."} | person) == []


@pytest.mark.parametrize(("text", "found"), [("They played in Boston.", []), ("They met the band Boston.", ["Boston"])])
def test_a_rare_sense_needs_its_qualifier_close_by(text, found):
    links = pages(2, "[[Boston (band)|Boston]]") | pages(20, "[[Boston]]")
    assert anchors({"Tour": text, "Boston (band)": ""} | links) == found


def test_a_bare_name_belongs_to_its_own_article_until_the_wiki_shows_otherwise():
    texts = {"Probe": "It flew to Saturn.", "Saturn (rocket)": "", "Saturn": ""}
    assert anchors(texts) == []
    assert anchors(texts | pages(2, "[[Saturn (rocket)|Saturn]]")) == ["Saturn"]


def test_a_rare_anchor_text_belongs_to_the_article_of_that_title():
    texts = RIVER | pages(2, "A [[Lutra|water dog]].") | pages(20, "A [[water dog]].")
    assert anchors(texts) == ["water dog"]
    assert anchors(texts | {"Water dog": ""}) == []


def test_a_page_does_not_link_its_own_name():
    assert anchors({"Mercury (planet)": "So Mercury is small.", "Mercury (element)": ""}) == []


def test_rows_come_by_document_however_the_documents_are_batched(monkeypatch):
    corpus = wiki({"A": "Of basalt and chalk.", "B": "Of chalk.", "Basalt": "", "Chalk": ""})
    wanted = [("B", "Chalk"), ("A", "Chalk"), ("B", "Basalt"), ("A", "Basalt")]
    found = mentions_of(corpus, wanted)
    assert found.select("source", "anchor", "start").rows() == [
        ("B", "chalk", 3),
        ("A", "basalt", 3),
        ("A", "chalk", 14),
    ]
    assert [mention.start for mention in edits_of(corpus, found[[2, 0, 1]])] == [14, 3, 3]
    monkeypatch.setattr(proposing, "batches", partial(batches, size=1))
    assert mentions_of(corpus, wanted).drop("hit").equals(found.drop("hit"))
    assert mentions_of(corpus, []).schema == found.schema


def test_facts():
    text = "Lead.\n== Life ==\nGrey otters swim. An otter dives.<ref>On the otter</ref>"
    corpus = wiki({"River": text, "Otter": ""} | pages(3, "An [[otter]].") | pages(1, "Any otter."))
    assert first_pair(corpus).select(FACTS).row(0, named=True) == pytest.approx(
        dict.fromkeys(FACTS, 0)
        | dict.fromkeys(["section", "is_title", "inflected", "anchor_words", "anchor_share"], 1)
        | dict.fromkeys(["word_before", "word_after"], 1)
        | {"capitalised_neighbours": 2, "mention_count": 2, "first_position": 22 / len(text), "anchor_length": 6}
        | {"anchor_count": 2, "link_probability": 0.5}
    )


def test_a_document_is_judged_by_its_own_links_and_not_by_those_of_its_article():
    knowledge = WholeWiki(wiki({"River": "An [[otter]] swam by basalt.", "Otter": "", "Basalt": ""}))
    changed = Document("River", "An otter swam by [[basalt]] and more basalt.")
    assert first_mentions(knowledge, [changed], Wanted.anything_in(["River"]))["target"].to_list() == ["Otter"]


def test_the_record_shows_the_sentence_as_a_reader_sees_it():
    text = (
        "Lead.\n== The ''[[Coast|coast]]'' ==\nIt is old.<ref>A. B.</ref> Dr. Holm saw [[sea stack]]s, "
        "{{convert|3|m|ft}} high{{cn}}, of&nbsp;''dark'' basalt ({{IPA|x}}) "
        "near [[Barre, Vermont|Barre]] [[cliff]]s. It rained."
    )
    corpus = wiki({"Head": text, "Basalt": ""})
    [mention] = edits_of(corpus, first_pair(corpus))
    assert mention.around == ("Dr. Holm saw sea stacks, 3 m high, of dark ", "basalt", " near Barre cliffs.")
    assert (mention.section, mention.heading) == (1, "The coast")


def test_a_long_sentence_is_cut_at_words():
    corpus = wiki({"Head": "very " * 100 + "dark basalt" + " and so on" * 50, "Basalt": ""})
    [mention] = edits_of(corpus, first_pair(corpus))
    before, words, after = mention.around
    assert (before[:6], words, after[-4:]) == ("…very ", "basalt", " so…")
    assert len(mention.context) < 340


def test_the_wiki_is_asked_about_the_longer_titles_that_would_take_the_words():
    knowledge, asked = WholeWiki(wiki({"Coast": "It is a salt marsh of note.", "Marsh": ""})), []
    knowledge.article_titles = lambda titles: asked.extend(titles) or knowledge.corpus.article_titles(titles)
    assert len(first_mentions(knowledge, [knowledge.corpus.document(0)], Wanted.anything_in(["Coast"]))) == 1
    assert sorted(set(map(Site().title, asked))) == ["Marsh of note", "Salt marsh", "Salt marsh of note"]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("New lead. Two otters swim.", 14),
        ("Two [[otter]]s swim. More otters dive.", None),
        ("{{Main|Otter}}\nTwo otters swim.", None),
        ("Two otters swim.{{disambiguation}}", None),
        ('He said "two otters swim".', None),
        ("One otter swims.", None),
        ("", None),
    ],
)
def test_relocating_in_a_changed_text(text, start):
    mention = relocate(Site(), "River", text, "Otter", "otters")
    assert (mention and mention.start) == start


def test_relocating_prefers_the_same_sentence():
    mention = relocate(
        Site(), "River", "Sea otters float. Two otters swim here.", "Otter", "otters", "Two otters swim."
    )
    assert mention.context == "Two otters swim here."


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_markup_spoils_nothing_before_it(name):
    corpus, wanted = hostile_wiki(HOSTILE[name], size=40_000)
    mentions = edits_of(corpus, mentions_of(corpus, wanted))
    assert (mentions[0].context, mentions[-1].anchor) == ("The cliff is basalt here.", "hostile")


PIECES = st.sampled_from(
    [
        *"{}[]<>|='\"\n *&-.“”İ\u0301\u200c\x00\x02😀岩",
        "{{",
        "}}",
        "[[",
        "]]",
        "''",
        "<ref>",
        "</ref>",
        "&nbsp;",
        "\n\n",
    ]
    + ["salt marsh", " salt marsh ", " Salt marshes ", " salt&nbsp;marsh ", " C++ ", "The", " of ", "== Notes =="] * 2
)


@given(
    st.lists(st.lists(PIECES, max_size=14).map("".join), min_size=20, max_size=20), st.sampled_from(["en", "ru", "ja"])
)
def test_any_text_gives_records_that_fit_it(texts, language):
    sources = [Page(f"Page {number}", text) for number, text in enumerate(texts)]
    corpus = build_corpus(Site(language=language), [Page("Salt marsh", ""), Page("C++", ""), *sources])
    found = mentions_of(corpus, [(source.title, target) for source in sources for target in ("Salt marsh", "C++")])
    for source, mention in zip(corpus.ids(found["source"]), edits_of(corpus, found), strict=True):
        assert corpus.text(source)[mention.start : mention.end] == mention.anchor
        assert not set(mention.anchor) & set("[]{}<>|\n")
        assert mention.around[1].lower().startswith(("salt", "c++"))
        assert "\n" not in mention.context


def test_the_installed_command_prints_the_place_and_the_replacement(desirelines, tmp_path):
    texts = {"River": "“Two otters”, he said. Otters live here.", "Otter": "An '''otter''' (a mammal) swims. It eats."}
    export = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>"
        for title, text in texts.items()
    )
    (tmp_path / "pages.xml").write_text(f"<mediawiki>{export}</mediawiki>", encoding="utf-8")
    (tmp_path / "clicks.tsv").write_text("other-search\tRiver\texternal\t5000\nRiver\tOtter\tother\t200\n")
    options = "--clickstream clicks.tsv --pages pages.xml --ranker frequency --format jsonl"
    row = json.loads(desirelines("suggest", *options.split()).stdout)
    assert (row["start"], row["end"], row["replacement"]) == (23, 29, "[[Otter]]s")


def test_plain_texts_may_be_wrapped_and_indented(desirelines, tmp_path):
    (tmp_path / "texts").mkdir()
    text = "Coast\n\nSalt marsh\n\n            salt marsh   3 km\n\n"
    text += "   It is a salt\n   marsh now.\n\nReferences\n\n   On chalk.\n"
    for title, content in {"Coast": text, "Salt_marsh": "Wet.", "Chalk": "Dry."}.items():
        (tmp_path / f"texts/{title}.txt").write_text(content)
    (tmp_path / "links.tsv").write_text("Chalk\tCoast\n")
    (tmp_path / "clicks.tsv").write_text("Coast\tSalt_marsh\tother\t200\nCoast\tChalk\tother\t200\n")
    options = "--clickstream clicks.tsv --pages texts --links links.tsv --ranker frequency --format jsonl"
    row = json.loads(desirelines("suggest", *options.split()).stdout)
    assert (row["anchor"], row["context"]) == ("salt\n   marsh", "It is a salt marsh now.")


@pytest.mark.parametrize("size", [0, 1, 5, 3_000])
@pytest.mark.parametrize(("kind", "bits"), [(np.uint64, 64), (np.uint64, 9), (np.uint32, 32), (np.uint32, 4)])
def test_keys_are_grouped_as_numpy_does_even_if_only_their_low_bits_differ(size, kind, bits):
    random = np.random.default_rng(size)
    keys = random.choice(random.integers(2**bits, size=size // 3 + 1, dtype=kind), size)
    assert sorting_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()
    for ours, numpys in zip(distinct(keys), np.unique(keys, return_index=True, return_inverse=True), strict=True):
        assert ours.tolist() == numpys.tolist()


def test_only_the_first_hits_are_kept_but_all_are_counted():
    knowledge = WholeWiki(
        wiki({"Cliff": "It is basalt here, and basalt there, and basalt again.", "Basalt": "A rock."})
    )
    [(_, found)] = propose(knowledge, [knowledge.corpus.document(0)], Wanted.anything_in(["Cliff"]), most=2)
    assert found.select("hit", "start", "mention_count").rows() == [(0, 6, 3), (1, 23, 3)]
