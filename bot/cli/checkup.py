"""The checks of `desirelines doctor`, which try what a run needs. They change nothing but the cache."""

import math
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from bot.borrowing import NOBODY, NOT_IN_PUBLIC, settings_of
from bot.inputs import check_floor, open_pages, published_as
from bot.output.tables import printable
from bot.rankers import read_model
from bot.venues.userscript import publishing
from bot.venues.worklist.render import list_kind, not_done_template
from bot.venues.worklist.venue import read_lists
from bot.wiki.address import locate
from bot.wiki.client import Wiki, connect
from bot.wiki.editor import Editor
from config.errors import DesirelinesError, InputError, RefusedError, SettingsError, StoreError, TemporaryError
from config.messages import chain, shipped
from config.rules import rules_for
from config.settings import SCOPE_FILTERS, Settings, on_toolforge
from config.translations import untranslated
from config.wikimedia import is_wikimedia, user_agent
from miner.encoder.reading import check_encoder
from miner.files.limits import GIGABYTE
from miner.files.opening import reading
from miner.pages.dump import added_for_articles
from miner.pages.offline import open_offline, sample_pages
from miner.pages.scope import resolve_scope
from miner.traces.clickstream.analytics import WikiAddresses
from miner.traces.clickstream.month import published_name
from miner.traces.clickstream.published import Server
from miner.traces.clickstream.rows import open_rows
from miner.traces.games import read_games
from miner.traces.logs.events import log_files, read_events
from miner.wikitext.site import HOW_TO_ADD_A_NAMESPACE, TEMPLATE, Site
from storage.backups import Backups
from storage.database import Database
from storage.opening import open_store

ACCOUNT_CHECKS = ["rights", "block", "stop page", "worklist", "templates", "language", "script"]
# The right, and the grant of a bot password that holds it.
EDIT_GRANTS = {"edit": "Edit existing pages", "createpage": "Create, edit, and move pages"}
TALK_GRANTS = {"createtalk": "Create, edit, and move pages"}
HIGH_VOLUME = "High-volume (bot) access"
AMPLE_GIGABYTES = 3
SAMPLED_BLOCKS, SAMPLED_LOGS = 2, 20


class Note(NamedTuple):
    """A run would work, but the operator should know."""

    text: str


class Findings:
    """Runs single checks, and prints one line for each as soon as it is done."""

    def __init__(self) -> None:
        self.problems: list[DesirelinesError] = []

    def check(self, subject: str, attempt: Callable[[], str | Note]) -> bool:
        """The attempt says what it found, or raises the error that a run would meet."""
        try:
            found = attempt()
        except DesirelinesError as problem:
            self.problems.append(problem)
            _print("PROBLEM", "red", subject, str(problem))
            return False
        if isinstance(found, Note):
            _print("note", "yellow", subject, found.text)
        else:
            _print("ok", "green", subject, found)
        return True

    def skip(self, subjects: list[str], until: str) -> None:
        for subject in subjects:
            _print("skipped", "white", subject, f"mend the {until} first")


def _print(state: str, colour: str, subject: str, text: str) -> None:
    click.echo(f"{click.style(f'{state:<8}', fg=colour)} {subject:<10} {printable(text)}")


def examine(settings: Settings) -> None:
    """Checks in the order in which things depend on each other. Fails with the exit code of the first problem."""
    settings = settings.model_copy(update={"retries": 0})  # someone is waiting
    findings = Findings()
    site = _examine_wiki(settings, findings)
    if findings.check("pages", partial(pages, settings)) and settings.pages:
        site = open_offline(settings).site
    findings.check("traces", partial(traces, settings, site))
    for name in dict.fromkeys(name for name in settings.borrow if name.strip().lower() not in ("", NOBODY)):
        findings.check("borrow", partial(lender, settings, name))
    findings.check("cache", partial(cache, settings))
    findings.check("ranker", partial(ranker, settings))
    if site:
        findings.check("encoder", partial(encoder, settings, site.language))
    else:
        findings.skip(["encoder"], until="pages" if settings.pages else "connection")
    if findings.check("store", partial(store, settings)):
        findings.check("backups", partial(backups, settings))
    if any(getattr(settings, name) for name in SCOPE_FILTERS):
        findings.check("scope", partial(scope, settings))
    if findings.problems:
        failure = DesirelinesError(f"{len(findings.problems)} of the checks failed")
        failure.exit_code = findings.problems[0].exit_code
        raise failure


