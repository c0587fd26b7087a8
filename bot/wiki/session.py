"""Logging in and retrying: every request to the wiki goes through here."""

import logging
import time
from collections.abc import Mapping
from typing import Protocol

from bot.wiki.address import Address
from bot.wiki.credentials import HOW_TO_LOG_IN, Credentials
from bot.wiki.pacing import Pace
from bot.wiki.replies import ApiError, Json, LostReplyError, PassingError, UnreachableError
from config.errors import RefusedError, SettingsError, TemporaryError
from config.settings import ConnectionSettings
from config.wikimedia import is_wikimedia

log = logging.getLogger(__name__)

LONGEST_WAIT = 300
WIKIMEDIA_REQUESTS_A_MINUTE = 180  # the limit is 200
LOST_SESSION = {"assertuserfailed", "assertnameduserfailed", "badtoken", "notloggedin", "readapidenied"}


class Transport(Protocol):
    def credentials(self) -> Credentials:
        """Whatever is configured, which may be nothing."""

    def start_afresh(self, credentials: Credentials) -> None:
        """Drops the cookies, and signs requests from now on if the credentials say so."""

    def send(self, params: Mapping[str, object]) -> Json:
        """One request, once. Raises the errors of `bot.wiki.replies`."""


class Session:
    def __init__(self, transport: Transport, address: Address, settings: ConnectionSettings) -> None:
        self.username = ""
        self._transport = transport
        self._address = address
        self._settings = settings
        self._pace = Pace(60 / WIKIMEDIA_REQUESTS_A_MINUTE if is_wikimedia(address.api_url) else 0)
        self._reached = False
        self._edit_token = ""

    def call(self, params: Mapping[str, object], *, write: bool = False) -> Json:
        """Logs in again if the session was lost, and for the first time if the wiki is private."""
        try:
            return self._call_as_user(params, write)
        except ApiError as error:
            if error.code not in LOST_SESSION:
                raise
            if not self.username and not self._transport.credentials().complete:
                raise RefusedError(f"{self._address.host} cannot be read without a login: {HOW_TO_LOG_IN}") from None
        self.log_in()
        return self._call_as_user(params, write)

    def log_in(self) -> None:
        credentials = self._transport.credentials()
        if not credentials.complete:
            raise SettingsError(f"no login is set for {self._address.host}: {HOW_TO_LOG_IN}")
        if self._address.api_url.startswith("http:") and not self._address.is_local:
            log.warning("Logging in to %s without encryption", self._address.host)
        self._transport.start_afresh(credentials)
        self._edit_token = ""
        if not credentials.uses_oauth:
            self._send_password(credentials)
        user = self._repeat({"action": "query", "meta": "userinfo"})["query"]["userinfo"]
        if user.get("anon"):
            raise RefusedError(f"{self._address.host} did not accept the login: does it offer that way to log in?")
        if credentials.uses_oauth and credentials.username not in ("", user["name"]):
            raise RefusedError(f"the OAuth values belong to {user['name']}, not to {credentials.username}")
        self.username = user["name"]

    def _send_password(self, credentials: Credentials) -> None:
        # Unlike clientlogin, this action never asks for a second factor or a captcha.
        login = {"action": "login", "lgname": credentials.login_name, "lgpassword": credentials.password}
        result = self._repeat(login | {"lgtoken": self._token("login")})["login"]
        if result["result"] != "Success":
            reason = " ".join(str(result.get("reason", result["result"])).split())
            hint = "" if "@" in credentials.login_name else " The name for a bot password has the form User@appid."
            raise RefusedError(f"cannot log in to {self._address.host} as {credentials.login_name}: {reason}{hint}")

    def _token(self, kind: str) -> str:
        reply = self._repeat({"action": "query", "meta": "tokens", "type": kind})
        return str(reply["query"]["tokens"][f"{kind}token"])

    def _call_as_user(self, params: Mapping[str, object], write: bool) -> Json:
        params = {**params, "assertuser": self.username or None}
        if write:
            self._edit_token = self._edit_token or self._token("csrf")
            params["token"] = self._edit_token
        return self._repeat(params, write=write)

    def _repeat(self, params: Mapping[str, object], *, write: bool = False) -> Json:
        """Raises LostReplyError only for a write, which is never sent again once it may have arrived."""
        attempt = 0
        while True:
            try:
                return self._send(params)
            except PassingError as error:
                if write and isinstance(error, LostReplyError):
                    raise
                self._back_off(error, attempt)
                attempt += 1

    def _send(self, params: Mapping[str, object]) -> Json:
        self._pace.wait()
        self._pace.mark()
        reply = self._transport.send(params)
        self._reached = True
        return reply

    def _back_off(self, error: PassingError, attempt: int) -> None:
        problem = f"{self._address.host}: {error}"
        if isinstance(error, UnreachableError) and not self._reached:
            raise TemporaryError(f"{problem}. Check the wiki's name and the network.")
        if error.retry_after > LONGEST_WAIT:
            raise TemporaryError(f"{problem}. Try again in {error.retry_after:,.0f} seconds.")
        if attempt == self._settings.retries:
            raise TemporaryError(f"{problem}. Try again later.")
        seconds = max(min(self._settings.retry_seconds * 2**attempt, LONGEST_WAIT), error.retry_after)
        log.warning("%s. Waiting %.0f s.", problem, seconds)
        time.sleep(seconds)
