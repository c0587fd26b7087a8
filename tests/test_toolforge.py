"""The files that Toolforge reads. benchmarks/suites/toolforge.py runs the job itself."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from config import errors

ROOT = Path(__file__).parent.parent
PROCESSES = dict(re.findall(r"(?m)^(\w+): (.*)", (ROOT / "Procfile").read_text()))


def test_each_process_starts_from_the_checkout():
    for command in PROCESSES.values():
        _, *arguments = shlex.split(command)
        done = subprocess.run([sys.executable, *arguments, "--help"], cwd=ROOT, capture_output=True, text=True)
        assert done.stdout.startswith("Usage:"), done.stderr


def test_the_version_needs_no_installed_package():
    program = "import importlib.metadata as m, runpy; m.version = None; runpy.run_module('bot', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", program, "--version"], cwd=ROOT, capture_output=True, text=True)
    assert re.search(r"version \d+\.\d+\.\d+", done.stdout), done.stderr


@pytest.mark.parametrize("command", re.findall(r"(?m)^  command: (.*)", (ROOT / "jobs.yaml").read_text()))
@pytest.mark.parametrize("launcher", ["", "env "])
def test_the_job_takes_the_place_of_toolforges_shell(tmp_path, launcher, command):
    """Only that process is sent SIGTERM. The image has a program for each line of the Procfile."""
    for name in PROCESSES:
        (tmp_path / name).write_text("#!/bin/sh\necho $$\n")
        (tmp_path / name).chmod(0o755)
    wrapped = f"exec 1>>job.out;exec 2>>job.err;{launcher}{command}"
    shell = subprocess.Popen(["/bin/sh", "-c", "--", wrapped], env={"PATH": f"{tmp_path}:{os.defpath}"})
    assert (shell.wait(), int((tmp_path / "job.out").read_text())) == (0, shell.pid)


def test_the_images_python_is_supported():
    supported = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    assert (ROOT / ".python-version").read_text().strip() in SpecifierSet(supported)


def test_every_exit_code_is_documented():
    documented = set(map(int, re.findall(r"(?m)^\| (\d+) \|", (ROOT / "docs/reference/exit-codes.md").read_text())))
    assert {kind.exit_code for kind in vars(errors).values() if hasattr(kind, "exit_code")} <= documented
