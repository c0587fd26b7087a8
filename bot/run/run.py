"""One run: read the wiki's pages, judge the proposals, top up the list, and post.

The store is written before each edit (queued) and after it (posted), and every edit can be recognised on its page.
So a run may die at any point, and the next one neither repeats nor loses anything.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from hashlib import sha256

from bot.inputs import with_traces
from bot.run.checking import Checker
from bot.run.choosing import Chooser, worth
from bot.run.clicks import count_clicks
from bot.run.desk import Desk, Venue
from bot.run.ledger import Ledger
from bot.venues.never import NEVER, NeverList, own_part
from bot.venues.statistics import STATISTICS, write_statistics
from bot.venues.userscript.publishing import INDEX
from bot.venues.venue import PageNews
from bot.venues.worklist.archive import Archive
from bot.venues.worklist.render import list_kind
from bot.venues.worklist.venue import Worklist, worklist_title
from bot.verdicts.judge import WikiFacts, judge
from bot.verdicts.quotes import retold
from bot.wiki.editor import CapReachedError, Editor
from bot.wiki.history import Trust
from config.errors import BudgetSpentError, RefusedError, SettingsError
from config.messages import message
from config.settings import SCOPE_FILTERS, ScopeSettings, Settings
from miner.pages.scope import Scope, resolve_scope
from miner.traces.clickstream.month import month_of
from storage.outcomes import statistics
from storage.records import OPERATOR, TALK, Act, FilterWarned, Proposal, Status, VenueRecord, now

log = logging.getLogger(__name__)

MOST_TOP_UPS = 10
WORDS = "Special:AllMessages"
"""The bookmark for the checksum of the messages and marks that the last run knew."""


def run(settings: Settings, editor: Editor, ledger: Ledger) -> None:
    wiki = editor.wiki
    editor.language.stored_titles = {*ledger.venues, *ledger.bookmarks}
    own_pages = [*editor.language.titles("Stop"), *map(editor.user_page, (NEVER, STATISTICS, INDEX))]
    worklist = worklist_title(editor, settings.worklist or _default_list(editor, settings, ledger), along=own_pages)
    editor.check_stop_page()
    name, trust = TALK if settings.talk else worklist, Trust(wiki, settings.trusted_groups, editor.username)
    trust.expect(act.by for _, act in _declines(ledger))
    desk = Desk(settings, editor, ledger, trust, VenueRecord(name, _scope_name(settings)))
    venues, checker, readers = desk.venues, desk.checker, desk.readers

    read_and_judge(desk)
    desk.live.forget_removed({title for proposal in ledger.watched() for title in proposal.pair})
    settings = with_traces(desk.settings, desk.miner.pages)
    if not ledger.is_dry:
        count_clicks(wiki, ledger.store, settings)

    # Take out what the wiki no longer shows, then top up and post. A list that has moved is emptied last.
    check_warnings(editor, ledger)
    chooser = Chooser(desk, settings, name)
    lists = _list_titles(ledger, editor)
    moved = [venue for venue in venues.values() if ledger.venues[venue.name].moved_to]
    try:
        ledger.find(ledger.store.posted_to(TALK) if TALK in venues else ())
        for venue in venues.values():
            if venue not in moved and (venue.name != name or settings.talk):
                _tidy(venue, editor, ledger)
        if not settings.talk:
            _refresh_evidence(chooser, checker, ledger, settings)
        _post(venues[name], chooser, ledger, settings)
        for venue in moved:
            _tidy(venue, editor, ledger)
        _keep_asked_lists(desk, settings)
        for archive in Archive.below(editor, lists):
            ledger.follow(archive.tidy(ledger, readers))
        if not ledger.is_dry:
            write_statistics(editor, readers, desk.titles.statistics, ledger.token, statistics(ledger.store))
            desk.update_index()
            _write_instructions(editor, ledger, checker.never)
    except (CapReachedError, BudgetSpentError) as cap:
        log.warning("%s. The rest waits for the next run.", cap)
    if len(venues) > 1:
        log.info("%s has %s open. The summary counts all %s lists", name, venues[name].occupied(), len(venues))
    check_warnings(editor, ledger)
    if editor.refusals and not ledger.changes[Status.POSTED] and any(one.hold for one in ledger.open()):
        raise RefusedError(f"the wiki refused every new row: {editor.refusals[-1]}")


def read_and_judge(desk: Desk) -> None:
    """Verdicts count wherever they are made, also on the store's other lists."""
    ledger, trust = desk.ledger, desk.trust
    _reread_after_blocks(trust, ledger)
    _note_new_words(ledger, desk.editor.language.code, desk.marks.checksum)
    told = _read(desk.venues.values(), ledger)
    _take_over_queue(ledger, desk.name)
    ledger.find(told.declines)
    marked = [_with_decline(one, told.declines.get(one.key, one.decline), trust) for one in ledger.watched()]
    ours = {one.key: one for one in marked if _is_ours(one, desk)}
    ledger.record(judge(one, WikiFacts(), now()) if one.decline else one for one in marked if one.key not in ours)
    ledger.record(desk.checker.judged(list(ours.values()), told.deleted))
    desk.refill.finish()
    ledger.set_bookmarks(told.bookmarks | {WORDS: desk.marks.checksum})  # Only now, so that a crash loses no verdict.


