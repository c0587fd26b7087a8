from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.venues.marks import MarkReader
from bot.venues.talk.post import post_text
from bot.venues.talk.replies import answered_rows, marks_by_row
from bot.venues.venue import notices_line, without_notices
from bot.venues.worklist.rows import table_row
from bot.venues.worklist.sheet import rows_of
from bot.verdicts.replay import Marks, standing_declines, without_reverted
from miner.wikitext.site import CANONICAL_NAMESPACES, Site
from storage.records import Act, Status
from tests.bot.verdicts.model import BEGINNING, DAY, Page, posted
from tests.storage.samples import proposal

SITE = Site(article_url="https://wiki.example/wiki/$1")
READER = MarkReader(SITE)
ROW = table_row(SITE, proposal())
KEY = proposal().key
SIGNED = "[[User:Ann|Ann]] ([[User talk:Ann|talk]]) 12:00, 2 January 2027 (UTC)"


def marks(line, reader=READER):
    [row] = rows_of(line)
    return reader.marks(row)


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
        (ROW + " Not done because it is too common. " + SIGNED, False, "because it is too common."),
        (ROW + " No, already linked in the infobox " + SIGNED, False, "already linked in the infobox"),
        (ROW + f" Why? {SIGNED} not done: too common {SIGNED}", False, "too common"),
        (ROW + " {{not done}} too common\n:{{resolved|Thanks}}", False, "too common"),
        (ROW + " No thanks", False, ""),
        (ROW + " Not needed", False, "Not needed"),
        (ROW + "\n:<nowiki>{{not done|too common}}</nowiki> " + SIGNED, False, "too common"),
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
    found = marks(line)
    assert (found.done, bool(found.declines), found.reason) == (done, not done, reason)


@pytest.mark.parametrize(
    "comment",
    [
        "Not done yet, I will look tomorrow",
        "Has this been done?",
        "No problem, I will look",
        "No. 5 is better",
        "No-one minds",
        "No, this is a good link",
        "Not needed?",
        "Why?\n::No, I think it is right",
        "{{resolved|1=" + SIGNED + "}}",
        "use {{tl|not done}}",
        "<nowiki>{{not done}}</nowiki>",
        "<!-- {{not done}} -->",
        "<s>{{not done}}</s> sorry",
        "<s>my mistake</s>",
        "{{ping|Done}} {{doing}}",
    ],
)
def test_comments_that_are_no_marks(comment):
    assert marks(f"{ROW} {comment}") == Marks()


def test_quoted_text_is_no_mark():
    row = table_row(SITE, proposal(before="{{not done}} <s>a</s> || done "))
    assert marks(row + " hm") == Marks()


def test_the_wikis_own_redirects_and_language_count():
    reader = MarkReader(Site(language="de"), {"Template:Not done": ["Template:Nope"]})
    for words in ("{{nope}}", "{{not done}}", "Nein, kennt jeder", "{{abgelehnt}} {{Erledigt|1=Danke}}"):
        assert marks(f"{ROW} {words}", reader)[:2] == (1, False)
    assert marks(f"| <s>{ROW[2:]}</s> {{{{Erledigt}}}}", reader) == Marks()


@pytest.mark.parametrize(
    ("language", "words", "signature"),
    [
        (
            "fr",
            "Pas fait",
            "[[Utilisateur:Ann|Ann]] ([[Discussion utilisateur:Ann|discuter]]) 2 janvier 2027 à 12:00 (CET)",
        ),
        (
            "pt",
            "Não feito",
            "[[Usuário:Ann|Ann]] ([[Usuário Discussão:Ann|discussão]]) 12h00min de 2 de janeiro de 2027 (UTC)",
        ),
        ("ja", "却下", "--[[利用者:Ann|Ann]]（[[利用者‐会話:Ann|会話]]） 2027年1月2日 (土) 12:00 (UTC)"),
        (
            "en",
            "Declined",
            "— <b>[[User:Ann|A]]</b> wrote <sup>[[Special:Contributions/Ann|c]]</sup> 12:00, 2 May 2027 (UTC)",
        ),
    ],
)
def test_a_signature_hides_no_mark(language, words, signature):
    local = dict.fromkeys(["utilisateur", "usuário", "利用者"], 2)
    local |= dict.fromkeys(["discussion utilisateur", "usuário discussão", "利用者‐会話"], 3)
    reader = MarkReader(Site(language=language, namespaces=CANONICAL_NAMESPACES | local))
    for mark in (words, "Not done", "@[[User:Bot|Bot]]: not done"):
        assert marks(f"{ROW} {mark} {signature}", reader) == Marks(1, signer="Ann")


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ('<span class="desirelines-reason" data-reason="common">Klar</span>', "everyday"),
        ('<span class="desirelines-reason" data-reason="target">Falsch</span> too common', "sense"),
        ('<span class="desirelines-reason" data-reason="words">Falsch</span>', "span"),
        ("Everyone knows this word", "everyday"),
        ("that is the wrong sense", "sense"),
        ("part of a longer name", "span"),
        ("I would rather not", None),
    ],
)
def test_a_reason_is_kept_as_data(words, fault):
    assert marks(f"{ROW} {{{{not done}}}} {words} {SIGNED}").fault == fault


