from pathlib import Path

from bot.wiki.live.backlinks import linking_sample
from bot.wiki.live.cache import LiveCache


def test_a_hub_does_not_crowd_out_the_others(mediawiki):
    # Without the link tables' own updates, 600 pages would take too long to import.
    mediawiki.add_pages({f"Fan {number}": "[[A hub]]" for number in range(600)}, links=False)
    mediawiki.add_pages({"A hub": "Big", "Lonely": "Small", "Niche": "Small", "Friend": "[[A hub]] [[Niche]]"})
    links = "SELECT page_id, 0, lt_id FROM page, linktarget WHERE page_title LIKE 'Fan%' AND lt_title = 'A_hub'"
    mediawiki.maintain("sql", f"--query=INSERT INTO pagelinks (pl_from, pl_from_namespace, pl_target_id) {links}")
    wiki, cache = mediawiki.connect(login=False), LiveCache(Path("cache"), mediawiki.api_url)
    mediawiki.requests.clear()

    for _ in range(2):
        sample = linking_sample(wiki, cache, {"A hub": [], "Lonely": [], "Niche": [], "Walked": ["Path"]}, size=4)
        assert sample == ["Fan 0", "Friend", "Path", "Fan 1"]
    assert len(mediawiki.requests) == 2
