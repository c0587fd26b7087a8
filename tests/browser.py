"""A real Chromium, for the pages that people see."""

import shutil
from contextlib import contextmanager

import pytest

from tests.conftest import not_quick, unavailable

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def chromium():
    not_quick()
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        unavailable("Chromium is not installed: apt-get install chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@contextmanager
def chromium_page(width=1280):
    with chromium() as browser:
        yield browser.new_page(viewport={"width": width, "height": 900})


@pytest.fixture
def tab():
    with chromium_page() as page:
        yield page
