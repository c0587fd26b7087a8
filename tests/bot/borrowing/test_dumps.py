import gzip
import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mining import Miner
from config.errors import InputError, SettingsError
from config.settings_file import lender_settings, load_settings
from miner.pages.languages import tabled_language_links, written_language_links
from miner.ranking.scorer import BORROWING, RIGHT, after_borrowing, weights_of
from miner.records import Document
from miner.traces.demand import PAIR
from tests.bot.borrowing.wikis import BY_CLICKS, CLICKS, NAMES, dump, english, month, settings_file, small
from tests.miner.pages.exports import write

UNKNOWN = None, None


def miner(own=None, other=None, clicks=False, **settings):
    borrow = [str(dump("en.xml", other or english(), "enwiki", "en")), *[str(month())] * clicks]
    return Miner(
        load_settings({"pages": [dump("ia.xml", own or small(), "iawiki", "ia")], "borrow": borrow} | settings)
    )


def answers(miner, *pairs):
    known = miner.demand().lenders.about(pl.DataFrame(pairs, PAIR, orient="row"))
    found = {(source, target): tuple(rest) for source, target, *rest in known[*PAIR, "linked", "plain"].iter_rows()}
    return [found.get(pair, UNKNOWN) for pair in pairs]


def table(rows):
    values = ",".join(
        "({},'{}','{}')".format(page, code, re.sub(r"(['\\])", r"\\\1", title)) for page, code, title in rows
    )
    return f"-- MariaDB dump\nINSERT INTO `langlinks` VALUES {values};\n".encode()


def test_clicks_order_the_list_and_are_not_this_wikis_readers():
    listed = miner(clicks=True).for_wiki()
    assert [row.pair for row in listed] == [*BY_CLICKS, ("Tarn", "Loutra")]
    assert [row.kind for row in listed] == ["borrowed"] * 4 + ["scan"]
    assert listed[0].why == "On English Wikipedia, readers use this link 4.200 times a month."
    assert "120 readers a month went from here to Puffa without a link" in listed[3].why
    assert {(row.readers, row.expected_clicks) for row in listed} == {(0, None)}


def test_the_wikis_own_readers_come_first():
    own = month("own.tsv", [("Tarn", "Puffa", "other", 11)])
    first, *others = miner(clicks=True, clickstream=[own]).for_wiki()
    assert (first.pair, first.readers, first.kind) == (("Tarn", "Puffa"), 11, "clickstream")
    assert first.why.startswith("11 readers") and "120 readers" in first.why
    assert [row.pair for row in others] == BY_CLICKS[:3]


def test_of_several_wikis_a_row_names_the_one_with_most_readers():
    own = {title: f"{text}[[de:{NAMES[title]}]]" for title, text in small().items()}
    german = month("clickstream-dewiki-2026-09.tsv", [("Skerrow", "Basalt", "link", 5000), (*CLICKS[0][:3], 10)])
    listed = miner(own, borrow=[str(month()), str(german)]).for_wiki()
    assert [(row.target, row.evidence["borrowed_from"].split()[0]) for row in listed[:3]] == [
        ("Basalte", "German"),
        ("Kelpa", "English"),
        ("Loutra", "English"),
    ]


def test_not_knowing_differs_from_not_linked():
    own = small(names=NAMES | {"Nova": "Not in the dump"}) | {"Sola": "Sin ligamines."}
    pairs = [("Skerra", "Basalte"), ("Tarn", "Loutra"), ("Tarn", "Puffa"), ("Tarn", "Nova"), ("Nova", "Tarn")]
    found = answers(miner(own), *pairs, ("Sola", "Tarn"))
    assert found == [(True, False), (False, True), (False, False), UNKNOWN, UNKNOWN, UNKNOWN]


def test_a_link_raises_the_score_and_not_knowing_leaves_it():
    own = small() | {"Sola": small("")["Skerra"]}
    alone, borrowing = ({row.pair: row for row in miner(own, **more).for_wiki()} for more in ({"borrow": []}, {}))
    assert borrowing["Skerra", "Loutra"].score > alone["Skerra", "Loutra"].score
    assert borrowing["Tarn", "Puffa"].score < alone["Tarn", "Puffa"].score
    assert borrowing["Sola", "Loutra"].score == alone["Sola", "Loutra"].score
    assert [pair for pair, row in borrowing.items() if "has this link" in row.why and pair[0] == "Tarn"] == BY_CLICKS[
        :1
    ]