def _default_list(editor: Editor, settings: Settings, ledger: Ledger) -> str:
    """Each kind of list has a page of its own. One that an earlier release put on the usual page stays there."""
    known = ledger.venues.get(usual := editor.user_page("Worklist"))
    stays = known and (known.scope, known.moved_to) == (_scope_name(settings), None)
    return editor.user_page(kind.capitalize()) if (kind := list_kind(settings)) and not stays else usual


def _is_ours(proposal: Proposal, desk: Desk) -> bool:
    """Another list may have namespaces that this run doesn't read. Those rows are checked only if they must go."""
    if proposal.venue == desk.name:
        return True
    wiki, venue = desk.editor.wiki, desk.ledger.venues.get(proposal.venue)
    is_asked_draft = venue and venue.is_asked_for and wiki.is_draft(proposal.pair.source)
    others = [title for title in proposal.pair[1 if is_asked_draft else 0 :] if not wiki.site.is_article(title)]
    return not others or bool(desk.readers.hidden(proposal.venue, others))


def group_scope(desk: Desk, group: str) -> Scope:
    chosen = ScopeSettings(source=(group,), category_depth=desk.settings.category_depth)
    return resolve_scope(chosen, desk.miner.pages)


def _keep_asked_lists(desk: Desk, settings: Settings) -> None:
    """Tops up those of WikiProjects. The others get no better rows, so their untouched ones just go in time."""
    ledger, readers, site = desk.ledger, desk.readers, desk.editor.wiki.site
    asked = [one for one in ledger.venues.values() if one.is_asked_for]
    kept = sorted(one.name for one in asked if one.group)[: settings.requested_lists]
    settings = settings.model_copy(
        update={"limit": settings.rows_a_list, "scan": True, "orphans": False, "unmentioned": False}
    )
    patience = timedelta(days=settings.retire_days)
    for name, group in ((one.name, one.group) for one in asked):
        if not isinstance(worklist := desk.venues.get(name), Worklist):
            continue
        if (readers.closed_namespaces(name) - readers.closed_namespaces(desk.name)) & site.content_namespaces.keys():
            continue  # This job reads articles that are closed to that list's readers.
        with desk.editor.excusing(f"{name} could not be kept up", SettingsError):
            if name in kept:
                chooser = Chooser(desk, settings, name, partial(group_scope, desk, group))
                _refresh_evidence(chooser, desk.checker, ledger, settings)
                _post(worklist, chooser, ledger, settings)
            else:
                ledger.record(_retired(one, patience) for one in _passed_over(worklist, ledger, patience) if patience)
                ledger.follow(worklist.publish())


