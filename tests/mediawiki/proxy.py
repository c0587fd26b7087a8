"""Stands in front of the wiki, to record API requests and to make them fail."""

import http.client
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

Fault = Literal["maxlag", "readonly", "ratelimited", "401", "429", "503", "bad token", "lost request", "lost reply"]


@dataclass
class Request:
    params: dict[str, str]
    headers: dict[str, str]
    """With names in lower case. A hook may change them."""
    reply_bytes: int = 0
    """As sent, which is compressed."""
    uncompressed_bytes: int = 0

    @property
    def action(self) -> str:
        return self.params.get("action", "")


@dataclass
class Rule:
    """What to do to the next `times` requests that match, once `skip` of them have passed."""

    matches: Callable[[Request], bool]
    times: float = 1
    skip: int = 0
    fault: Fault | None = None
    retry_after: str = "0"
    before: Callable[[Request], object] | None = None
    after: Callable[[Request], object] | None = None

    def takes(self, request: Request) -> bool:
        if not self.matches(request):
            return False
        self.skip -= 1
        return -self.times <= self.skip < 0


class Proxy(ThreadingHTTPServer):
    def __init__(self, wiki_port: int, wiki: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.wiki_port = wiki_port
        self.wiki = wiki
        self.requests: list[Request] = []
        self.rules: list[Rule] = []
        self._lock = threading.Lock()

    def rules_for(self, request: Request) -> list[Rule]:
        with self._lock:
            self.requests.append(request)
            return [rule for rule in self.rules if rule.takes(request)]


class _Handler(BaseHTTPRequestHandler):
    server: Proxy

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        form = body.decode() if "urlencoded" in headers.get("content-type", "") else ""
        request = Request(dict(parse_qsl(f"{url.query}&{form}", keep_blank_values=True)), headers)
        rules = self.server.rules_for(request) if url.path.endswith("/api.php") else []
        with suppress(ConnectionError):  # a hook may have killed the client
            self._answer(request, body, rules)

    do_POST = do_GET

    def _answer(self, request: Request, body: bytes, rules: list[Rule]) -> None:
        fault, retry_after = next(((rule.fault, rule.retry_after) for rule in rules if rule.fault), ("", ""))
        for hook in filter(None, (rule.before for rule in rules)):
            hook(request)
        if fault in ("401", "429", "503"):
            self._send(int(fault), [("Retry-After", retry_after)], b"<html>Not now</html>")
        elif fault == "bad token":
            self._send(401, [("WWW-Authenticate", 'Bearer realm="wiki", error="invalid_token"')], b"Jwt is expired")
        elif fault != "lost request":
            wiki = http.client.HTTPConnection("127.0.0.1", self.server.wiki_port)
            wiki.request(
                self.command, self.path, body, request.headers | {"x-wiki": self.server.wiki, "x-fault": fault}
            )
            with wiki.getresponse() as reply:
                content = reply.read()
            request.reply_bytes = request.uncompressed_bytes = len(content)
            if reply.getheader("content-encoding") == "gzip":
                request.uncompressed_bytes = int.from_bytes(content[-4:], "little")  # gzip ends with it
            for hook in filter(None, (rule.after for rule in rules)):
                hook(request)
            if fault != "lost reply":
                headers = [(name, retry_after if name == "Retry-After" else was) for name, was in reply.getheaders()]
                self._send(reply.status, headers, content)

    def _send(self, status: int, headers: list[tuple[str, str]], content: bytes) -> None:
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