@pytest.mark.parametrize("earlier", ["", "I am not sure", "{{done}}", "see [[Otter]]"])
def test_the_scripts_words_count_after_an_unsigned_comment(earlier):
    mark = 'not done: <span class="desirelines-reason" data-reason="target">Wrong target</span>'
    found = marks(f"{ROW} {earlier} {mark} {SIGNED}")
    assert found == Marks(1, earlier == "{{done}}", "Wrong target", "sense", signer="Ann")


NO, YES = ROW + " {{not done}}", ROW + " {{done}}"


def decliner(edits, start):
    page = Page(text=ROW)
    for user, text in edits:
        page.edit(user, text=text)
    history = list(page.history)
    marked = [
        (one, {row.key: READER.marks(row) for row in rows_of(page.history[one]["text"])})
        for one in without_reverted(history)
    ]
    decline = standing_declines({KEY: start}, history, marked)[KEY]
    return decline and decline.by


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("Ann", NO)], "Ann"),
        ([("", NO)], None),
        ([("Newcomer", NO)], None),
        ([("", NO), ("Ann", NO + " who wrote this?")], None),
        ([("", NO), ("", ""), ("Ann", NO)], None),
        ([("", NO), ("", ROW + " hm"), ("Ann", NO)], None),
        ([("", NO), ("Ann", f"{NO}\n:{{{{not done}}}}")], "Ann"),
        ([("", NO), ("Ann", NO + " {{not done}}")], "Ann"),
        ([("Ann", NO), ("Bea", NO + " {{done}}")], "Ann"),
        ([("Ann", NO), ("", "")], "Ann"),
        ([("Ann", NO), ("", ROW)], "Ann"),
        ([("Ann", NO), ("Bea", ROW)], None),
        ([("Ann", NO), ("Ann", ROW + " sorry")], None),
        ([("Ann", NO), ("Bot", ""), ("Ann", "Intro\n" + ROW)], None),
        ([("Ann", NO), ("Bot", ""), ("Bea", NO)], "Ann"),
        ([("Ann", YES), ("Bea", YES + " {{not done}}")], "Bea"),
        ([("Ann", f"{NO} {SIGNED}"), ("Bea", ROW + " hm"), ("Cy", f"{NO} {SIGNED}\n:Back.")], "Ann"),
        ([("Ann", NO), ("Bea", ROW + " hm"), ("Cy", NO + "\n:Mine.")], "Cy"),
        ([("", NO), ("Ann", f"{NO}\n:No. {SIGNED}"), ("Ann", NO + "\n:Sorry.")], None),
        ([("", NO), ("Ann", f"{NO}\n:No. {SIGNED}"), ("Ann", f"{ROW}\n:No. {SIGNED}")], "Ann"),
        ([("Ann", "")], None),
        ([("Ann", f"<s>\n{ROW}\n|}}\n</s> {{{{not done}}}}")], None),
    ],
)
def test_whose_marks_count(edits, expected):
    assert decliner(edits, posted()) == expected


def test_a_mark_from_before_a_reopening_stays_overruled():
    assert decliner([("Ann", NO)], replace(posted(), reopening=Act("(operator)", BEGINNING + 2 * DAY))) is None


TARGETS = {"Otter": "otters", "Sea otter": "sea otter", "Basalt (rock)": "black stone"}
POST = post_text(
    SITE,
    "Bot",
    [proposal(at, "Cliffs", target, anchor=TARGETS[target]) for at, target in enumerate(TARGETS)],
    "User:Bot/x.js",
)
POST = POST.replace("~~~~", SIGNED.replace("Ann", "Bot"))


