"""The miner for Python programs."""

from pathlib import Path
from typing import Any, get_origin

from bot.mining import Miner
from config.errors import SettingsError
from config.own_files import use_own_files
from config.settings import Settings
from config.settings_file import load_settings
from miner.records import Suggestion


class Suggester:
    """Suggests links as `desirelines suggest` does. It needs no login, and touches no store and no wiki.

    Keep one for many texts: the first call learns from the wiki, and later ones are quick. A dump or a small wiki
    stays as it was at that first call. Every failure is a `DesirelinesError`.
    """

    def __init__(self, *, config: str | Path | None = None, **settings: Any) -> None:
        """Takes any setting, such as `wiki="enwiki"` or `pages="dump.xml.bz2"`.

        Like flags, they override the environment and the settings file, which `config` names.
        """
        fields = Settings.model_fields
        if unknown := sorted(settings.keys() - fields.keys()):
            raise SettingsError(f"there is no setting called {unknown[0]}")
        for name, value in settings.items():
            if get_origin(fields[name].annotation) is tuple and isinstance(value, str | Path):
                settings[name] = [value]
        self._settings = load_settings(settings, Path(config) if config else None)
        use_own_files(self._settings)
        self._miner, self._is_used = Miner(self._settings), False

    def for_text(self, wikitext: str, title: str = "") -> list[Suggestion]:
        """The sure links for wikitext that need not be on the wiki, and then those of the tier "check".

        `title` is the one that the text has or will get. It keeps the text from linking to itself.
        """
        return self._ready().for_text(wikitext, title)

    def for_wiki(self) -> list[Suggestion]:
        """The list for the articles that the settings choose, best first."""
        return self._ready().for_wiki()

    def _ready(self) -> Miner:
        use_own_files(self._settings)  # Another suggester may have other rules.
        if self._is_used:
            self._miner = self._miner.renewed()
        self._is_used = True
        return self._miner
