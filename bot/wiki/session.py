"""Logging in and retrying: every request to the wiki goes through here."""

import logging
import math
import time
from collections.abc import Mapping

from bot.wiki.adapter import Connection
from bot.wiki.address import locate
from bot.wiki.budget import Budget, Limits
from bot.wiki.credentials import HOW_TO_LOG_IN, Credentials, find_credentials, gate_headers, stored_gate_headers
from bot.wiki.replies import (
    ApiError,
    GateError,
    InsecureError,
    Json,
    LostReplyError,
    NotAnApiError,
    PassingError,
    UnreachableError,
)
from config.errors import RefusedError, SettingsError, TemporaryError
from config.settings import ConnectionSettings, LiveSettings, on_toolforge
from config.wikimedia import is_wikimedia, user_agent

log = logging.getLogger(__name__)

LONGEST_WAIT = 300
MOST_LAG_FOR_EDITS, MOST_LAG_FOR_READS = 5, 30
WIKIMEDIA_REQUESTS_A_MINUTE = 180  # the limit is 200
SLOW_SECONDS, SECONDS_AFTER_SLOW = 1, 5  # Wikimedia's robot policy, which exempts Toolforge
LOST_SESSION = {"assertuserfailed", "assertnameduserfailed", "badtoken", "notloggedin", "readapidenied"}


class Pace:
    """Keeps requests apart in time."""

    def __init__(self) -> None:
        self._next = -math.inf

    def wait(self) -> None:
        if (remaining := self._next - time.monotonic()) > 0:
            time.sleep(remaining)

    def hold(self, seconds: float) -> None:
        self._next = time.monotonic() + seconds