REPLIES = [
    (":{{not done}} too common", [0, 1, 2]),
    (":Not done because they are all everyday words.", [0, 1, 2]),
    (":No, already linked in the infobox", [0, 1, 2]),
    (":Thanks! Not done.", [0, 1, 2]),
    (":No, [[Otter|that one]] is in the infobox", [0]),
    (":Not done for the sea otter.", [1]),
    (":Basalt: not done, wrong sense", [2]),
    (":Otter, black stone: not done", [0, 2]),
    (":Otter {{done}}, basalt {{not done}}", [2]),
    (":{{done}} Otter, {{not done}} [[Sea otter]], Basalt", [1, 2]),
    (":Otter looks good. Not done for Basalt.", [2]),
    (f":Is Basalt right? {SIGNED}\n::{{{{not done}}}}", [2]),
    (f":Are these right? {SIGNED}\n::No, I think so", []),
    (":What a nice otter", []),
    (":{{resolved}}", []),
    (":<nowiki>{{not done}}</nowiki>", [0, 1, 2]),
    (":<nowiki>{{Not done}} too common</nowiki>", [0, 1, 2]),
    (":<code><nowiki>{{not done}}</nowiki></code>", [0, 1, 2]),
    (":<nowiki>Otter {{done}}, Basalt {{not done}}</nowiki>", [2]),
    (":<nowiki>{{not done}}</nowiki> for Basalt", [2]),
    (":No, Basalt is already explained. Otter is fine.", [2]),
    (":Not done for Basalt, but Otter is a good link", [2]),
    (":Not done for Basalt because Otter covers it", [2]),
    (":Not done for Basalt and I have added Otter", [2]),
    (":Not done, Basalt is not a good link", [2]),
    (":No, Basalt is explained under Otter", [2]),
    (":No, the first is too general. The second is good.", [0]),
    (":<nowiki>{{not done}} for the second, it is in the infobox. The first is fine.</nowiki>", [1]),
    (":No to the first and the last one", [0, 2]),
    (":No, already linked in the first paragraph", [0, 1, 2]),
    (":Basalt: no, the others are fine", [2]),
    (":@[[User:Bot|Bot]]: no", [0, 1, 2]),
    (":@[[User:Bea|Bea]]: no, I disagree", []),
    (":{{not done}} the link to Basalt", [2]),
    (":{{not done}} I agree.", [0, 1, 2]),
    (":No thanks", [0, 1, 2]),
    (":Nope", [0, 1, 2]),
    (":Not needed", [0, 1, 2]),
    (":Thanks, but no.", [0, 1, 2]),
    (":No to all of them", [0, 1, 2]),
    (":Otter: yes. Basalt: no.", [2]),
    (":Otter, no. Basalt, yes.", [0]),
    (":Yes to Otter and no to “Basalt”", [2]),
    (f":Otter: yes\n:Basalt: no {SIGNED}\n:Thanks", [2]),
    (":My view:\n:* Otter: no\n:* Basalt: yes", [0]),
    (":Basalt isn't bad. Sea otters are not needed.", [1]),
    (":No need to link Basalt", [2]),
    (":Basalt? No.", [2]),
    (":No. Everyone knows otters.", [0]),
    (":Not done: Otter, Basalt", [0, 2]),
    ("== Other ==\n:{{not done}}", []),
]


@pytest.mark.parametrize(("reply", "declined"), REPLIES)
def test_a_reply_is_about_what_it_names_or_else_about_all(reply, declined):
    found = marks_by_row(READER, f"{POST}\n{reply} {SIGNED}")
    assert sorted(key.target for key, row in found.items() if row.declines) == declined
    assert {row.general for row in found.values() if row.declines} <= {len(declined) == 3}


