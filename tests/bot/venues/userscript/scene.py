"""A wiki with Wikipedia's skins and DiscussionTools, a published script, and editors who have it in their browsers.

`python -m tests.bot.venues.userscript.scene` takes the pictures for the docs, of the made-up sample wiki.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from tests.browser import chromium
from tests.conftest import COMMAND, SAMPLE
from tests.mediawiki.install import BOT, BOT_PASSWORD, HUMAN
from tests.mediawiki.server import running_wiki

WORKLIST, SCRIPT = f"User:{BOT}/Worklist", f"User:{BOT}/desirelines.js"
PATIENCE = 60_000
LIKE_WIKIPEDIA = """
wfLoadExtensions( [ 'Linter', 'VisualEditor', 'DiscussionTools' ] );
wfLoadSkins( [ 'Vector', 'MinervaNeue' ] );
$wgDefaultSkin = 'vector-2022';
$wgVisualEditorShowBetaWelcome = false;
$wgVectorResponsive = true;
$wgVectorNightMode = [ 'logged_in' => true, 'logged_out' => true, 'beta' => false ];
$wgDiscussionToolsEnablePermalinksBackend = false;
$wgDefaultUserOptions['vector-theme'] = 'os';
$wgHooks['RequestContextCreateSkin'][] = static function ( $context, &$skin ) {
    // As on Wikipedia, a phone gets the mobile skin.
    $skin = str_contains( $_SERVER['HTTP_USER_AGENT'] ?? '', 'Mobile' ) ? 'minerva' : $skin;
};
$wgHooks['ParserOptionsRegister'][] = static function ( &$defaults ) {
    $defaults['useParsoid'] = isset( $_GET['useparsoid'] );
};
"""


def like_wikipedia(mediawiki):
    mediawiki.configure(LIKE_WIKIPEDIA)
    mediawiki.maintain("update", "--quick", "--quiet")
    mediawiki.add_pages({"Template:Not done": "✗ '''Not done'''"})


def command(mediawiki, folder, *arguments, stdin=""):
    environment = os.environ | mediawiki.env | {"DESIRELINES_CACHE_DIR": str(folder)}
    return subprocess.run([COMMAND, *map(str, arguments)], env=environment, input=stdin, capture_output=True, text=True)


def publish(mediawiki, folder):
    grants = "--grants=basic,editpage,createeditmovepage,editmycssjs"
    mediawiki.maintain("createBotPassword", "--appid=script", grants, BOT, BOT_PASSWORD)
    done = command(mediawiki, folder, "userscript", "--publish", f"{BOT}@script", stdin=BOT_PASSWORD)
    assert done.returncode == 0, done.stderr


def install(mediawiki, name):
    mediawiki.person(name).edit(f"User:{name}/common.js", f'importScript("{SCRIPT}");')


def new_context(browser, mediawiki, name=HUMAN, *, phone=False, **options):
    """A browser in which that person is logged in."""
    size = {"width": 360, "height": 740} if phone else {"width": 1280, "height": 800}
    options |= {"user_agent": "Mozilla/5.0 (Linux; Android 14) Chrome/130.0 Mobile Safari/537.36"} if phone else {}
    context = browser.new_context(viewport=size, is_mobile=phone, has_touch=phone, **options)
    cookies = mediawiki.person(name).cookies.items()
    context.add_cookies([{"name": key, "value": value, "url": mediawiki.url} for key, value in cookies])
    context.set_default_timeout(PATIENCE)
    return context


def take_pictures(docs):
    from PIL import Image

    with running_wiki() as wiki, tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        like_wikipedia(wiki)
        sample = (SAMPLE / "pages.xml").read_text(encoding="utf-8")
        wiki.add_pages({f"Template:{name}": "<!-- -->" for name in re.findall(r"{{([\w ]+)", sample)})
        wiki.import_dump(sample.encode(), links=False)
        wiki.maintain("refreshLinks")
        wiki.configure("$wgParserCacheType = CACHE_NONE;")
        publish(wiki, folder)
        install(wiki, HUMAN)
        done = command(wiki, folder, "run", "--clickstream", SAMPLE / "clickstream.tsv", "--db", folder / "store")
        assert done.returncode == 0, done.stderr

        desktop = new_context(browser, wiki).new_page()
        desktop.set_viewport_size({"width": 760, "height": 740})
        desktop.goto(wiki.page_url(WORKLIST))
        desktop.get_by_role("button", name="Review").wait_for()
        desktop.locator("#firstHeading").evaluate("heading => scrollTo(0, heading.getBoundingClientRect().top - 10)")
        desktop.screenshot(path=folder / "0.png")
        phone = new_context(browser, wiki, phone=True).new_page()
        for number, (title, start) in enumerate([(WORKLIST, "Review"), ("Organ Cliffs", "Suggested links")], 1):
            phone.goto(wiki.page_url(title))
            phone.get_by_role("button", name=start).click()
            phone.get_by_role("dialog").get_by_role("button", name="Add").click(trial=True)
            phone.wait_for_load_state("networkidle")
            phone.screenshot(path=folder / f"{number}.png")

        picture = Image.new("RGB", (1520, 760), "#c8ccd1")
        for number, left in enumerate([10, 780, 1150]):
            picture.paste(Image.open(folder / f"{number}.png"), (left, 10))
        picture.save(docs / "worklist.png", optimize=True)


if __name__ == "__main__":
    take_pictures(Path(__file__).parents[4] / "docs")
