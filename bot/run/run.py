"""One run: read the wiki's pages, judge the proposals, top up the list, and post.

The store is written before each edit (queued) and after it (posted), and every edit can be recognised on its page.
So a run may die at any point, and the next one neither repeats nor loses anything.
"""

import logging
from dataclasses import replace

import polars as pl

from bot.inputs import check_model, open_pages, with_traces
from bot.run.checking import Checker
from bot.run.choosing import Chooser
from bot.run.ledger import Ledger
from bot.venues.marks import MarkReader
from bot.venues.never import never_list
from bot.venues.statistics import write_statistics
from bot.venues.talk.venue import TALK, TalkPages
from bot.venues.userscript.publishing import update_index
from bot.venues.venue import UNTIL_REOPENED, Reading
from bot.venues.worklist.venue import Worklist, bot_pages
from bot.wiki.editor import CapReachedError, Editor
from bot.wiki.live import LivePages
from config.errors import RefusedError
from config.settings import Settings
from miner.traces.clickstream.month import link_clicks, month_of
from miner.traces.demand import PAIR
from storage.outcomes import accepted_links, newest_counted_month, record_clicks, statistics
from storage.records import Status
from storage.wiki import WikiStore

log = logging.getLogger(__name__)

MOST_TOP_UPS = 10


def run(settings: Settings, editor: Editor, ledger: Ledger) -> None:
    wiki, titles = editor.wiki, bot_pages(editor, settings.worklist)
    check_model(settings)
    editor.check_stop_page()
    pages = open_pages(settings, wiki)
    checker = Checker(wiki, LivePages(wiki, settings.cache_dir, settings) if settings.pages else pages, ledger.store)
    never = never_list(wiki, titles.never)

    # Read. Verdicts count wherever they are made, also where the bot used to post.
    name = TALK if settings.talk else titles.worklist
    venues: dict[str, TalkPages | Worklist] = {
        other: TalkPages(editor, ledger, settings)
        if other == TALK
        else Worklist(titles._replace(worklist=other), editor, ledger, settings)
        for other in [*sorted({proposal.venue for proposal in ledger.open()} - {name}), name]
    }
    marks, told = MarkReader.of(wiki), Reading()
    for venue in venues.values():
        for reading in venue.read(marks):
            ledger.record(reading.found)
            told.verdicts |= reading.verdicts
            told.bookmarks |= reading.bookmarks

    # Judge. The bookmarks are saved after the verdicts, so that a crash in between loses none.
    ledger.record(checker.judged(ledger.watched(), never, told.verdicts))
    ledger.set_bookmarks(told.bookmarks)
    ledger.record(replace(proposal, venue=name) for proposal in ledger.due())
    settings = with_traces(settings, pages)
    if not ledger.is_dry:
        _count_clicks(ledger.store, settings)

    # Top up and post.
    _check_warnings(editor, ledger)
    try:
        _post(venues[name], Chooser(checker, pages, never, settings, ledger), ledger, settings.limit)
        if not ledger.is_dry:
            write_statistics(editor, titles.statistics, statistics(ledger.store))
            if titles.script:
                update_index(editor, venues, ledger.open())
    except CapReachedError as cap:
        log.warning("%s. The rest waits for the next run.", cap)
    _check_warnings(editor, ledger)
    if editor.refusals and not ledger.changes[Status.POSTED] and any(one.retry_at for one in ledger.open()):
        raise RefusedError(f"the wiki refused every new row: {editor.refusals[-1]}")


def _post(venue: TalkPages | Worklist, chooser: Chooser, ledger: Ledger, limit: int) -> None:
    """Tops up again after proposals were held back, so that the next run has nothing left to add."""
    for top_up in range(MOST_TOP_UPS):
        waiting = sum(proposal.retry_at is None for proposal in ledger.due())
        room = limit - venue.occupied() - waiting if limit else None
        if room is not None and room <= 0 and not top_up:
            log.info("Looking for nothing new, since --limit %s suggestions are open", limit)
        if not chooser.queue(room, venue.name) and top_up:
            return
        for changed in venue.publish():
            ledger.record(changed)


def _check_warnings(editor: Editor, ledger: Ledger) -> None:
    warned = [proposal for proposal in ledger.open() if proposal.retry_at == UNTIL_REOPENED]
    if warned and editor.wiki.uses_oauth:
        raise RefusedError(
            f"a filter warned of {', '.join(' → '.join(proposal.pair) for proposal in warned)}, and with OAuth "
            "the next edit would pass that warning: have the filter mended, then decline or reopen those suggestions"
        )


def _count_clicks(store: WikiStore, settings: Settings) -> None:
    """Only months later than all before count. In an earlier one, a click would be on some other, older link."""
    counted = newest_counted_month(store)
    files = {month: file for file in settings.clickstream if (month := month_of(file)) and month > counted}
    links = pl.DataFrame(accepted_links(store) if files else [], ["id", *PAIR], orient="row")
    for month, file in sorted(files.items()):
        counts: list[tuple[int, int]] = []
        if len(links):
            room = settings.clickstream_cache_gigabytes
            found = link_clicks(file, links, cache_dir=settings.cache_dir, cache_gigabytes=room)
            counts = links.unique(PAIR, keep="first").join(found, on=PAIR).select("id", "clicks").rows()
            log.info("In %s readers clicked %s accepted links %s times", month, len(counts), found["clicks"].sum())
        record_clicks(store, month, counts)
