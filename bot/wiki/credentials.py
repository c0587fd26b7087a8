"""Who the bot logs in as."""

from dataclasses import dataclass, field

from config.errors import SettingsError
from config.settings import ConnectionSettings

HOW_TO_LOG_IN = (
    "set DESIRELINES_USERNAME and DESIRELINES_PASSWORD to a bot password, "
    "or the four DESIRELINES_OAUTH_ variables, or give this wiki a login in user-config.py"
)
OAUTH_SETTINGS = ("oauth_consumer_token", "oauth_consumer_secret", "oauth_access_token", "oauth_access_secret")


@dataclass(frozen=True)
class Credentials:
    login_name: str = ""
    """With a bot password, User@appid. OAuth needs none."""
    password: str = field(default="", repr=False)
    http_auth: tuple[str, ...] = field(default=(), repr=False)
    """As in pywikibot's `authenticate`: the four OAuth values, or a web server's name and password."""

    @property
    def username(self) -> str:
        name = " ".join(self.login_name.partition("@")[0].replace("_", " ").split())
        return name[:1].upper() + name[1:]

    @property
    def uses_oauth(self) -> bool:
        return len(self.http_auth) == len(OAUTH_SETTINGS)

    @property
    def complete(self) -> bool:
        return self.uses_oauth or bool(self.login_name and self.password)


def credentials_in(settings: ConnectionSettings) -> Credentials | None:
    """None if the settings hold no secret at all."""
    name = (settings.username or "").strip()
    oauth = {setting: getattr(settings, setting) for setting in OAUTH_SETTINGS}
    if any(oauth.values()):
        if missing := [f"DESIRELINES_{setting.upper()}" for setting, secret in oauth.items() if not secret]:
            raise SettingsError(f"OAuth also needs {', '.join(missing)}")
        return Credentials(name, http_auth=tuple(secret.get_secret_value().strip() for secret in oauth.values()))
    if not settings.password:
        return None
    if not name:
        raise SettingsError("there is a password but no name: set DESIRELINES_USERNAME, in the form User@appid")
    return Credentials(name, settings.password.get_secret_value().strip("\r\n"))
