"""Logging in and retrying: every request to the wiki goes through here."""

import logging
import math
import time
from collections.abc import Mapping

from bot.wiki.adapter import Connection
from bot.wiki.address import locate
from bot.wiki.credentials import HOW_TO_LOG_IN, Credentials, find_credentials
from bot.wiki.replies import ApiError, Json, LostReplyError, PassingError, UnreachableError
from config.errors import RefusedError, SettingsError, TemporaryError
from config.settings import ConnectionSettings
from config.wikimedia import is_wikimedia, user_agent

log = logging.getLogger(__name__)

LONGEST_WAIT = 300
MOST_LAG_FOR_EDITS, MOST_LAG_FOR_READS = 5, 30
WIKIMEDIA_REQUESTS_A_MINUTE = 180  # the limit is 200
LOST_SESSION = {"assertuserfailed", "assertnameduserfailed", "badtoken", "notloggedin", "readapidenied"}


class Pace:
    """Keeps requests apart in time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last = -math.inf

    def wait(self) -> None:
        if (remaining := self._last + self._seconds - time.monotonic()) > 0:
            time.sleep(remaining)

    def mark(self) -> None:
        self._last = time.monotonic()


class Session:
    def __init__(self, settings: ConnectionSettings) -> None:
        self.username = ""
        self.uses_oauth = False
        self.address = locate(settings.wiki)
        self._settings = settings
        self._connection = Connection(self.address.api_url, user_agent(settings.contact, self.address.api_url))
        self._pace = Pace(60 / WIKIMEDIA_REQUESTS_A_MINUTE if is_wikimedia(self.address.api_url) else 0)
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
        if not credentials.complete:
            raise SettingsError(f"no login is set for {self.address.host}: {HOW_TO_LOG_IN}")
        if self.address.api_url.startswith("http:") and not self.address.is_local:
            log.warning("Logging in to %s without encryption", self.address.host)
        self._connection.start_afresh(credentials.http_auth)
        self._edit_token, self._warned = "", False
        if not credentials.uses_oauth:
            self._send_password(credentials)
        user = self._send({"action": "query", "meta": "userinfo"})["query"]["userinfo"]
        if user.get("anon"):
            raise RefusedError(f"{self.address.host} did not accept the login: does it offer that way to log in?")
        if credentials.uses_oauth and credentials.username not in ("", user["name"]):
            raise RefusedError(f"the OAuth values belong to {user['name']}, not to {credentials.username}")
        self.username, self.uses_oauth = user["name"], credentials.uses_oauth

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
            self._pace.wait()
            self._pace.mark()
            try:
                reply = self._connection.send(params)
            except PassingError as error:
                if params["action"] == "edit" and isinstance(error, LostReplyError):
                    raise
                self._back_off(error, attempt)
                attempt += 1
            else:
                self._reached = True
                return reply

    def _back_off(self, error: PassingError, attempt: int) -> None:
        problem = f"{self.address.host}: {error}"
        if isinstance(error, UnreachableError) and not self._reached:
            raise TemporaryError(f"{problem}. Check the wiki's name and the network.")
        if error.retry_after > LONGEST_WAIT:
            raise TemporaryError(f"{problem}. Try again in {error.retry_after:,.0f} seconds.")
        if attempt == self._settings.retries:
            raise TemporaryError(f"{problem}. Try again later.")
        seconds = max(min(self._settings.retry_seconds * 2**attempt, LONGEST_WAIT), error.retry_after)
        log.warning("%s. Waiting %.0f s.", problem, seconds)
        time.sleep(seconds)
