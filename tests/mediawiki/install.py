"""Installs one empty wiki, once. Every wiki that is served is a copy of it."""

import hashlib
import shutil
from pathlib import Path

from filelock import FileLock

from tests.mediawiki.packages import CACHE
from tests.mediawiki.php import maintain

BOT, HUMAN, ADMIN = "TestBot", "Human", "Admin"
PASSWORD = "a-throwaway-password"
BOT_LOGIN, BOT_PASSWORD = f"{BOT}@test", "0123456789abcdefghijklmnopqrstuv"

SETTINGS = Path(__file__).with_name("settings.php")
PLACEHOLDER_URL = "http://127.0.0.1:1"


def copy_empty_wiki(folder: Path, url: str) -> None:
    recipe = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    empty = CACHE / f"empty-{recipe}"
    with FileLock(CACHE / "empty.lock"):
        if not (empty / "ready").exists():
            _install(empty)
    shutil.copytree(empty, folder, dirs_exist_ok=True)
    installed = (empty / "installed.php").read_text()
    _write_settings(folder, installed.replace(str(empty), str(folder)).replace(PLACEHOLDER_URL, url))


def _write_settings(folder: Path, installed: str) -> None:
    (folder / "LocalSettings.php").write_text(f"{installed}\n$folder = __DIR__;\nrequire '{SETTINGS}';\n")


def _install(wiki: Path) -> None:
    shutil.rmtree(wiki, ignore_errors=True)
    wiki.mkdir()
    (wiki / "extra.php").touch()
    database = ["--dbtype=sqlite", "--dbname=localwiki", f"--dbpath={wiki}", f"--confpath={wiki}"]
    site = [f"--server={PLACEHOLDER_URL}", "--scriptpath=", f"--pass={PASSWORD}", "TestWiki", "Installer"]
    maintain(wiki, "install", *database, *site)
    _write_settings(wiki, (wiki / "LocalSettings.php").rename(wiki / "installed.php").read_text())
    maintain(wiki, "createAndPromote", "--bot", BOT, PASSWORD)
    maintain(wiki, "createAndPromote", HUMAN, PASSWORD)
    maintain(wiki, "createAndPromote", "--sysop", "--bureaucrat", "--interface-admin", ADMIN, PASSWORD)
    grants = "basic,highvolume,editpage,createeditmovepage"
    maintain(wiki, "createBotPassword", "--appid=test", f"--grants={grants}", BOT, BOT_PASSWORD)
    maintain(wiki, "sql", "--query=DELETE FROM interwiki")
    maintain(wiki, "runJobs")
    (wiki / "ready").touch()
