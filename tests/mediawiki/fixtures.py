"""Fixtures for tests that need a real wiki."""

from contextlib import ExitStack

import pytest

from tests.conftest import unavailable
from tests.mediawiki.packages import UnavailableError
from tests.mediawiki.server import running_wiki


def _started():
    with ExitStack() as stack:
        try:
            wiki = stack.enter_context(running_wiki())
        except UnavailableError as error:
            unavailable(str(error))
        yield wiki


@pytest.fixture
def mediawiki():
    """A new wiki for this test."""
    yield from _started()


@pytest.fixture(scope="module")
def module_mediawiki():
    """One wiki for all of a module's tests, where they only read or keep to pages of their own."""
    yield from _started()
