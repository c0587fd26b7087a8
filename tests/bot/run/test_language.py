"""A wiki that works in its own language."""

import html
import json
from dataclasses import replace

import pytest

from bot.venues.userscript.publishing import script_for
from bot.verdicts.quotes import retold
from bot.wiki.editor import Editor
from config.messages import message, shipped, use_fallbacks, use_own_messages
from tests.bot.run.harness import Bot
from tests.storage.samples import proposal

MESSAGES = "User:TestBot/Messages.json"
GAELIC = {
    "pages.worklist": "Liosta-obrach",
    "pages.archive": "Tasglann",
    "pages.stop": "Stad",
    "worklist.introduction": "Molaidhean airson cheanglaichean.\n* $1\n* Airson diùltadh, $3 agus sgrìobh $2.",
    "worklist.by_hand": "Cuir an ceangal ris '''ma chuidicheas e'''.",
    "worklist.companions": "Faic [[$1|na tha toirmisgte]] no [[$2|cuir stad air]].",
    "worklist.stopped": "Tha am bot [[$1|na stad]].",
    "worklist.edit": "deasaich",
    "worklist.update_summary": "Liosta ùr ($1, $2)",
    "evidence.unlinked": "Chaidh $2 {{PLURAL:$2|leughadair|leughadair|leughadairean|leughadair}} gu $1.",
    "evidence.scan": "Tha iomradh air $1.",
    "notices.stop_instructions": "Sgrìobh an-seo gus stad a chur air a' bhot.",
    "notices.instructions_summary": "Stiùireadh ùr",
    "notices.never_instructions": "Na mol: $1 $2 $3 $4 $5 $6",
    "talk.wanted_introduction": "Bha leughadairean a' sireadh seo.",
    "talk.footer": "$1 Diùlt le $2. Cùm air falbh mi le $3.",
    "marks.not_done_words": "Air a dhiùltadh",
    "script.add": "Cuir ris",
}


def speaking(wiki, code, **defaults):
    wiki.configure(f"$wgLanguageCode = '{code}';")
    return Bot(wiki, **defaults)


def translate(wiki, texts):
    wiki.admin.edit(MESSAGES, json.dumps(texts))


def names(bot):
    return {title.partition("/")[2] for title in bot.wiki.contributions("TestBot")}


def text(bot, name):
    return bot.wiki.text(f"User:TestBot/{name}")


def test_messages_marks_and_page_names_follow_the_wikis_fallback(mediawiki):
    bot, title = speaking(mediawiki, "bar"), "User:TestBot/Arbeitsliste"
    bot.run()
    assert "900 Leser im Monat" in mediawiki.text(title)
    bot.write_on(bot.pairs[0], "Abgelehnt: kennt jeder", title=title)
    bot.run()
    assert bot.verdict(bot.pairs[0]) == ("declined", "kennt jeder", "Human")
    assert names(bot) == {"Arbeitsliste", "Arbeitsliste/Archiv 1", "Stopp", "Nie vorschlagen", "Statistik"}

    # Pages that anyone makes under the English names take nothing over, and a lost store finds its own.
    mediawiki.human.edit("User:TestBot/Worklist", "Mine")
    bot.lose_store()
    bot.run()
    assert (text(bot, "Worklist"), bot.having("declined"), bot.listed(title)) == ("Mine", bot.pairs[:1], bot.pairs[1:5])
    mediawiki.human.edit("User:TestBot/Stop", "Halt")
    assert "Human has stopped the bot" in bot.run(code=None)


