"""Tells the API's answers from the many ways in which a request fails."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import requests
from urllib3 import Retry
from urllib3.exceptions import ConnectTimeoutError, InvalidHeader

from config.errors import RefusedError, SettingsError, TemporaryError
from config.wikimedia import is_wikimedia

Json = dict[str, Any]

BUSY_CODES = {"maxlag", "readonly", "ratelimited", "actionthrottledtext", "cirrussearch-too-busy-error"}
GATE_ADVICE = "If the wiki is behind a gate, set or correct DESIRELINES_BASIC_AUTH or DESIRELINES_HEADERS"


class ApiError(RefusedError):
    """The wiki understood the request and refused it."""

    def __init__(self, details: Mapping[str, Any]) -> None:
        self.details = details
        self.code = str(details.get("code", ""))
        self.info = " ".join(str(details.get("info", "")).split())
        super().__init__(f"the wiki refused a request: {self.info} ({self.code})")


class PassingError(TemporaryError):
    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class BusyError(PassingError):
    """The request had no effect, so it is safe to repeat."""


class UnreachableError(BusyError):
    """No connection could be made."""


class LostReplyError(PassingError):
    """The request may have had its effect."""


class InsecureError(LostReplyError):
    """The certificate is not trusted, or the encryption broke down."""


class GateError(RefusedError):
    """A web server in front of the wiki refused the request."""


class NotAnApiError(SettingsError):
    """Something other than a wiki's API answered."""


def connection_failure(error: requests.RequestException) -> PassingError:
    """Leaves out the error's own text, which may quote the request."""
    if isinstance(error, requests.exceptions.SSLError):
        return InsecureError("the secure connection failed")
    # A refused connection and an unknown host are kinds of ConnectTimeoutError too.
    if any(isinstance(getattr(cause, "reason", None), ConnectTimeoutError) for cause in error.args):
        return UnreachableError("no connection could be made")
    return LostReplyError(f"no reply came ({type(error).__name__})")


def decode(response: requests.Response, action: str) -> Json:
    """The answer, or the error that says why there is none."""
    _check_status(response)
    try:
        reply = response.json()
    except requests.JSONDecodeError:
        if "json" in response.headers.get("content-type", ""):
            raise LostReplyError("the reply was cut off") from None
        reply = None
    if isinstance(reply, dict) and reply.keys() & {action, "batchcomplete", "continue"}:
        return reply
    if not isinstance(reply, dict) or not isinstance(reply.get("error"), dict):
        raise NotAnApiError(f"{_url(response)} does not answer as a MediaWiki API does (HTTP {response.status_code})")
    error = ApiError(reply["error"])
    if error.code in BUSY_CODES or "Nonce already used" in error.info:
        raise BusyError(f"{error.info} ({error.code})", _retry_after(response))
    if error.code.startswith("internal_api_error"):
        raise LostReplyError(f"the wiki failed ({error.code})")
    raise error


def _check_status(response: requests.Response) -> None:
    status = response.status_code
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise BusyError("too many requests (HTTP 429)", _retry_after(response))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise LostReplyError(f"the server failed (HTTP {status})", _retry_after(response))
    # Wikimedia's gateway checks a token before MediaWiki sees it.
    if status == HTTPStatus.UNAUTHORIZED and "invalid_token" in response.headers.get("www-authenticate", ""):
        raise RefusedError(
            f"{_url(response)} does not accept the access token, which is mistyped, expired or revoked: "
            "make a new one, and put it in DESIRELINES_OAUTH2_TOKEN, or in DESIRELINES_HEADERS if it is a gate's"
        )
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) and "mediawiki-api-error" not in response.headers:
        advice = "Wikimedia may have barred your address" if is_wikimedia(response.url) else GATE_ADVICE
        raise GateError(f"{_url(response)} refuses this client (HTTP {status}). {advice}")
    if response.is_redirect:
        # Following it would drop a form, or hand a password to another host.
        moved = response.headers["location"].partition("?")[0]
        raise NotAnApiError(f"{_url(response)} redirects to {moved}: give the wiki's own api.php. {GATE_ADVICE}")


def _url(response: requests.Response) -> str:
    return response.url.partition("?")[0]


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("retry-after", ""))
    except InvalidHeader:
        return 0
