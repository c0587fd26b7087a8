"""The files for running it with systemd or in a container."""

import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.bot.run.harness import Bot
from tests.conftest import COMMAND

ROOT = Path(__file__).parent.parent
SERVICE = (ROOT / "deploy/desirelines@.service").read_text().replace("/opt/desirelines/bin/desirelines", COMMAND)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units():
    shutil.copytree(ROOT / "deploy", ".", dirs_exist_ok=True)
    for file in [*Path().glob("*.service"), *Path().glob("*.d/*.conf")]:
        file.write_text(file.read_text().replace("/opt/desirelines/bin/desirelines", COMMAND))
    units = ["./desirelines@.service", "./desirelines.timer", "./desirelines-requests.timer"]
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0 and "desirelines" not in done.stderr, done.stderr


def test_the_services_command_posts_with_nothing_but_its_own_variables(mediawiki, tmp_path):
    bot, login = Bot(mediawiki), mediawiki.env
    unit = (
        re.sub("%([dCS])", rf"{tmp_path}/\1", SERVICE).replace("%i", "run").replace("/etc/desirelines", str(tmp_path))
    )

    def values(name):
        return re.findall(rf"(?m)^{name}=(.*)", unit)

    for folder in ("d", "S/desirelines"):
        Path(folder).mkdir(parents=True)
    Path("d", values("LoadCredential")[0].partition(":")[0]).write_text(login["DESIRELINES_PASSWORD"] + "\n")
    Path("desirelines.toml").write_text(
        f'wiki = "{mediawiki.api_url}"\nusername = "{login["DESIRELINES_USERNAME"]}"\n'
        f'ranker = "frequency"\nclickstream = "{bot.month.name}"\n'
    )
    variables = dict(line.split("=") for line in values("Environment"))
    subprocess.run(shlex.split(*values("ExecStart")), env=variables, cwd=values("WorkingDirectory")[0], check=True)
    assert bot.listed() == bot.pairs
    assert Path("S/desirelines/desirelines.sqlite").exists() and Path("C/desirelines").is_dir()


def test_the_image_gets_every_package():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert re.findall(r"(?m)^COPY (\w+) \1$", (ROOT / "deploy/Containerfile").read_text()) == wheel["packages"]
