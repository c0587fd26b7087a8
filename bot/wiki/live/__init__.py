"""The miner's pages, read from the live wiki with as few requests as possible."""

from bot.wiki.live.pages import LivePages

__all__ = ["LivePages"]
