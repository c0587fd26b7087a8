"""The Python interface, as docs/sql-and-python.md shows it."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import desirelines as library
from tests.conftest import SAMPLE, not_quick
from tests.mediawiki.install import HUMAN, PASSWORD
from tests.test_docs import ROOT, blocks

EXAMPLE, SCRIPT = blocks(ROOT / "docs/sql-and-python.md", "python")
TEXT = "The cove lies near Port Averil."


def python(*arguments, answers="", **variables):
    not_quick()
    done = subprocess.run(
        [sys.executable, *arguments],
        input=answers,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_one_suggester_serves_many_texts():
    suggester = library.Suggester(pages=SAMPLE / "pages.xml", limit=0)
    first = suggester.for_text(TEXT)
    assert library.apply(TEXT, first) == "The cove lies near [[Port Averil]]."
    assert ("Organ Cliffs", "Basalt") in [one.pair for one in suggester.for_wiki()]
    assert suggester.for_text("") == suggester.for_text("\ufeff== Port Averil ==\nA town.") == []
    assert library.apply(f"\ufeff{TEXT}", suggester.for_text(f"\ufeff{TEXT}")).endswith("near [[Port Averil]].")
    with pytest.raises(library.DesirelinesError, match="encoding"):
        suggester.for_text(b"caf\xe9".decode(errors="surrogateescape"))
    assert suggester.for_text(TEXT) == first


@pytest.mark.parametrize("settings", [{}, {"page": "a.xml"}, {"pages": "gone.xml"}, {"wiki": "enwiki", "limit": -1}])
def test_bad_settings(settings):
    with pytest.raises(library.DesirelinesError):
        library.Suggester(**settings)


def test_importing_it_changes_nothing(tmp_path):
    check = """
import logging, sys
import desirelines
assert not logging.root.handlers and logging.root.level == logging.WARNING
assert "pywikibot" not in sys.modules
"""
    assert python("-c", check, HOME=str(tmp_path)) == ""
    assert not list(tmp_path.iterdir())


def test_the_wheel_holds_every_file_and_runs_the_docs_example(tmp_path):
    not_quick()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("installed")
    needed = ["desirelines/*.*", "miner/ranking/weights/*", "miner/encoder/*.safetensors", "bot/legacy/*.*"]
    for pattern in [*needed, "desirelines/py.typed"]:
        assert (
            sorted(one.name for one in Path("installed").glob(pattern))
            == sorted(one.name for one in ROOT.glob(pattern))
            != []
        )
    shutil.copytree(SAMPLE, "sample")
    shown = python(
        "-c",
        f"{EXAMPLE}print(desirelines.__file__)",
        PYTHONPATH=str(tmp_path / "installed"),
        DESIRELINES_LEAST_CONFIDENCE="0.1",
    )
    assert "near [[Port Averil]]" in shown and str(tmp_path / "installed") in shown


@pytest.fixture
def own_login(mediawiki, monkeypatch):
    Path("user-config.py").write_text(
        f"family_files['local'] = {mediawiki.api_url!r}\nfamily = mylang = 'local'\n"
        f"usernames['local']['local'] = {HUMAN!r}\npassword_file = 'passwords.py'\nput_throttle = max_retries = 0\n"
    )
    Path("passwords.py").write_text(repr((HUMAN, PASSWORD)))
    Path("passwords.py").chmod(0o600)
    monkeypatch.delenv("PYWIKIBOT_NO_USER_CONFIG", raising=False)
    monkeypatch.setenv("PYWIKIBOT_DIR", str(Path.cwd()))


def test_a_program_keeps_its_own_login_and_output(mediawiki, own_login):
    mediawiki.add_pages({"Port Averil": "A town."})
    program = f"""
import desirelines, pywikibot
site = pywikibot.Site()
site.login()
desirelines.Suggester(wiki={mediawiki.api_url!r}).for_text({TEXT!r})
reply = pywikibot.comms.http.fetch({mediawiki.api_url!r} + "?action=query&meta=userinfo&format=json")
pywikibot.info("I am " + reply.json()["query"]["userinfo"]["name"])
"""
    assert f"I am {HUMAN}" in python("-c", program)


def test_the_script_adds_chosen_links_and_overwrites_nothing(mediawiki, own_login, desirelines):
    text = "It lies near Port Averil.\n\nIt is small.\n\nThe band +44 Ferrymen played here."
    sources = ["+Cove", "Changed", "Clashing", "Deleted", "Merged", "Refused", "Unchosen"]
    mediawiki.add_pages({"Port Averil": "A town.", "+44 Ferrymen": "A band."} | dict.fromkeys(sources, text))
    desirelines("run", "--scan", "--ranker", "frequency", env=mediawiki.env)
    exported = list(csv.DictReader(io.StringIO(desirelines("export", "--status", "posted").stdout)))
    chosen = sorted((row for row in exported if row["source"] != "Unchosen"), key=lambda row: row["source"])
    with Path("chosen.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, exported[0])
        writer.writeheader()
        writer.writerows(chosen)
    mediawiki.admin.edit("Changed", f"{text} Twice.")
    mediawiki.admin.delete("Deleted")
    meanwhile = {"Clashing": text.replace("near", "beside"), "Merged": text.replace("small", "tiny")}

    def edit_first(request):
        if (title := request.params["title"]) in meanwhile:
            mediawiki.admin.edit(title, meanwhile[title])

    mediawiki.before(edit_first, times=3)
    Path("add_links.py").write_text(SCRIPT)
    shown = python("add_links.py", "chosen.csv", answers="y\ny\ny\nn\n")

    linked = text.replace("Port Averil", "[[Port Averil]]").replace("+44 Ferrymen", "[[+44 Ferrymen]]")
    assert {title: mediawiki.text(title) for title in sources} == {
        "+Cove": linked,
        "Changed": f"{text} Twice.",
        "Clashing": meanwhile["Clashing"],
        "Deleted": None,
        "Merged": linked.replace("small", "tiny"),
        "Refused": text,
        "Unchosen": text,
    }
    assert re.findall(r"(?m)Skipped (\w+)", shown) == ["Changed", "Clashing", "Deleted"]
    assert "+ It lies near [[Port Averil]]." in shown
    last = mediawiki.history("+Cove")[-1]
    assert (last["user"], last["minor"]) == (HUMAN, False)

    desirelines("run", "--scan", "--ranker", "frequency", env=mediawiki.env)
    after = {row["source"]: row for row in csv.DictReader(io.StringIO(desirelines("export").stdout))}
    assert [after["'+Cove"][name] for name in ("status", "changed_by", "start", "revision")] == [
        "accepted",
        HUMAN,
        "",
        "",
    ]
    assert after["Changed"]["revision"] == str(mediawiki.history("Changed")[-1]["revid"])
