"""Writes a page that the bot generates whole, such as a report, without losing what people add to it."""

from bot.wiki.client import Revision
from bot.wiki.editor import Done, Draft, Editor
from bot.wiki.history import last_version_by
from config.errors import RefusedError

END = "<!-- desirelines rewrites everything above this line. Write below it. -->"


def write_own_page(editor: Editor, title: str, text: str, summary: str) -> None:
    """Makes no edit if the page already says so. Lines that people wrote into the bot's part move below it."""

    def change(page: Revision | None) -> Draft | None:
        if page is None:
            return Draft(f"{text}\n{END}", summary)
        above, _, below = page.text.partition(END)
        if above.strip() == text.strip():
            return None
        own = last_version_by(editor.wiki, title, editor.username)
        written = own.text.partition(END)[0] if own and END in own.text else ""
        own_lines = set(written.split("\n"))
        theirs = "".join(f"\n{line}" for line in above.split("\n") if line not in own_lines)
        return Draft(f"{text}\n{END}{theirs}{below}", summary)

    outcome = editor.revise(title, change)
    if not isinstance(outcome, Done):
        raise RefusedError(f"{title}: {outcome.reason}")
