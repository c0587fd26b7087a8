"""Puts the script on the wiki, and keeps the index by which it knows the articles that have suggestions.

The script runs with its users' rights, so a login of its own publishes it. The daily login writes only the index.
That is a plain page, since a JSON page would need a wider grant. Anyone can edit it, so only the bot's version is read.
"""

import json
import logging
import re
from collections.abc import Collection, Iterable
from typing import Any

from bot.venues.userscript.script import SIGNATURE, script_text
from bot.wiki.client import Revision, Wiki
from bot.wiki.editor import Done, Draft, Editor
from bot.wiki.history import last_text_by
from config.errors import RefusedError
from config.messages import messages
from storage.records import Proposal, Status

log = logging.getLogger(__name__)

INDEX = "Script index"
INDEX_DATA = re.compile(r"<pre>(\{.*\})</pre>")
SCRIPT_GRANT = "Edit your user CSS/JSON/JavaScript"
SCRIPTS_OFF = "this wiki has user scripts off, so nobody can load the script: set $wgAllowUserJs = true"


def script_for(bot: Editor, trusted_groups: Collection[str]) -> str:
    return script_text(trusted_groups, bot.wiki.site.language, bot.user_page(INDEX))


def publish_script(bot: Editor, publisher: Editor, text: str) -> str:
    """Returns the script's title. The next run puts the line that installs it on the list."""
    wiki = bot.wiki
    title = publisher.user_page(f"{'' if publisher.username == bot.username else f'{bot.username}/'}desirelines.js")
    check_out_of_reach(wiki, title)
    if not _may_edit(publisher.wiki, title):
        raise RefusedError(f'that login may not edit {title}: tick "{SCRIPT_GRANT}" at Special:BotPasswords')

    def change(page: Revision | None) -> Draft:
        if page and page.text.strip() and not page.text.startswith(SIGNATURE):
            raise RefusedError(f"{title} holds something else: move or blank it first")
        return Draft(text, messages(wiki.site.language, "worklist")["script_summary"])

    if not isinstance(outcome := publisher.revise(title, change), Done):
        raise RefusedError(f"{title}: {outcome.reason}")
    _write_index(bot, _read_index(bot) | {"script": title})
    if user_scripts_are_off(wiki):
        log.warning("Published, but %s", SCRIPTS_OFF)
    return title


def published_script(bot: Editor) -> Revision | None:
    title = _read_index(bot).get("script")
    page = bot.wiki.read([title]).get(title) if title else None
    return page if page and page.text.startswith(SIGNATURE) else None


def script_to_offer(bot: Editor) -> str:
    """The title of the script that the list may tell editors to load, or nothing."""
    page = published_script(bot)
    try:
        if page and bot.wiki.username:
            check_out_of_reach(bot.wiki, page.title)
    except RefusedError as error:
        log.warning("The list does not offer the script, since %s", error)
        return ""
    return page.title if page else ""


def check_out_of_reach(wiki: Wiki, script: str) -> None:
    if _may_edit(wiki, script):
        raise RefusedError(
            f"the daily login may edit {script}, which would run in editors' browsers: "
            f'give it a bot password without "{SCRIPT_GRANT}" or any wider grant for JavaScript'
        )


def user_scripts_are_off(wiki: Wiki) -> bool:
    """No API tells the setting, but the editing notice of one's own script does. Before MediaWiki 1.41: False."""
    title = f"User:{wiki.username}/common.js"
    [page] = wiki.request("query", titles=title, prop="info", inprop="editintro")["query"]["pages"]
    return "editintro" in page and "userjsyoucanpreview" not in page["editintro"]


def update_index(bot: Editor, venues: Collection[str], proposals: Iterable[Proposal]) -> None:
    """Replaces the entries of these venues and leaves those of other stores. Each names a page's articles by id."""
    articles: dict[str, dict[str, set[int]]] = {}
    for proposal in proposals:
        if proposal.status == Status.POSTED:
            articles.setdefault(proposal.venue, {}).setdefault(proposal.page, set()).add(proposal.key.source)
    ours = {venue: {page: sorted(ids) for page, ids in pages.items()} for venue, pages in articles.items()}

    index = _read_index(bot)
    others = {venue: pages for venue, pages in index.get("open", {}).items() if venue not in venues}
    try:
        _write_index(bot, index | {"open": others | ours})
    except RefusedError as error:
        log.warning("Articles will not show their newest suggestions. %s", error)


def _read_index(bot: Editor) -> dict[str, Any]:
    found = INDEX_DATA.search(last_text_by(bot.wiki, bot.user_page(INDEX), bot.username))
    return json.loads(found[1]) if found else {}


def _write_index(bot: Editor, index: dict[str, Any]) -> None:
    texts = messages(bot.wiki.site.language, "worklist")
    data = json.dumps(index, ensure_ascii=False, sort_keys=True)
    bot.write_own_page(bot.user_page(INDEX), f"{texts['index']}\n<pre>{data}</pre>", texts["index_summary"])


def _may_edit(wiki: Wiki, title: str) -> bool:
    [page] = wiki.request("query", titles=title, prop="info", intestactions="edit")["query"]["pages"]
    return bool(page["actions"]["edit"])
