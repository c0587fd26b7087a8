"""Connects to a wiki through pywikibot, which no other module imports.

pywikibot carries and signs the requests, and reads the operator's stored login. Its own recovery is switched off,
because it prompts, waits for many minutes, and sends an edit again after a lost reply: `bot.wiki.session` recovers
instead. Nothing is written to disk, not even cookies.
"""

import copy
import logging
import os
import runpy
import stat
import sys
import traceback
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any

import requests

from bot.wiki import replies
from bot.wiki.address import Address, locate
from bot.wiki.client import Wiki
from bot.wiki.credentials import Credentials, credentials_in
from bot.wiki.session import Session
from config.errors import SettingsError
from config.settings import ConnectionSettings
from config.wikimedia import user_agent

TIMEOUT_SECONDS = (10, 120)  # to connect, and to reply: saving a long page is slow


def connect(settings: ConnectionSettings, *, login: bool) -> Wiki:
    address = locate(settings.wiki)
    session = Session(PywikibotTransport(address, settings), address, settings)
    if login:
        session.log_in()
    return Wiki(session, address, settings.edit_seconds)


def configured_username(settings: ConnectionSettings) -> str:
    """The bot's name as far as it can be told without logging in, or an empty string."""
    if settings.username:
        return Credentials(settings.username).username
    return _stored_credentials(locate(settings.wiki), None).username


class PywikibotTransport:
    def __init__(self, address: Address, settings: ConnectionSettings) -> None:
        self._address = address
        self._settings = settings
        self._headers = {"user-agent": f"{user_agent(settings.contact, address.api_url)} {_library_agent()}"}
        self._auth: tuple[str, ...] | None = None
        self._cookies = CookieJar()
        self._site = _site(address, "wiki", "wiki")

    def credentials(self) -> Credentials:
        return credentials_in(self._settings) or _stored_credentials(self._address, self._settings.username)

    def start_afresh(self, credentials: Credentials) -> None:
        self._cookies.clear()
        self._auth = credentials.http_auth or None

    def send(self, params: Mapping[str, object]) -> replies.Json:
        request = _pywikibot().data.api.Request(
            self._site,
            parameters={"formatversion": 2, **params},
            throttle=False,
            use_get=params["action"] == "query" and not self._auth,
        )
        # These two steps raise on any failure, so that pywikibot's loop never sees one to recover from.
        request._http_request = self._fetch
        request._json_loads = partial(replies.decode, action=str(params["action"]))
        reply: replies.Json = request.submit()
        return reply

    def _fetch(self, use_get: bool, uri: str, body: str | None, headers: dict[str, str], _: str) -> tuple[Any, bool]:
        http = _pywikibot().comms.http
        http.session.cookies = self._cookies  # or else all connections would share one login
        response = http.fetch(
            self._site.base_url(uri),
            method="GET" if use_get else "POST",
            data=body,
            headers=headers | self._headers,
            auth=self._auth,
            allow_redirects=False,
            default_error_handling=False,
        )
        if isinstance(response, requests.RequestException):
            raise replies.connection_failure(response)
        if isinstance(response, Exception):
            raise response
        return response, use_get


@cache
def _pywikibot() -> Any:
    # On import it takes options from the command line, and runs any user-config.py in the folder that they name.
    arguments, sys.argv = sys.argv, [sys.argv[0], f"-dir:{Path(__file__).parent}"]
    os.environ["PYWIKIBOT_NO_USER_CONFIG"] = "2"
    try:
        import pywikibot
    finally:
        sys.argv = arguments
    logging.getLogger("pywiki").disabled = True  # it logs whole requests, passwords included
    pywikibot.config.socket_timeout = TIMEOUT_SECONDS
    return pywikibot


def _library_agent() -> str:
    return " ".join(_pywikibot().comms.http.USER_AGENT_PRODUCTS[part] for part in ("pwb", "http_backend"))