def test_a_translation_brings_what_is_there_up_to_date(mediawiki):
    bot = speaking(mediawiki, "gd")
    bot.run()
    bot.write_on(bot.pairs[0], "Air a dhiùltadh: ro chumanta")
    bot.write_on(bot.pairs[1], "{{not done}} too common")
    bot.run()
    assert bot.having("declined") == [bot.pairs[1]]
    english = message("en", "worklist.empty")
    bot.reword("User:TestBot/Worklist", "stop the bot]].", "stop the bot]]. Fàilte!")
    bot.reword("User:TestBot/Worklist", f"<b>[[{bot.pairs[2][1]}]]</b>", f"<b>[[{bot.pairs[2][1]}]]</b> math")
    bot.write_on(bot.pairs[3], f"\n{english}")
    before = names(bot)

    translate(mediawiki, GAELIC)
    bot.run()
    listed = text(bot, "Worklist")
    assert bot.verdict(bot.pairs[0]) == ("declined", "ro chumanta", "Human")
    assert names(bot) == before
    assert listed.partition("\n")[2].startswith("Molaidhean airson cheanglaichean.\n* Cuir an ceangal ris")
    assert "cuir stad air]]. Fàilte!" in listed and "na stad]]" in listed and "Chaidh 890 leughadair gu" in listed
    assert " math" in listed and english in listed
    assert [words for words in ("Not counted", "readers a month", "edit source", "You decide") if words in listed] == []
    assert text(bot, "Stop") == GAELIC["notices.stop_instructions"]
    assert "never suggest" not in text(bot, "Never suggest")

    # A translation that is changed, and changed back, leaves nothing of the one between.
    never = text(bot, "Never suggest")
    translate(mediawiki, {key: f"Eile {words}" for key, words in GAELIC.items()})
    bot.run()
    assert text(bot, "Worklist").partition("\n")[2].startswith("Eile Molaidhean")
    translate(mediawiki, GAELIC)
    bot.run()
    assert (text(bot, "Worklist"), text(bot, "Never suggest")) == (listed, never)
    assert bot.run().endswith("0 edits")


def test_a_page_that_is_moved_to_its_translated_name_is_followed_and_a_deleted_one_stays_so(mediawiki):
    bot = speaking(mediawiki, "gd")
    bot.run()
    translate(mediawiki, GAELIC)
    mediawiki.admin.act("delete", title="User:TestBot/Worklist")
    assert "has been deleted" in bot.run(code=None)
    mediawiki.admin.act("undelete", title="User:TestBot/Worklist")
    for old, new in (("Worklist", "Liosta-obrach"), ("Stop", "Stad")):
        mediawiki.admin.act("move", **{"from": f"User:TestBot/{old}", "to": f"User:TestBot/{new}"})
    bot.run()
    bot.write_on(bot.pairs[0], "Air a dhiùltadh", title="User:TestBot/Liosta-obrach")
    bot.run()
    assert bot.listed("User:TestBot/Liosta-obrach/Tasglann 1") == [bot.pairs[0]]
    assert bot.listed("User:TestBot/Liosta-obrach") == bot.pairs[1:5]


def test_a_reply_counts_once_its_words_are_known_and_a_newcomers_still_does_not(mediawiki):
    bot = speaking(mediawiki, "gd", talk=True)
    bot.run()
    first, second = (f"Talk:{bot.pairs[at][0]}" for at in (0, 2))
    newcomer = mediawiki.newcomer()
    bot.write_on(bot.pairs[0], "Air a dhiùltadh", title=first)
    bot.write_on(bot.pairs[2], "Air a dhiùltadh", title=second, who=newcomer)
    bot.run()
    assert bot.having("declined") == []
    translate(mediawiki, GAELIC)
    bot.run()
    assert bot.having("declined") == [bot.pairs[0]]
    assert ["Not counted" in mediawiki.text(title) for title in (first, second)] == [False, True]
    post = mediawiki.text(first)
    assert GAELIC["talk.wanted_introduction"] in post and "ma chuidicheas e'''. Diùlt le <code>" in post
    assert "Chaidh 895 leughadair" in post and "[[" in post.rpartition("</small>")[2]


def test_a_scans_rows_follow_an_operators_file(bot):
    scan = {"clickstream": [], "scan": True, "ranker": "learned", "least_confidence": 0}
    bot.run(**scan)
    assert "mentions" in text(bot, "Worklist")
    use_own_messages({"evidence.scan": "Names $1.", "evidence.scan_orphan": "Names $1."})
    bot.run(**scan)
    assert "mentions" not in text(bot, "Worklist") and text(bot, "Worklist").count(">Names ") == 4


