"""The dated backups that runs keep, and putting one back. Each is a whole store in a SQLite file."""

import glob
import logging
import shutil
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from sqlalchemy import delete, select

from config.errors import StoreError
from config.settings import home
from storage.database import POSTING, Database, explained, file_url
from storage.opening import copy_rows, open_store, write_copy
from storage.records import now
from storage.schema import metadata, wikis

log = logging.getLogger(__name__)

ANY_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


class Backups:
    def __init__(self, database: Database, folder: Path | None) -> None:
        """Without a folder they lie beside the store's file, or else beside the settings."""
        self._database = database
        file, url = database.file, database.engine.url
        self.folder = folder or (file.parent if file else home()) / "backups"
        self._name = file.name.removesuffix(".sqlite") if file else str(url.database)
        if folder or not file:  # Stores of one name may then share the folder.
            place = file.resolve() if file else (url.host, url.port, url.query.get("unix_socket"))
            self._name += f"-{sha256(str(place).encode()).hexdigest()[:6]}"

    def files(self) -> list[Path]:
        """Newest first."""
        return sorted(self.folder.glob(f"{glob.escape(self._name)}-{ANY_DATE}.sqlite"), reverse=True)

    def take(self, keep: int) -> None:
        """Writes today's, and only then removes all but the newest `keep`."""
        self._write(self.folder / f"{self._name}-{now():%Y-%m-%d}.sqlite")
        with explained(str(self.folder)):
            for file in self.files()[keep:]:
                file.unlink(missing_ok=True)

    def stand_in(self, opened: Database) -> Path | None:
        """The newest, if the store holds nothing, as after its loss."""
        return next(iter(self.files()), None) if not _addresses(opened) else None

    def restore_if_lost(self) -> None:
        """Or else the new store's backups would push out the old one's."""
        with self._database.lock("restoring", wait=600):
            if file := self.stand_in(self._database):
                log.warning("%s is new, so it starts from the backup %s", self._database.name, file)
                with open_store(file_url(file), "read") as backup:
                    backup.check_integrity()
                    _replace(self._database, backup)

    def restore(self, file: Path) -> Path | None:
        """Returns where the store that it replaces is kept, if there was one."""
        store = self._database
        aside = self.folder / f"{self._name}-replaced-{now():%Y-%m-%d-%H%M%S}.sqlite"
        if store.file and store.file.resolve() == file.resolve():
            raise StoreError(f"{file}: this is the store itself; name a backup")
        if aside.exists():
            raise StoreError(f"{aside}: a restore has just written this; try again")
        with open_store(file_url(file), "read") as backup, ExitStack() as held:
            backup.check_integrity()
            for address in _addresses(backup):
                held.enter_context(store.lock(address))
                held.enter_context(store.lock(POSTING.format(address)))
            if store.file:
                self._move_aside(store.file.resolve(), aside)
            database = held.enter_context(open_store(store.engine.url, "create"))
            if _addresses(database):
                self._write(aside)
            _replace(database, backup)
        return aside if aside.exists() else None

    def _write(self, file: Path) -> None:
        self._make_folder()
        write_copy(self._database, file)

    def _make_folder(self) -> None:
        with explained(str(self.folder)):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _move_aside(self, file: Path, aside: Path) -> None:
        """As it is, since it may be too damaged to read. SQLite's own journal belongs with it."""
        self._make_folder()
        with explained(str(file)):
            for ending in ("", "-journal"):
                if Path(f"{file}{ending}").exists():
                    shutil.move(f"{file}{ending}", f"{aside}{ending}")


def _addresses(database: Database) -> list[str]:
    with database.reading() as connection:
        return list(connection.scalars(select(wikis.c.address)))


def _replace(database: Database, backup: Database) -> None:
    """Puts the backup in the store's place, whole or not at all."""
    with database.writing() as new, backup.reading() as old:
        for table in reversed(metadata.sorted_tables):
            new.execute(delete(table))
        copy_rows(old, new)
