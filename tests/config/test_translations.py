import json
import random
from pathlib import Path

import mwparserfromhell
import pytest

from config.errors import SettingsError
from config.messages import languages, message, reworded, shipped, use_fallbacks, use_translations, vocabulary
from config.own_files import use_own_files
from config.settings import TextSettings
from config.translations import read_translations, template, untranslated


def read(texts):
    return read_translations(json.dumps(texts))


@pytest.mark.parametrize("language", languages())
def test_our_own_translations_would_pass_on_a_wiki(language):
    assert read_translations(template(language)).faults == {}


@pytest.mark.parametrize(
    ("key", "text", "fault"),
    [
        ("worklist.lead", "{{Template}}", "markup"),
        ("worklist.lead", "<b onclick=x>", "markup"),
        ("worklist.lead", "[[Category:A]]", "markup"),
        ("worklist.lead", "See https://example.org", "markup"),
        ("worklist.lead", "One\nTwo", "markup"),
        ("worklist.lead", "__NOINDEX__", "markup"),
        ("worklist.lead", ["a"], "form"),
        ("worklist.lead", "a" * 2001, "form"),
        ("worklist.leed", "a", "unknown"),
        ("worklist.section", "None", "blanks"),
        ("worklist.archive_introduction", "#REDIRECT [[$1]]", "markup"),
        ("worklist.install", "[[$1]] [[User:Other/evil.js]]", "markup"),
        ("notices.never_more", "~~{{PLURAL:$1|~~}}", "markup"),
        ("marks.no_words", "nein|{{x}}", "markup"),
        ("pages.stop", "../Other", "name"),
        ("pages.stop", "common.js", "name"),
        ("pages.stop", "Worklist", "name"),
    ],
)
def test_a_faulty_text_is_left_out(key, text, fault):
    assert read({key: text, "script.add": "Gut"}) == ({"script.add": "Gut"}, {key: fault})


def test_no_text_that_passes_holds_a_template_a_tag_or_another_link():
    chance, passed = random.Random(1), 0
    pieces = ["{{PLURAL:$1|", "}}", "{", "|", "[[", "]]", "[", "$1", "[[$1|a]]", "a", "a ", "<", "br>", "1=", "''", ":"]
    for _ in range(5000):
        texts = read({"worklist.stopped": "".join(chance.choices(pieces, k=chance.randint(1, 7)))}).texts
        use_translations("gd", [texts])
        code = mwparserfromhell.parse(message("gd", "worklist.stopped", "Stop"), skip_style_tags=True)
        assert not (code.filter_templates() or code.filter_tags() or code.filter_external_links()), texts
        assert {str(link.title) for link in code.filter_wikilinks()} <= {"Stop"}, texts
        passed += bool(texts)
    assert passed > 100


def test_fallbacks_come_between_the_wikis_own_words_and_english():
    use_fallbacks("gl", ["pt", "es"])
    use_translations("gl", [{"marks.no_words": "Non | Nunca"}, {"marks.no_words": "earlier"}])
    words = vocabulary("gl", "no_words")
    assert words[:3] == ["non", "nunca", "não"] and "nope" in words and "earlier" not in words
    assert message("gl", "talk.heading") == message("es", "talk.heading")
    assert "talk.heading" not in untranslated("gl") and "talk.heading" in untranslated("gd")
    assert untranslated("en-gb") == []


def test_only_the_bots_own_words_are_reworded():
    use_translations("gd", [{"worklist.companions": "$2 agus $1"}])
    old = message("en", "worklist.companions", "A", "B")
    assert reworded("gd", "worklist.companions", f"Hello\n{old} Mine.") == "Hello\nB agus A Mine."
    for theirs in (old.replace("clears", "tidies"), f"It says: {old}"):
        assert reworded("gd", "worklist.companions", theirs) == theirs


def test_an_operators_file_may_be_json():
    file = Path("own.JSON")
    file.write_text(json.dumps(shipped("de") | {"evidence.or": "&#32;od&#32;"}), encoding="utf-8-sig")
    use_own_files(TextSettings(messages_file=file))
    assert (message("en", "pages.stop"), message("en", "evidence.or")) == ("Stopp", " od ")
    for text, cause in (("{", "not a JSON object"), ('{"talk.summary": "No blank"}', "talk.summary: It must have")):
        file.write_text(text)
        with pytest.raises(SettingsError, match=cause):
            use_own_files(TextSettings(messages_file=file))
