"""The made-up sample wiki with a posted worklist, and an editor who has installed the user script.

`python -m tests.bot.venues.userscript.scene` takes the screenshot for the README.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.browser import chromium_page
from tests.conftest import COMMAND, SAMPLE
from tests.mediawiki.install import BOT, HUMAN
from tests.mediawiki.server import running_wiki

WORKLIST = f"User:{BOT}/Worklist"


def run_bot(mediawiki, folder, limit=0):
    options = ["--clickstream", SAMPLE / "clickstream.tsv", "--db", folder / "store.sqlite", "--limit", str(limit)]
    environment = os.environ | mediawiki.env | {"DESIRELINES_CACHE_DIR": str(folder)}
    done = subprocess.run([COMMAND, "run", *options], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def set_up(mediawiki, folder, limit=0):
    mediawiki.configure("$wgDefaultSkin = 'vector';")
    mediawiki.import_dump((SAMPLE / "pages.xml").read_bytes())
    script = subprocess.check_output([COMMAND, "userscript"], encoding="utf-8")
    mediawiki.human.edit(f"User:{HUMAN}/common.js", script)
    run_bot(mediawiki, folder, limit)


def visit(tab, mediawiki, title=WORKLIST):
    cookies = mediawiki.human.cookies.items()
    tab.context.add_cookies([{"name": name, "value": value, "url": mediawiki.url} for name, value in cookies])
    tab.goto(mediawiki.page_url(title))
    tab.get_by_role("button", name="Decline").first.wait_for()


if __name__ == "__main__":
    with running_wiki() as wiki, tempfile.TemporaryDirectory() as scratch, chromium_page(width=1400) as page:
        set_up(wiki, Path(scratch), limit=6)
        visit(page, wiki)
        page.locator("#content").screenshot(path=Path(__file__).parents[4] / "docs/worklist.png")
