"""Puts the script on the wiki, and keeps the index by which it knows the articles that have suggestions.

The script runs with its users' rights, so a login of its own publishes it. The daily login writes only the index.
That is a plain page, since a JSON page would need a wider grant. Anyone can edit it, so only the bot's version is read.
"""

import json
import logging
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from bot.venues.userscript.script import SIGNATURE, script_text
from bot.wiki.client import Revision, Wiki
from bot.wiki.editor import END_OF_OWN_PART, Draft, Editor
from bot.wiki.readers import Readers
from config.errors import RefusedError
from config.messages import message
from storage.records import TALK, Proposal, Status

log = logging.getLogger(__name__)

INDEX = "Script index"
INDEX_DATA = re.compile(r"<pre>(\{.*\})</pre>")
SCRIPT_GRANT = "Edit your user CSS/JSON/JavaScript"
SCRIPTS_OFF = "this wiki has user scripts off, so nobody can load the script: set $wgAllowUserJs = true"

Index = dict[str, Any]


class Script(NamedTuple):
    title: str
    text: str
    within_reach: bool
    """Whether the daily login may edit it."""


def script_for(bot: Editor, trusted_groups: Collection[str], title: str) -> str:
    return script_text(trusted_groups, bot.wiki.site.language, bot.user_page(INDEX), title)


def publish_script(bot: Editor, publisher: Editor, trusted_groups: Collection[str]) -> str:
    """Returns the script's title. The next run links it from the list."""
    wiki = bot.wiki
    title = publisher.user_page(f"{'' if publisher.username == bot.username else f'{bot.username}/'}desirelines.js")
    if _may_edit(wiki, title):
        raise within_reach(title)
    if not _may_edit(publisher.wiki, title):
        raise RefusedError(f'that login may not edit {title}: tick "{SCRIPT_GRANT}" at Special:BotPasswords')

    def change(page: Revision | None) -> Draft:
        if page and page.text.strip() and not page.text.startswith(SIGNATURE):
            raise RefusedError(f"{title} holds something else: move or blank it first")
        return Draft(script_for(bot, trusted_groups, title), message(wiki.site.language, "worklist.script_summary"))

    publisher.insist(title, change)
    _write_index(bot, lambda index: index | {"script": title})
    if user_scripts_are_off(wiki):
        log.warning("Published, but %s", SCRIPTS_OFF)
    return title


def published_script(bot: Editor) -> Script | None:
    fields = {"prop": "info|revisions", "intestactions": "edit", "rvprop": "content", "rvslots": "main"}
    for page in bot.wiki.pages([_read_index(bot).get("script", "")], follow=False, **fields).values():
        if (text := page["revisions"][0]["slots"]["main"].get("content", "")).startswith(SIGNATURE):
            return Script(page["title"], text, bool(bot.wiki.username and page["actions"]["edit"]))
    return None


def script_to_offer(bot: Editor) -> str:
    """The title of the script that the list may tell editors to load, or nothing."""
    script = published_script(bot)
    if script and script.within_reach:
        log.warning("The list does not offer the script, since %s", within_reach(script.title))
        return ""
    return script.title if script else ""


def within_reach(script: str) -> RefusedError:
    return RefusedError(
        f"the daily login may edit {script}, which would run in editors' browsers: "
        f'give it a bot password without "{SCRIPT_GRANT}" or any wider grant for JavaScript'
    )


def user_scripts_are_off(wiki: Wiki) -> bool:
    """No API tells the setting, but the editing notice of one's own script does. Before MediaWiki 1.41: False."""
    title = f"User:{wiki.username}/common.js"
    [page] = wiki.request("query", titles=title, prop="info", inprop="editintro")["query"]["pages"]
    return "editintro" in page and "userjsyoucanpreview" not in page["editintro"]


def update_index(
    bot: Editor, readers: Readers, venues: Collection[str], proposals: Iterable[Proposal], requests: str | None = None
) -> None:
    """Replaces the entries of these venues and leaves those of other stores. Each names a page's articles by id.

    A page that has gone, or that the index's own readers may not read, is not named. `requests` is the page on
    which the script may ask: empty for none, and None if this store has no say.
    """
    articles: dict[str, dict[str, set[int]]] = {}
    for proposal in proposals:
        if proposal.status == Status.POSTED:
            articles.setdefault(proposal.venue, {}).setdefault(proposal.page, set()).add(proposal.key.source)
    ours = {venue: {page: sorted(ids) for page, ids in pages.items()} for venue, pages in articles.items()}

    def updated(index: Index) -> Index:
        others = {venue: pages for venue, pages in index.get("open", {}).items() if venue not in venues}
        titles = {title for venue, pages in (others | ours).items() for title in (venue, *pages)} - {TALK}
        shown = readers.shown(bot.user_page(INDEX), titles) | {TALK}
        named = {
            venue: {page: ids for page, ids in pages.items() if page in shown}
            for venue, pages in (others | ours).items()
            if venue in shown
        }
        asking = {} if requests is None else {"requests": "".join(readers.shown(bot.user_page(INDEX), [requests]))}
        return index | {"open": named} | asking

    try:
        _write_index(bot, updated)
    except RefusedError as error:
        log.warning("Articles will not show their newest suggestions. %s", error)


def _read_index(bot: Editor) -> Index:
    found = INDEX_DATA.search(bot.own_text(bot.user_page(INDEX)).partition(END_OF_OWN_PART)[0])
    return json.loads(found[1]) if found else {}


def _write_index(bot: Editor, change: Callable[[Index], Index]) -> None:
    language = bot.wiki.site.language

    def text() -> str:
        data = json.dumps(change(_read_index(bot)), ensure_ascii=False, sort_keys=True)
        return f"{message(language, 'worklist.index')}\n<pre>{data}</pre>"

    bot.write_own_page(bot.user_page(INDEX), text, message(language, "worklist.index_summary"))


def _may_edit(wiki: Wiki, title: str) -> bool:
    [page] = wiki.request("query", titles=title, prop="info", intestactions="edit")["query"]["pages"]
    return bool(page["actions"]["edit"])
