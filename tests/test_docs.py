"""The docs' commands run, their flags exist, their links lead somewhere, and the settings page is complete."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest

from bot.cli.main import PACKAGES, cli
from config.settings import Settings
from config.settings_file import default, description
from tests.conftest import COMMAND, not_quick

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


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


@each([*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "benchmarks").rglob("*.md"))])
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
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_code_names_only_pages_that_exist():
    files = [file for package in (*PACKAGES, "desirelines") for file in (ROOT / package).rglob("*.py")]
    named = {name for file in [*files, ROOT / "jobs.yaml"] for name in re.findall(r"docs/\S+\.md", file.read_text())}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_reference_has_every_command_and_option():
    text, context = (ROOT / "docs/reference/commands.md").read_text(), click.Context(cli)
    commands = cli.list_commands(context)
    flags = {flag for name in commands for option in cli.get_command(context, name).params for flag in option.opts}
    settings = {"--" + name.replace("_", "-") for name in Settings.model_fields}
    names = [*commands, *(flag for flag in flags - settings if flag.startswith("--"))]
    assert [name for name in names if not re.search(rf"`{name}[ `]", text)] == []


def test_the_settings_page_agrees_with_the_code():
    rows = re.findall(r"(?m)^\| `(\w+)` \| `?(.*?)`? \| (.*) \|$", (ROOT / "docs/reference/settings.md").read_text())
    assert {name: (value, text) for name, value, text in rows} == {
        name: (default(field), description(field)) for name, field in Settings.model_fields.items()
    }