def _examine_wiki(settings: Settings, findings: Findings) -> Site | None:
    """Gives the wiki's site, if it answers."""

    @lru_cache
    def wiki(*, login: bool) -> Wiki:
        return connect(settings, login=login)

    if not findings.check("settings", partial(_address, settings)):
        findings.skip(["wiki", "login", *ACCOUNT_CHECKS], until="settings")
        return None
    if not findings.check("wiki", lambda: articles(wiki(login=False))):
        findings.skip(["login", *ACCOUNT_CHECKS], until="connection")
        return None
    if not findings.check("login", lambda: f"logged in as {wiki(login=True).username}"):
        findings.skip(ACCOUNT_CHECKS, until="login")
    else:
        editor = Editor(wiki(login=True), settings)
        findings.check("rights", partial(rights, editor.wiki, settings))
        findings.check("block", partial(block, editor.wiki))
        findings.check("stop page", partial(stop_page, editor))
        findings.check("worklist", partial(worklist, editor, settings))
        findings.check("templates", partial(templates, editor.wiki, settings))
        findings.check("language", partial(language, editor))
        findings.check("script", partial(script, editor, settings))
    return wiki(login=False).site


def _address(settings: Settings) -> str:
    url = locate(settings.wiki).api_url
    return f"{url}, as {user_agent(settings.contact, url)}"


def articles(wiki: Wiki) -> str | Note:
    added = {} if is_wikimedia(wiki.api_url) else added_for_articles(wiki.namespace_names, wiki.api_url)
    if skipped := [name for number, name in added.items() if number not in wiki.site.content_namespaces]:
        return Note(f"{wiki.site.name} answers, but {', '.join(skipped)} is left out. {HOW_TO_ADD_A_NAMESPACE}")
    return f"{wiki.site.name} answers"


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
    if is_wikimedia(wiki.api_url):
        return Note(f"no bot flag, so edits are {wiki.edit_seconds:g} s apart. See what this wiki's bot policy allows")
    return "may edit and create pages, without the bot flag"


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
    title = settings.worklist or editor.user_page(list_kind(settings).capitalize() or "Worklist")
    editor.wiki.check_editable(title)
    if current := read_lists(editor, [title]).get(title):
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


def templates(wiki: Wiki, settings: Settings) -> str | Note:
    names = [not_done_template(wiki.site), *(["bots"] if settings.talk else [])]
    titles = [f"{wiki.namespace_names[TEMPLATE]}:{wiki.site.title(name)}" for name in names]
    if missing := sorted(set(titles) - wiki.pages(titles).keys()):
        return Note(f"the instructions name {' and '.join(missing)}, which the wiki lacks: it counts, but shows in red")
    return f"the wiki has {' and '.join(titles)}"


def language(editor: Editor) -> str | Note:
    code, page = editor.language.code, editor.language.page
    missing, total = (Counter(key.partition(".")[0] for key in keys) for keys in (untranslated(code), shipped("en")))
    gaps = [editor.language.complaint()]
    if missing:
        counts = ", ".join(f"{topic} {count} of {total[topic]}" for topic, count in missing.items())
        gaps.append(f"Only in English: {counts}. `desirelines messages` prints them, to translate on {page}.")
    if "marks.not_done_words" in untranslated(code):
        gaps.append("Until marks.not_done_words is translated, a decline in the wiki's own words doesn't count.")
    if not rules_for(code).has_own_file:
        gaps.append("No rules tell its closing sections, dates or titles of people: rules_file can add them.")
    found = ", then ".join(chain(code))
    return Note(" ".join([f"{found}.", *filter(None, gaps)])) if any(gaps) else f"{found}: nothing is missing"


def script(editor: Editor, settings: Settings) -> str | Note:
    page = publishing.published_script(editor)
    if page and page.within_reach:
        raise publishing.within_reach(page.title)
    if publishing.user_scripts_are_off(editor.wiki):
        return Note(publishing.SCRIPTS_OFF)
    if page is None:
        return "none is published; `desirelines userscript --publish` gives editors buttons"
    if page.text != publishing.script_for(editor, settings.trusted_groups, page.title):
        return Note(f"{page.title} is out of date: run `desirelines userscript --publish` again")
    return f"{page.title} is up to date, and the daily login can't change it"


def traces(settings: Settings, site: Site | None = None) -> str | Note:
    check_floor(settings)
    if settings.paths:
        read_games(settings.paths)
    for path in settings.clickstream:
        with reading(path), open_rows(path, WikiAddresses.of(settings, Site())) as (_, frames):
            list(islice(frames, SAMPLED_BLOCKS))
    if logs := log_files(settings.logs):
        spread = logs[:: math.ceil(len(logs) / SAMPLED_LOGS)]
        events = [batch.events for batch in read_events(spread, Site(), settings, secrets.randbits(63), SAMPLED_BLOCKS)]
        if not any(part["referrer"].count() for part in events):
            return Note(
                "no line at the start of the logs is a step from one article to another: see docs/reference/inputs.md"
            )
    if files := [*settings.paths, *settings.clickstream, *settings.logs]:
        return f"{', '.join(path.name for path in files)} can be read"
    return "simulated readers" if settings.simulate else _published(settings, site)


