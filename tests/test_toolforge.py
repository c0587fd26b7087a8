"""The files that Toolforge reads. benchmarks/suites/toolforge.py runs the job itself."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet

from config import errors

ROOT = Path(__file__).parent.parent
PROCESSES = dict(re.findall(r"(?m)^(\w+): (.*)", (ROOT / "Procfile").read_text()))


def test_each_process_starts_from_the_checkout():
    for command in PROCESSES.values():
        _, *arguments = shlex.split(command)
        done = subprocess.run([sys.executable, *arguments, "--help"], cwd=ROOT, capture_output=True, text=True)
        assert done.stdout.startswith("Usage:"), done.stderr


def test_the_job_names_a_process():
    assert re.findall(r"command: (\S+)", (ROOT / "jobs.yaml").read_text())[0] in PROCESSES


def test_the_images_python_is_supported():
    supported = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    assert (ROOT / ".python-version").read_text().strip() in SpecifierSet(supported)


def test_every_exit_code_is_documented():
    documented = set(map(int, re.findall(r"(?m)^\| (\d+) \|", (ROOT / "docs/toolforge.md").read_text())))
    assert {kind.exit_code for kind in vars(errors).values() if hasattr(kind, "exit_code")} <= documented
