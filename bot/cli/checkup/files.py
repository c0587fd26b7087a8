"""Checks of the traces, the pages, the cache and the store."""

import os
import shutil
from pathlib import Path

from bot.cli.checkup.findings import Note
from bot.wiki.address import locate
from config.errors import InputError, StoreError
from config.settings import Settings
from miner.files.opening import check_readable, reading
from miner.pages.offline import open_offline
from miner.traces.clickstream.names import published_name
from miner.traces.clickstream.rows import open_rows
from miner.traces.clickstream.server import Server
from miner.traces.games import read_games
from storage.database import Database
from storage.opening import open_store

GIGABYTE = 1e9
AMPLE_GIGABYTES = 3


def traces(settings: Settings) -> str | Note:
    if settings.paths:
        read_games(settings.paths)
    for path in settings.clickstream:
        with reading(path), open_rows(path):
            pass  # opening it has checked the first block
    for path in settings.logs:
        check_readable(path)
    if files := [*settings.paths, *settings.clickstream, *settings.logs]:
        return f"{', '.join(path.name for path in files)} can be read"
    return "simulated readers" if settings.simulate else _published(settings)


def _published(settings: Settings) -> str | Note:
    name = locate(settings.wiki).name if settings.wiki else None
    if name is None:
        return Note(
            "none are set, and only Wikipedias have published ones: `run` needs --clickstream, --paths or --logs"
        )
    if mounted := max(settings.clickstream_mount.glob(f"*/{published_name(name, '*')}"), default=None):
        return f"{mounted} is mounted"
    server = Server(settings)
    with server.session:
        server.months()
    if "TOOL_DATA_DIR" in os.environ:
        return Note(
            f"{settings.clickstream_mount} has no month of {name}, so it is downloaded. Has the job `mount: all`?"
        )
    return f"{server.host} answers; a run downloads the newest month of {name}, if one is published"


def pages(settings: Settings) -> str:
    if settings.model:
        check_readable(settings.model)
    if not settings.pages:
        return "read from the live wiki"
    open_offline(settings)
    return f"{', '.join(path.name for path in settings.pages)} can be read"


def cache(settings: Settings) -> str | Note:
    folder = settings.cache_dir.absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not _is_writable(existing):
        raise InputError(folder, "cannot be written: set cache_dir to a folder that can")
    free = shutil.disk_usage(existing).free / GIGABYTE
    found = f"{folder} has {free:,.1f} GB free"
    return found if free > AMPLE_GIGABYTES else Note(f"{found}, which is little for a large wiki's month")


def store(settings: Settings) -> str:
    with open_store(settings.db, "preview"):
        pass
    database = Database.at(settings.db, read_only=True)
    if database.file is None:
        return f"{database.name} can be opened"
    # SQLite writes its journal beside the file.
    if not _is_writable(database.file.absolute().parent):
        raise StoreError(f"{database.name}: its folder is missing or read-only: make it, or set db to another place")
    if not database.file.exists():
        return f"{database.name} will be made by the first run"
    if not os.access(database.file, os.W_OK):
        raise StoreError(f"{database.name} is read-only: change its permissions")
    return f"{database.name} can be opened and written"


def _is_writable(folder: Path) -> bool:
    return folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)
