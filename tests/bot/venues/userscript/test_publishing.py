import re
from pathlib import Path

from bot.venues.userscript.script import SIGNATURE
from config.messages import shipped
from tests.bot.run.harness import Bot
from tests.bot.venues.userscript.scene import SCRIPT, WORKLIST, command, publish
from tests.mediawiki.install import BOT, BOT_LOGIN, BOT_PASSWORD, HUMAN

SOURCE = Path(__file__).parents[4] / "bot/venues/userscript/source"
INDEX = f"User:{BOT}/Script index"
WIDE = "--grants=basic,editpage,createeditmovepage,editmycssjs"


def doctor(bot):
    printed = command(bot.wiki, bot.folder, "doctor").stdout
    return {subject: f"{state} {text}" for state, subject, text in re.findall(r"(?m)^(\w+) +(\w+) +(.*)$", printed)}


def test_the_list_offers_only_the_script_that_the_operator_published(mediawiki):
    bot = Bot(mediawiki)
    bot.run()
    assert "common.js" not in mediawiki.text(WORKLIST)
    assert mediawiki.text(INDEX) is None
    publish(mediawiki, bot.folder)
    bot.run()
    offered, edits = mediawiki.text(WORKLIST), bot.edits()
    assert SCRIPT in [link["title"] for link in mediawiki.render(offered)["links"]] and "importScript" not in offered
    assert f'importScript("{SCRIPT}");' in mediawiki.text(SCRIPT).split("\n")[:5]
    bot.run()
    assert bot.edits() == edits

    forged = f"User:{HUMAN}/desirelines.js"
    mediawiki.human.edit(forged, SIGNATURE)
    bot.run(talk=True, limit=1)
    talk = f"Talk:{bot.pairs[4][0]}"
    post = mediawiki.text(talk)
    assert f"{BOT}/desirelines.js" in post
    for title in (WORKLIST, INDEX, talk):
        mediawiki.human.edit(title, mediawiki.text(title).replace(f"{BOT}/desirelines.js", f"{HUMAN}/desirelines.js"))
    bot.run()
    assert (mediawiki.text(WORKLIST), mediawiki.text(talk)) == (offered, post)

    found = doctor(bot)
    assert found["script"].startswith(f"ok {SCRIPT} is up to date")
    assert found["templates"].startswith("note the instructions name Template:Not done")
    mediawiki.admin.append(SCRIPT, "\n// changed")
    assert "--publish` again" in doctor(bot)["script"]
    mediawiki.configure("$wgAllowUserJs = false;")
    assert doctor(bot)["script"].startswith("note this wiki has user scripts off")

    mediawiki.maintain("createBotPassword", "--appid=wide", WIDE, BOT, BOT_PASSWORD)
    mediawiki.env["DESIRELINES_USERNAME"] = f"{BOT}@wide"
    assert doctor(bot)["script"].startswith("PROBLEM the daily login may edit")
    bot.run()
    assert "common.js" not in mediawiki.text(WORKLIST)


def test_who_may_publish(mediawiki, tmp_path):
    def attempt(login, password=BOT_PASSWORD):
        done = command(mediawiki, tmp_path, "userscript", "--publish", login, stdin=password)
        assert BOT_PASSWORD not in done.stdout + done.stderr
        return done.returncode, done.stdout + done.stderr

    assert attempt(BOT_LOGIN, "")[0] == 2
    code, said = attempt(BOT_LOGIN)
    assert code and "Edit your user CSS/JSON/JavaScript" in said

    theirs = f"User:{HUMAN}/{BOT}/desirelines.js"
    mediawiki.maintain("createBotPassword", "--appid=script", WIDE, HUMAN, BOT_PASSWORD)
    mediawiki.human.edit(theirs, "// my own")
    code, said = attempt(f"{HUMAN}@script")
    assert code and mediawiki.text(theirs) == "// my own"
    mediawiki.human.edit(theirs, "")
    assert attempt(f"{HUMAN}@script")[0] == 0
    assert theirs in mediawiki.text(INDEX)

    mediawiki.maintain("createBotPassword", "--appid=wide", WIDE, BOT, BOT_PASSWORD)
    mediawiki.env["DESIRELINES_USERNAME"] = f"{BOT}@wide"
    code, said = attempt(f"{BOT}@wide")
    assert code and "the daily login may edit" in said
    assert mediawiki.text(SCRIPT) is None


def test_every_text_that_the_script_names_exists():
    source = "".join(part.read_text("utf-8") for part in SOURCE.glob("*.ts"))
    named = set(re.findall(r"(?:say|Notice)\('(\w+)'", source))
    assert len(named) > 20 and {f"script.{name}" for name in named} <= shipped("en").keys()
