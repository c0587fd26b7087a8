"""What surrounds a run: the login, the store and its lock, signals, and the record of how it ended."""

import logging
import signal
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import NoReturn
from urllib.parse import urlsplit

from bot.mining import Miner
from bot.output.suggestions import print_suggestions
from bot.run.ledger import Ledger
from bot.run.preview import Previewer
from bot.run.run import run
from bot.wiki.client import Wiki, connect
from bot.wiki.credentials import configured_username
from bot.wiki.editor import Editor
from config.errors import DesirelinesError, StoreError, TemporaryError
from config.settings import Settings
from miner.wikitext.site import USER
from storage.backups import Backups
from storage.database import POSTING, Database, file_url
from storage.opening import open_store
from storage.records import JUDGED, Status
from storage.wiki import WikiStore

log = logging.getLogger(__name__)

WAIT_FOR_REQUESTS = 1800
"""In seconds. It is longer than their job's timeout in jobs.yaml."""

Report = Callable[[str], None]
Work = Callable[[Settings, Editor, Ledger], None]


class _Terminated(BaseException):
    """Not an Exception, so that no library's retry loop can swallow it."""


def run_job(settings: Settings, report: Report) -> None:
    """Calls `report` with one line, however the run ends once it has begun."""
    with _ending_on_signals():
        editor = Editor(connect(settings, login=True), settings)
        address = _address(editor.wiki)
        with (
            open_store(settings.db, "create") as database,
            database.lock(address),
            database.lock(POSTING.format(address), wait=WAIT_FOR_REQUESTS),
        ):
            _recorded(settings, editor, database, run, report, settings.backups)


def run_between(settings: Settings, editor: Editor, work: Work, report: Report) -> None:
    """For the frequent job. It gives way to any other run without failing, and leaves backups to the daily one."""
    with _ending_on_signals(), open_store(settings.db, "create") as database, ExitStack() as held:
        try:
            held.enter_context(database.lock(POSTING.format(_address(editor.wiki))))
        except TemporaryError as busy:
            log.info("The requests wait: %s", busy)
        else:
            _recorded(settings, editor, database, work, report, backups_kept=0)


def _recorded(
    settings: Settings, editor: Editor, database: Database, work: Work, report: Report, backups_kept: int
) -> None:
    backups = Backups(database, settings.backup_dir)
    backups.restore_if_lost()
    store = WikiStore.register(database, editor.wiki.site.name, _address(editor.wiki))
    number = store.start_run()
    ledger = Ledger(store, number)
    try:
        with _ending_on_signals():
            work(settings, editor, ledger)
    except Exception as error:
        summary = _summary(editor, ledger)
        report(f"{summary}; did not finish")
        known = error if isinstance(error, DesirelinesError) else DesirelinesError(type(error).__name__)
        # The store may be the very thing that failed.
        database.patience_seconds = 0
        with suppress(StoreError, TemporaryError):
            store.finish_run(number, known.exit_code, f"{summary}; {known}")
        if not isinstance(error, StoreError | TemporaryError):
            _back_up(backups, backups_kept)
        raise
    store.finish_run(number, 0, _summary(editor, ledger))
    report(_summary(editor, ledger))
    _back_up(backups, backups_kept)


def _back_up(backups: Backups, keep: int) -> None:
    """The run's work is done, so this doesn't fail it."""
    try:
        if keep:
            backups.take(keep)
    except (StoreError, TemporaryError) as error:
        log.warning("No backup was taken: %s", error)


def preview_job(settings: Settings, output_format: str, report: Report, work: Work = run) -> None:
    """Prints the edits that a run would make."""
    if settings.pages and not settings.wiki:
        miner = Miner(settings)
        print_suggestions(miner.for_wiki(), miner.pages.site, output_format)
        report("Dry run, nothing saved. With no --wiki, nothing was rechecked and the store was not read.")
        return
    wiki = connect(settings, login=False)
    editor = Previewer(wiki, settings, _likely_username(wiki, settings))
    with ExitStack() as opened:
        database = opened.enter_context(open_store(settings.db, "preview"))
        if backup := Backups(Database.at(settings.db, read_only=True), settings.backup_dir).stand_in(database):
            database = opened.enter_context(open_store(file_url(backup), "read"))
        ledger = Ledger(WikiStore.find(database, _address(wiki)), run=None)
        work(settings, editor, ledger)
        editor.show(ledger, output_format)
        report(f"Dry run, nothing saved. {_summary(editor, ledger)}")


def _address(wiki: Wiki) -> str:
    url = urlsplit(wiki.api_url)
    return f"{url.hostname}{f':{url.port}' if url.port else ''}{url.path}"


def _likely_username(wiki: Wiki, settings: Settings) -> str:
    worklist = wiki.site.title(settings.worklist or "")
    owner = worklist.partition(":")[2].partition("/")[0] if wiki.site.namespace(worklist) == USER else ""
    return wiki.site.title(configured_username(settings) or owner or "YourBot")


def _summary(editor: Editor, ledger: Ledger) -> str:
    told = [Status.POSTED, *JUDGED, Status.EXPIRED, *[Status.RETIRED] * bool(ledger.changes[Status.RETIRED])]
    changes = ", ".join(f"{ledger.changes[status]:,} {status}" for status in told)
    left = Counter(proposal.status for proposal in ledger.open())
    return (
        f"{editor.wiki.site.name}: {changes}; {left[Status.POSTED]:,} open, {left[Status.QUEUED]:,} still queued; "
        f"{editor.edits:,} edit{'' if editor.edits == 1 else 's'}"
    )


@contextmanager
def _ending_on_signals() -> Iterator[None]:
    def terminate(number: int, _: FrameType | None) -> NoReturn:
        raise _Terminated(signal.Signals(number).name)

    before = {number: signal.signal(number, terminate) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    except _Terminated as stop:
        raise TemporaryError(f"stopped by {stop}; the next run takes up what is left") from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
