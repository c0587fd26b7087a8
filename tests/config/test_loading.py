import re
from pathlib import Path

import pytest

from config.errors import SettingsError
from config.settings import Settings
from config.settings_file import load_settings, settings_template


def write(text, name="desirelines.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


def test_flags_override_variables_which_override_the_file(monkeypatch):
    write('limit = 1\ncontact = "file"\nranker = "svd"')
    monkeypatch.setenv("DESIRELINES_LIMIT", "2")
    monkeypatch.setenv("DESIRELINES_CONTACT", "variable")
    settings = load_settings({"limit": 3})
    assert (settings.limit, settings.contact, settings.ranker) == (3, "variable", "svd")


def test_each_wiki_has_its_section():
    write('limit = 1\n[wikis.dewiki]\nlimit = 2\n[wikis.home]\nwiki = "https://home.example/api.php"')
    assert [load_settings({"wiki": wiki}).limit for wiki in ("enwiki", "dewiki")] == [1, 2]
    assert load_settings({"wiki": "home"}).wiki == "https://home.example/api.php"


def test_a_gates_secrets_stay_with_their_wiki(monkeypatch):
    write('wiki = "home"\nheaders = {X-Pass = "a"}\n[wikis.home]\nwiki = "https://home.example/api.php"')
    monkeypatch.setenv("DESIRELINES_BASIC_AUTH", "b:c")
    home, other = load_settings({}), load_settings({"wiki": "https://other.example/api.php"})
    assert (home.headers[0].get_secret_value(), home.basic_auth.get_secret_value()) == ("X-Pass: a", "b:c")
    assert (other.headers, other.basic_auth) == ((), None)


@pytest.mark.parametrize(
    ("named", "asked", "goes_along"),
    [
        ("enwiki", "https://other.example/api.php", False),
        ("home", "enwiki", False),
        ("home", "https://other.example/api.php", False),
        ("enwiki", "https://de.wikipedia.org.example/api.php", False),
        ("enwiki", "dewiki", True),
        ("enwiki", "https://de.wikipedia.org/w/api.php", True),
        ("enwiki", "home", True),
        ("home", "Home.example/fr/api.php", True),
        ("", "https://other.example/api.php", True),
    ],
)
def test_a_login_goes_only_to_the_servers_that_it_was_set_for(monkeypatch, named, asked, goes_along):
    write(f'wiki = "{named}"\noauth2_token = "a"\n[wikis.home]\nwiki = "https://home.example/api.php"')
    monkeypatch.setenv("DESIRELINES_PASSWORD", "b")
    settings = load_settings({"wiki": asked})
    assert bool(settings.password) == bool(settings.oauth2_token) == goes_along


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("logs = " + "[" * 100_000, "nested too deeply"),
        ("logs = " + "{a=" * 100_000, "nested too deeply"),
        ("a" + ".a" * 500_000 + " = 1", "nested too deeply"),
        ("logs = " + "[" * 400 + "]" * 400, "logs"),
        ("limit = " + "9" * 5000, "not TOML"),
        ("#" * 3_000_000, "more than 2,000,000"),
    ],
    ids=range(6),
)
def test_a_file_past_the_limits_is_refused(text, cause):
    with pytest.raises(SettingsError, match=cause):
        load_settings({}, write(text))


def test_a_file_as_people_type_it():
    write('\ufeffLimit = "7"\r\nedit-seconds = 3\r\nsource = "Barre, Vermont"\r\nranker = "SVD"\r\n')
    settings = load_settings({})
    assert (settings.limit, settings.edit_seconds, settings.source) == (7, 3, ("Barre, Vermont",))
    assert settings.ranker == "svd"


def test_paths_start_from_the_files_folder():
    settings = load_settings({}, write('logs = ["a.log", "/b.log"]\ndb = "s.sqlite"', "etc/bot.toml"))
    assert (settings.logs, settings.db) == ((Path("etc/a.log"), Path("/b.log")), "etc/s.sqlite")


