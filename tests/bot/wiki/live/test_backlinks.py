from bot.wiki.live import lists

# Importing 600 pages would take too long.
FANS = [
    """INSERT INTO page (page_namespace, page_title, page_random, page_touched, page_latest, page_len)
       WITH RECURSIVE fan(n) AS (SELECT 1 UNION SELECT n + 1 FROM fan WHERE n < 600)
       SELECT 0, 'Fan_' || n, 0, '20200101000000', 1, 1 FROM fan""",
    """INSERT INTO pagelinks (pl_from, pl_from_namespace, pl_target_id)
       SELECT page_id, 0, lt_id FROM page, linktarget
       WHERE page_title LIKE 'Fan%' AND page_len = 1 AND lt_title = 'A_hub'""",
]


def test_a_hub_does_not_crowd_out_the_others(mediawiki):
    mediawiki.add_pages(
        {"A hub": "Big", "Lonely": "Small", "Niche": "Small", "Friend": "[[Niche]]", "Fan 0": "[[A hub]]"}
    )
    for statement in FANS:
        mediawiki.maintain("sql", f"--query={statement}")
    wiki, titles = mediawiki.connect(login=False), ["A hub", "Lonely", "Niche"]
    assert lists.backlinks(wiki, titles, requests=1).keys() == {"A hub"}

    mediawiki.requests.clear()
    found = lists.backlinks(wiki, titles, requests=9)
    assert (found["A hub"][:2], found["Lonely"], found["Niche"]) == (["Fan 0", "Fan 1"], [], ["Friend"])
    assert len(mediawiki.requests) == 2
