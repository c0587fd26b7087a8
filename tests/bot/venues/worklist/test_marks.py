import pytest

from bot.venues.marks import MarkReader
from bot.venues.talk import post
from bot.venues.worklist.rows import table_row
from bot.venues.worklist.sheet import rows_of
from bot.verdicts.marks import Verdict
from bot.wiki.history import Version
from miner.wikitext.site import Site
from storage.records import now
from tests.storage.samples import proposal

SITE = Site(article_url="https://wiki.example/wiki/$1")
ROW = table_row(SITE, proposal())
KEY = proposal().key
SIGNED = "[[User:Ann|Ann]] ([[User talk:Ann|talk]]) 12:00, 2 January 2027 (UTC)"


def verdicts(*edits, start=ROW, reader=None, rows=rows_of):
    """Each edit is a user and the page's whole text."""
    history = [Version(number, text, user, now()) for number, (user, text) in enumerate([("Bot", start), *edits])]
    return (reader or MarkReader(SITE)).verdicts(history, rows)


@pytest.mark.parametrize(
    ("line", "done", "reason"),
    [
        (ROW + " {{done}}", True, ""),
        (ROW + " {{ DONE }} " + SIGNED, True, ""),
        (ROW + " {{Template:Fixed}}", True, ""),
        (ROW + " {{not done}} everyone knows it --" + SIGNED, False, "everyone knows it"),
        (ROW + " {{Not_Done|wrong sense}}", False, "wrong sense"),
        (ROW + " {{notdone|reason=see [[Otter]]}}", False, "see Otter"),
        (ROW + " Wrong sense. {{nd}}", False, "Wrong sense."),
        (ROW + "\n:{{not done}} on the next line", False, "on the next line"),
        (ROW + " not done", False, ""),
        (ROW + " not done " + SIGNED, False, ""),
        (ROW + " '''Declined''': overlinking " + SIGNED, False, "overlinking"),
        (ROW + " [[File:Yes check.svg|18px|link=]] '''Done'''", True, ""),
        (ROW + " ❌ too common", False, "too common"),
        ("{{not done|too common}} " + ROW, False, "too common"),
        (ROW.replace("[[Otter 1]]", "[[Otter 1]] {{not done}}"), False, ""),
        (ROW.replace("[[Otter 1]]", "<s>[[Otter 1]]</s>"), False, ""),
        (ROW.replace("[[Otter 1]]", "{{strike|[[Otter 1]]}}"), False, ""),
        (ROW.replace("</code>", "{{not done}}</code>"), False, ""),
        (f"<DEL>{ROW}</DEL> no need", False, "no need"),
        (f"| <s>{ROW[2:]}</s> {{{{done}}}}", True, ""),
        (ROW + " <s>{{not done}}</s> {{done}}", True, ""),
    ],
)
def test_marks(line, done, reason):
    assert verdicts(("Ann", line)) == {KEY: Verdict(done, "Ann", reason)}


@pytest.mark.parametrize(
    "comment",
    [
        "Not done yet, I will look tomorrow",
        "Has this been done?",
        "use {{tl|not done}}",
        "<nowiki>{{not done}}</nowiki>",
        "<!-- {{not done}} -->",
        "<s>{{not done}}</s> sorry",
        "<s>my mistake</s>",
        "{{ping|Done}} {{doing}}",
    ],
)
def test_comments_that_are_no_marks(comment):
    assert verdicts(("Ann", f"{ROW} {comment}")) == {}


def test_quoted_text_is_no_mark():
    row = table_row(SITE, proposal(before="{{not done}} <s>a</s> || done "))
    assert verdicts(("Ann", row + " hm"), start=row) == {}


def test_the_wikis_own_redirects_and_language_count():
    reader = MarkReader(Site(language="de"), {"Template:Not done": ["Template:Nope"]})
    for mark, done in (("{{nope}}", False), ("{{Erledigt}}", True), ("{{not done}}", False)):
        assert verdicts(("Ann", ROW + mark), reader=reader)[KEY].done is done


NO, YES = ROW + " {{not done}}", ROW + " {{done}}"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("", NO)], None),
        ([("", NO), ("Ann", NO + " who wrote this?")], None),
        ([("", NO), ("", ""), ("Ann", NO)], None),
        ([("", NO), ("Ann", NO + " {{not done}}")], (False, "Ann")),
        ([("Ann", NO), ("", NO + " {{done}}")], (False, "Ann")),
        ([("Ann", NO), ("", "")], (False, "Ann")),
        ([("Ann", NO), ("Ann", ROW)], None),
        ([("Ann", YES), ("Bea", YES + " {{not done}}")], (False, "Bea")),
        ([("Ann", "")], None),
        ([("Ann", f"<s>\n{ROW}\n|}}\n</s> {{{{not done}}}}")], None),
    ],
)
def test_whose_marks_count(edits, expected):
    found = verdicts(*edits).get(KEY)
    assert (found and found[:2]) == expected


@pytest.mark.parametrize(
    ("rows", "marked", "mark", "counted"),
    [(50, 30, "nd", 30), (50, 31, "done", 0), (9, 9, "nd", 9), (10, 10, "nd", 0), (10, 10, "done", 10)],
)
def test_marking_very_many_rows_at_once_is_vandalism(rows, marked, mark, counted):
    page = "".join(table_row(SITE, proposal(number)) + "\n" for number in range(rows))
    assert len(verdicts(("Ann", page.replace("\n", f"{{{{{mark}}}}}\n", marked)), start=page)) == counted


def test_any_reply_to_a_talk_post_of_one_row_counts():
    one = post.post_text(SITE, "Bot", [proposal(1)])
    reply = "\n:{{not done}} too common " + SIGNED
    assert verdicts(("Ann", one + reply), start=one, rows=post.rows_of) == {KEY: Verdict(False, "Ann", "too common")}
    assert verdicts(("Ann", one + "\n== Other ==" + reply), start=one, rows=post.rows_of) == {}


@pytest.mark.parametrize("indent", [":", "::", "*:", ":*", "**"])
def test_among_several_rows_a_reply_counts_under_its_row_and_not_under_the_signature(indent):
    two = post.post_text(SITE, "Bot", [proposal(1), proposal(2)])
    reply = f"\n{indent}{{{{done}}}}"
    under_first = two.replace("</span>\n*", f"</span>{reply}\n*")
    assert verdicts(("Ann", under_first), start=two, rows=post.rows_of) == {KEY: Verdict(True, "Ann", "")}
    assert verdicts(("Ann", two + reply), start=two, rows=post.rows_of) == {}
