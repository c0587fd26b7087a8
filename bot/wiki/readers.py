"""What those who read one of the bot's pages may read elsewhere on the wiki. The bot itself may be allowed more.

The wiki answers only for whoever asks. So for a page that visitors may read, the bot asks as a visitor. For any other
page nobody can ask for its readers, and they are taken to share the main namespace and that of the page.
"""

import logging
from collections.abc import Collection, Mapping

from bot.wiki.articles import titles_by_id
from bot.wiki.client import Wiki
from config.settings import Settings
from miner.wikitext.site import USER, USER_TALK
from storage.records import TALK

log = logging.getLogger(__name__)

ANY_TITLE = "Desirelines"


class Readers:
    """Wherever a `page` is asked for, `TALK` stands for the talk pages."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._public: dict[str, bool] = {}
        self._titles: dict[int, str | None] = {}
        self.existing: set[str] = set()
        """Pages that are known to exist."""

    def include_visitors(self, page: str) -> bool:
        """Whether the page needs no login. Talk pages count as open wherever the main page is."""
        return bool(self._among_public([self._wiki.site.main_page, f"Talk:{ANY_TITLE}"] if page == TALK else [page]))

    def hidden(self, page: str, titles: Collection[str]) -> set[str]:
        """Those that a visitor, who may read the page, may not."""
        if self._wiki.restricts_reading and titles and self.include_visitors(page):
            return set(titles) - self._among_public(titles)
        return set()

    def closed(self, page: str, titles: Collection[str]) -> set[str]:
        """The hidden ones, and those in a closed namespace. For articles, `narrowed` has seen to that."""
        site, others = self._wiki.site, [title for title in titles if not self._wiki.site.is_article(title)]
        namespaces = self.closed_namespaces(page) if others else set()
        return self.hidden(page, titles) | {title for title in others if site.namespace(title) in namespaces}

    def closed_namespaces(self, page: str) -> set[int]:
        """Beside the main one: those that some of the page's readers may be unable to read."""
        if not self._wiki.restricts_reading:
            return set()
        samples = {f"{name}:{ANY_TITLE}": number for number, name in self._wiki.namespace_names.items() if number > 0}
        closed = {samples[title] for title in samples.keys() - self._among_public(samples)}
        own = self._wiki.site.namespace(page)
        return closed if self.include_visitors(page) else closed - {own, own - own % 2}

    def narrowed(self, page: str, settings: Settings) -> Settings:
        """Keeps the miner out of the closed namespaces: on the wiki, and by the settings that it returns, in a dump.

        Where the readers need a login, the operator knows best, and says so by `content_namespaces`.
        """
        content = {number: name for number, name in self._wiki.site.content_namespaces.items() if number}
        closed = self.closed_namespaces(page) & content.keys() if content else set()
        if not closed or (settings.content_namespaces and not self.include_visitors(page)):
            return settings
        names = ", ".join(content.pop(number) for number in sorted(closed))
        advice = "" if self.include_visitors(page) else ". If they all can, name it in content_namespaces"
        log.warning("Leaving out %s, which some who read the bot's pages may be unable to read%s", names, advice)
        self._wiki.take_for_articles(content)
        return settings.model_copy(update={"content_namespaces": tuple(content.values())})

    def shown(self, page: str, titles: Collection[str]) -> set[str]:
        """Those that exist, and are not hidden."""
        self.existing.update(self._wiki.pages(sorted(set(titles) - self.existing)))  # The run may yet create others.
        existing = self.existing.intersection(titles)
        return existing - self.hidden(page, existing)

    def present_titles(self, page: str, last_known: Mapping[int, str]) -> dict[int, str]:
        """By page id. It leaves out what is gone, hidden, or moved to where a title names a user."""
        unknown = last_known.keys() - self._titles.keys()
        self._titles |= dict.fromkeys(unknown) | titles_by_id(self._wiki, "pageids", sorted(unknown))
        found = ((number, title) for number in last_known if (title := self._titles[number]))
        titles = {number: title for number, title in found if self._wiki.site.namespace(title) not in (USER, USER_TALK)}
        made_anew = self._wiki.pages(title for number, title in last_known.items() if number not in titles)
        titles = {number: title for number, title in last_known.items() if title in made_anew} | titles
        hidden = self.hidden(page, titles.values())
        return {number: title for number, title in titles.items() if title not in hidden}

    def _among_public(self, titles: Collection[str]) -> set[str]:
        if unknown := sorted(set(titles) - self._public.keys()):
            self._public |= dict.fromkeys(unknown, False) | dict.fromkeys(self._wiki.open_to_visitors(unknown), True)
        return {title for title in titles if self._public[title]}
