import logging
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlencode

import pytest
from oauthlib.oauth1 import Client
from oauthlib.oauth1.rfc5849.utils import parse_authorization_header

from bot.wiki.client import connect
from bot.wiki.credentials import configured_username
from bot.wiki.outcomes import Saved
from config.errors import RefusedError, SettingsError
from config.settings import ConnectionSettings
from tests.mediawiki.install import BOT, BOT_PASSWORD, PASSWORD
from tests.mediawiki.server import ALWAYS

SAMPLE = Path(__file__).parents[3] / "user-config.py.sample"
OAUTH = {
    "oauth_consumer_token": "consumer",
    "oauth_consumer_secret": "consumer-secret",
    "oauth_access_token": "access",
    "oauth_access_secret": "access-secret",
}
NO_VARIABLES = {"username": None, "password": None}


@pytest.fixture(autouse=True)
def no_stored_login(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PYWIKIBOT_DIR", raising=False)


def store_login(config, folder=Path()):
    folder.mkdir(exist_ok=True)
    (folder / "user-config.py").write_text(config)
    (folder / "user-password.py").write_text(f"({BOT!r}, BotPassword('test', {BOT_PASSWORD!r}))\n")


def test_a_bot_password(module_mediawiki):
    wiki = module_mediawiki.connect()
    assert (wiki.username, wiki.batch_size) == (BOT, 500)
    assert "bot" in wiki.account().rights
    assert not wiki.is_private()


def test_the_other_form_of_a_bot_password(module_mediawiki):
    assert module_mediawiki.connect(username="testBot", password=f"test@{BOT_PASSWORD}").username == BOT


def test_an_accounts_own_password(module_mediawiki):
    assert module_mediawiki.connect(username="Human", password=PASSWORD).username == "Human"


def test_a_wrong_password_is_tried_once_and_never_shown(module_mediawiki, caplog):
    caplog.set_level(logging.DEBUG)
    module_mediawiki.requests.clear()
    with pytest.raises(RefusedError, match="cannot log in") as error:
        module_mediawiki.connect(password="hunter2" * 5)
    assert [request.action for request in module_mediawiki.requests].count("login") == 1
    assert "hunter2" not in str(error.value) + caplog.text


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        (NO_VARIABLES, "no login is set"),
        ({"password": None}, "no password is set"),
        ({"username": None}, "DESIRELINES_USERNAME"),
        ({"oauth_consumer_token": "x"}, "also needs DESIRELINES_OAUTH_CONSUMER_SECRET"),
    ],
)
def test_half_a_login_gets_advice_and_no_prompt(module_mediawiki, settings, advice):
    with pytest.raises(SettingsError, match=advice):
        module_mediawiki.connect(**settings)


def test_a_private_wiki_is_read_with_the_login(mediawiki):
    mediawiki.configure("$wgGroupPermissions['*']['read'] = false;")
    with pytest.raises(RefusedError, match="cannot be read without a login"):
        mediawiki.connect(login=False, **NO_VARIABLES)
    assert mediawiki.connect(login=False).read(["Main Page"])
    assert mediawiki.connect().is_private()


def test_the_sample_file_for_a_wiki_at_a_url(module_mediawiki):
    config = SAMPLE.read_text().replace("https://wiki.example.org/w/api.php", module_mediawiki.api_url)
    store_login(config.replace("# family_files", "family_files").replace('# usernames["my', 'usernames["my'))
    Path("user-config.py").write_text(Path("user-config.py").read_text().replace("ExampleBot", BOT))

    assert module_mediawiki.connect(**NO_VARIABLES).username == BOT
    assert stat.S_IMODE(Path("user-password.py").stat().st_mode) == 0o600


def test_the_sample_file_names_the_bot_on_its_own_wiki_alone():
    store_login(SAMPLE.read_text())
    assert configured_username(ConnectionSettings(wiki="enwiki")) == "ExampleBot"
    assert configured_username(ConnectionSettings(wiki="dewiki")) == ""


