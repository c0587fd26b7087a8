"""The wiki as tests see it, with the real one's interface. The product reaches it through its own HTTP session."""

import io
import json
from contextlib import contextmanager
from http.client import HTTPMessage
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import requests
from urllib3 import HTTPResponse

from bot.wiki.adapter import pywikibot
from tests.mediawiki.install import BOT, BOT_LOGIN, BOT_PASSWORD, HUMAN
from tests.mediawiki.person import Person
from tests.mediawiki.proxy import Request
from tests.mediawiki.server import MediaWiki
from tests.memory_wiki.content import VISITOR, Content, RefusalError, normal
from tests.memory_wiki.query import Parameters, Query

URL = "http://localhost/in-memory"
CHANGES = ("edit", "move", "delete", "undelete", "protect", "block", "unblock")
WITHOUT_EFFECT = {"action", "format", "formatversion", "maxlag", "token", "lgtoken", "bot", "notminor", "watchlist"}


def answer(content, user, params):
    """One request in, and its JSON out."""
    given, action = Parameters(params), params["action"]
    try:
        if given.get("assertuser", user) != user:
            raise RefusalError("assertnameduserfailed")
        if action == "query":
            reply = Query(content, URL, user, given).reply()
        elif action == "login":
            is_bot = (given["lgname"], given["lgpassword"]) == (BOT_LOGIN, BOT_PASSWORD)
            reply = {"login": {"result": "Success" if is_bot else "Failed"}}
        elif action in CHANGES:
            reply = {action: getattr(content, action)(user, given) or {}}
        else:
            raise NotImplementedError(f"the wiki in memory has no action={action}")
    except RefusalError as refusal:
        return {"error": {"code": str(refusal), "info": str(refusal)}}
    if unread := given.unread() - WITHOUT_EFFECT:
        raise NotImplementedError(f"the wiki in memory doesn't know {sorted(unread)} in {params}")
    return reply


class _Transport(requests.adapters.HTTPAdapter):
    """Stands where the network would, and takes the proxy's rules."""

    def __init__(self, content):
        super().__init__()
        self.content, self.url, self.requests, self.rules = content, URL, [], []
        self.cookie = "session=1"
        """The bot's, once it has logged in."""

    def send(self, prepared, **_):
        form = prepared.body or urlsplit(prepared.url).query
        headers = {name.lower(): value for name, value in prepared.headers.items()}
        request = Request(dict(parse_qsl(form, keep_blank_values=True)), headers)
        self.requests.append(request)
        rules = [rule for rule in self.rules if rule.takes(request)]
        fault = next((rule.fault for rule in rules if rule.fault), "")
        for hook in filter(None, (rule.before for rule in rules)):
            hook(request)
        if fault.isdecimal():
            return self._response(prepared, int(fault), {})
        if fault in ("maxlag", "readonly", "ratelimited"):
            return self._response(prepared, 200, {"error": {"code": fault, "info": fault}})
        if fault != "lost request":
            reply = answer(self.content, BOT if headers.get("cookie") == self.cookie else VISITOR, request.params)
            for hook in filter(None, (rule.after for rule in rules)):
                hook(request)
        if fault:
            raise requests.ConnectionError
        return self._response(prepared, 200, reply)

    def _response(self, prepared, status, reply):
        headers = HTTPMessage()
        headers["Content-Type"] = "application/json; charset=utf-8"
        if reply.get("login", {}).get("result") == "Success":
            headers["Set-Cookie"] = self.cookie
        body, sent = io.BytesIO(json.dumps(reply).encode()), SimpleNamespace(msg=headers, isclosed=lambda: True)
        raw = HTTPResponse(body, dict(headers), status, preload_content=False, original_response=sent)
        return self.build_response(prepared, raw)


class _Person(Person):
    def __init__(self, content, name):
        self._content, self._name, self._token = content, name or VISITOR, None

    def api(self, action, **params):
        given = {name: str(value) for name, value in params.items() if value is not None}
        reply = answer(self._content, self._name, {"action": action} | given)
        assert "error" not in reply, reply["error"]
        return reply


class MemoryWiki(MediaWiki):
    """Only for this process. What needs PHP, such as `configure` and `render`, fails."""

    def __init__(self, folder, transport):
        super().__init__(folder, transport)
        self._content = transport.content

    def person(self, name):
        return _Person(self._content, name)

    def newcomer(self):
        self._content.groups["Newcomer"] = ["*", "user"]
        return self.person("Newcomer")

    def add_pages(self, texts, *, links=True):
        for title, text in texts.items():
            self._content.save(normal(title), text.rstrip(), HUMAN, at="2020-01-01T00:00:00Z")

    def lose_sessions(self):
        self._proxy.cookie += "1"

    def configure(self, php):
        raise NotImplementedError("this needs the real MediaWiki")

    def maintain(self, script, *arguments, stdin=b""):
        raise NotImplementedError("this needs the real MediaWiki")


@contextmanager
def wiki_in_memory(folder):
    session, transport = pywikibot().comms.http.session, _Transport(Content())
    session.mount(URL, transport)
    # Looking for proxies in the environment would take longer than the answers do.
    trusted, session.trust_env = session.trust_env, False
    try:
        yield MemoryWiki(folder, transport)
    finally:
        session.trust_env = trusted
        del session.adapters[URL]
