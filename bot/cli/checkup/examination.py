"""The checks, in the order in which they depend on each other."""

from functools import cache, partial

from bot.cli.checkup import account, files
from bot.cli.checkup.findings import Findings
from bot.wiki.adapter import connect
from bot.wiki.address import locate
from bot.wiki.client import Wiki
from bot.wiki.editor import Editor
from config.errors import DesirelinesError
from config.settings import Settings
from config.settings.connection import user_agent

ACCOUNT_CHECKS = ["rights", "block", "stop page", "worklist"]


def examine(settings: Settings) -> None:
    """Fails with the exit code of the first problem."""
    settings = settings.model_copy(update={"retries": 0})  # someone is waiting
    findings = Findings()
    _examine_wiki(settings, findings)
    for check in (files.traces, files.pages, files.cache, files.store):
        findings.check(check.__name__, partial(check, settings))
    if findings.problems:
        failure = DesirelinesError(f"{len(findings.problems)} of the checks failed")
        failure.exit_code = findings.problems[0].exit_code
        raise failure


def _examine_wiki(settings: Settings, findings: Findings) -> None:
    @cache
    def wiki(*, login: bool) -> Wiki:
        return connect(settings, login=login)

    if not findings.check("settings", partial(_address, settings)):
        findings.skip(["wiki", "login", *ACCOUNT_CHECKS], until="settings")
    elif not findings.check("wiki", lambda: f"{wiki(login=False).site.name} answers"):
        findings.skip(["login", *ACCOUNT_CHECKS], until="connection")
    elif not findings.check("login", lambda: f"logged in as {wiki(login=True).username}"):
        findings.skip(ACCOUNT_CHECKS, until="login")
    else:
        editor = Editor(wiki(login=True), settings)
        findings.check("rights", partial(account.rights, editor.wiki, settings))
        findings.check("block", partial(account.block, editor.wiki))
        findings.check("stop page", partial(account.stop_page, editor))
        findings.check("worklist", partial(account.worklist, editor, settings))


def _address(settings: Settings) -> str:
    url = locate(settings.wiki).api_url
    return f"{url}, as {user_agent(settings.contact, url)}"
