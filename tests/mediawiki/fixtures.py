"""Fixtures for tests that need a real wiki."""

from contextlib import ExitStack

import pytest

from tests.conftest import not_quick, unavailable
from tests.mediawiki.packages import UnavailableError
from tests.mediawiki.php import web_server
from tests.mediawiki.server import running_wiki


@pytest.fixture(scope="session")
def php_server():
    """Shared, so that MediaWiki is compiled once."""
    not_quick()
    with ExitStack() as stack:
        try:
            server = stack.enter_context(web_server())
        except UnavailableError as error:
            unavailable(str(error))
        yield server


@pytest.fixture
def mediawiki(php_server):
    """A new wiki for this test."""
    with running_wiki(php_server) as wiki:
        yield wiki


@pytest.fixture(scope="module")
def module_mediawiki(php_server):
    """One wiki for all of a module's tests, where they only read or keep to pages of their own."""
    with running_wiki(php_server) as wiki:
        yield wiki
