"""The page on which a community translates the bot, and the names that its pages have in that language."""

import logging
import math
from collections.abc import Collection

from bot.wiki.client import Wiki
from bot.wiki.history import by_id, versions
from config.messages import message, shipped, use_translations, wordings
from config.translations import Translations, read_translations

log = logging.getLogger(__name__)

TRANSLATIONS = "Messages.json"
"""MediaWiki lets only its owner and admins edit a JSON page in a user's space."""
MOST_FAULTS = 10


class Language:
    def __init__(self, wiki: Wiki, home: str) -> None:
        """`home` is the bot's user page, with a slash. From now on the messages are this wiki's."""
        self._wiki, self._home, self.code = wiki, home, wiki.site.language
        self.page = home + TRANSLATIONS
        self.stored_titles: Collection[str] = ()
        """The pages that the store has used."""
        self._faults: dict[str, str] = {}
        use_translations(self.code, [])
        self._existing = wiki.pages([self.page, *self._translated_titles()], prop="info")
        if self.page in self._existing:
            self._read(is_json=self._existing[self.page]["contentmodel"] == "json")
            self._existing = wiki.pages(self._translated_titles(), prop="info")

    def titles(self, name: str) -> list[str]:
        """All that the page with this English name may have, in the wiki's language first."""
        key = next((key for key, text in shipped("en").items() if key.startswith("pages.") and text == name), "")
        return [self._home + one for one in (wordings(self.code, key) if key else [name])]

    def title(self, name: str) -> str:
        """A page keeps the name that it was made under or moved to, whoever makes one under another name later."""

        def rank(title: str) -> tuple[bool, float, bool]:
            page, is_stored = self._existing.get(title, {}), title in self.stored_titles
            return not (is_stored and page and not page.get("redirect")), page.get("pageid", math.inf), not is_stored

        return min(self.titles(name), key=rank)

    def faults(self, code: str) -> list[tuple[str, str]]:
        """The keys that are left out, each with why, in that language. An empty key stands for the whole page."""
        first = list(self._faults.items())[:MOST_FAULTS]
        return [(key[:100], message(code, f"notices.translation_{why}")) for key, why in first]

    def complaint(self) -> str:
        """The same for the operator, if there are any."""
        faults = " ".join(f"{key}: {why}".removeprefix(": ") for key, why in self.faults("en"))
        return faults and f"Not used from {self.page}: {faults}"

    def _translated_titles(self) -> list[str]:
        names = (self.titles(name) for key, name in shipped("en").items() if key.startswith("pages."))
        return [title for titles in names if len(titles) > 1 for title in titles]

    def _read(self, *, is_json: bool) -> None:
        """While the page is broken as a whole, its last sound version counts."""
        page = self._wiki.read([self.page]).get(self.page)
        if not page or not is_json:  # As another kind of page, it is open to anyone.
            self._faults = {"": "page"}
        else:
            earlier = by_id(self._wiki, [one.id for one in versions(self._wiki, page) if one.id != page.id])
            found = [read_translations(text) for text in (page.text, *(text for _, text in sorted(earlier)[::-1]))]
            self._faults = (found[0] or Translations({}, {"": "page"})).faults
            use_translations(self.code, [one.texts for one in found if one is not None])
        if self._faults:
            log.warning("%s", self.complaint())
