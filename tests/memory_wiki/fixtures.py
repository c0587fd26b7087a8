import os

import pytest

from tests.memory_wiki.wiki import wiki_in_memory


@pytest.fixture
def memory_wiki(tmp_path):
    with wiki_in_memory(tmp_path) as wiki:
        yield wiki


@pytest.fixture
def some_wiki(request):
    """In memory for a test that is marked `in_memory`, unless it also asks for `mediawiki`, or REAL_WIKI is set."""
    is_real = "mediawiki" in request.fixturenames or os.environ.get("REAL_WIKI")
    in_memory = request.node.get_closest_marker("in_memory") and not is_real
    return request.getfixturevalue("memory_wiki" if in_memory else "mediawiki")
