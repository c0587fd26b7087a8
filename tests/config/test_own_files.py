import json
from pathlib import Path

import pytest

from config.errors import SettingsError
from config.messages import message, vocabulary
from config.own_files import use_own_files
from config.rules import rules_for
from config.settings import TextSettings
from tests.conftest import SAMPLE


def use(setting, text):
    Path("own.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    use_own_files(TextSettings(**{setting: "own.toml"}))


def test_own_rules_add_to_the_pages_and_replace_the_words():
    before = rules_for("de")
    use("rules_file", '[pages]\nend_sections = ["Änderungen"]\n[words]\nhonorifics = ["Chefin"]\n')
    rules = rules_for("de")
    assert (rules.end_sections, rules.honorifics) == (before.end_sections | {"änderungen"}, {"chefin"})
    assert rules.version != before.version
    use_own_files(TextSettings())
    assert rules_for("de").version == before.version


def test_own_texts_replace_ours_and_own_marks_are_added():
    marks = vocabulary("de", "not_done_templates")
    use("messages_file", '[talk]\nsummary = "{{{{idea}}}} {targets}"\n[marks]\nnot_done_templates = "nope"\n')
    assert message("de", "talk.summary", "A") == "{{idea}} A"
    assert vocabulary("de", "not_done_templates") == ["nope", *marks]


@pytest.mark.parametrize(
    ("setting", "text", "cause"),
    [
        ("rules_file", 'end_sections = ["a"]', r"not one of the headings, which are \[pages\], \[words\]"),
        ("rules_file", '[pages]\nend_section = ["a"]', "Did you mean end_sections"),
        ("rules_file", '[words]\nend_sections = ["a"]', r"It goes under \[pages\]"),
        ("rules_file", '[pages]\nend_sections = "a"', "should be a list of texts"),
        ("rules_file", '[pages]\nbirth_categories = [""]', "should be a list of texts"),
        ("rules_file", '[words]\nspaced = "no"', "true or false"),
        ("rules_file", '[words]\nclitics = "("', "not a regular expression"),
        ("rules_file", '[words]\ntwo_scripts = "greek"', "chinese or serbian"),
        ("rules_file", "[words", "not TOML"),
        ("messages_file", '[talk]\nsummary = "{target}"', r"may have \{targets\} in braces"),
        ("messages_file", '[talk]\nsummary = "{targets.__class__}"', "may have"),
        ("messages_file", '[talk]\nsummary = "{"', "every other brace twice"),
    ],
)
def test_a_fault_in_a_file_is_named(setting, text, cause):
    with pytest.raises(SettingsError, match=f"own.toml: .*{cause}"):
        use(setting, text)


def test_the_command_follows_the_files_that_the_settings_name(desirelines):
    command = ["suggest", "--pages", SAMPLE / "pages.xml", "--paths", SAMPLE / "paths.txt", "--ranker", "frequency"]

    def targets():
        return {json.loads(line)["target"] for line in desirelines(*command, "--format", "jsonl").stdout.splitlines()}

    before = targets()
    Path("desirelines.toml").write_text('rules_file = "rules.toml"')
    assert "rules.toml: No such file" in desirelines(*command, code=2).stderr
    Path("rules.toml").write_text(f'[pages]\neveryday_titles = ["{min(before)}"]')
    assert targets() == before - {min(before)}


def test_a_file_of_release_0_2_gives_the_same_words():
    use(
        "messages_file",
        '[evidence]\nthousands = ","\nlater = "{count} came for {target}, at $100."\nlater_one = "One for {target}."\n'
        '[journal]\nsummary = "Noted"\n',
    )
    assert [message("en", "evidence.later", "A", count) for count in (1, 1200)] == [
        "One for A.",
        "1,200 came for A, at $100.",
    ]
