"""Sends requests through pywikibot, which no other module imports.

Its HTTP layer carries and signs each request, once. Its sites and API requests are not used, because they prompt, wait
for many minutes, and send an edit again after a lost reply or a filter's warning: `bot.wiki.session` recovers instead.
Nothing is written to disk, not even cookies.
"""

import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any

import requests

from bot.wiki import replies
from bot.wiki.budget import Budget

TIMEOUT_SECONDS = (10, 120)  # to connect, and to reply: saving a long page is slow
LONGEST_QUERY = 2000  # a longer one goes in a form, since servers limit the length of a URL


@cache
def pywikibot() -> Any:
    if "pywikibot" in sys.modules:  # A program that uses it too keeps its own settings and output.
        return sys.modules["pywikibot"]
    # On import it takes options from the command line, and runs any user-config.py in the folder that they name.
    arguments, sys.argv = sys.argv, [sys.argv[0], f"-dir:{Path(__file__).parent}"]
    os.environ["PYWIKIBOT_NO_USER_CONFIG"] = "2"
    try:
        import pywikibot as library
    finally:
        sys.argv = arguments
    logging.getLogger("pywiki").disabled = True  # it logs whole requests, passwords included
    library.config.socket_timeout = TIMEOUT_SECONDS
    return library


class Connection:
    """One wiki's URL, with the headers, the signature and the cookies that go to it."""

    def __init__(self, api_url: str, user_agent: str, gate_headers: dict[str, str], budget: Budget) -> None:
        self._http = pywikibot().comms.http
        self._api_url, self._budget = api_url, budget
        products = (self._http.USER_AGENT_PRODUCTS[part] for part in ("pwb", "http_backend"))
        self._agent = {"user-agent": " ".join([user_agent, *products])}
        self.gate_headers = gate_headers
        self.start_afresh()

    def start_afresh(self, http_auth: tuple[str, ...] = (), oauth2_token: str = "") -> None:
        """Drops the cookies, and signs requests from now on with what is given."""
        self._cookies = CookieJar()
        self._auth = http_auth or None
        self._bearer = {"authorization": f"Bearer {oauth2_token}"} if oauth2_token else {}

    def send(self, params: Mapping[str, object]) -> replies.Json:
        """One request, once. Raises the errors of `bot.wiki.replies`."""
        fields = {name: _as_text(value) for name, value in params.items() if value is not None and value is not False}
        query = pywikibot().data.api.encode_url({"format": "json", "formatversion": "2"} | fields)
        # Wikimedia serves a GET from the nearest data centre. Its OAuth can fail on one.
        by_get = params["action"] == "query" and not self._auth and len(query) <= LONGEST_QUERY
        headers = self._agent | self.gate_headers | self._bearer
        # Sent as a header, a gate's cookie would keep the wiki's own from being sent.
        gate_cookies = dict(re.findall(r"([^=;\s]+)=([^;]*)", headers.pop("cookie", "")))
        with _using(self._http.session, self._cookies):
            response = self._http.fetch(
                f"{self._api_url}?{query}" if by_get else self._api_url,
                method="GET" if by_get else "POST",
                data=None if by_get else query,
                headers=headers | ({} if by_get else {"Content-Type": "application/x-www-form-urlencoded"}),
                cookies=gate_cookies,
                auth=self._auth,
                allow_redirects=False,
                default_error_handling=False,
            )
        self._budget.count(0 if isinstance(response, Exception) else response.raw.tell())  # as it was sent
        if isinstance(response, requests.RequestException):
            raise replies.connection_failure(response)
        if isinstance(response, Exception):
            raise response
        return replies.decode(response, str(params["action"]))


@contextmanager
def _using(session: Any, cookies: CookieJar) -> Iterator[None]:
    """Or else all connections would share one login, with each other and with a program's own use of pywikibot."""
    others, session.cookies = session.cookies, cookies
    try:
        yield
    finally:
        session.cookies = others


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, list | tuple | set):
        return "|".join(map(str, value))
    return "" if value is True else str(value)
