import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bot.wiki.client import connect
from config.errors import RefusedError, SettingsError, TemporaryError
from config.settings import ConnectionSettings
from tests.mediawiki.server import ALWAYS


@pytest.fixture(scope="module")
def filled(module_mediawiki):
    pages = {f"Page {number}": f"Text {number}" for number in range(120)}
    module_mediawiki.add_pages(pages | {"Café": "Coffee", "Ping": "#REDIRECT [[Pong]]"}, links=False)
    links = " ".join(f"[[Link {number}]]" for number in range(700))
    module_mediawiki.add_pages({"Hub": links, "Bar": "#REDIRECT [[Café#History]]", "Pong": "#REDIRECT [[Ping]]"})
    return module_mediawiki


@pytest.fixture
def wiki(filled):
    connected = filled.connect(login=False, retries=2)
    filled.requests.clear()
    yield connected
    filled.recover()


@pytest.fixture
def naps(monkeypatch):
    taken = []
    monkeypatch.setattr("bot.wiki.session.time.sleep", taken.append)
    return taken


def test_pages_come_in_full_batches(wiki, filled):
    pages = wiki.read(f"Page {number}" for number in range(120))
    assert [page.text for page in pages.values()] == [f"Text {number}" for number in range(120)]
    assert len(filled.requests) == 3


def test_continued_properties_are_joined(wiki, filled):
    assert len(wiki.pages(["Hub", "Page 1"], prop="links", pllimit="max")["Hub"]["links"]) == 700
    assert len(filled.requests) == 2


def test_a_reply_cut_for_its_size_is_continued(mediawiki):
    mediawiki.add_pages({title: title * 30_000 for title in "ABC"}, links=False)
    mediawiki.configure("$wgAPIMaxResultSize = 50000;")
    assert [len(page.text) for page in mediawiki.connect(login=False).read("ABC").values()] == [30_000] * 3


def test_pages_are_filed_under_the_title_that_was_asked(wiki):
    odd = ["", "A|Hub", "<b>", "Special:Random", "Missing", "Ping", "#Top"]
    pages = wiki.read(["page_1", "Cafe\u0301", "bar", *odd], follow=True)
    titles = {asked: page.title for asked, page in pages.items() if not page.redirect}
    assert titles == {"page_1": "Page 1", "Cafe\u0301": "Café", "bar": "Café"}
    assert wiki.read(["Bar"])["Bar"].redirect


@pytest.mark.parametrize("fault", ["maxlag", "429", "503", "lost request", "lost reply"])
def test_reading_is_retried_but_not_for_ever(wiki, filled, fault):
    filled.fail(fault, action="query", times=2)
    assert wiki.read(["Hub"])
    filled.fail(fault, action="query", times=ALWAYS)
    with pytest.raises(TemporaryError, match="Try again later"):
        wiki.read(["Hub"])
    assert len(filled.requests) == 6


def test_waits_double_and_obey_retry_after(filled, naps):
    wiki = filled.connect(login=False, retry_seconds=2)
    filled.fail("429", action="query", times=3, retry_after="5")
    filled.fail("429", action="query", skip=3, retry_after=formatdate(time.time() + 100, usegmt=True))
    wiki.read(["Hub"])
    assert naps == [5, 5, 8, pytest.approx(90, abs=10)]


def test_a_very_long_wait_ends_the_run(wiki, filled, naps):
    filled.fail("429", action="query", retry_after="3600")
    with pytest.raises(TemporaryError, match="3,600 seconds"):
        wiki.read(["Hub"])
    assert (naps, len(filled.requests)) == ([], 1)


def test_a_wiki_that_is_not_there_is_reported_at_once(naps):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(TemporaryError, match="no connection"):
            connect(ConnectionSettings(wiki=f"http://127.0.0.1:{closed.getsockname()[1]}/api.php"), login=False)
    assert not naps


def test_a_secure_connection_that_fails_at_the_start_is_not_waited_for(mediawiki, naps):
    with pytest.raises(SettingsError, match=r"REQUESTS_CA_BUNDLE.*http://"):
        connect(ConnectionSettings(wiki=mediawiki.api_url.replace("http:", "https:")), login=False)
    assert not naps


@pytest.mark.parametrize("login", [False, True])
@pytest.mark.parametrize(
    ("status", "body", "error", "advice"),
    [
        (200, b"<html>", SettingsError, "MediaWiki API"),
        (200, b'{"ok": true}', SettingsError, "MediaWiki API"),
        (404, b"[]", SettingsError, "HTTP 404"),
        (307, b"", SettingsError, "redirects to /moved/api.php"),
        (403, b"", RefusedError, "behind a gate"),
    ],
)
def test_a_server_that_is_no_wiki(status, body, error, advice, login):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response_only(status)
            self.send_header("location", "/moved/api.php")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        settings = ConnectionSettings(wiki=f"http://127.0.0.1:{server.server_port}/api.php", username="A", password="b")
        with pytest.raises(error, match=advice):
            connect(settings, login=login)