def test_a_stored_login_in_pywikibots_folder(module_mediawiki, monkeypatch):
    store_login(f"usernames['*']['*'] = {BOT!r}\npassword_file = 'user-password.py'", Path("elsewhere"))
    monkeypatch.setenv("PYWIKIBOT_DIR", "elsewhere")
    assert module_mediawiki.connect(**NO_VARIABLES).username == BOT


def test_another_wikis_password_is_not_sent(module_mediawiki):
    store_login(f"usernames['wikipedia']['*'] = {BOT!r}\npassword_file = 'user-password.py'")
    module_mediawiki.requests.clear()
    with pytest.raises(SettingsError, match="no login is set"):
        module_mediawiki.connect(**NO_VARIABLES)
    assert not module_mediawiki.requests


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ("\nauthenticate['x'] = (hunter2, 'y')", "line 2: NameError"),
        ("password = 'hunter2", "line 1: SyntaxError"),
        ("usernames['*']['*'] = 'Bot'\npassword_file = 'missing.py'", "missing.py: No such file"),
        ("family_files['gone'] = 'gone.py'\nusernames['gone']['*'] = 'Bot'", "family gone cannot be loaded"),
        ("simulate = True", "--dry-run"),
    ],
)
def test_a_faulty_stored_login(module_mediawiki, config, advice):
    store_login(config)
    with pytest.raises(SettingsError, match=advice) as error:
        module_mediawiki.connect(**NO_VARIABLES)
    assert "hunter2" not in str(error.value)


def accept_oauth(mediawiki):
    """Debian has no OAuth extension, so the proxy checks each signature and lends the request the bot's session."""
    cookies = "; ".join(f"{name}={value}" for name, value in mediawiki.person(BOT).cookies.items())

    def check(request):
        sent = dict(parse_authorization_header(request.headers.get("authorization", "OAuth ")))
        signer = Client(*OAUTH.values(), nonce=sent.get("oauth_nonce"), timestamp=sent.get("oauth_timestamp"))
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        _, headers, _ = signer.sign(mediawiki.api_url, "POST", urlencode(request.params), form)
        expected = dict(parse_authorization_header(headers["Authorization"]))
        signed = unquote(sent.get("oauth_signature", "")) == unquote(expected["oauth_signature"])
        request.headers["cookie"] = cookies if signed else ""

    mediawiki.before(check, action=None, times=ALWAYS)


def test_oauth(mediawiki):
    accept_oauth(mediawiki)
    wiki = mediawiki.connect(**NO_VARIABLES, **OAUTH)
    assert isinstance(wiki.edit("User:TestBot/List", "Zoë & co", "é", base=None), Saved)
    assert mediawiki.contributions(BOT) == ["User:TestBot/List"]

    with pytest.raises(RefusedError, match="did not accept"):
        mediawiki.connect(**NO_VARIABLES, **OAUTH | {"oauth_access_secret": "wrong"})
    with pytest.raises(RefusedError, match="belong to TestBot"):
        mediawiki.connect(username="OtherBot", password=None, **OAUTH)

    store_login(f"authenticate[{mediawiki.url.removeprefix('http://')!r}] = {tuple(OAUTH.values())!r}")
    assert connect(ConnectionSettings(wiki=mediawiki.api_url), login=True).username == BOT
    assert stat.S_IMODE(Path("user-config.py").stat().st_mode) == 0o600


def test_oauth_2(mediawiki):
    cookies = "; ".join(f"{name}={value}" for name, value in mediawiki.person(BOT).cookies.items())

    def log_in(request):
        request.headers["cookie"] = cookies if request.headers.pop("authorization", "") else ""

    mediawiki.gateway("a.b.c")
    mediawiki.before(log_in, action=None, times=ALWAYS)
    wiki = mediawiki.connect(**NO_VARIABLES, oauth2_token="a.b.c\n")
    assert isinstance(wiki.edit("User:TestBot/List", "text", "", base=None), Saved)
    with pytest.raises(RefusedError, match=r"expired or revoked.*DESIRELINES_OAUTH2_TOKEN") as error:
        mediawiki.connect(**NO_VARIABLES, oauth2_token="x.y.z")
    assert "x.y.z" not in str(error.value)
    with pytest.raises(SettingsError, match="both need the Authorization header"):
        mediawiki.connect(**NO_VARIABLES, oauth2_token="a.b.c", basic_auth="a:b")


