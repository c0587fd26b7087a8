"""Honours {{nobots}} and {{bots}}. Where their meaning is in doubt, the bot stays away."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property

import mwparserfromhell
from mwparserfromhell.nodes import Template

from bot.wiki.client import Wiki
from miner.wikitext.markup import template_name, transcluded_part, without_inert_parts
from miner.wikitext.site import TEMPLATE, Site

TEMPLATES = ("Bots", "Nobots")
SOFTWARE = "desirelines"  # listed as if it were a bot's name, it means every installation
WELCOMING_NAMES = {"bots", "bot"}  # alone, these allow all bots; any other alias is taken for {{nobots}}


def excludes(site: Site, text: str, username: str, aliases: Collection[str] = ()) -> str | None:
    """The template in this wikitext that shuts the bot out, if there is one."""
    names = {_folded(name) for name in (*TEMPLATES, *aliases)}
    folded = _folded(text)
    if not any(name in folded for name in names):
        return None
    for template in mwparserfromhell.parse(text, skip_style_tags=True).ifilter_templates():
        name = _folded(template_name(site, str(template.name)))
        if name in names and _shuts_out(template, name, {"all", SOFTWARE, _folded(username)}):
            return " ".join(str(template).split())
    return None


def _folded(name: str) -> str:
    return " ".join(name.replace("_", " ").split()).casefold()


def _shuts_out(template: Template, name: str, me: set[str]) -> bool:
    if name not in WELCOMING_NAMES and (name == "nobots" or not template.params):
        return True
    for parameter in template.params:
        key, value = (without_inert_parts(str(part), "") for part in (parameter.name, parameter.value))
        listed = {_folded(entry).removeprefix("user:") for entry in re.split(r"[,;\n]", value)} - {""}
        match _folded(key):
            case "allow" if not listed & me:
                return True
            case "deny" | "optout" if listed & me or "{{" in value:
                return True
    return False


class Exclusions:
    """Also sees the wiki's own aliases, and templates that a page gets from another page."""

    def __init__(self, wiki: Wiki, username: str) -> None:
        self._wiki = wiki
        self._username = username

    def forbidden(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Of these pages, given by title with their wikitext, those that shut the bot out, and with what."""
        found = {title: template for title, text in texts.items() if (template := self._excluding(text))}
        others = [title for title in texts if title not in found]
        family = [f"Template:{name}" for name in self._names][: self._wiki.batch_size]
        using = self._wiki.pages(others, prop="templates", tltemplates=family, tllimit="max")
        for title, page in using.items():
            if page.get("templates") and (template := self._transcluded(title)):
                found[title] = template
        return found

    def _excluding(self, text: str) -> str | None:
        return excludes(self._wiki.site, text, self._username, self._names)

    def _transcluded(self, title: str) -> str | None:
        page = self._wiki.pages([title], prop="templates", tllimit="max").get(title, {})
        family = {f"{self._wiki.namespace_names[TEMPLATE]}:{name}" for name in self._names}
        parts = self._wiki.read(used["title"] for used in page.get("templates", ()) if used["title"] not in family)
        for part in parts.values():
            if template := self._excluding(transcluded_part(part.text)):
                return f"{template} in {part.title}"
        return None

    @cached_property
    def _names(self) -> list[str]:
        """Without the namespace: the two templates, what they redirect to, and what redirects to that."""
        asked = [f"Template:{name}" for name in TEMPLATES]
        pages = self._wiki.pages(asked, follow=True, prop="redirects", rdlimit="max").values()
        family = [member for page in pages for member in (page, *page.get("redirects", ())) if member["ns"] == TEMPLATE]
        return list(dict.fromkeys([*TEMPLATES, *(member["title"].partition(":")[2] for member in family)]))