def _site(address: Address, family: str, code: str) -> Any:
    """A site that makes no request of its own accord."""
    pywikibot = _pywikibot()

    class QuietSite(pywikibot.site.APISite):  # type: ignore[misc, name-defined]
        userinfo: Mapping[str, str] = {"name": ""}  # the wiki itself checks who edits

        def login(self, **_: object) -> None:
            pass

        def has_extension(self, _: str) -> bool:
            return False

    wikis = pywikibot.family.AutoFamily(family, address.api_url)
    wikis.langs = {code: address.host}
    return QuietSite(code, wikis)


def _stored_credentials(address: Address, username: str | None) -> Credentials:
    """The login that pywikibot's own scripts would use for this wiki."""
    folders = [os.environ.get("PYWIKIBOT_DIR", "."), ".", os.path.expanduser("~/.pywikibot")]  # noqa: PTH111 - a job may have no home
    path = next((path for folder in folders if (path := Path(folder, "user-config.py")).is_file()), None)
    if path is None:
        return Credentials(username or "")
    stored = _run_user_config(path)
    family, code, stored_name = _entry_for(address, stored["usernames"])
    name = username or stored_name

    pywikibot = _pywikibot()
    pywikibot.config.authenticate = stored["authenticate"]
    http_auth = tuple(pywikibot.comms.http.get_authentication(address.api_url) or ())
    if http_auth:
        _keep_private(path)
    if not name or not stored["password_file"]:
        return Credentials(name, http_auth=http_auth)
    pywikibot.config.password_file = passwords = path.parent.absolute() / stored["password_file"]
    try:
        _keep_private(passwords)
        login = pywikibot.login.LoginManager(site=_site(address, family, code), user=name)
    except (OSError, ValueError) as error:
        raise SettingsError(f"{passwords}: {getattr(error, 'strerror', None) or error}") from None
    return Credentials(login.login_name, login.password or "", http_auth)


def _run_user_config(path: Path) -> dict[str, Any]:
    """Only the login is taken from it. Its throttles and other options don't apply."""
    status = path.stat()
    if os.name == "posix" and (status.st_uid not in (os.getuid(), 0) or status.st_mode & stat.S_IWOTH):
        raise SettingsError(f"{path} is run as a program, so it must be yours and not writable by others")
    config = _pywikibot().config
    defaults = {
        name: copy.copy(value) if isinstance(value, dict | list) else value for name, value in vars(config).items()
    }
    login: dict[str, Any] = {"usernames": defaultdict(dict), "authenticate": {}, "password_file": None}
    try:
        stored = runpy.run_path(str(path), defaults | login | {"family_files": config.family_files})
    except Exception as error:  # noqa: BLE001 - the error's own text may quote a secret
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", "?")
        raise SettingsError(f"{path}, line {line}: {type(error).__name__}") from None
    if stored["simulate"]:
        raise SettingsError(f"{path} sets `simulate`: remove it, and use --dry-run for a run that saves nothing")
    return stored


def _entry_for(address: Address, usernames: Mapping[str, Mapping[str, str]]) -> tuple[str, str, str]:
    """The family, code and name. Another wiki's entry is never used: that would give its password away."""
    pywikibot = _pywikibot()
    general = usernames.get("*", {})
    for family in sorted(usernames.keys() & pywikibot.config.family_files.keys()):
        try:
            hosts = pywikibot.family.Family.load(family).langs
        except pywikibot.exceptions.UnknownFamilyError:
            raise SettingsError(f"user-config.py: the family {family} cannot be loaded") from None
        names = {**general, **usernames[family]}
        for code, host in hosts.items():
            if host == address.host and (name := names.get(code) or names.get("*")):
                return family, code, name
    return "wiki", "wiki", general.get("*", "")


def _keep_private(path: Path) -> None:
    if os.name == "posix" and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        try:
            path.chmod(stat.S_IRUSR | stat.S_IWUSR)
        except OSError:
            raise SettingsError(f"{path} holds a secret that others can read: run chmod 600 on it") from None
