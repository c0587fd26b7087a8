import pytest

from tests.bot.run.harness import Bot


@pytest.fixture
def bot(some_wiki):
    return Bot(some_wiki)


@pytest.fixture
def talker(some_wiki):
    return Bot(some_wiki, talk=True)
