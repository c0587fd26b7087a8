import json
import re
import sqlite3

import pytest

from storage.opening import open_store
from storage.records import Status
from storage.wiki import WikiStore
from tests.browser import chromium_page
from tests.conftest import SAMPLE
from tests.storage.samples import add, proposal

PAGES = ["--pages", SAMPLE / "pages.xml"]
PATHS = ["--paths", SAMPLE / "paths.txt"]
ARTICLE = "<page><title>{}</title><ns>0</ns><revision><text>{}</text></revision></page>"


def dump(path, texts):
    path.write_text("<mediawiki>" + "".join(ARTICLE.format(*page) for page in texts.items()) + "</mediawiki>")
    return ["--pages", path]


@pytest.fixture
def chain(tmp_path):
    """Otter, Weasel, Stoat and Ferret, linked in that order, and Otter to Stoat."""
    texts = {"Otter": "[[Weasel]] [[Stoat]]", "Weasel": "[[Stoat]]", "Stoat": "[[Ferret]]", "Ferret": "A pet."}
    return dump(tmp_path / "chain.xml", texts)


@pytest.fixture
def suggestions(desirelines, tmp_path):
    path = tmp_path / "suggestions.jsonl"
    path.write_text(desirelines("suggest", *PAGES, *PATHS, "--limit", 5, "--format", "jsonl").stdout)
    return path


def test_suggestions_shorten_paths_and_the_report_repeats(desirelines, suggestions):
    command = ["navigability", *PAGES, *PATHS, "--suggestions", suggestions, "--format", "json"]
    printed = desirelines(*command).stdout
    assert desirelines(*command).stdout == printed
    report = json.loads(printed)
    assert list(report["agents"]) == ["bfs", "dfs", "ds", "td", "best_first"]
    assert report["shortest"]["mean"] <= report["agents"]["td"]["mean"] < report["agents"]["bfs"]["mean"]
    ours, chance = report["before_and_after"]["ours"], report["before_and_after"]["random"]
    assert ours["links"] == chance["links"] == len(suggestions.read_text().splitlines())
    assert ours["humans"]["saved"] > chance["humans"]["saved"]


def test_a_failed_search_counts_as_the_limit_and_as_slower(desirelines, chain, tmp_path):
    (tmp_path / "games.txt").write_text("Otter;Weasel;Stoat;Ferret\nWeasel;Stoat\n")
    done = desirelines("navigability", *chain, "--paths", "games.txt", "--search-limit", 2, "--format", "json")
    expected = {"median": 2, "mean": 2, "failures": 1, "no_slower_than_humans": 0.5, "faster_than_humans": 0}
    assert json.loads(done.stdout)["agents"]["ds"] == expected


def test_accepted_links_are_taken_out_for_before(desirelines, chain):
    with open_store("store.sqlite", "create") as database:
        accepted = proposal(1, "Otter", "Stoat", status=Status.ACCEPTED)
        add(WikiStore.register(database, "w", "wiki.example/api.php"), accepted, proposal(2, "Otter", "Ferret"))
    lines = desirelines("navigability", *chain, "--db", "store.sqlite").stdout.splitlines()
    assert any("6 random pairs" in line for line in lines)
    assert any("has 1 of them already" in line for line in lines)
    assert ["shortest", "path", "these", "6", "2.667", "2.333", "2", "0", "0"] in [line.split() for line in lines]
    with sqlite3.connect("store.sqlite") as connection:
        connection.execute("UPDATE proposals SET status = 'declined'")
    assert "accepted yet" in desirelines("navigability", *chain, "--db", "store.sqlite", code=3).stderr


def test_the_page_stands_alone_and_fits_a_phone(desirelines, suggestions, tmp_path):
    page = tmp_path / "report.html"
    page.write_text(
        desirelines("navigability", *PAGES, *PATHS, "--suggestions", suggestions, "--format", "html").stdout
    )
    with chromium_page(width=375) as tab:
        events = []
        tab.on("request", lambda request: events.append(request.url))
        tab.on("console", lambda message: events.append(message.text))
        tab.goto(page.as_uri())
        assert events == [page.as_uri()]
        assert tab.evaluate("document.documentElement.scrollWidth") == 375
        figures = tab.locator("figure").all()
        assert len(figures) == 18
        for figure in figures:
            assert figure.locator("svg").bounding_box()["height"] > 150
            assert figure.locator("figcaption").inner_text().endswith(".")
        captions = " ".join(tab.locator("figcaption").all_inner_texts())
        assert "None of the" in captions and not re.search(r"the 0\.0%|0\.0% of", captions)
        assert {"", "–"}.isdisjoint(cell.strip() for cell in tab.locator("td:visible").all_inner_texts())


def test_a_page_for_a_wiki_with_one_link(desirelines, tmp_path):
    pages = dump(tmp_path / "tiny.xml", {"Otter": "[[Stoat]]", "Stoat": "Small."})
    done = desirelines("navigability", *pages, "--format", "html")
    assert "too few links" in done.stdout and "Warning" not in done.stderr


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ([], 2, "where the articles are"),
        ([*PAGES, "--suggestions", "links.tsv", "--accepted"], 2, "one set"),
        ([*PAGES, "--missions", "0"], 2, "--missions"),
        ([*PAGES, "--suggestions", "links.tsv"], 3, "links.tsv: no link here"),
        ([*PAGES, "--paths", "games.txt"], 3, "no finished game"),
        (["--pages", "bare.xml"], 3, "nothing to navigate"),
    ],
)
def test_refusals_name_the_cause(desirelines, tmp_path, flags, code, cause):
    (tmp_path / "links.tsv").write_text("Mars\tVenus\n")
    (tmp_path / "games.txt").write_text("Mars;Earth;Venus\n")
    dump(tmp_path / "bare.xml", {"Mars": "Red."})
    assert cause in desirelines("navigability", *flags, code=code).stderr


def test_simulated_evidence_says_so(desirelines):
    printed = desirelines("suggest", *PAGES, "--simulate", "--ranker", "frequency", "--format", "jsonl").stdout
    rows = [json.loads(line) for line in printed.splitlines()]
    assert rows and all(row["why"].startswith("Simulated") and row["readers"] == 0 for row in rows)


def test_the_reports_figures_hold_on_wikispeedia(desirelines, real_data):
    data = real_data / "wikispeedia"
    inputs = ["--pages", data / "as-wiki/pages-articles.xml.bz2", "--paths", data / "paths_finished.tsv"]
    report = json.loads(desirelines("navigability", *inputs, "--format", "json").stdout)
    shares = {name: agent["no_slower_than_humans"] for name, agent in report["agents"].items()}
    assert shares["ds"] >= 0.65 and shares["td"] >= 0.89 and shares["best_first"] >= 0.96
    assert (report["missions"], report["humans"]["median"], report["shortest"]["median"]) == (1000, 6, 4)