class Session:
    def __init__(self, settings: ConnectionSettings, beside: "Session | None" = None) -> None:
        """It shares the budget and the pace of the one `beside` it, and nothing else."""
        self.budget: Budget = beside.budget if beside else Budget()
        if isinstance(settings, LiveSettings):
            self.budget.limits = Limits(settings.max_requests, settings.max_megabytes, settings.max_minutes)
        self.username = ""
        self.uses_oauth = False
        self.address = locate(settings.wiki)
        self._settings = settings
        url = self.address.api_url
        self._connection = Connection(url, user_agent(settings.contact, url), gate_headers(settings), self.budget)
        self._pace: Pace = beside._pace if beside else Pace()
        self._reached = False
        self._warned = False
        self._edit_token = ""

    def call(self, params: Mapping[str, object]) -> Json:
        """Logs in again if the session was lost, and for the first time if the wiki is private."""
        if self._warned and params["action"] == "edit":
            self.log_in()
        try:
            return self._send_as_user(params)
        except ApiError as error:
            if error.code not in LOST_SESSION:
                raise
            if not self.username and not find_credentials(self._settings).complete:
                raise RefusedError(f"{self.address.host} cannot be read without a login: {HOW_TO_LOG_IN}") from None
        self.log_in()
        return self._send_as_user(params)

    def log_in(self) -> None:
        credentials = find_credentials(self._settings)
        if credentials.login_name and not credentials.complete:
            raise SettingsError(f"no password is set for {credentials.login_name}: {HOW_TO_LOG_IN}")
        if not credentials.complete:
            raise SettingsError(f"no login is set for {self.address.host}: {HOW_TO_LOG_IN}")
        if self.address.api_url.startswith("http:") and not self.address.is_local:
            log.warning("Logging in to %s without encryption", self.address.host)
        if credentials.uses_oauth and "authorization" in self._connection.gate_headers:
            raise SettingsError("OAuth and this wiki's gate both need the Authorization header: use a bot password")
        self._connection.start_afresh(credentials.http_auth if credentials.uses_oauth else (), credentials.oauth2_token)
        self._edit_token, self._warned = "", False
        if not credentials.uses_oauth:
            self._send_password(credentials)
        reply = self._send({"action": "query", "meta": "userinfo|tokens"})["query"]
        user = reply["userinfo"]
        if user.get("anon"):
            raise RefusedError(f"{self.address.host} did not accept the login: does it offer that way to log in?")
        if credentials.uses_oauth and credentials.username not in ("", user["name"]):
            raise RefusedError(f"the OAuth values belong to {user['name']}, not to {credentials.username}")
        self.username, self.uses_oauth = user["name"], credentials.uses_oauth
        self._edit_token = reply.get("tokens", {}).get("csrftoken", "")

    def is_private(self) -> bool:
        """Whether the wiki, or a gate before it, turns away a reader who has no login."""
        url = self.address.api_url
        stranger = Connection(url, user_agent(self._settings.contact, url), {}, self.budget)
        try:
            self._send_in_turn(stranger, {"action": "query", "meta": "siteinfo"})
        except (GateError, NotAnApiError):  # the second is a gate's sign-in page
            return not is_wikimedia(url)
        except ApiError as error:
            return error.code == "readapidenied"
        return False

    def forget_warnings(self) -> bool:
        """An abuse filter warns a session once and passes its next edit, so the next edit gets a new session.

        False with OAuth, where the wiki ties the session to the token.
        """
        self._warned = not find_credentials(self._settings).uses_oauth
        return self._warned

    def _send_password(self, credentials: Credentials) -> None:
        # Unlike clientlogin, this action never asks for a second factor or a captcha.
        login = {"action": "login", "lgname": credentials.login_name, "lgpassword": credentials.password}
        result = self._send(login | {"lgtoken": self._token("login")})["login"]
        if result["result"] != "Success":
            reason = " ".join(str(result.get("reason", result["result"])).split())
            hint = "" if "@" in credentials.login_name else " The name for a bot password has the form User@appid."
            raise RefusedError(f"cannot log in to {self.address.host} as {credentials.login_name}: {reason}{hint}")

    def _token(self, kind: str) -> str:
        reply = self._send({"action": "query", "meta": "tokens", "type": kind})
        return str(reply["query"]["tokens"][f"{kind}token"])

    def _send_as_user(self, params: Mapping[str, object]) -> Json:
        params = {**params, "assertuser": self.username or None}
        if params["action"] == "edit":
            self._edit_token = self._edit_token or self._token("csrf")
            return self._send(params | {"token": self._edit_token, "maxlag": MOST_LAG_FOR_EDITS})
        return self._send(params if "meta" in params else params | {"maxlag": MOST_LAG_FOR_READS})

    def _send(self, params: Mapping[str, object]) -> Json:
        """The one retry loop. Raises LostReplyError only for an edit, which is not resent once it may have arrived."""
        attempt = 0
        while True:
            try:
                reply = self._send_in_turn(self._connection, params)
            except GateError:
                # user-config.py is a program, so it is not run before a gate has asked for what it may hold.
                stored = stored_gate_headers(self._settings)
                if not stored or "authorization" in self._connection.gate_headers:
                    raise
                self._connection.gate_headers |= stored
            except PassingError as error:
                if params["action"] == "edit" and isinstance(error, LostReplyError):
                    raise
                self._back_off(error, attempt)
                attempt += 1
            else:
                self._reached = True
                return reply

    def _send_in_turn(self, connection: Connection, params: Mapping[str, object]) -> Json:
        self.budget.check()
        self._pace.wait()
        started = time.monotonic()
        try:
            return connection.send(params)
        finally:
            if is_wikimedia(self.address.api_url):
                took = time.monotonic() - started
                slow = took > SLOW_SECONDS and not on_toolforge()
                self._pace.hold(SECONDS_AFTER_SLOW if slow else 60 / WIKIMEDIA_REQUESTS_A_MINUTE - took)

    def _back_off(self, error: PassingError, attempt: int) -> None:
        problem = f"{self.address.host}: {error}"
        if isinstance(error, UnreachableError) and not self._reached:
            raise TemporaryError(f"{problem}. Check the wiki's name and the network.")
        if isinstance(error, InsecureError) and not self._reached and not is_wikimedia(self.address.api_url):
            raise SettingsError(
                f"{problem}. If its certificate is valid but your own, name that file in REQUESTS_CA_BUNDLE. "
                "If it has none, begin the URL with http://"
            )
        if error.retry_after > LONGEST_WAIT:
            raise TemporaryError(f"{problem}. Try again in {error.retry_after:,.0f} seconds.")
        if attempt == self._settings.retries:
            raise TemporaryError(f"{problem}. Try again later.")
        seconds = max(min(self._settings.retry_seconds * 2**attempt, LONGEST_WAIT), error.retry_after)
        log.warning("%s. Waiting %.0f s.", problem, seconds)
        time.sleep(seconds)
