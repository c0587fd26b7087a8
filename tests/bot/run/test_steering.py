"""The two pages by which editors steer the bot."""

import pytest

from tests.bot.run.harness import NEVER, STOP, WORKLIST

pytestmark = pytest.mark.in_memory


def test_a_category_stops_nothing_and_a_blanked_stop_page_gets_its_instructions_back(bot):
    bot.run()
    instructions, filed = bot.wiki.text(STOP), "<noinclude>[[category:Bots|Test]]</noinclude>"
    for left, expected in (("", instructions), (filed, f"{instructions}\n{filed}")):
        bot.wiki.human.edit(STOP, left)
        bot.run()
        assert bot.wiki.text(STOP) == expected
        assert "0 edits" in bot.run()
    for words in ("[[Category:Bots]] Too many!", "[[:Category:Bays]]"):
        bot.wiki.human.edit(STOP, words)
        assert "has stopped the bot" in bot.run(code=4)
        assert bot.wiki.text(STOP) == words


@pytest.mark.usefixtures("mediawiki")
def test_the_list_says_when_the_bot_is_stopped(bot):
    def says_so():
        shown = bot.wiki.render(bot.wiki.text(WORKLIST), WORKLIST)
        assert "PLURAL" not in shown["text"] and "Too many" not in shown["text"]
        # So the wiki renders the list anew when that page changes.
        assert STOP in [page["title"] for page in shown["templates"]]
        return "The bot is stopped" in shown["text"]

    bot.run()
    assert not says_so()
    bot.wiki.anonymous.append(STOP, "\nToo many!")
    assert says_so()
    bot.wiki.human.edit(STOP, "")
    assert not says_so()
    bot.wiki.human.edit(STOP, "[[Category:Bots]]")
    bot.run()
    assert not says_so()
    bot.wiki.anonymous.append(STOP, "\nToo many!")
    assert says_so()
    bot.wiki.admin.delete(STOP)
    bot.run()
    assert not says_so() and bot.wiki.text(STOP) is None


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize(
    ("line", "barred"),
    [
        ("[[:Category:Cold]]", [0, 1, 3]),
        ("* source: [[:Category:Cold]]", [0, 1]),
        ("* target: [[:Category:Cold]]", [3]),
        ("* prefix: Brame", [2, 3]),
        ("* section: geology", [1, 3, 5, 7]),
        ("* section: lead", [0, 2, 4, 6]),
        ('"Bramawick terns" is too common', [0]),
    ],
)
def test_a_line_bars_new_and_open_rows_until_it_is_removed(bot, line, barred, is_open):
    for title in (bot.pairs[0][0], bot.pairs[3][1], "Category:Cold"):
        bot.wiki.human.edit(title, f"{bot.wiki.text(title) or ''}\n[[Category:Cold]]")
    if is_open:
        bot.run(limit=8)
    bot.wiki.human.edit(NEVER, f"{bot.wiki.text(NEVER) or ''}\n{line}")
    bot.run(limit=8)
    assert bot.listed() == [pair for at, pair in enumerate(bot.pairs) if at not in barred]
    assert "0 edits" in bot.run(limit=8) and "<code>" not in bot.wiki.text(NEVER).partition("Lines from")[2]
    bot.wiki.human.edit(NEVER, bot.wiki.text(NEVER).replace(f"\n{line}", ""))
    bot.run(limit=8)
    assert sorted(bot.listed()) == sorted(bot.pairs)


def test_a_subsection_of_a_barred_section_gets_no_rows(bot):
    bot.reword(bot.pairs[1][0], "== Geology ==", "== Geology ==\n=== Cliffs ===")
    bot.wiki.human.edit(NEVER, "* section: Geology")
    bot.run()
    assert bot.listed() == bot.pairs[::2]


def test_the_lines_that_cannot_be_used_are_named(bot):
    bot.run()
    bot.wiki.human.append(NEVER, "\nbyte\n[[Template:Bay]]\n* category: Typo\n: I agree\n{{Shortcut}}")
    bot.run()
    notices = bot.wiki.text(NEVER).partition("line is removed.")[2].partition("----")[0].split("\n\n")[1:]
    expected = [("Not counted", "Bay"), ("Check the spelling", "Typo"), ("Not understood", "byte")]
    assert all(why in notice and words in notice for notice, (why, words) in zip(notices, expected, strict=True))
    assert "0 edits" in bot.run()
    bot.wiki.human.append(NEVER, "".join(f"\nword {number}" for number in range(20)))
    bot.run()
    assert "More lines with a problem:''' 3." in bot.wiki.text(NEVER)
