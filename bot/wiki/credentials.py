"""Who the bot logs in as: from the settings, or else from pywikibot's user-config.py."""

import copy
import os
import re
import runpy
import stat
import traceback
from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.wiki.adapter import pywikibot
from bot.wiki.address import Address, locate
from config.errors import SettingsError
from config.settings import ConnectionSettings, LenderSettings
from config.wikimedia import is_wikimedia

HOW_TO_LOG_IN = (
    "set DESIRELINES_USERNAME and DESIRELINES_PASSWORD to a bot password, "
    "or DESIRELINES_OAUTH2_TOKEN, or the four DESIRELINES_OAUTH_ variables, or give this wiki a login in user-config.py"
)
HEADER = re.compile(r"([\w-]+) *: *([!-~][ -~]*)", re.ASCII)
OAUTH_SETTINGS = ("oauth_consumer_token", "oauth_consumer_secret", "oauth_access_token", "oauth_access_secret")


@dataclass(frozen=True)
class Credentials:
    login_name: str = ""
    """With a bot password, User@appid. OAuth needs none."""
    password: str = field(default="", repr=False)
    http_auth: tuple[str, ...] = field(default=(), repr=False)
    """As in pywikibot's `authenticate`: the four OAuth 1.0a values, or a web server's name and password."""
    oauth2_token: str = field(default="", repr=False)

    @property
    def username(self) -> str:
        name = " ".join(self.login_name.partition("@")[0].replace("_", " ").split())
        return name[:1].upper() + name[1:]

    @property
    def uses_oauth(self) -> bool:
        return len(self.http_auth) == len(OAUTH_SETTINGS) or bool(self.oauth2_token)

    @property
    def complete(self) -> bool:
        return self.uses_oauth or bool(self.login_name and self.password)


def configured_username(settings: ConnectionSettings) -> str:
    """The bot's name as far as it can be told without logging in, or an empty string."""
    if settings.username:
        return Credentials(settings.username).username
    return _stored_credentials(settings).username


def find_credentials(settings: ConnectionSettings) -> Credentials:
    """Whatever is configured, which may be nothing."""
    name = (settings.username or "").strip()
    if settings.oauth2_token:
        token = settings.oauth2_token.get_secret_value().strip().removeprefix("Bearer ")
        if not re.fullmatch("[!-~]+", token):
            raise SettingsError("oauth2_token has spaces or line breaks in it: copy the access token again")
        return Credentials(name, oauth2_token=token)
    oauth = {setting: getattr(settings, setting) for setting in OAUTH_SETTINGS}
    if any(oauth.values()):
        if missing := [f"DESIRELINES_{setting.upper()}" for setting, secret in oauth.items() if not secret]:
            raise SettingsError(f"OAuth also needs {', '.join(missing)}")
        return Credentials(name, http_auth=tuple(secret.get_secret_value().strip() for secret in oauth.values()))
    if not settings.password:
        return _stored_credentials(settings)
    if not name:
        raise SettingsError("there is a password but no name: set DESIRELINES_USERNAME, in the form User@appid")
    return Credentials(name, settings.password.get_secret_value().strip("\r\n"))


def gate_headers(settings: ConnectionSettings) -> dict[str, str]:
    """What lets a request through to a wiki behind a gate, with the names in lower case. Wikimedia has no gate."""
    headers = {}
    for number, secret in enumerate(settings.headers, 1):
        if not (header := HEADER.fullmatch(secret.get_secret_value().strip())):
            raise SettingsError(f'headers: number {number} does not read "Name: value", in ASCII and on one line')
        headers[header[1].lower()] = header[2]
    if settings.basic_auth:
        if ":" not in (login := settings.basic_auth.get_secret_value().strip("\r\n")):
            raise SettingsError("basic_auth must read name:password")
        headers |= _basic(login)
    return {} if is_wikimedia(locate(settings.wiki).api_url) else headers


def stored_gate_headers(settings: ConnectionSettings) -> dict[str, str]:
    """The same from `authenticate` in user-config.py."""
    stored = _stored_credentials(settings)
    return _basic(":".join(stored.http_auth)) if stored.http_auth and not stored.uses_oauth else {}


def _basic(login: str) -> dict[str, str]:
    return {"authorization": f"Basic {b64encode(login.encode()).decode()}"}


def _stored_credentials(settings: ConnectionSettings) -> Credentials:
    """The login that pywikibot's own scripts would use for this wiki. It may be for any, so no lender gets it."""
    address, username = locate(settings.wiki), settings.username
    folders = [os.environ.get("PYWIKIBOT_DIR", "."), ".", os.path.expanduser("~/.pywikibot")]  # noqa: PTH111 - a job may have no home
    path = next((path for folder in folders if (path := Path(folder, "user-config.py")).is_file()), None)
    if path is None or isinstance(settings, LenderSettings):
        return Credentials(username or "")
    stored = _run_user_config(path)
    family, code, stored_name = _entry_for(address, stored["usernames"])
    name = username or stored_name

    pywikibot().config.authenticate = stored["authenticate"]
    http_auth = tuple(pywikibot().comms.http.get_authentication(address.api_url) or ())
    if http_auth:
        _keep_private(path)
    if not name or not stored["password_file"]:
        return Credentials(name, http_auth=http_auth)
    pywikibot().config.password_file = passwords = path.parent.absolute() / stored["password_file"]
    wikis = pywikibot().family.AutoFamily(family, address.api_url)
    wikis.langs = {code: address.host}
    try:
        _keep_private(passwords)
        login = pywikibot().login.LoginManager(site=pywikibot().site.BaseSite(code, wikis), user=name)
    except (OSError, ValueError) as error:
        raise SettingsError(f"{passwords}: {getattr(error, 'strerror', None) or error}") from None
    return Credentials(login.login_name, login.password or "", http_auth)


def _run_user_config(path: Path) -> dict[str, Any]:
    """Only the login is taken from it. Its throttles and other options don't apply."""
    status = path.stat()
    if os.name == "posix" and (status.st_uid not in (os.getuid(), 0) or status.st_mode & stat.S_IWOTH):
        raise SettingsError(f"{path} is run as a program, so it must be yours and not writable by others")
    config = pywikibot().config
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
    general = usernames.get("*", {})
    for family in sorted(usernames.keys() & pywikibot().config.family_files.keys()):
        try:
            hosts = pywikibot().family.Family.load(family).langs
        except pywikibot().exceptions.UnknownFamilyError:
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
