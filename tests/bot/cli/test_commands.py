"""The installed command, on the sample wiki."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree

from tests.conftest import SAMPLE

PAGES = ["--pages", SAMPLE / "pages.xml"]
CLICKS = ["--clickstream", SAMPLE / "clickstream.tsv"]


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_demo_leaves_nothing_behind(desirelines):
    assert "They are made of [[basalt]]" in desirelines("demo").stdout
    assert not list(Path().iterdir())


@pytest.mark.parametrize("traces", [CLICKS, ["--paths", SAMPLE / "paths.txt"]], ids=["clickstream", "paths"])
def test_suggestions_point_into_the_wikitext(desirelines, traces):
    texts = {
        page.findtext("{*}title"): page.findtext(".//{*}text")
        for page in etree.parse(SAMPLE / "pages.xml").iterfind("{*}page")
    }
    done = desirelines("suggest", *PAGES, *traces, "--limit", 0, "--format", "jsonl")
    found = {(row["source"], row["target"]): row for row in rows(done)}
    assert all(texts[source][row["start"] : row["end"]] == row["anchor"] for (source, _), row in found.items())
    assert found["River Linn", "Otter"]["replacement"] == "[[Otter]]s"
    assert found["Linn Mill", "Tide mill"]["replacement"] == "[[Tide mill|tidal mill]]"
    assert ("Harrow Quarry", "Volcano") not in found  # only in a quotation
    assert ("Skerrow Ferry", "Puffin") not in found  # never mentioned
    assert all(re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (INFO|WARNING) ", line) for line in done.stderr.splitlines())
    assert not list(Path().glob("*.sqlite"))


def test_mine_needs_no_pages(desirelines):
    [first, _] = rows(desirelines("mine", *CLICKS, "--limit", 2, "--format", "jsonl"))
    assert (first["source"], first["target"], first["evidence"]["unlinked"]) == ("Organ Cliffs", "Basalt", 312)


@pytest.mark.parametrize("option", ["--paths", "--clickstream", "--pages"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "empty"), ("cut", "cut off"), (b"\x89PNG\r\n\x1a\n\0\0\xff", "")],
    ids=["missing", "empty", "cut off", "a picture"],
)
def test_a_bad_file_gets_one_line_that_names_it(desirelines, option, content, cause):
    good = {"--paths": "paths.txt", "--clickstream": "clickstream.tsv", "--pages": "pages.xml"}[option]
    if content == "cut":
        content = gzip.compress((SAMPLE / good).read_bytes())[:-100]
    if content is not None:
        Path("bad").write_bytes(content)
    done = desirelines("suggest", *(CLICKS if option == "--pages" else PAGES), option, "bad", code=3)
    assert re.search(f"desirelines: bad: .*{cause}", done.stderr.splitlines()[-1])
    assert not done.stdout


@pytest.mark.parametrize(
    ("given", "wanted"),
    [(["mine"], "--clickstream"), (["patterns", *PAGES], "--logs"), (["suggest", *CLICKS], "--pages")],
)
def test_a_missing_input_is_named(desirelines, given, wanted):
    assert wanted in desirelines(*given, code=2).stderr


def test_help_imports_nothing_heavy():
    code = "import sys; from bot.cli.main import cli; cli(['--help'], standalone_mode=False); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "navigability" in output
    assert not {"numpy", "polars", "pydantic", "pywikibot", "rich", "sqlalchemy"} & set(output.split())