@given(st.floats(-12, 12))
def test_a_link_counts_for_more_than_a_plain_mention_at_any_confidence(log_odds):
    states = {RIGHT: log_odds, "borrowed_link": [1, 0, 0, None], "borrowed_plain": [0, 1, 0, None]}
    linked, plain, absent, unknown = after_borrowing(pl.DataFrame(states), weights_of(BORROWING))
    assert linked > unknown == log_odds > absent
    assert linked > plain


@pytest.mark.parametrize(
    ("title", "text"),
    [("France", "A country."), ("1990", "A year."), ("Kilometre", "A unit."), ("Anna", "A name. {{Given name}}")],
)
def test_the_counterpart_tells_what_a_page_is(title, text):
    other = english("ia") | {"Otter": "An animal.", title: f"{text}\n[[ia:Loutra]]"}
    assert "Loutra" in [row.target for row in miner(small(""), borrow=[]).for_wiki()]
    assert {row.target for row in miner(small(""), other).for_wiki()} == {"Basalte", "Kelpa", "Puffa"}


def test_language_links_may_lead_to_a_redirect_but_not_to_a_section():
    own = small(names=NAMES | {"Basalte": "basaltic_rock", "Loutra": "Otter#Sea otters"})
    assert answers(miner(own), ("Skerra", "Basalte"), ("Skerra", "Loutra")) == [(True, False), UNKNOWN]


def test_a_draft_names_its_own_counterpart():
    whys = {row.target: row.why for row in miner().for_text(small()["Skerra"], "Nove")}
    assert all("has this link" in whys[target] for target in ("Basalte", "Loutra"))


@pytest.mark.parametrize("is_named", [True, False])
def test_a_langlinks_dump_named_or_beside_the_pages(is_named):
    rows = [(page, code, title) for page, title in enumerate(NAMES.values(), 1) for code in ("de", "en")]
    sql = write("iawiki-20260901-langlinks.sql.gz", gzip.compress(table([*rows, (99, "en", "Gone")])))
    pages = dump("own.xml" if is_named else "iawiki-20260901-pages-articles.xml", small(""), "iawiki", "ia")
    listed = miner(clicks=True, pages=[pages, *[sql] * is_named]).for_wiki()
    assert [row.pair for row in listed[:4]] == BY_CLICKS


@given(st.lists(st.tuples(st.sampled_from(["en", "de", "en-x"]), st.text("a'\\(),1 é", min_size=1))))
def test_any_title_comes_through_a_langlinks_dump(rows):
    rows = [(page, *row) for page, row in enumerate(rows)]
    found = tabled_language_links([write("langlinks.sql", table(rows))], "en")
    assert found == {page: title for page, code, title in rows if code == "en"}


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("[[de:A]] [[ EN :B]] [[en:C]]", ["B"]),
        ("[[:en:A]] <!-- [[en:B]] --> <nowiki>[[en:C]]</nowiki> [[en:D", []),
        ("[[en-x:A]] [[den:B]]", []),
    ],
)
def test_language_links_in_wikitext(text, other):
    assert written_language_links([Document("T", text)], "en")["other"].to_list() == other


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"borrow": ["gone.xml.bz2"]}, InputError, "no such file"),
        ({"borrow": ["clickstream-enwiki-2020-01.tsv.gz"]}, InputError, "no such file"),
        ({"borrow": ["en"]}, SettingsError, "Did you mean enwiki"),
        ({"borrow": ["langlinks.sql"]}, SettingsError, "--pages"),
        ({"pages": ["langlinks.sql"]}, InputError, "XML dump"),
        ({"pages": ["ia.xml", "langlinks.sql"]}, InputError, "not an SQL dump of the langlinks table"),
    ],
)
def test_mistakes_are_named(settings, error, words):
    write("langlinks.sql", b"INSERT INTO `page` VALUES (1,0,'A');\n")
    with pytest.raises(error, match=words):
        miner(**settings).for_wiki()


