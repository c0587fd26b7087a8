"""Each list's figures, and who helped."""

from html import unescape

import pytest

from storage.records import now
from tests.bot.run.harness import STATISTICS

BIRDS, ROCKS = "User:TestBot/Birds", "User:TestBot/Rocks"


def section(bot, title):
    return unescape(bot.wiki.text(STATISTICS)).partition(f"== [[:{title}]] ==")[2].partition("\n==")[0]


@pytest.mark.in_memory
def test_each_list_has_its_months_clicks_and_helpers_also_after_a_move(bot):
    birds = {"worklist": BIRDS, "target": [pair[1] for pair in bot.pairs[::2]]}
    rocks = {"worklist": ROCKS, "target": [pair[1] for pair in bot.pairs[1::2]]}
    bot.run(**birds)
    bot.run(**rocks)
    bot.link(bot.pairs[0])
    bot.wiki.anonymous.append(bot.pairs[1][0], f" See [[{bot.pairs[1][1]}]].")
    bot.write_on(bot.pairs[3], "{{not done}}", who=bot.wiki.admin, title=ROCKS)
    bot.month = bot.clickstream("2020-02", [(*bot.pairs[0], "link", 70), (*bot.pairs[1], "link", 11)])
    bot.run(**birds | {"worklist": f"{BIRDS} 2"})
    of_birds, of_rocks = section(bot, f"{BIRDS} 2"), section(bot, ROCKS)
    assert f"| {now():%Y-%m} || 1 || 0 || 0 || 0 || 0 || 100%" in of_birds and "||  || 70\n" in of_birds
    assert f"| {now():%Y-%m} || 1 || 1 || 0 || 0 || 0 || 50%" in of_rocks and "||  || 11\n" in of_rocks
    assert "|Human]]" in of_birds and "Admin" not in of_birds
    assert of_rocks.count("Special:Contributions") == 1 and "|Admin]]" in of_rocks
    assert "'''81''' times" in bot.wiki.text(STATISTICS)
    bot.run(**birds)
    assert section(bot, BIRDS) == of_birds


@pytest.mark.parametrize("hidden", ["account", "edit"])
def test_a_hidden_name_goes_even_if_the_bot_may_see_it(bot, hidden):
    bot.wiki.allow_hiding()
    for right in ("deletedhistory", "viewsuppressed", "hideuser"):
        bot.wiki.configure(f"$wgGroupPermissions['bot']['{right}'] = $wgGrantPermissions['basic']['{right}'] = true;")
    bot.run()
    bot.link(bot.pairs[0])
    bot.run()
    assert "Human" in bot.wiki.text(STATISTICS)
    if hidden == "account":
        bot.wiki.admin.block("Human", hidename=1, expiry="infinite")
    else:
        revision = bot.wiki.history(bot.pairs[0][0])[-1]["revid"]
        bot.wiki.admin.act("revisiondelete", type="revision", ids=revision, hide="user")
    bot.run()
    assert "Human" not in str(bot.pages()) and "'''100%'''" in bot.wiki.text(STATISTICS)