def _published(settings: Settings, site: Site | None) -> str | Note:
    if (name := published_as(settings, site)) is None:
        return "none are set or published, so `run` scans the articles"
    if mounted := max(settings.clickstream_mount.glob(f"*/{published_name(name, '*')}"), default=None):
        return f"{mounted} is mounted"
    server = Server(settings)
    with server.session:
        server.months()
    if on_toolforge():
        return Note(
            f"{settings.clickstream_mount} has no month of {name}, so it is downloaded. Has the job `mount: all`?"
        )
    return f"{server.host} answers; a run downloads the newest month of {name}, if one is published"


def lender(settings: Settings, name: str) -> str | Note:
    theirs, site, found = settings_of(name, settings), None, list[str | Note]()
    try:
        if theirs.wiki and not (theirs.pages and is_wikimedia(locate(theirs.wiki).api_url)):
            wiki = connect(theirs, login=False)
            if wiki.is_private() and settings.wiki and not connect(settings, login=False).is_private():
                return Note(f"`run` goes without {name}: {NOT_IN_PUBLIC}")
            site, found = wiki.site, [f"{wiki.site.name} answers"]
        if theirs.pages:
            found.append(pages(theirs))
        if theirs.clickstream or published_as(theirs, site):
            found.append(traces(theirs.model_copy(update={"paths": (), "logs": (), "simulate": 0}), site))
    except TemporaryError as problem:
        return Note(f"{problem}. Until that ends, a run goes on without what {name} lends")
    text = "; ".join(part.text if isinstance(part, Note) else part for part in found)
    return Note(text) if any(isinstance(part, Note) for part in found) else text


def pages(settings: Settings) -> str:
    if not settings.pages:
        return "read from the live wiki"
    sample_pages(settings)
    return f"{', '.join(path.name for path in settings.pages)} can be read"


def ranker(settings: Settings) -> str | Note:
    if not settings.model:
        return f"{settings.ranker}, as it comes with desirelines"
    read_model(settings.model)
    if settings.ranker != "learned":
        return Note(f"{settings.model.name} is not used, since ranker is {settings.ranker}")
    return f"{settings.model.name} can be read"


def encoder(settings: Settings, language: str) -> str | Note:
    if settings.ranker != "learned":
        return f"not used, since ranker is {settings.ranker}"
    try:
        return check_encoder(settings.encoder, language, settings.cache_dir)
    except TemporaryError as problem:
        return Note(f"{problem}. Until it can be fetched, a run ranks from the wiki alone")


def scope(settings: Settings) -> str | Note:
    warnings: list[str] = []
    chosen = resolve_scope(settings, open_pages(settings), warnings.append)
    sources, targets = (
        "any" if titles is None else f"{len(titles):,} article{'s' * (len(titles) != 1)}"
        for titles in (chosen.sources, chosen.targets)
    )
    found = f"links from {sources} to {targets}"
    return Note(". ".join([found, *warnings])) if warnings else found


def cache(settings: Settings) -> str | Note:
    folder = settings.cache_dir.absolute()
    existing = _nearest(folder)
    if not _is_writable(existing):
        raise InputError(folder, "cannot be written: set cache_dir to a folder that can")
    free = shutil.disk_usage(existing).free / GIGABYTE
    found = f"{folder} has {free:,.1f} GB free"
    return found if free > AMPLE_GIGABYTES else Note(f"{found}, which is little for a large wiki's month")


def store(settings: Settings) -> str:
    with open_store(settings.db, "preview"):
        pass
    database = Database.at(settings.db, read_only=True)
    if database.file is None:
        return f"{database.name} can be opened"
    # SQLite writes its journal beside the file.
    if not _is_writable(database.file.absolute().parent):
        raise StoreError(f"{database.name}: its folder is missing or read-only: make it, or set db to another place")
    if not database.file.exists():
        return f"{database.name} will be made by the first run"
    if not os.access(database.file, os.W_OK):
        raise StoreError(f"{database.name} is read-only: change its permissions")
    return f"{database.name} can be opened and written"


def backups(settings: Settings) -> str | Note:
    if not settings.backups:
        return Note("none are taken, since backups is 0")
    kept = Backups(Database.at(settings.db, read_only=True), settings.backup_dir)
    if not _is_writable(_nearest(kept.folder.absolute())):
        raise StoreError(f"{kept.folder} cannot be written: set backup_dir to a folder that can")
    return next((f"the newest is {file}" for file in kept.files()), f"each run will keep one in {kept.folder}")


def _nearest(folder: Path) -> Path:
    """The folder, or the closest one above it that exists."""
    return next(path for path in (folder, *folder.parents) if path.exists())


def _is_writable(folder: Path) -> bool:
    return folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)
