from pathlib import Path

import pytest

from bot.wiki.live import LivePages
from config.settings import LiveSettings
from miner.records import Pair

TARGETS = [f"Target {number}" for number in range(120)]
PAGES = {
    "Template:Box": "[[Target 0]] [[Boxed alias]]",
    "Template:Main": "[[{{{1}}} alias]]",
    "Templated": "{{Box}} {{Main|argument}} [[Target 3]]",
    "Plain": "[[target_4|x]] [[ Written alias#Part]] [[:Target&#32;6]] [[Target 77]] <!-- [[Target 8]] -->",
    "Boxed alias": "#REDIRECT [[Target 1]]",
    "Argument alias": "#REDIRECT [[Target 2]]",
    "Written alias": "#REDIRECT [[Target 5]]",
    "Idle alias": "#REDIRECT [[Target 9]]",
}
LINKED = {Pair("Templated", TARGETS[number]) for number in range(4)} | {
    Pair("Plain", TARGETS[number]) for number in (4, 5, 6, 77)
}


@pytest.fixture
def linked(mediawiki, monkeypatch):
    """Asks about every pair in a new run, as if there were too many to ask about in full."""
    mediawiki.add_pages(dict.fromkeys(TARGETS, "Text"), links=False)
    mediawiki.add_pages(PAGES)
    monkeypatch.setattr("bot.wiki.live.link_table.FEW_BATCHES", 1)

    def ask():
        mediawiki.requests.clear()
        pages = LivePages(mediawiki.connect(login=False), Path("cache"), LiveSettings())
        return pages.linked([Pair(source, target) for source in ("Templated", "Plain") for target in TARGETS])

    return ask


def link_requests(mediawiki):
    return [request.params for request in mediawiki.requests if request.params.get("prop") == "links"]


def test_answers_are_kept_until_the_source_or_its_template_changes(linked, mediawiki):
    assert linked() == LINKED
    assert [params["titles"] for params in link_requests(mediawiki)] == ["Templated", "Plain"]
    assert linked() == LINKED
    assert not link_requests(mediawiki)

    mediawiki.human.append("Plain", " [[Target 10]]")
    mediawiki.maintain("sql", "--query=UPDATE page SET page_touched = '20200101000000'")
    assert linked() == LINKED | {Pair("Plain", "Target 10")}
    mediawiki.human.append("Template:Box", " [[Idle alias]]")
    mediawiki.maintain("runJobs")
    assert linked() == LINKED | {Pair("Plain", "Target 10"), Pair("Templated", "Target 9")}


def test_a_page_with_very_many_links_is_asked_by_title(linked, mediawiki):
    mediawiki.human.append("Templated", "".join(f"[[Other {number}]]" for number in range(1600)))
    assert linked() == LINKED
    asked = [title for params in link_requests(mediawiki) for title in params.get("pltitles", "").split("|")]
    assert {"Boxed alias", "Argument alias", "Idle alias"} <= set(asked)
    assert len(link_requests(mediawiki)) == 6
