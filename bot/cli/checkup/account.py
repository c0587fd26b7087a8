"""Checks of the bot's account and its pages on the wiki."""

from bot.cli.checkup.findings import Note
from bot.venues.worklist.venue import read_lists
from bot.wiki.client import Wiki
from bot.wiki.editor import Editor
from config.errors import RefusedError, SettingsError
from config.settings import Settings

# The right, and the grant of a bot password that holds it.
EDIT_GRANTS = {"edit": "Edit existing pages", "createpage": "Create, edit, and move pages"}
TALK_GRANTS = {"createtalk": "Create, edit, and move pages"}
HIGH_VOLUME = "High-volume (bot) access"


def rights(wiki: Wiki, settings: Settings) -> str | Note:
    account = wiki.account()
    needed = EDIT_GRANTS | (TALK_GRANTS if settings.talk else {})
    if missing := [right for right in needed if right not in account.rights]:
        grants = " and ".join(dict.fromkeys(f'"{needed[right]}"' for right in missing))
        raise RefusedError(f"this login lacks {', '.join(missing)}: tick {grants} at Special:BotPasswords")
    if "bot" in account.rights:
        return "may edit and create pages, with the bot flag"
    if "bot" in account.groups:
        return Note(f'edits are not marked as a bot\'s: tick "{HIGH_VOLUME}" at Special:BotPasswords')
    if settings.talk:
        return Note("no bot flag: posting to talk pages needs the community's approval first")
    return "may edit and create pages; no bot flag, which the bot's own user space doesn't need"


def block(wiki: Wiki) -> str:
    if blocked := wiki.account().block:
        raise RefusedError(f"{wiki.username} is blocked {blocked}. Answer on the bot's talk page")
    return "not blocked"


def stop_page(editor: Editor) -> str:
    editor.check_stop_page()
    return f"{editor.stop_page} is empty"


def worklist(editor: Editor, settings: Settings) -> str:
    if settings.talk:
        return "not used: suggestions go to talk pages"
    title = settings.worklist or editor.user_page("Worklist")
    editor.wiki.check_editable(title)
    if current := read_lists(editor.wiki, [title]).get(title):
        title = current.title
    test = {"prop": "info", "intestactions": "edit", "intestactionsdetail": "full"}
    pages = editor.wiki.request("query", titles=title, **test)["query"].get("pages", [])
    if len(pages) != 1 or "actions" not in pages[0]:
        raise SettingsError(f"{title!r} is not a valid title: correct the worklist setting")
    [page] = pages
    if page.get("redirect"):
        raise SettingsError(f"{page['title']} redirects to no worklist: undo that, or set another worklist")
    if why := ", ".join(refusal["code"] for refusal in page["actions"]["edit"]):
        raise RefusedError(f"the bot may not edit {page['title']} ({why}): ask an admin, or set another worklist")
    return f"{page['title']} can be {'created' if page.get('missing') else 'edited'}"
