"""The job that serves requests. It runs often, so it loads the store and the miner only when something waits."""

from collections.abc import Callable

from bot.venues.request_page import waiting_requests
from bot.wiki.client import connect
from bot.wiki.editor import Editor
from bot.wiki.history import Trust
from config.settings import Settings


def requests_job(settings: Settings, report: Callable[[str], None]) -> None:
    """Calls `report` only if there was work."""
    if not settings.requests_a_day:
        return
    editor = Editor(connect(settings, login=True), settings)
    if waiting_requests(editor, Trust(editor.wiki, settings.trusted_groups, editor.username)):
        from bot.run.asking import serve
        from bot.run.session import run_between

        run_between(settings, editor, serve, report)