@pytest.mark.parametrize(
    ("reply", "unclear"),
    [
        ("No, Otter is fine", [1, 2]),
        ("No.\n:Otter is fine", [1, 2]),
        ("No, they are fine", [0, 1, 2]),
        ("Not done, except for Basalt", [0, 1, 2]),
        ("Not done for everything other than Basalt", [0, 1, 2]),
        ("No to all but Basalt", [0, 1, 2]),
        ("No, go ahead", [0, 1, 2]),
        ("No, Otter should be linked", [1, 2]),
        ("Basalt: no, on second thought yes", [0, 1, 2]),
        ("Not done for Basalt, or at least not yet", [0, 1, 2]),
        ("I wouldn't say Basalt is not needed", [0, 1, 2]),
        ("No, only Basalt", [0, 1, 2]),
        ("Not done: I prefer Basalt", [2]),
        ("{{not done}} I prefer Basalt", [2]),
        ("Not done: see Basalt", [0, 1, 2]),
        ("Not done for Basalt and Otter is good", [0, 2]),
        ("Otter helps readers. Not done for the rest", [1, 2]),
        ("No, one of them is wrong", [0, 1, 2]),
        ("No, 2 is wrong", [0, 1, 2]),
        ("No, the stone is obvious", [0, 1, 2]),
        ("Not done for Basallt", [0, 1, 2]),
        ("Not done, maybe later", [0, 1, 2]),
        ("Any objections? No.", [0, 1, 2]),
        ("No. Is Basalt right?", [0, 1, 2]),
        ("No-one minds", [0, 1, 2]),
        ("Otter {{done}} Basalt {{not done}}", [0, 2]),
        ("Should I write <nowiki>{{not done}}</nowiki>?", [0, 1, 2]),
        ("<nowiki>{{not done}}</nowiki> doesn't work here", [0, 1, 2]),
        ("Basalt would be overkill", [2]),
        (f"Basalt would be overkill {SIGNED}\n:Basalt: yes, after all", []),
        ("Yes, good idea", []),
    ],
)
def test_a_reply_in_doubt_declines_nothing_and_is_known_to_be_unclear(reply, unclear):
    text = f"{POST}\n:{reply} {SIGNED}"
    assert not any(row.declines for row in marks_by_row(READER, text).values())
    assert {key.target: is_unclear for key, is_unclear in answered_rows(READER, text).items()} == {
        at: at in unclear for at in range(3)
    }


@pytest.mark.parametrize("reply", ["", f":Thanks! {SIGNED}", f"== Other ==\n:No. {SIGNED}"])
def test_a_post_without_an_answer_needs_no_word_from_the_bot(reply):
    assert answered_rows(READER, f"{POST}\n{reply}") == {}


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("de", "Nein, der erste ist zu allgemein. Basalt ist gut."),
        ("de", "Nein zu Otter"),
        ("fr", "Otter : non"),
        ("es", "No a Otter"),
        ("fr", "Non pour Otter, mais Basalt est utile"),
        ("es", "Otter: no. Basalt: sí."),
        ("pt", "Não, o primeiro é óbvio, mas Basalt é bom"),
        ("ja", "Otterは不要です。Basaltは追加します。"),
    ],
)
def test_replies_in_other_languages(language, reply):
    found = marks_by_row(MarkReader(Site(language=language)), f"{POST}\n:{reply} {SIGNED}")
    assert [key.target for key, row in found.items() if row.declines] == [0]


REFUSALS = ["{}: no", "Not done for {}", "{} {{{{not done}}}}", "No to {}", "{} is not needed", "No, {} is too common"]
APPROVALS = ["{}: yes", "{} is fine", "{} {{{{done}}}}", "Yes to {}", "I have added {}", "{} is a good link"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.permutations(range(3)),
    st.lists(st.sampled_from(REFUSALS + APPROVALS), min_size=1, max_size=3),
    st.sampled_from([". ", ", ", "; ", ", but ", "\n:"]),
)
def test_each_part_of_a_mixed_reply_is_about_its_own_row(order, forms, between):
    said = dict(zip(order, forms, strict=False))
    reply = between.join(form.format(["Otter", "Sea otter", "Basalt"][at]) for at, form in said.items())
    found = marks_by_row(READER, f"{POST}\n:{reply} {SIGNED}")
    assert {key.target for key, row in found.items() if row.declines} == {at for at in said if said[at] in REFUSALS}


@pytest.mark.parametrize("indent", [":", "::", "*:", ":*", "**"])
def test_a_reply_under_a_row_is_about_that_row(indent):
    found = marks_by_row(READER, POST.replace("</span>\n*", f"</span>\n{indent}{{{{not done}}}}\n*", 1))
    assert [key.target for key, row in found.items() if row.declines] == [0]


@pytest.mark.parametrize(("status", "declined"), [(Status.POSTED, True), (Status.EXPIRED, False)])
def test_a_reply_to_a_whole_post_is_about_what_is_open(status, declined):
    page = Page(rows={KEY: Marks()})
    page.edit("Ann", rows={KEY: Marks(1, general=True)})
    marked = [(version, state["rows"]) for version, state in page.history.items()]
    assert bool(standing_declines({KEY: replace(posted(), status=status)}, list(page.history), marked)[KEY]) is declined


def test_a_notice_goes_but_no_word_of_anyone_else():
    notice = notices_line(["Not counted."])
    assert without_notices(f"|}}{notice}\nEnd") == "|}\nEnd"
    assert without_notices(f"|}}{notice} Why?") == "|}\n Why?"
    assert "Why?" in without_notices(notice.replace("counted.", "counted. Why?"))
