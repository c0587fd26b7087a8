"""The systems that desirelines installs on. Run as a program, it asks pip for each one's wheels."""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PYTHONS = ["3.11", "3.12", "3.13"]
# pip widens a macOS tag to the older ones, but not a Linux tag.
SYSTEMS = {
    ("darwin", "x86_64"): ["macosx_13_0_x86_64"],
    ("darwin", "arm64"): ["macosx_13_0_arm64"],
    **{
        ("linux", machine): [f"manylinux{tag}_{machine}" for tag in ("2014", *(f"_2_{n}" for n in range(17, 32)))]
        for machine in ("x86_64", "aarch64")
    },
}


def pins(system, python):
    """Those that hold there. pip itself would test the markers against this machine."""
    there = {"sys_platform": system[0], "platform_machine": system[1], "python_version": python}
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    listed = [Requirement(line) for line in lines if not line.startswith("#")]
    return [one for one in listed if not one.marker or one.marker.evaluate(there)]


def has_wheels(system, python):
    wanted = [f"{one.name}{one.specifier}" for one in pins(system, python)]
    there = [f"--python-version={python}", *(f"--platform={tag}" for tag in SYSTEMS[system])]
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        found = subprocess.run([*pip, *there, *wanted]).returncode == 0
    print(*system, python, "ok" if found else "FAILED", flush=True)
    return found


if __name__ == "__main__":
    failed = [case for case in product(SYSTEMS, PYTHONS) if not has_wheels(*case)]
    sys.exit(bool(failed))
