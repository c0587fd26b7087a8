from storage.opening import open_store
from tests.bot.run.harness import Bot
from tests.storage.samples import sql


def test_whole_runs_on_mariadb(mariadb, mediawiki):
    url = mariadb()
    bot = Bot(mediawiki, db=url)
    bot.run()
    bot.write_on(bot.pairs[0], "{{not done}} 🦦")
    bot.link(bot.pairs[1])
    bot.month = bot.clickstream("2020-02", [(*bot.pairs[1], "link", 50), (*bot.pairs[4], "other", 40)])
    bot.run()
    assert "0 edits" in bot.run(limit=3)
    with open_store(url, "read") as database:
        finished = sql(database, "SELECT status, reason, clicks FROM suggestions WHERE status != 'posted' ORDER BY id")
    assert finished == [("declined", "🦦", 0), ("accepted", "", 50)]
