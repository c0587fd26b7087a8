"""The made-up files of inputs/, through `mine` and `doctor`."""

from pathlib import Path

import pytest

from bot.cli import checkup
from bot.inputs import read_demand
from config.errors import InputError
from config.settings import Settings
from tests.miner.pages.exports import export, page, write

INPUTS = Path(__file__).with_name("inputs")


@pytest.mark.parametrize("name", ["control-combined", "caddy", "iis", "xff-then-proxy", "xff-first-quoted"])
def test_every_log_shows_the_same_visits(name):
    settings = Settings(logs=[INPUTS / f"{name}.log"])
    assert read_demand(settings, None).pairs["source", "target", "searches"].rows() == [("Skerrow", "Basalt", 12)]
    assert checkup.traces(settings) == f"{name}.log can be read"


def test_a_month_column_and_a_renamed_count():
    pairs = read_demand(Settings(clickstream=[INPUTS / "month-column.csv"]), None).pairs
    assert pairs["source", "target", "unlinked"].rows() == [("Skerrow", "Basalt", 200), ("Teal Marsh", "Otter", 90)]


@pytest.mark.parametrize("name", ["ga4-german-page-first", "matomo-utf16"])
def test_analytics_tables_are_read_forwards(name):
    pairs = read_demand(Settings(clickstream=[INPUTS / f"{name}.csv"]), None).pairs
    assert pairs["source", "target", "unlinked"].rows() == [("Skerrow", "Basalt", 120), ("Skerrow", "Otter", 40)]


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("logs", (INPUTS / "no-user-agents.log").read_bytes(), "neither referrers nor user agents"),
        ("logs", b'192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET /wiki/Otter HTTP/1.1" 200 5\n', "unreadable"),
        ("clickstream", b"A\tB\tlink\t10\nA\tC\tlink\tten\n", "line 2"),
        ("clickstream", b"referrer,page,views\n/shop/,/shop/cart.php,10\n", "none of its pages is an article"),
    ],
    ids=range(4),
)
def test_doctor_refuses_the_traces_that_a_run_would(kind, content, cause):
    settings = Settings(**{kind: [write("traces.txt", content)]})
    for attempt in checkup.traces, lambda settings: read_demand(settings, None):
        with pytest.raises(InputError, match=cause):
            attempt(settings)


def test_doctor_reads_the_first_pages():
    with pytest.raises(InputError, match="unpack it"):
        checkup.pages(Settings(pages=[INPUTS / "pages_current.xml.7z"]))
    stub = export(page("Otter", '<revision><text bytes="9" /></revision>'))
    with pytest.raises(InputError, match="stub dump"):
        checkup.pages(Settings(pages=[write("stub.xml", stub)]))
