"""Wikitext that is no article: from a file, from standard input, in a dump and on a wiki. The texts are made up."""

import csv
import io
import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.cli.suggesting import suggest
from config.errors import InputError, SettingsError
from miner.applying import apply
from miner.files.limits import PAGE_BYTES
from miner.ranking.rank import Ranker
from tests.conftest import COMMAND, SAMPLE, not_quick

PAGES = ["--pages", str(SAMPLE / "pages.xml")]
DRAFT = """'''Selkie Cove''' is a bay on Skerrow, near Port Averil.

== Wildlife ==
Grey seals and otters hunt in the kelp forest. Herring follow the tide, and the Skerrow Ferry passes daily.
"""


@pytest.fixture(autouse=True)
def one_index(monkeypatch, tmp_path_factory, clean_surroundings):
    monkeypatch.setenv("DESIRELINES_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "drafts"))


def printed(*arguments):
    return CliRunner().invoke(suggest, arguments, catch_exceptions=False).stdout


def rows(*arguments):
    return [json.loads(line) for line in printed(*arguments, "--format=jsonl").splitlines()]


def text(content=DRAFT):
    Path("draft.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return "--text=draft.txt"


def targets(found):
    return {row["target"] for row in found}


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_offsets_count_in_the_text_as_it_is(mark, line_end):
    draft = DRAFT.replace("\n", line_end)
    found = {row["target"]: row for row in rows(*PAGES, text(mark + draft), "--limit=0")}
    ferry = found["Skerrow Ferry"]
    assert (ferry["source"], ferry["section"], ferry["heading"]) == ("(text)", 1, "Wildlife")
    assert apply(draft, [ferry]) == draft.replace("Skerrow Ferry", "[[Skerrow Ferry]]")


def test_standard_input():
    not_quick()
    command = [COMMAND, "suggest", *PAGES, "--text", "-", "--format", "jsonl"]
    done = subprocess.run(command, input=DRAFT, capture_output=True, text=True, check=True)
    assert [json.loads(line) for line in done.stdout.splitlines()] == rows(*PAGES, text()) != []
    empty = subprocess.run(command, input="", capture_output=True, text=True)
    assert (empty.returncode, empty.stdout) == (3, "") and "is empty" in empty.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (DRAFT.encode("utf-16"), "not UTF-8"), (b"caf\xe9", "not UTF-8"), (None, "too large")],
    ids=["empty", "utf-16", "latin-1", "large"],
)
def test_a_bad_file(content, cause):
    with pytest.raises(InputError, match=cause):
        printed(*PAGES, text("é" * (PAGE_BYTES // 2 + 1) if content is None else content))


def test_flags_that_do_not_fit():
    for flags in (["--title=Otter"], [text(), "--source=Otter"], [text(), "--title=A[b]"]):
        with pytest.raises(SettingsError):
            printed(*PAGES, *flags)


def test_a_text_stands_in_for_the_article_of_its_title():
    found = rows(*PAGES, text(), "--title=port_Averil", "--limit=0")
    assert {row["source"] for row in found} == {"Port Averil"}
    # The stored article links Skerrow, and the text doesn't.
    assert "Skerrow" in targets(found) and "Port Averil" not in targets(found)
    assert "Skerrow" not in targets(rows(*PAGES, text(f"{DRAFT}[[Skerrow|The island]] is small."), "--limit=0"))


def test_every_format_marks_the_links_to_check(monkeypatch):
    scores = sorted(row["score"] for row in rows(*PAGES, text()))
    monkeypatch.setattr(Ranker, "cut", (scores[0] + scores[1]) / 2)
    tiers = ["sure"] * (len(scores) - 1) + ["check"]
    assert [row["tier"] for row in rows(*PAGES, text())] == tiers
    assert [row["tier"] for row in csv.DictReader(io.StringIO(printed(*PAGES, text(), "--format=csv")))] == tiers
    for name, mark in {"table": "[check]", "html": "<small>check</small>", "wikitext": "so check that"}.items():
        shown = printed(*PAGES, text(), f"--format={name}")
        assert shown.count(mark) == 1
        assert "wiki/(text)" not in shown and "[[(text)]]" not in shown


def test_a_draft_in_a_dump():
    namespaces = '<namespace key="2">User</namespace><namespace key="118">Draft</namespace></namespaces>'
    titles = {"Draft:Selkie Cove": 118, "User:Ann/Port Averil": 2}
    pages = "".join(
        f"<page><title>{title}</title><ns>{space}</ns><id>{900 + space}</id>"
        f"<revision><text>{DRAFT}</text></revision></page>"
        for title, space in titles.items()
    )
    dump = (SAMPLE / "pages.xml").read_text().replace("</namespaces>", namespaces)
    Path("dump.xml").write_text(dump.replace("</mediawiki>", f"{pages}</mediawiki>"))
    found = rows("--pages=dump.xml", "--source=Draft:Selkie_Cove", "--source=Organ Cliffs", "--limit=0")
    assert {row["source"] for row in found} == {"Draft:Selkie Cove", "Organ Cliffs"}
    assert "Port Averil" in targets(found)
    own = targets(rows("--pages=dump.xml", "--source=user:ann/Port Averil", "--limit=0"))
    assert "Skerrow Ferry" in own and "Port Averil" not in own


@pytest.mark.parametrize("whole_wiki_articles", ["10000", "0"], ids=["small", "large"])
def test_a_sandbox_and_a_text_on_a_live_wiki(module_mediawiki, monkeypatch, caplog, whole_wiki_articles):
    wiki, draft = module_mediawiki, DRAFT + "{{Boats}}"
    if not wiki.text("Skerrow"):
        wiki.import_dump((SAMPLE / "pages.xml").read_bytes())
        wiki.add_pages({"Template:Boats": "[[Skerrow Ferry]]", "User:Human/sandbox": draft, "Project:Sandbox": draft})
    monkeypatch.setenv("DESIRELINES_WHOLE_WIKI_ARTICLES", whole_wiki_articles)
    for given in ("--source=Project:Sandbox", "--source=user:human/sandbox", text(draft)):
        found = rows("--wiki", wiki.api_url, given, "--limit=0")
        assert "Skerrow Ferry" not in targets(found)
        assert "near [[Port Averil]]." in apply(draft, found)
    assert "left out" not in caplog.text
    assert rows("--wiki", wiki.api_url, "--source=User:Human/nothing") == []
    assert "left out" in caplog.text
