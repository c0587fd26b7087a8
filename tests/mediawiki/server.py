"""A running wiki, and what tests do with it."""

import json
import math
import re
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import escape

from bot.wiki.client import Wiki, connect
from config.settings import ConnectionSettings
from tests.mediawiki.install import ADMIN, BOT_LOGIN, BOT_PASSWORD, HUMAN, PASSWORD, copy_empty_wiki
from tests.mediawiki.person import Person
from tests.mediawiki.php import WebServer, maintain, web_server
from tests.mediawiki.proxy import Fault, Proxy, Request, Rule

ALWAYS = math.inf


class MediaWiki:
    def __init__(self, folder: Path, proxy: Proxy) -> None:
        self._folder = folder
        self._proxy = proxy
        self._people: dict[str | None, Person] = {}
        self.database = folder / "localwiki.sqlite"
        self.url = proxy.url
        self.api_url = f"{proxy.url}/api.php"
        self.requests = proxy.requests
        """Every API request of the code under test. Clear it to start counting."""
        self.env = {
            "DESIRELINES_WIKI": self.api_url,
            "DESIRELINES_USERNAME": BOT_LOGIN,
            "DESIRELINES_PASSWORD": BOT_PASSWORD,
            "DESIRELINES_RETRY_SECONDS": "0.01",
        }

    def connect(self, *, login: bool = True, **settings: Any) -> Wiki:
        """The bot's own client."""
        given = {name.removeprefix("DESIRELINES_").lower(): value for name, value in self.env.items()}
        return connect(ConnectionSettings.model_validate(given | settings), login=login)

    def page_url(self, title: str) -> str:
        return f"{self.url}/index.php?title={quote(title)}"

    # People

    def person(self, name: str | None) -> Person:
        if name not in self._people:
            self._people[name] = Person(f"http://127.0.0.1:{self._proxy.wiki_port}/api.php", self._folder.name, name)
        return self._people[name]

    @property
    def human(self) -> Person:
        return self.person(HUMAN)

    @property
    def admin(self) -> Person:
        return self.person(ADMIN)

    @property
    def anonymous(self) -> Person:
        return self.person(None)

    def newcomer(self) -> Person:
        """From now on an account needs more edits than this one has to be autoconfirmed."""
        self.configure("$wgAutoConfirmCount = 1000;")
        self.maintain("sql", "--query=UPDATE user SET user_editcount = 1000")
        self.maintain("createAndPromote", "Newcomer", PASSWORD)
        return self.person("Newcomer")

    # Content

    def maintain(self, script: str, *arguments: str | Path, stdin: bytes = b"") -> str:
        return maintain(self._folder, script, *arguments, stdin=stdin)

    def configure(self, php: str) -> None:
        """Adds to LocalSettings.php: `$wgLanguageCode = 'ja';`."""
        with (self._folder / "extra.php").open("a") as settings:
            settings.write(php + "\n")

    def import_dump(self, xml: bytes, *, links: bool = True) -> None:
        """Without `links` it is several times as fast, and the link tables stay empty."""
        self.maintain("importDump", "--quiet", *([] if links else ["--no-updates"]), stdin=xml)

    def add_pages(self, texts: Mapping[str, str], *, links: bool = True) -> None:
        """New pages, redirects and templates, in one go. Put a template before the pages that use it."""
        pages = "".join(
            f"<page><title>{escape(title)}</title><revision><timestamp>2020-01-01T00:00:00Z</timestamp>"
            f"<contributor><username>{HUMAN}</username></contributor><text>{escape(text)}</text></revision></page>"
            for title, text in texts.items()
        )
        self.import_dump(f'<mediawiki version="0.11">{pages}</mediawiki>'.encode(), links=links)

    def claim_pages(self, count: int) -> None:
        """Sets the number of pages that the wiki reports, so that a client treats it as that large."""
        counts = f"ss_good_articles = {count}, ss_total_pages = {2 * count}, ss_total_edits = {3 * count}"
        self.maintain("sql", f"--query=UPDATE site_stats SET {counts}")

    def offer_search(self) -> None:
        """For the pages that are added from now on."""
        self.configure("$wgDisableSearchUpdate = false;")

    def offer_page_views(self, views_a_day: Mapping[str, int]) -> None:
        stand_in = Path(__file__).with_name("page_views.php")
        self.configure(f"$views = json_decode('{json.dumps(views_a_day)}', true); require '{stand_in}';")

    def allow_hiding(self) -> None:
        """Lets the admin hide revisions and user names, also from other admins."""
        for right in ("deleterevision", "suppressrevision", "hideuser"):
            self.configure(f"$wgGroupPermissions['sysop']['{right}'] = true;")

    def hide(self, title: str, words: str, *, suppress: bool = True) -> None:
        """The text of every revision with these words, but for the latest, which MediaWiki never hides."""
        ids = "|".join(str(one["revid"]) for one in self.history(title)[:-1] if words in one["text"])
        how = {"hide": "content", "suppress": "yes" if suppress else "no"}
        assert self.admin.act("revisiondelete", type="revision", target=title, ids=ids, **how)["status"] == "Success"

    def history(self, title: str) -> list[dict[str, Any]]:
        """Oldest first, each with `revid`, `user`, `comment`, `minor` and `text`."""
        fields = {"rvprop": "ids|user|comment|flags|content", "rvslots": "main", "rvlimit": "max", "rvdir": "newer"}
        [page] = self.anonymous.api("query", titles=title, prop="revisions", **fields)["query"]["pages"]
        return [one | {"text": one["slots"]["main"].get("content", "")} for one in page.get("revisions", [])]

    def text(self, title: str) -> str | None:
        reply = self.anonymous.api("query", titles=title, prop="revisions", rvprop="content", rvslots="main")
        [page] = reply["query"]["pages"]
        return page["revisions"][0]["slots"]["main"]["content"] if "revisions" in page else None

    def contributions(self, user: str) -> list[str]:
        """The title of each edit, oldest first."""
        reply = self.anonymous.api("query", list="usercontribs", ucuser=user, uclimit="max", ucdir="newer")
        return [edit["title"] for edit in reply["query"]["usercontribs"]]

    def render(self, text: str, title: str = "Sandbox") -> Any:
        """The API's parse: `text` (HTML), `links`, `templates`, `categories`, `externallinks` and more."""
        return self.anonymous.api("parse", text=text, title=title, contentmodel="wikitext", disablelimitreport=1)[
            "parse"
        ]

    # Faults

    def fail(
        self, fault: Fault, *, action: str | None = "edit", times: float = 1, skip: int = 0, retry_after: str = "0"
    ) -> None:
        """Makes the next requests with that action fail, or with None any request."""
        self._proxy.rules.append(Rule(_having(action), times, skip, fault, retry_after))

    def before(
        self, hook: Callable[[Request], object], *, action: str | None = "edit", times: float = 1, skip: int = 0
    ) -> None:
        """Calls the hook while the request is on its way. With the fault `lost request` it never arrives."""
        self._proxy.rules.append(Rule(_having(action), times, skip, before=hook))

    def after(
        self, hook: Callable[[Request], object], *, action: str | None = "edit", times: float = 1, skip: int = 0
    ) -> None:
        """Calls the hook when the wiki has acted and the client doesn't know yet."""
        self._proxy.rules.append(Rule(_having(action), times, skip, after=hook))

    def gate(self, header: str, value: str) -> None:
        """Puts a web server in front that answers 401 unless the header holds that value."""
        self._proxy.rules.append(Rule(lambda request: value not in request.headers.get(header, ""), ALWAYS, 0, "401"))

    def gateway(self, token: str) -> None:
        """As at Wikimedia, any other bearer token is turned away before it reaches the wiki."""
        passes = (None, f"Bearer {token}")
        self._proxy.rules.append(
            Rule(lambda sent: sent.headers.get("authorization") not in passes, ALWAYS, 0, "bad token")
        )

    def recover(self) -> None:
        """Ends all faults and hooks."""
        self._proxy.rules.clear()

    def lose_sessions(self) -> None:
        self._people.clear()
        with closing(sqlite3.connect(self._folder / "wikicache.sqlite", timeout=30)) as cache, cache:
            cache.execute("DELETE FROM objectcache")

    def blacklist(self, domain: str) -> None:
        """The spam blacklist then refuses new links to it."""
        self.admin.append("MediaWiki:Spam-blacklist", f"\n{re.escape(domain)}")


def _having(action: str | None) -> Callable[[Request], bool]:
    return lambda request: action in (None, request.action)


@contextmanager
def running_wiki(server: WebServer | None = None) -> Iterator[MediaWiki]:
    """A new wiki that holds only its main page. Raises UnavailableError where there can be none."""
    with (
        nullcontext(server) if server else web_server() as php,
        tempfile.TemporaryDirectory(dir=php.folder, ignore_cleanup_errors=True) as folder,
        Proxy(php.port, Path(folder).name) as proxy,
    ):
        copy_empty_wiki(Path(folder), proxy.url)
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield MediaWiki(Path(folder), proxy)
        finally:
            proxy.shutdown()
