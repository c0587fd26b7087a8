import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.cli.checkup import encoder, traces
from bot.cli.starting import doctor
from bot.venues.worklist.render import worklist_text
from config.errors import TemporaryError
from config.settings import Settings
from miner.encoder import pretrained
from miner.wikitext.site import Site
from tests.bot.borrowing.wikis import settings_file
from tests.conftest import SAMPLE
from tests.mediawiki.install import BOT, BOT_LOGIN, BOT_PASSWORD
from tests.mediawiki.server import ALWAYS, running_wiki


def lines(output):
    return {
        subject: (state, text) for state, subject, text in re.findall(r"(?m)^(\w+) +(\w+(?: page\b)?) +(.*)$", output)
    }


@pytest.fixture
def examine(mediawiki):
    """Gives the exit code, and the lines that are not `ok`."""
    mediawiki.human.edit("Template:Not done", "Not done")
    mediawiki.human.edit("Template:Bots", "")

    def run(*arguments, **variables):
        done = CliRunner().invoke(doctor, arguments, env=mediawiki.env | {"HOME": str(Path.cwd())} | variables)
        found = {subject: line for subject, line in lines(done.stdout).items() if line[0] != "ok"}
        return done.exception.exit_code if done.exception else 0, found

    return run


def test_a_sound_installation_is_left_as_it_was(desirelines, mediawiki, tmp_path):
    inputs = [
        "--clickstream",
        SAMPLE / "clickstream.tsv",
        "--paths",
        SAMPLE / "paths.txt",
        "--pages",
        SAMPLE / "pages.xml",
    ]
    mediawiki.human.edit("Template:Not done", "Not done")
    done = desirelines("doctor", *inputs, env=mediawiki.env)

    assert [state for state, _ in lines(done.stdout).values()] == ["ok"] * 17
    assert BOT_PASSWORD not in done.stdout + done.stderr
    assert not mediawiki.contributions(BOT)
    assert not list(tmp_path.iterdir())


def test_without_a_wiki_the_files_are_still_checked(desirelines):
    found = lines(desirelines("doctor", code=2).stdout)
    assert "--wiki" in found["settings"][1]
    assert (found["login"][0], found["store"][0]) == ("skipped", "ok")


def test_an_added_namespace_that_is_left_out_is_named(examine, mediawiki, desirelines):
    mediawiki.configure("$wgExtraNamespaces += [3000 => 'Handbook', 3001 => 'Handbook_talk', 3002 => 'Draft'];")
    assert "but Handbook is left out" in examine()[1]["wiki"][1]
    scoped = desirelines("suggest", "--wiki", mediawiki.api_url, "--source", "Handbook:Travel")
    assert "$wgContentNamespaces" in scoped.stderr
    mediawiki.configure("$wgContentNamespaces[] = 3000;")
    assert "wiki" not in examine()[1]


def test_a_bad_login(examine):
    code, found = examine(DESIRELINES_PASSWORD="x" * 32)
    assert (code, found["login"][0], found["block"][0]) == (4, "PROBLEM", "skipped")
    code, found = examine(DESIRELINES_PASSWORD=None)
    assert code == 2
    assert "DESIRELINES_PASSWORD" in found["login"][1]


def test_missing_grants_are_named(examine, mediawiki):
    mediawiki.maintain("createBotPassword", "--appid=weak", "--grants=basic,editpage", BOT, BOT_PASSWORD)
    code, found = examine(DESIRELINES_USERNAME=f"{BOT}@weak")
    assert code == 4
    assert "Create, edit, and move pages" in found["rights"][1]


def test_all_that_the_wiki_refuses_is_told_at_once(examine, mediawiki):
    mediawiki.admin.block(BOT)
    mediawiki.admin.protect(f"User:{BOT}/Worklist", "create")
    mediawiki.human.edit(f"User:{BOT}/Stop", "Please wait")
    code, found = examine()
    assert code == 4
    assert "by Admin: Malfunctioning" in found["block"][1]
    assert "Human" in found["stop page"][1]
    assert "protected" in found["worklist"][1]


@pytest.mark.parametrize(("title", "advice"), [("Otter", "never edits articles"), ("User:A[b]", "not a valid title")])
def test_an_unusable_worklist(examine, title, advice):
    code, found = examine("--worklist", title)
    assert code == 2
    assert advice in found["worklist"][1]


def test_a_moved_list_is_sound_but_no_other_redirect_is(examine, mediawiki):
    title = f"User:{BOT}/Worklist"
    mediawiki.human.edit(title, worklist_text(Site(), []))
    mediawiki.human.move(title, "Project:Links")
    assert "worklist" not in examine()[1]
    mediawiki.human.edit("Project:Links", "Something else")
    assert "redirects to no worklist" in examine()[1]["worklist"][1]