@pytest.mark.parametrize(
    ("header", "value", "settings"),
    [
        ("authorization", "Basic c3RhZmY6b3BlbjpzZXNhbWU=", {"basic_auth": "staff:open:sesame"}),
        ("authorization", "Basic c3RhZmY6b3BlbjpzZXNhbWU=", {}),
        ("x-access-token", "sesame", {"headers": ["X-Other: 1", "X-Access-Token:sesame"]}),
        ("cookie", "pass=sesame", {"headers": ["Cookie: a=b; pass=sesame"]}),
    ],
)
def test_a_wiki_behind_a_gate(module_mediawiki, request, header, value, settings):
    module_mediawiki.gate(header, value)
    request.addfinalizer(module_mediawiki.recover)
    with pytest.raises(RefusedError, match=r"HTTP 401.*DESIRELINES_BASIC_AUTH") as error:
        module_mediawiki.connect(login=False, basic_auth="staff:hunter2")
    assert "contact" not in str(error.value)
    assert "hunter2" not in str(error.value)

    if not settings:
        store_login(f"authenticate[{module_mediawiki.url.removeprefix('http://')!r}] = ('staff', 'open:sesame')")
    assert module_mediawiki.connect(login=False, **settings).read(["Main Page"])
    assert module_mediawiki.connect(**settings).account().name == BOT
    assert module_mediawiki.connect(**settings).is_private()


@pytest.mark.parametrize(
    "settings",
    [
        {"headers": ["hunter2"]},
        {"headers": ["A: hunter2\nB: c"]},
        {"basic_auth": "hunter2"},
        {"oauth2_token": "hunter2\nx"},
    ],
)
def test_a_misshapen_secret_is_not_repeated(module_mediawiki, settings):
    with pytest.raises(SettingsError, match=next(iter(settings))) as error:
        module_mediawiki.connect(**settings)
    assert "hunter2" not in str(error.value)


def test_with_oauth_a_page_that_may_have_brought_a_warning_is_left_alone(mediawiki):
    mediawiki.configure("""$wgHooks['EditFilterMergedContent'][] = static function ( $context, $content, $status ) {
        if ( $content->getText() === 'doubtful' ) {
            $status->fatal( ApiMessage::create( 'abusefilter-warning', 'abusefilter-warning' ) );
            return false;
        }
    };""")
    accept_oauth(mediawiki)
    wiki = mediawiki.connect(**NO_VARIABLES, **OAUTH)
    mediawiki.fail("lost reply")
    edits = [("Talk:A", "doubtful"), ("Talk:A", "fine"), ("Talk:B", "doubtful"), ("Talk:B", "fine"), ("Talk:C", "fine")]
    outcomes = [type(wiki.edit(title, text, "", base=None)).__name__ for title, text in edits]
    assert outcomes == ["Unknown", "TryLater", "Filtered", "Filtered", "Saved"]
    assert mediawiki.contributions(BOT) == ["Talk:C"]


def test_a_new_process_ignores_its_surroundings_and_leaves_no_files(module_mediawiki, tmp_path):
    (tmp_path / "user-config.py").write_text("open('ran', 'w')")
    program = """
from bot.wiki.client import connect
from config.settings_file import load_settings
connect(load_settings({}), login=False)
connect(load_settings({}), login=True).edit("User:TestBot/New", "text", "", base=None)
"""
    environment = module_mediawiki.env | {"HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program, "-v", "-dir:/nowhere"], env=environment, capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert module_mediawiki.text("User:TestBot/New") == "text"
    assert [path.name for path in tmp_path.iterdir()] == ["user-config.py"]
