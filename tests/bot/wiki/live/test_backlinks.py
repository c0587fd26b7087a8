from pathlib import Path

from bot.wiki.live.cache import LiveCache
from bot.wiki.live.pages import linking_sample

# Importing 600 pages would take too long.
FANS = [
    """INSERT INTO page (page_namespace, page_title, page_random, page_touched, page_latest, page_len)
       WITH RECURSIVE fan(n) AS (SELECT 1 UNION SELECT n + 1 FROM fan WHERE n < 600)
       SELECT 0, 'Fan_' || n, 0, '20200101000000', 1, 1 FROM fan""",
    """INSERT INTO pagelinks (pl_from, pl_from_namespace, pl_target_id)
       SELECT page_id, 0, lt_id FROM page, linktarget
       WHERE page_title LIKE 'Fan%' AND page_len = 1 AND lt_title = 'A_hub'""",
]


def test_a_hub_does_not_crowd_out_the_others(mediawiki, monkeypatch):
    mediawiki.add_pages(
        {"A hub": "Big", "Lonely": "Small", "Niche": "Small", "Friend": "[[Niche]]", "Fan 0": "[[A hub]]"}
    )
    for statement in FANS:
        mediawiki.maintain("sql", f"--query={statement}")
    wiki, cache = mediawiki.connect(login=False), LiveCache(Path("cache"), mediawiki.api_url)
    mediawiki.requests.clear()

    with monkeypatch.context() as patched:
        patched.setattr("bot.wiki.live.pages.BACKLINK_REQUESTS", 1)
        assert "Friend" not in linking_sample(wiki, cache, {"A hub": [], "Niche": []}, size=4)
    for _ in range(2):
        sample = linking_sample(wiki, cache, {"A hub": [], "Lonely": [], "Niche": [], "Walked": ["Path"]}, size=4)
        assert sample == ["Fan 0", "Friend", "Path", "Fan 1"]
    assert len(mediawiki.requests) == 2
