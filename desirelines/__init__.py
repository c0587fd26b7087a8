"""Finds the links that a text lacks. docs/sql-and-python.md describes this interface, which later releases keep.

suggestions = desirelines.Suggester(pages="dump.xml.bz2").for_text(wikitext, title="Otter")
linked = desirelines.apply(wikitext, [it for it in suggestions if it.tier == "sure"])
"""

from bot import __version__
from bot.suggester import Suggester
from config.errors import DesirelinesError
from miner.applying import apply
from miner.records import Mention, Suggestion

__all__ = ["DesirelinesError", "Mention", "Suggester", "Suggestion", "__version__", "apply"]