def test_only_admins_translate_and_a_fault_is_a_notice(mediawiki, desirelines):
    bot = speaking(mediawiki, "gd")
    with pytest.raises(Exception, match="protected"):
        mediawiki.human.edit(MESSAGES, "{}")
    faulty = {"worklist.by_hand": "{{Delete}}", "worklist.lead": 7, "{{Bad}}": "x", "worklist.section": "Gun $2"}
    translate(mediawiki, GAELIC | faulty)
    bot.run()
    listed = text(bot, "Liosta-obrach")
    shown = mediawiki.render(listed)
    assert "Not used" in listed and all(key in html.unescape(shown["text"]) for key in faulty)
    assert "If the link would help" in listed and "Molaidhean" in listed
    assert not [one for one in shown["templates"] if not one["title"].endswith("Stad")]
    assert '"add": "Cuir ris"' in script_for(Editor(mediawiki.connect(), bot.settings()), [], "")

    said = desirelines("doctor", *bot.flags()[:4], env=mediawiki.env).stdout
    assert "gd, then en. Not used from Cleachdaiche:TestBot/Messages.json: worklist.by_hand: It may have no" in said
    assert "Only in English: " in said and "marks.not_done_words" not in said
    missing = json.loads(desirelines("messages", env=mediawiki.env).stdout)
    assert missing["@worklist.lead"] == shipped("qqq")["worklist.lead"] and "script.add" not in missing

    mediawiki.admin.edit(MESSAGES, '["no object"]')
    bot.run()
    assert "must be a JSON page" in text(bot, "Liosta-obrach") and "Molaidhean" in text(bot, "Liosta-obrach")
    translate(mediawiki, GAELIC | missing)
    bot.run()
    assert "Not used" not in text(bot, "Liosta-obrach")


def test_plural_forms_are_chosen_as_mediawiki_chooses_them(mediawiki):
    """Each with as many forms as translators give. Unicode has since changed its rarest ones for Hebrew and French."""
    counts = [0, 1, 2, 3, 5, 11, 12, 20, 21, 22, 100, 101, 1_000_000]
    for code, kinds in {"ru": 3, "ar": 6, "gd": 4, "he": 3, "fr": 2, "bar": 2, "csb": 3}.items():
        forms = "|".join("abcdef"[:kinds])
        use_own_messages({"notices.never_more": f"{{{{PLURAL:$1|{forms}}}}}"})
        mediawiki.configure(f"$wgLanguageCode = '{code}';")
        mediawiki.connect(login=False)
        asked = "".join(f"{{{{PLURAL:{count}|{forms}}}}}" for count in counts)
        theirs = mediawiki.anonymous.api("expandtemplates", text=asked, prop="wikitext")["expandtemplates"]["wikitext"]
        assert "".join(message(code, "notices.never_more", count) for count in counts) == theirs, code


@pytest.mark.parametrize("before", ["en", "fr", "de"])
def test_each_sentence_of_a_reason_is_retold(before):
    def why(language):
        sentences = [("later", "St. Kilda", 1200), ("scan", "St. Kilda"), ("borrowed_link", "Made-up wiki"), ("alike",)]
        return " ".join(message(language, f"evidence.{name}", *values) for name, *values in sentences)

    use_fallbacks("de", ["fr"])
    old = proposal(1, "Tern", "St. Kilda")
    for written, expected in ((why(before), why("de")), ("Something else.", "Something else.")):
        old = replace(old, suggestion=replace(old.suggestion, kind="scan", why=written))
        assert retold("de", old).suggestion.why == expected


def test_english_keeps_its_direction_on_a_right_to_left_wiki(mediawiki, tab):
    bot = speaking(mediawiki, "fa")
    translate(mediawiki, {"worklist.lead": 7})
    bot.run()
    tab.goto(mediawiki.page_url("User:TestBot/Worklist"))
    assert " ← " in tab.locator(".desirelines-row").first.inner_text()
    assert tab.locator(".desirelines-why").first.inner_text().startswith("۹۰۰ readers")
    # Laid out from the right, an English line would have its full stop at its left end.
    ends = """element => {
        const words = element.lastChild, range = document.createRange(), last = words.data.trimEnd().length;
        return [last - 2, last - 1].map(at => {
            range.setStart(words, at), range.setEnd(words, at + 1);
            return range.getBoundingClientRect().left;
        });
    }"""
    for part in (".mw-parser-output p", ".desirelines-why", ".desirelines-notices"):
        letter, full_stop = tab.locator(part).first.evaluate(ends)
        assert letter < full_stop, part
    assert "&#91;&#91;&#58;Category&#58;Living people" in text(bot, "Never suggest")