def test_wikis_that_no_link_joins_are_reported(caplog):
    assert {row.kind for row in miner(small("")).for_wiki()} == {"scan"}
    assert "No language link" in caplog.text


def test_a_section_gives_the_files_and_nothing_else_does(monkeypatch):
    dump("en.xml", english(), "enwiki", "en"), month("clicks.tsv")
    monkeypatch.setenv("DESIRELINES_PASSWORD", "secret")
    settings_file(
        'borrow = "large"\nheaders = ["X-Key: 1"]\nusername = "Bot"\ncontact = "a@example.org"\n'
        '[wikis.large]\npages = "en.xml"\nclickstream = "clicks.tsv"\nmax_requests = 5'
    )
    settings = load_settings({"pages": [dump("ia.xml", small(), "iawiki", "ia")]})
    assert [row.pair for row in Miner(settings).for_wiki()[:4]] == BY_CLICKS
    theirs = lender_settings(settings, "large")
    assert (theirs.wiki, theirs.username, theirs.password, theirs.headers) == (None, None, None, ())
    assert (theirs.contact, theirs.max_requests) == ("a@example.org", settings.max_requests)


def test_the_commands_take_the_flag(desirelines):
    miner(clicks=True)
    flags = "--pages", "ia.xml", "--borrow", "en.xml", "--borrow", month()
    assert "Kelpa" in desirelines("mine", *flags, "--limit", 1).stdout
    assert "4,200 times" in desirelines("explain", "Tarn", "Kelpa", *flags).stdout


def unmentioned(other=None, **settings):
    """Nothing on the small wiki ties Skerra to Puffa, and nobody links Puffa."""
    other = english() | {"Skerrow": "An island with a [[puffin]] and [[1990]]."} | (other or {})
    other["Puffin"] += "\n[[ia:Puffa]]"
    others = {f"Cosa {number}": f"Le cosa {number} sta juxta [[Cosa {number + 1}]]." for number in range(30)}
    own = small(names=NAMES | {"Anno": "1990"}) | others | {"Puffa": "Ave marin."}
    return {row.pair: row for row in miner(own, other, least_confidence=0.0001, **settings).for_wiki()}


@pytest.mark.parametrize("scope", [{"unmentioned": True, "source": ["Skerra"]}, {"orphans": True}])
def test_a_link_there_proposes_a_pair_that_has_no_words_here(scope):
    assert ("Skerra", "Puffa") not in unmentioned(borrow=[], **scope)
    rows = unmentioned(**scope)
    assert rows["Skerra", "Puffa"].mention.anchor == ""
    assert rows["Skerra", "Puffa"].why.startswith("English Wikipedia has this link.")
    assert ("Skerra", "Anno") not in rows


def test_a_pair_with_no_words_scores_by_what_the_other_wiki_does():
    pair = {"unmentioned": True, "source": ["Skerra"], "target": ["Puffa"]}
    ways = {}, {"borrow": []}, {"other": {"Skerrow": "An island."}}
    linked, unknown, absent = (unmentioned(**pair, **way)["Skerra", "Puffa"].score for way in ways)
    assert linked > unknown > absent


@pytest.mark.parametrize(("text", "is_listed"), [("A bird.", True), ("A singer.\n[[Category:Living people]]", False)])
def test_the_counterpart_tells_who_is_living(text, is_listed):
    clicks = month("clickstream-enwiki-2026-08.tsv", [("Skerrow", "Puffin", "other", 500)])
    for borrow in (["en.xml"], ["en.xml", str(clicks)]):
        row = unmentioned({"Puffin": text}, unmentioned=True, source=["Skerra"], borrow=borrow).get(("Skerra", "Puffa"))
        assert bool(row) is is_listed
    assert not is_listed or row.kind == "borrowed"
    # Traffic alone can't tell, in a language with no rules for biographies.
    puffa = {"Puffa": "Ave marin.\n[[en:Puffin]]"}
    alone = miner(small() | puffa, borrow=[str(clicks)], unmentioned=True, least_confidence=0.0001)
    assert len(alone.demand().pairs) == 1
    assert "borrowed" not in {row.kind for row in alone.for_wiki()}
