"""What a run works with, whether it is the daily one or serves requests."""

from bot.mining import Miner
from bot.run.checking import Checker
from bot.run.ledger import Ledger
from bot.run.refill import Refill
from bot.run.wordless import Wordless
from bot.venues.marks import MarkReader
from bot.venues.never import read_never_list
from bot.venues.request_page import REQUESTS
from bot.venues.statistics import statistics_title
from bot.venues.talk.venue import TalkPages
from bot.venues.userscript.publishing import INDEX, script_to_offer, update_index
from bot.venues.venue import Tools
from bot.venues.worklist.render import BotPages
from bot.venues.worklist.venue import Worklist, read_lists
from bot.wiki.editor import Editor
from bot.wiki.history import Trust, last_own_text
from bot.wiki.live import LivePages
from bot.wiki.readers import Readers
from config.settings import Settings
from storage.records import TALK, VenueRecord

Venue = TalkPages | Worklist


class Desk:
    def __init__(self, settings: Settings, editor: Editor, ledger: Ledger, trust: Trust, own: VenueRecord) -> None:
        """`own` is the venue that this job posts to. A store that is behind catches up here."""
        wiki = editor.wiki
        self.editor, self.ledger, self.trust, self.name = editor, ledger, trust, own.name
        self.readers = Readers(wiki)
        self.settings = settings = self.readers.narrowed(own.name, settings)
        self.miner = Miner(settings, wiki, lambda: any(map(self.readers.include_visitors, (own.name, TALK))))
        pages = self.miner.pages
        self.live = pages if isinstance(pages, LivePages) else LivePages(wiki, settings.cache_dir, settings)
        never = read_never_list(editor, trust)
        self.checker = Checker(wiki, self.live, never, trust, self.readers, Wordless(self.miner))
        self.refill = Refill(editor, ledger, trust, own)
        self.refill.catch_up(lambda: self.miner.scope)
        statistics, script = statistics_title(editor, ledger.token), script_to_offer(editor)
        self.takes_requests = any(one.is_asked_for for one in ledger.venues.values())
        requests = editor.user_page(REQUESTS) if self.takes_requests and settings.requests_a_day else ""
        stop_size = editor.quiet_stop_size()
        self.titles = BotPages(own.name, statistics, never.page, editor.stop_page, script, stop_size, requests)
        self.marks = MarkReader.of(wiki)
        self.venues: dict[str, Venue] = {}
        for one in ledger.venues.values():
            self.open(one)

    def open(self, venue: VenueRecord) -> Venue | None:
        """Adds it to `venues`, if the bot may use its page."""
        tools = Tools(self.editor, self.ledger, self.trust, self.readers, self.marks)
        if venue.name == TALK:
            self.venues[TALK] = TalkPages(tools, self.titles.script, self.settings)
        elif (venue.name == self.name or self.editor.wiki.readable([venue.name])) and not self._is_led_astray(venue):
            self.readers.existing.update(self.editor.read([venue.name]))
            settings = self.settings.model_copy(update={"divide": ()} if venue.is_asked_for else {})
            self.venues[venue.name] = Worklist(tools, venue, self.titles, settings)
        return self.venues.get(venue.name)

    def update_index(self) -> None:
        if self.editor.read([self.editor.user_page(INDEX)]):
            requests = self.titles.requests if self.takes_requests else None
            update_index(self.editor, self.readers, self.venues, self.ledger.open(), requests)

    def _is_led_astray(self, venue: VenueRecord) -> bool:
        """Anyone can foresee the title of a list that is asked for, and redirect it. Only a real move is followed."""
        page = read_lists(self.editor, [venue.name]).get(venue.name) if venue.is_asked_for else None
        if page is None or page.title == venue.name:
            return bool(page and page.redirect)
        is_another = any(f"{page.title}/".startswith(f"{name}/") for name in self.ledger.venues)
        return is_another or not last_own_text(self.editor.wiki, page, self.editor.username)
