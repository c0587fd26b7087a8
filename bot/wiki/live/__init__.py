"""The miner's pages and knowledge, read from the live wiki with as few requests as possible."""

from bot.wiki.live.large import LargeWiki
from bot.wiki.live.memory import PairMemory
from bot.wiki.live.pages import LivePages

__all__ = ["LargeWiki", "LivePages", "PairMemory"]
