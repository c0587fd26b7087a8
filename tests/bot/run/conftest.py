import pytest

from tests.bot.run.harness import Bot


@pytest.fixture
def bot(mediawiki):
    return Bot(mediawiki)


@pytest.fixture
def talker(mediawiki):
    return Bot(mediawiki, talk=True)
