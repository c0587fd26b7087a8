"""The miner's pages and knowledge, read from the live wiki with as few requests as possible."""

from bot.wiki.live.large import LargeWiki
from bot.wiki.live.memory import PairMemory, RememberingEncoder
from bot.wiki.live.pages import LivePages
from bot.wiki.live.small import SmallWiki

__all__ = ["LargeWiki", "LivePages", "PairMemory", "RememberingEncoder", "SmallWiki"]