def _list_titles(ledger: Ledger, editor: Editor) -> list[str]:
    """Of the lists' pages, also the former ones and where they have been moved."""
    wiki = editor.wiki
    former = (page for page in ledger.bookmarks if wiki.site.namespace(page) > 1)
    names = wiki.readable(sorted({*ledger.venues, *former} - {TALK}))
    moved = wiki.pages([name for name, page in editor.read(names).items() if page.redirect], follow=True)
    return [*names, *wiki.readable([page["title"] for page in moved.values()])]


def _scope_name(settings: Settings) -> str:
    """What stays the same when a list's title changes. Empty for a list about the whole wiki."""
    chosen = settings.model_dump(include=SCOPE_FILTERS, exclude_defaults=True)
    plain = sorted((name, sorted(value) if isinstance(value, tuple) else value) for name, value in chosen.items())
    return settings.list_name or (sha256(repr(plain).encode()).hexdigest()[:16] if chosen else "")


def _declines(ledger: Ledger) -> list[tuple[Proposal, Act]]:
    """Editors' declines, whether they still count or not."""
    acts = ((one, one.decline or one.former_decline) for one in ledger.watched())
    return [(proposal, act) for proposal, act in acts if act and act.by != OPERATOR]


def _note_new_words(ledger: Ledger, language: str, checksum: int) -> None:
    ledger.has_new_words = ledger.bookmarks.get(WORDS) != checksum
    if ledger.has_new_words:
        ledger.record(retold(language, one) for one in ledger.open())


def _reread_after_blocks(trust: Trust, ledger: Ledger) -> None:
    """When a decline's author is blocked or unblocked, its page is searched again: other marks may count instead."""
    declines = _declines(ledger)
    trust.look_up(act.by for _, act in declines)
    for proposal, act in declines:
        if (blocked := trust.blocked_after(act.by, act.at)) != proposal.decliner_blocked:
            before = max(0, act.revision - 1)
            ledger.set_bookmarks({proposal.page: min(before, ledger.bookmarks.get(proposal.page, 0))})
            ledger.record([replace(proposal, decliner_blocked=blocked)])


def _with_decline(proposal: Proposal, decline: Act | None, trust: Trust) -> Proposal:
    if decline and not trust.blocked_after(decline.by, decline.at):
        return replace(proposal, decline=decline, former_decline=None)
    return replace(proposal, decline=None, former_decline=decline or proposal.decline or proposal.former_decline)


def _read(venues: Iterable[Venue], ledger: Ledger) -> PageNews:
    told = PageNews()
    for reading in (reading for venue in venues for reading in venue.read()):
        ledger.record(reading.found)
        told.declines |= reading.declines
        told.bookmarks |= reading.bookmarks
        told.deleted |= reading.deleted
    return told


def _take_over_queue(ledger: Ledger, name: str) -> None:
    """After a switch to or from talk pages, what was chosen and not yet posted goes to the new venue."""
    for other in ledger.venues.values():
        if (other.name == TALK) != (name == TALK) and other.scope == ledger.venues[name].scope:
            ledger.record(replace(proposal, venue=name) for proposal in ledger.due(other.name))


def _refresh_evidence(chooser: Chooser, checker: Checker, ledger: Ledger, settings: Settings) -> None:
    """Once a month, and whenever a newer month of clickstream arrives."""
    venue = ledger.venues[chooser.venue]
    month = f"{now():%Y-%m} {max((month_of(file) or '' for file in settings.clickstream), default='')}".strip()
    if venue.evidence != month:
        fresh = chooser.with_fresh_evidence([one for one in ledger.watched(venue.name) if one.is_open])
        ledger.record(checker.explained(fresh))
        ledger.set_venues([venue._replace(evidence=month)])


