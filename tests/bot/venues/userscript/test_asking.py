"""From a tap in a real browser to a stored verdict."""

from contextlib import chdir
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.bot.run.harness import REQUESTED, REQUESTS, STATISTICS, Bot
from tests.bot.venues.userscript.scene import install, like_wikipedia, new_context, publish
from tests.bot.venues.userscript.test_script import double_tap, picture, press, shows
from tests.browser import chromium
from tests.mediawiki.install import HUMAN

ASK = "Suggest links"


@pytest.fixture(scope="module")
def bot(module_mediawiki, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("bot")):
        bot = Bot(module_mediawiki, limit=1)
    bot.wiki.configure("$wgExtraNamespaces = [118 => 'Draft', 119 => 'Draft_talk'];")
    like_wikipedia(bot.wiki)
    publish(bot.wiki, bot.folder)
    install(bot.wiki, HUMAN)
    bot.serve()
    return bot


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_from_a_double_tap_to_a_stored_verdict(bot, browser, device):
    """On a desktop for an article, and on a phone for a draft that then becomes one."""
    wiki, is_phone = bot.wiki, device == "phone"
    (source, bird), (_, rock) = bot.pairs[2:4]
    if is_phone:
        wiki.human.edit(
            source := "Draft:Outing", f"We went to see the {bird} on its nest.\n\nIt sat on {rock} all day."
        )
    tab, twice = (
        new_context(browser, wiki, phone=is_phone).new_page(),
        double_tap if is_phone else partial(press, times=2),
    )
    tab.goto(wiki.page_url(source))
    wiki.fail("readonly")
    twice(tab, ASK)
    shows(tab.locator(".desirelines-asking"), "Nothing was saved")
    picture(tab, f"ask-{device}")
    before = len(wiki.history(REQUESTS))
    shows(twice(tab, ASK).locator(".desirelines-asking"), "Asked")
    assert len(wiki.history(REQUESTS)) == before + 1 and len(tab.context.pages) == 1
    tab.reload()
    shows(tab.locator(".desirelines-asking"), "Asked")
    picture(tab, f"asked-{device}")

    bot.serve()
    tab.reload()
    review = press(tab, "Suggested links: 2").get_by_role("dialog")
    expect(tab.locator(".desirelines-asking")).to_have_count(0)
    shows(press(press(press(review, "Add"), "Decline"), "Wrong words"), "Declined")
    shows(press(review, "Save in one edit (1)"), "Added")
    picture(tab, f"requested-review-{device}")
    if is_phone:
        wiki.human.move(source, source := "Outing")
    bot.run()
    assert [bot.verdict((source, target))[::2] for target in (bird, rock)] == [("accepted", HUMAN), ("declined", HUMAN)]
    for title in (REQUESTS, REQUESTED, STATISTICS):
        tab.goto(wiki.page_url(title))
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        picture(tab, f"{title.rpartition('/')[2].split()[0].lower()}-page-{device}")
    expect(tab.locator(".wikitable").last).to_contain_text(f"Helped: {HUMAN}")


def test_no_button_where_no_request_would_be_served(bot, browser):
    def has_button(title, name=HUMAN):
        with new_context(browser, bot.wiki, name) as context:
            (tab := context.new_page()).goto(bot.wiki.page_url(title), wait_until="networkidle")
            return tab.get_by_role("button", name=ASK).is_visible()

    article = bot.pairs[0][1]
    bot.wiki.human.edit(f"Talk:{article}", "Hello.")
    bot.wiki.newcomer()
    install(bot.wiki, "Newcomer")
    assert has_button(article) and not has_button(f"Talk:{article}") and not has_button(article, "Newcomer")
    bot.run(requests_a_day=0)
    assert not has_button(article)
