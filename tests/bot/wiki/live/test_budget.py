"""The budget is a ceiling, as the proxy counts."""

import random
from pathlib import Path

import pytest

from bot.mining import Miner
from config.errors import BudgetSpentError
from config.settings import Settings
from tests.bot.run.harness import Bot

SIZES = pytest.mark.parametrize("size", [{}, {"whole_wiki_articles": 0}], ids=["small", "large"])


def suggested(bot, **settings):
    """None if the budget ended the command."""
    bot.wiki.requests.clear()
    try:
        return [tuple(one.pair) for one in Miner(bot.settings(**settings)).for_wiki()]
    except BudgetSpentError as error:
        assert str(error).startswith("the budget of max_")
        return None


def sent(wiki):
    return sum(request.reply_bytes for request in wiki.requests)


@SIZES
def test_suggest_keeps_to_any_number_of_requests(mediawiki, size, caplog):
    bot, lists = Bot(mediawiki), []
    for most in range(1, 13):
        caplog.clear()
        lists.append(suggested(bot, max_requests=most, cache_dir=f"cache {most}", **size))
        assert len(mediawiki.requests) <= most
        assert lists[-1] in (None, bot.pairs[:4]) or f"max_requests = {most} is" in caplog.text
    assert (lists[0], lists[-1]) == (None, bot.pairs[:4])


@pytest.mark.parametrize("settings", [{}, {"whole_wiki_articles": 0}, {"talk": True}], ids=["small", "large", "talk"])
def test_runs_keep_to_any_number_of_requests_and_post_nothing_twice(mediawiki, settings, caplog):
    bot = Bot(mediawiki, **settings)
    for most in (1, 3, 6, *range(10, 60, 3)):
        mediawiki.requests.clear(), caplog.clear()
        said = bot.run(code=None, max_requests=most) + caplog.text
        assert len(mediawiki.requests) <= most
        if f"max_requests = {most} is" not in said:
            break
    bot.check()
    assert bot.having("posted") == sorted(bot.pairs[:4])


def test_a_budget_that_ends_at_an_edit_leaves_the_rows_for_the_next_run(mediawiki, caplog):
    bot = Bot(mediawiki, retries=20, retry_seconds=0)
    mediawiki.fail("maxlag", times=20)
    bot.run(max_requests=32)
    assert len(mediawiki.requests) == 32 and mediawiki.requests[-1].action == "edit"
    assert "The rest waits for the next run" in caplog.text
    assert bot.having("queued") == sorted(bot.pairs[:4])
    mediawiki.recover()
    bot.run(max_requests=60)
    bot.check()
    assert bot.having("posted") == sorted(bot.pairs[:4])


@SIZES
def test_long_texts_keep_to_the_megabytes_and_later_commands_get_further(mediawiki, size):
    bot = Bot(mediawiki, **size)
    for source in dict(bot.pairs):
        mediawiki.human.append(source, f"<!-- {random.Random(source).randbytes(20_000).hex()} -->")
    for most in (0.02, 0.04):
        assert not suggested(bot, max_megabytes=most)
        assert sent(mediawiki) <= most * 1e6
    lists = []
    while len(lists) < 6 and bot.pairs[:4] not in lists:
        lists.append(suggested(bot, max_megabytes=0.07))
        assert sent(mediawiki) <= 70_000
    assert not lists[0] and lists[-1] == bot.pairs[:4]

    mediawiki.requests.clear()
    bot.run(code=None, max_megabytes=0.07, cache_dir="fresh")
    assert sent(mediawiki) <= 70_000


def test_a_run_that_reads_up_to_its_megabytes_still_checks_and_posts_rows(mediawiki):
    bays = {
        f"Bay {number}": f"Its cliffs are of pillow lava. <!-- {random.Random(number).randbytes(20_000).hex()} -->"
        for number in range(80)
    }
    bot = Bot(mediawiki, whole_wiki_articles=0, sample_articles=1)
    mediawiki.add_pages(bays | {"Pillow lava": "A rock."})
    Path("bays.tsv").write_text("".join(f"{bay}\tPillow_lava\tother\t50\n" for bay in bays).replace(" ", "_"))
    mediawiki.requests.clear()
    bot.run(clickstream=["bays.tsv"], limit=80, max_megabytes=3.3)
    assert sent(mediawiki) <= 3.3e6
    assert 10 <= len(bot.having("posted")) < 80


def test_the_command_says_what_ended_it(mediawiki, desirelines):
    done = desirelines("suggest", env=mediawiki.env | {"DESIRELINES_MAX_REQUESTS": "1"}, code=75)
    assert "the budget of max_requests = 1 is spent" in done.stderr


def test_two_large_categories_cost_few_requests(mediawiki):
    bays = {f"Bay {number}": "Its cliffs are of basalt all over. [[Category:Bays]]" for number in range(3)}
    # A redirect's category says nothing about its article.
    others = {
        "Basalt": "A rock. [[Category:Rocks]]",
        "Cliff": "A face.",
        "Crag": "#REDIRECT [[Cliff]] [[Category:Rocks]]",
    }
    mediawiki.add_pages(bays | others)
    for name in ("Bays", "Rocks"):  # Importing so many would take too long.
        pages = f"""INSERT INTO page (page_namespace, page_title, page_random, page_touched, page_latest, page_len)
            WITH RECURSIVE one(n) AS (SELECT 1 UNION SELECT n + 1 FROM one WHERE n < 2400)
            SELECT 0, '{name}_' || n, 1, '20200101000000', 1, 1 FROM one"""
        members = f"""INSERT INTO categorylinks (cl_from, cl_to, cl_sortkey, cl_timestamp)
            SELECT page_id, '{name}', page_title, '20200101000000' FROM page WHERE page_title LIKE '{name}%'"""
        for statement in (pages, members):
            mediawiki.maintain("sql", f"--query={statement}")
    mediawiki.claim_pages(1_000_000)
    rows = (f"{bay}\t{target}\tother\t50\n" for bay in bays for target in ("Basalt", "Crag"))
    Path("clickstream.tsv").write_text("".join(rows).replace(" ", "_"))
    scope = {"source": ["Category:Bays"], "target": ["Category:Rocks"], "clickstream": ["clickstream.tsv"]}
    miner = Miner(Settings(wiki=mediawiki.api_url, ranker="frequency", sample_articles=5, **scope))
    assert {tuple(one.pair) for one in miner.for_wiki()} == {(bay, "Basalt") for bay in bays}
    assert (len(miner.scope.sources), len(miner.scope.targets)) == (2403, 2402)
    assert len(mediawiki.requests) <= 25
