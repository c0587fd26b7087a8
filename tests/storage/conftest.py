"""Every store test runs on SQLite and on a real MariaDB."""

import getpass
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pymysql
import pytest

from storage.opening import open_store
from storage.wiki import WikiStore
from tests.conftest import not_quick, unavailable

PASSWORD = "open-sesame-4711"


@pytest.fixture(scope="session")
def mariadb():
    """Gives a function that makes an empty database and returns its URL. The server has only a socket."""
    not_quick()
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not server:
        unavailable("MariaDB is not installed: apt-get install mariadb-server")
    with tempfile.TemporaryDirectory(prefix="mariadb-") as folder:
        socket = Path(folder, "socket")
        shared = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=8M",
        ]
        install = ["mariadb-install-db", *shared, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        process = subprocess.Popen(
            [server, *shared, f"--socket={socket}", "--skip-networking"], stderr=subprocess.DEVNULL
        )
        try:
            while not socket.exists():
                assert process.poll() is None
                time.sleep(0.05)
            with closing(pymysql.connect(unix_socket=str(socket), user="root")) as root:
                root.query(f"CREATE USER tool@localhost IDENTIFIED BY '{PASSWORD}'")
                numbers = count()

                def new_database():
                    name = f"store{next(numbers)}"
                    # The worst defaults that a server can have: few characters, and blind to case and accents.
                    root.query(f"CREATE DATABASE {name} CHARACTER SET latin1 COLLATE latin1_swedish_ci")
                    root.query(f"GRANT ALL ON {name}.* TO tool@localhost")
                    return f"mysql://tool:{PASSWORD}@localhost/{name}?unix_socket={socket}"

                yield new_database
        finally:
            process.kill()
            process.wait()


@pytest.fixture(params=["sqlite", "mariadb"])
def location(request, tmp_path):
    """Where there is no store yet."""
    return str(tmp_path / "store #1?.sqlite") if request.param == "sqlite" else request.getfixturevalue("mariadb")()


@pytest.fixture
def database(location):
    with open_store(location, "create") as opened:
        yield opened


@pytest.fixture
def store(database):
    return WikiStore.register(database, "enwiki", "en.wiki.example/w/api.php")