def _post(venue: Venue, chooser: Chooser, ledger: Ledger, settings: Settings) -> None:
    """Tops up again after proposals were held back, so that the next run has nothing left to add."""
    for top_up in range(MOST_TOP_UPS):
        waiting = sum(proposal.hold is None for proposal in ledger.due(venue.name))
        room = settings.limit - venue.occupied() - waiting if settings.limit else None
        if room is not None and room <= 0 and not top_up:
            log.info("The list is full, with --limit %s suggestions open", settings.limit)
        new = chooser.choose(room)
        ledger.record(new)
        if settings.orphans and isinstance(venue, Worklist):
            _note_orphans(venue, chooser, ledger)
        if top_up and not new:
            return
        if not top_up and isinstance(venue, Worklist) and settings.retire_days and settings.limit:
            _retire(venue, chooser, ledger, timedelta(days=settings.retire_days))
        ledger.follow(venue.publish())


def _note_orphans(worklist: Worklist, chooser: Chooser, ledger: Ledger) -> None:
    """Rows from an earlier release or a lost store don't say that they are for orphans, but their list does."""
    ledger.record(replace(one, orphan=True) for one in ledger.watched(worklist.name) if one.is_open)
    ledger.set_venues([ledger.venues[worklist.name]._replace(unhelped=chooser.unhelped())])


def _retire(worklist: Worklist, chooser: Chooser, ledger: Ledger, patience: timedelta) -> None:
    """Rows that have stood untouched give way to better ones, the weakest first."""
    stale = sorted(_passed_over(worklist, ledger, patience), key=lambda one: worth(one, patience))
    best = sorted(chooser.choose(len(stale)), key=lambda one: -worth(one, patience))
    for row, new in zip(stale, best, strict=False):
        if worth(new, patience) > worth(row, patience):
            ledger.record([_retired(row, patience), new])


def _passed_over(worklist: Worklist, ledger: Ledger, patience: timedelta) -> list[Proposal]:
    posted = [one for one in ledger.watched(worklist.name) if one.status == Status.POSTED]
    old = [one for one in posted if one.posted_at and one.posted_at <= now() - patience]
    untouched = worklist.untouched() if old else set()
    return [one for one in old if one.key in untouched]


def _retired(proposal: Proposal, patience: timedelta) -> Proposal:
    return replace(proposal, status=Status.RETIRED, reason=f"it stood untouched for {patience.days} days")


def _tidy(venue: Venue, editor: Editor, ledger: Ledger) -> None:
    with editor.excusing(f"{venue.name} could not be tidied"):
        ledger.follow(venue.tidy())
        if ledger.venues[venue.name].moved_to:
            ledger.set_venues([], forgotten=[venue.name])


def _write_instructions(editor: Editor, ledger: Ledger, never: NeverList) -> None:
    """On the two pages by which editors steer the bot. Each is created once, so that a deletion stands."""
    summary = message(editor.wiki.site.language, "notices.instructions_summary")
    in_use = any(one.posted_at for one in ledger.watched())
    if in_use:
        is_new = editor.stop_page not in ledger.bookmarks
        editor.write_stop_instructions(summary, create=is_new)
        if is_new:
            ledger.set_bookmarks({editor.stop_page: 0})
    if in_use and (never.exists or never.page not in ledger.bookmarks):
        with editor.excusing("The instructions could not be written"):
            editor.write_own_page(never.page, own_part(editor.wiki.site, never), summary)
        ledger.set_bookmarks({never.page: 0})


def check_warnings(editor: Editor, ledger: Ledger) -> None:
    warned = [proposal for proposal in ledger.watched() if isinstance(proposal.hold, FilterWarned)]
    if warned and editor.wiki.uses_oauth:
        raise RefusedError(
            f"a filter warned of {', '.join(' → '.join(proposal.pair) for proposal in warned)}, and with OAuth "
            "the next edit would pass that warning: have the filter mended, then decline or reopen those suggestions"
        )
