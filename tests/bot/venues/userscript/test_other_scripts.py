"""The script on a wiki with two scripts."""

from playwright.sync_api import expect

from tests.bot.venues.userscript.scene import PATIENCE, WORKLIST, command, install, new_context, publish
from tests.browser import chromium
from tests.mediawiki.install import HUMAN


def test_a_link_that_the_wiki_converts_is_added(mediawiki, tmp_path):
    target, linked = "鲸鱼", "海裡有[[鯨魚]]。"
    mediawiki.configure("$wgLanguageCode = 'zh';")
    mediawiki.add_pages({target: "A subject.", "Bay": linked.replace("[[", "").replace("]]", "")})
    publish(mediawiki, tmp_path)
    install(mediawiki, HUMAN)
    clicks = tmp_path / "clicks.tsv"
    clicks.write_text(f"other-search\tBay\texternal\t9000\nBay\t{target}\tother\t500\n", encoding="utf-8")
    done = command(mediawiki, tmp_path, "run", "--clickstream", clicks, "--ranker", "frequency")
    assert done.returncode == 0, done.stderr
    with chromium() as browser:
        tab = new_context(browser, mediawiki).new_page()
        tab.goto(mediawiki.page_url(WORKLIST))
        row = tab.locator("td", has=tab.locator(".desirelines-row"))
        row.get_by_role("button", name="Add", exact=True).click()
        expect(row.get_by_role("status")).to_contain_text("Added", timeout=PATIENCE)
    assert mediawiki.text("Bay") == linked