def test_faulty_files(examine):
    Path("notes.txt").write_text("Not a store, and no clickstream either.\n" * 9)
    code, found = examine(
        "--clickstream=notes.txt", "--pages=missing.xml", "--db=notes.txt", DESIRELINES_CACHE_DIR="notes.txt/x"
    )
    assert code == 3
    assert {subject: state for subject, (state, _) in found.items()} == dict.fromkeys(
        ["traces", "pages", "cache", "store"], "PROBLEM"
    )
    assert "folder is missing" in examine("--db=nowhere/store.sqlite")[1]["store"][1]
    assert "set backup_dir" in examine(DESIRELINES_BACKUP_DIR="notes.txt/x")[1]["backups"][1]


def test_the_ranker_file_and_the_encoder_are_checked(examine, mediawiki):
    Path("ranker.json").write_text('{"version": 2')
    Path("model").mkdir()
    Path("model/tokenizer.json").write_text("{}")
    code, found = examine(DESIRELINES_MODEL="ranker.json", DESIRELINES_ENCODER="model")
    assert (code, found.keys()) == (3, {"ranker", "encoder"})
    assert found["ranker"][0] == "PROBLEM" and "cut off" in found["ranker"][1]
    assert found["encoder"][0] == "PROBLEM" and pretrained.ENGLISH.name in found["encoder"][1]
    assert examine(DESIRELINES_ENCODER="model", DESIRELINES_RANKER="svd") == (0, {})
    mediawiki.configure("$wgLanguageCode = 'de';")
    assert pretrained.MULTILINGUAL.name in examine(DESIRELINES_ENCODER="model")[1]["encoder"][1]
    assert (
        pretrained.ENGLISH.name in examine(f"--pages={SAMPLE}/pages.xml", DESIRELINES_ENCODER="model")[1]["encoder"][1]
    )


def test_an_encoder_that_is_out_of_reach_stops_no_run(monkeypatch, tmp_path):
    def download(*_):
        raise TemporaryError("the encoder is out of reach")

    monkeypatch.setattr(pretrained, "_download", download)
    note = encoder(Settings(cache_dir=tmp_path), "en")
    assert "out of reach" in note.text and "from the wiki alone" in note.text


def test_the_newest_mounted_month_is_found(tmp_path, mediawiki):
    for month in ("2026-08", "2026-09"):
        (tmp_path / month).mkdir()
        (tmp_path / month / f"clickstream-enwiki-{month}.tsv.gz").touch()
    places = {"clickstream_mount": tmp_path, "clickstream_url": f"{mediawiki.url}/index.php/Main_Page"}
    assert "clickstream-enwiki-2026-09.tsv.gz is mounted" in traces(Settings(wiki="enwiki", **places))
    assert "127.0.0.1 answers" in traces(Settings(wiki="dewiki", **places))


def test_a_wiki_outside_wikimedia_may_mount_its_own_months(mediawiki, desirelines):
    month = Path(f"mount/2026-09/clickstream-{mediawiki.connect().site.name}-2026-09.tsv.gz")
    month.parent.mkdir(parents=True)
    month.touch()
    done = desirelines("doctor", env=mediawiki.env | {"DESIRELINES_CLICKSTREAM_MOUNT": "mount"})
    assert f"{month.name} is mounted" in lines(done.stdout)["traces"][1]


def test_what_is_borrowed_is_checked(examine, php_server):
    assert examine(DESIRELINES_BORROW="none") == examine(DESIRELINES_BORROW=str(SAMPLE / "pages.xml")) == (0, {})
    Path("clickstream-enwiki-2026-09.tsv").write_text("No clickstream.\n" * 9)
    for name in ("missing.xml", "clickstream-enwiki-2026-09.tsv"):
        code, found = examine(DESIRELINES_BORROW=name)
        assert (code, found["borrow"][0]) == (3, "PROBLEM") and name in found["borrow"][1]
    with running_wiki(php_server) as other:
        assert examine(DESIRELINES_BORROW=other.api_url) == (0, {})
        other.configure("$wgGroupPermissions['*']['read'] = false;")
        assert "without a login" in examine(DESIRELINES_BORROW=other.api_url)[1]["borrow"][1]
        settings_file(f'[wikis.other]\nwiki = "{other.api_url}"\nusername = "{BOT_LOGIN}"\npassword = "{BOT_PASSWORD}"')
        assert "goes without other" in examine(DESIRELINES_BORROW="other")[1]["borrow"][1]
        other.fail("503", action=None, times=ALWAYS)
        code, found = examine(DESIRELINES_BORROW="other")
        assert code == 0 and "goes on without" in found["borrow"][1]