def test_toolforge_keeps_everything_in_the_tools_folder(monkeypatch, tmp_path):
    write("limit = 5", "tool/desirelines.toml")
    monkeypatch.delenv("DESIRELINES_CACHE_DIR")
    monkeypatch.setenv("TOOL_DATA_DIR", str(tmp_path / "tool"))
    monkeypatch.setenv("DESIRELINES_SERVICE_HOST", "set by Kubernetes")
    settings = load_settings({})
    assert settings.limit == 5
    assert settings.cache_dir.parent == Path(settings.db).parent == tmp_path / "tool"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limt = 3", "no setting called limt. Did you mean limit?"),
        ("[wikis.enwiki]\nworklst = 'A'", "Did you mean worklist?"),
        ("limit = -1", "desirelines.toml: limit: should be greater than or equal to 0"),
        ("wiki = enwiki", "not TOML"),
        ("wikis = 3", "[wikis.enwiki]"),
        ("limit = 1\nLimit = 2", "set twice"),
        ("password = ['hunter2']", "password: should be a valid string"),
    ],
)
def test_mistakes_are_named_without_their_values(text, message):
    write(text)
    with pytest.raises(SettingsError, match=re.escape(message)) as error:
        load_settings({})
    assert "hunter2" not in str(error.value)


def test_a_mistyped_variable_and_a_missing_file_are_errors(monkeypatch):
    with pytest.raises(SettingsError, match=r"other\.toml: No such file"):
        load_settings({}, Path("other.toml"))
    monkeypatch.setenv("DESIRELINES_PASWORD", "hunter2")
    with pytest.raises(SettingsError, match="Did you mean DESIRELINES_PASSWORD"):
        load_settings({})


def test_the_template_explains_every_setting_and_shows_true_defaults():
    defaults = load_settings({})
    template = settings_template({}).partition("## Several wikis")[0]
    assert set(re.findall(r"(?m)^# (\w+) =", template)) == set(Settings.model_fields)
    assert all(field.description for field in Settings.model_fields.values())
    write(re.sub(r"(?m)^# (\w+ = .+)", r"\1", template))
    assert load_settings({}) == defaults


def test_init_writes_a_private_file_once(desirelines):
    assert "api.php" in desirelines("init", "--wiki", "http://wiki.example/index.php/Main_Page", code=2).stderr
    desirelines("init", "--wiki", "dewiki", "--contact", 'a "b" \\')
    assert (load_settings({}).wiki, load_settings({}).contact) == ("dewiki", 'a "b" \\')
    assert Path("desirelines.toml").stat().st_mode & 0o077 == 0
    assert "exists already" in desirelines("init", code=2).stderr
    assert load_settings({}).wiki == "dewiki"


def test_secrets_come_from_files(monkeypatch):
    monkeypatch.setenv("DESIRELINES_PASSWORD_FILE", str(write("\ufeffs3cret |x\r\n", "password")))
    monkeypatch.setenv("DESIRELINES_HEADERS_FILE", str(write("A: 1|2\nB: 3\n", "headers")))
    monkeypatch.setenv("DESIRELINES_WIKI", "https://one.example/api.php")
    settings = load_settings({})
    assert settings.password.get_secret_value() == "s3cret |x"
    assert [one.get_secret_value() for one in settings.headers] == ["A: 1|2", "B: 3"]
    assert load_settings({"wiki": "https://other.example/api.php"}).password is None


@pytest.mark.parametrize(
    ("text", "also", "cause"),
    [
        (None, "", "No such file"),
        ("\n", "", "on one line"),
        ("Bot\ns3cret", "", "on one line"),
        ("a", "s3cret", "both"),
    ],
)
def test_a_fault_in_a_secrets_file_is_named_without_the_secret(monkeypatch, text, also, cause):
    monkeypatch.setenv("DESIRELINES_PASSWORD_FILE", "s3cret" if text is None else str(write(text, "password")))
    monkeypatch.setenv("DESIRELINES_PASSWORD", also)
    with pytest.raises(SettingsError, match=f"DESIRELINES_PASSWORD_FILE.*{cause}") as refusal:
        load_settings({})
    assert "s3cret" not in str(refusal.value)
