"""Made-up tables in the layouts of web analytics."""

from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mining import Miner
from config.errors import InputError
from config.settings import Settings
from miner.traces.clickstream.analytics import ANY_WIKI, WikiAddresses
from miner.traces.clickstream.month import link_clicks
from miner.traces.clickstream.rows import open_rows
from tests.conftest import SAMPLE

WIKI = "https://wiki.example.org"
ROWS = [
    (f"{WIKI}/wiki/Organ_Cliffs", "/wiki/Volcano", 1200),
    (f"{WIKI}/w/index.php?title=Volcano", "/wiki/Basalt#Uses", 300),
    ("https://wiki.m.example.org/wiki/Volcano?utm_source=x", "/wiki/Basalt", 100),
    (f"{WIKI}/wiki/Z%C3%BCrich", "/wiki/AC/DC", 20),
    ("https://www.google.com/", "/wiki/Organ_Cliffs", 5000),
    ("https://en.wikipedia.org/wiki/Lava", "/wiki/Basalt", 4000),
    ("", "/wiki/Volcano", 800),
    (f"{WIKI}/w/index.php?search=secret", "/wiki/Basalt", 30),
    (f"{WIKI}/wiki/Volcano", "/wiki/Special:Search/secret", 30),
    (f"{WIKI}/wiki/User:Secret", "/wiki/Volcano", 30),
    (f"{WIKI}/wiki/Volcano", "/w/index.php?title=Basalt&action=edit", 30),
]
EXPECTED = {("Organ Cliffs", "Volcano"): 1200, ("Volcano", "Basalt"): 400, ("Zürich", "AC/DC"): 20}
TABLES = {
    "Google Analytics": "# ----------\n# Wiki, free form\n# 20260301-20260331\n# ----------\n\n"
    "Page referrer,Page location,Active users,Views\n,,99,11540,Grand total\n"
    + "".join(f"{before},{WIKI}{page},7,{views}\n" for before, page, views in ROWS),
    "paths": "Previous Page Path,Page,Unique Pageviews,Pageviews\n"
    + "".join(f'{before or "(entrance)"},{page},7,"{views:,}"\n' for before, page, views in ROWS)
    + "\nDay Index,Pageviews\n3/1/26,40\n",
    "Matomo": "Date;Page URL;Referrer URL;Referrer Type;nb_hits\n"
    + "".join(f"2026-03;wiki.example.org{page};{before[8:]};x;{views}\n" for before, page, views in ROWS),
    "no header": "".join(f"{before or '-'}\t{page}\t{views}\n" for before, page, views in ROWS),
}
TABLES["a host with no name"] = (
    TABLES["Google Analytics"].replace("wiki.m.", "wiki.").replace("wiki.example.org", "10.0.0.5")
)


@pytest.mark.parametrize("name", TABLES)
def test_addresses_become_titles(write, mined, name, tmp_path):
    assert {pair: row["unlinked"] for pair, row in mined(write(TABLES[name])).items()} == EXPECTED
    assert not [file for file in tmp_path.glob("cache/**/*.txt") if "secret" in file.read_text().lower()]


def test_with_pages_the_moves_also_give_detours(write):
    file = write(TABLES["Google Analytics"])
    settings = Settings(clickstream=[file], pages=[SAMPLE / "pages.xml"], ranker="frequency", limit=0)
    [found] = Miner(settings).for_wiki()
    assert (found.pair, found.evidence["via"]) == (("Organ Cliffs", "Basalt"), ["Volcano"])
    link = pl.DataFrame({"source": ["Volcano"], "target": ["Basalt"]})
    assert link_clicks(file, link, cache_dir=Path("cache"))["clicks"].to_list() == [400]


@pytest.mark.parametrize(
    "header", ["Month,prev,curr,Total clicks,note", "id,Previous page,Next page,Anzahl,x", "year,from,to,numReaders,x"]
)
def test_extra_and_renamed_columns(write, mined, header):
    assert mined(write(f"{header}\n2026,Otter,Kelp,40,seen\n"))["Otter", "Kelp"]["unlinked"] == 40


def test_two_unknown_columns_of_numbers_are_not_guessed_between(write, mined):
    with pytest.raises(InputError, match="columns 3 and 4 could each be the count"):
        mined(write("prev,curr,a,b\nOtter,Kelp,40,50\n"))


@pytest.mark.parametrize("header", ["Seite,Verweis,Aufrufe\n", "Page,Provenance,Vues\n", "頁,参照元,回数\n", ""])
@pytest.mark.parametrize("step", [1, -1])
def test_a_search_engine_shows_which_column_is_the_referrer(write, mined, header, step):
    rows = "".join(f"{','.join([before, page][::step])},{views}\n" for before, page, views in ROWS)
    assert {pair: row["unlinked"] for pair, row in mined(write(header + rows)).items()} == EXPECTED


def test_so_do_the_clickstreams_own_origins(write, mined):
    table = write(["Ziel Quelle Typ Anzahl", "Kelp Otter other 40", "Otter other-search external 900"])
    assert list(mined(table)) == [("Otter", "Kelp")]


@pytest.mark.parametrize(
    "table",
    [
        "Seite,Verweis,Aufrufe\n,,40,Gesamt\n/wiki/Kelp,/wiki/Otter,40\n",
        "Seite,Verweis,Nutzer,Aufrufe\n/wiki/Kelp,https://www.google.de/,7,40\n",
        "Bericht\nZiel;Quelle;Anzahl\nKelp;Otter;40\n",
        "Ziel\tQuelle\tTyp\tAnzahl\nKelp\tOtter\tother\t40\n",
        "Page,Next page,Views\n/wiki/Otter,/wiki/Kelp,40\n",
    ],
)
def test_a_direction_that_nothing_shows_is_not_guessed(write, mined, table):
    with pytest.raises(InputError, match="which column readers came from"):
        mined(write(table))


def test_a_month_is_not_taken_for_the_missing_source(write, mined):
    with pytest.raises(InputError, match="the header names no source"):
        mined(write("month,curr,total_clicks\n2026-01,Kelp,40\n"))


@given(
    st.lists(st.sampled_from([*'",\n ', "/wiki/A", f"{WIKI}/wiki/B", "?search=secret", "7", "(not set)"]), max_size=15)
)
def test_any_rows_give_titles_or_an_input_error(pieces):
    Path("any.csv").write_text("referrer,page,views\n" + "/wiki/C,/wiki/D,5\n" * 9 + "".join(pieces))
    with suppress(InputError), open_rows(Path("any.csv"), ANY_WIKI) as (_, frames):
        rows = pl.concat(frames)
        assert rows["source", "target", "clicks"].row(0) == ("C", "D", 5)
        assert "secret" not in repr(rows.rows())


def test_a_move_with_fewer_views_than_the_floor_is_dropped(write, mined):
    rows = ["/wiki/A,/wiki/Rare,9", "/wiki/A,/wiki/Split,5", "/wiki/A?from=mail,/wiki/Split,5", "/wiki/B,/wiki/Lone,2"]
    file = write("\n".join(["referrer,page,views", *rows]))
    lowered = WikiAddresses.of(Settings(min_clients=3), ANY_WIKI.site)
    assert set(mined(file, wiki=lowered)) == {("A", "Rare"), ("A", "Split")}
    assert set(mined(file)) == {("A", "Split")}
    links = pl.DataFrame({"source": "A", "target": ["Rare", "Split"]})
    assert link_clicks(file, links, cache_dir=Path("cache")).rows() == [("A", "Split", 10)]
    assert not mined(write("referrer,page,views\n/wiki/A,/wiki/Rare,9\n"))
