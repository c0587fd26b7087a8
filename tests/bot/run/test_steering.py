"""The two pages by which editors steer the bot."""

import pytest

from tests.bot.run.harness import STOP, WORKLIST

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
