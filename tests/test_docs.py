"""The docs' commands run, their flags exist, their links lead somewhere, and the settings page is complete."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest

from bot.cli.main import cli
from config.settings import Settings
from config.settings_file import default, description
from tests.conftest import COMMAND, not_quick

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", page.read_text())


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    not_quick()
    folder = tmp_path_factory.mktemp("docs") / "sample"
    subprocess.run([COMMAND, "demo", "--keep", folder], check=True, capture_output=True)
    return folder


@each([page for page in PAGES if blocks(page, "sh")])
def test_shell_examples_run(page, sample):
    shutil.copytree(sample, "sample")
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks(page, "sh"))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@each([page for page in PAGES if any("desirelines " in block for block in blocks(page, "console"))])
def test_commands_that_need_a_wiki_parse(page):
    text = "".join(blocks(page, "console")).replace("\\\n", " ")
    for line in re.findall(r"(?m)^ *\$ (?:\w+=\S+ +)*(?:\S*/)?desirelines ([^|>#\n]+)", text):
        name, *arguments = shlex.split(line)
        command = cli.get_command(click.Context(cli), name)
        assert command, line
        command.make_context(name, arguments)


@each(PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert heading in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], (file, heading)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_settings_page_agrees_with_the_code():
    rows = re.findall(r"(?m)^\| `(\w+)` \| `?(.*?)`? \| (.*) \|$", (ROOT / "docs/settings.md").read_text())
    assert {name: (value, text) for name, value, text in rows} == {
        name: (default(field), description(field)) for name, field in Settings.model_fields.items()
    }
