"""What all tests share: the installed command, clean surroundings, and the optional real data."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from config import messages
from config.own_files import use_own_files
from config.settings import TextSettings

pytest_plugins = ["tests.browser", "tests.mediawiki.fixtures", "tests.memory_wiki.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=10)
settings.load_profile("quick" if os.environ.get("QUICK") else "seeded")

COMMAND = str(Path(sys.executable).with_name("desirelines"))
SAMPLE = Path(__file__).parent.parent / "bot/cli/sample"


def unavailable(reason):
    """Skips a test whose server or browser can't be had. In CI that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def not_quick():
    """`make quick` skips whatever takes a server, a browser, real data, a download or a start of the command."""
    if os.environ.get("QUICK"):
        pytest.skip("it is not quick")


@pytest.fixture(autouse=True)
def clean_surroundings(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("DESIRELINES_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DESIRELINES_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("DESIRELINES_ENCODER", "none")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg-cache"))
    monkeypatch.chdir(tmp_path)
    yield
    use_own_files(TextSettings())
    messages._on_wiki.clear()
    messages._fallbacks.clear()


@pytest.fixture
def desirelines():
    """Runs the installed command and checks its exit code."""
    not_quick()

    def run(*arguments, code=0, env=None):
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def real_data():
    """The folder with wikispeedia/ and wikimedia/, which docs/methods/benchmarks.md describes."""
    not_quick()
    folder = os.environ.get("REAL_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("REAL_DATA does not name a folder of real data")
    return Path(folder)
