"""What the bot writes on a worklist around its rows."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.legacy.worklist import without_old_instructions
from bot.venues.worklist.inert import inert
from bot.venues.worklist.rows import added_words, table_row
from config.messages import is_right_to_left, message, reworded, shipped, values_in, vocabulary, word_lists, wordings
from config.settings import ScopeSettings
from miner.records import Suggestion
from miner.wikitext.site import Site
from storage.records import Key, Proposal

FORMAT = 2
LONGEST_INTRODUCTION = 20_000
LIST_CLASS = "desirelines-worklist"
EDIT_LIST = "worklist.edit_list"
EMPTY = '| class="desirelines-empty" |'
INSTALL = re.compile(r'^<div class="desirelines-install"[^<>\n]*>(.*?)</div>(.*)\n?', re.MULTILINE)
TO_A_SCRIPT = re.compile(r"<code.*?</code>|\[\[[^\[\]]*\.js\b[^\[\]]*\]\]|(?:importScript|mw\.loader)\S*?\(.*?\);?")
"""Code and links that could lead editors to another script, and so are never taken for a comment."""
INSTALL_STYLE = (
    "margin:1em 0;padding:.2em .8em;border-inline-start:4px solid var(--color-progressive,#36c);unicode-bidi:plaintext"
)
STOPPED_CLASS = "desirelines-stopped"
STOPPED_STYLE = "margin:1em 0;padding:.5em .8em;border:2px solid var(--color-error,#bf3c2c);unicode-bidi:plaintext"
STOP_TEST = re.compile(r"\{\{PLURAL:\{\{PAGESIZE:[^{}\n]*\}\}(?:\|\d+=)+")


class BotPages(NamedTuple):
    """The titles of the pages that the bot keeps or obeys."""

    worklist: str
    statistics: str
    never: str
    stop: str
    script: str = ""
    """Empty until the operator has published it."""
    stop_size: int = 0
    """In bytes, while the stop page doesn't stop the bot."""
    requests: str = ""
    """Empty unless the bot takes any."""


def worklist_text(site: Site, suggestions: Iterable[Suggestion]) -> str:
    """A whole list, for reading or pasting. Its rows have no page ids, so a run takes no notice of them."""
    proposals = [Proposal(Key(0, 0), one, venue="", unmentioned=not one.mention.anchor) for one in suggestions]
    rows = [f"|-\n{table_row(site, proposal)}" for proposal in proposals]
    text = introduction(site, kind="unmentioned" if any(one.unmentioned for one in proposals) else "")
    return "\n".join([text, "", table_head(LIST_CLASS), *(rows or [empty_row(site)]), "|}"])


def list_kind(settings: ScopeSettings) -> str:
    """Empty for the usual list, of words that are there."""
    return "orphans" if settings.orphans else "unmentioned" if settings.unmentioned else ""


def unhelped_notice(site: Site, titles: Sequence[str], total: int) -> str:
    """A plain link would take an orphan off Special:LonelyPages."""
    links = [f"[[Special:WhatLinksHere/{inert(title)}|{inert(title)}]]" for title in titles]
    named = " · ".join(links + ["…"] * (total > len(titles)))
    return message(site.language, "notices.unhelped", total, named)


def introduction(site: Site, pages: BotPages | None = None, kind: str = "") -> str:
    """Written once, and then people's to change. It claims no readers, since each row tells its own evidence."""
    by_hand = message(site.language, "worklist.wordless_by_hand" if kind else "worklist.by_hand")
    key = f"worklist.{kind}_introduction" if kind else "worklist.introduction"
    text = message(site.language, key, by_hand, not_done_example(site), message(site.language, "worklist.edit_here"))
    text += f"\n{message(site.language, 'worklist.companions', pages.never, pages.stop)}" if pages else ""
    return f'<div dir="auto">\n{text}\n</div>' if is_right_to_left(site.language) else text


def with_instructions(site: Site, text: str, pages: BotPages, title: str = "") -> str:
    """Replaces an earlier release's instructions, and keeps the lines about the script and the stop page true."""
    text = without_old_instructions(text, introduction(site, pages), message(site.language, "worklist.by_hand"))
    text = with_todays_introduction(site, text, title)
    if INSTALL.search(text):
        text = with_true_install_lines(site, text, pages.script)
    else:
        text = re.sub(rf"(?m)^(?=\{{\|.*{LIST_CLASS})", lambda _: install_line(site, pages.script), text, count=1)
    return _with_stop_notice(site, text, pages)


def with_todays_introduction(site: Site, text: str, title: str = "") -> str:
    """Only above the table, since people may quote the bot below."""
    end = min(len(re.split(r"(?m)^\{\|", text, maxsplit=1)[0]), LONGEST_INTRODUCTION)
    keys = (key for key in shipped("en") if re.fullmatch(r"worklist\.(\w*introduction|companions|stopped)", key))
    return in_todays_words(site, text[:end], *keys, title=title) + text[end:]


def in_todays_words(site: Site, text: str, *keys: str, title: str = "") -> str:
    """Brings these messages up to date where they stand as the bot wrote them, with those that they hold.

    "This page" becomes a link to the `title`, since other pages may transclude it.
    """
    language = site.language
    renewed = {
        code(f"{{{{{names[0]}}}}}"): not_done_example(site) for names in word_lists(language, "not_done_templates")
    }
    for key in (key for key in shipped("en") if key.endswith("by_hand")):
        renewed |= dict.fromkeys(wordings(language, key), message(language, key))

    def renew(value: str) -> str:
        if title and (
            value in ("", *wordings(language, "worklist.edit_here")) or any(values_in(language, EDIT_LIST, value))
        ):
            return message(language, EDIT_LIST, inert(title))
        return renewed.get(value, value)

    for key in keys:
        text = reworded(language, key, text, renew)
    return text


def _with_stop_notice(site: Site, text: str, pages: BotPages) -> str:
    """A stopped bot can't edit, so the wiki shows the notice whenever the stop page has an unexpected size.

    PLURAL is the one switch that needs no extension. Transcluding the page would put anyone's text on the list.
    """
    usual = len(message(site.language, "notices.stop_instructions").rstrip().encode())
    quiet = "".join(f"|{size}=" for size in sorted({0, usual, pages.stop_size}))
    test = "{{PLURAL:{{PAGESIZE:" + pages.stop + "|R}}" + quiet
    if STOP_TEST.search(text):
        return STOP_TEST.sub(lambda _: test, text)
    words = message(site.language, "worklist.stopped", pages.stop)
    notice = f'<div style="{STOPPED_STYLE}">{words}</div>'
    return f'<div class="{STOPPED_CLASS}">{test}|{notice}}}}}</div>\n{text}'  # A phone shows little else at first.


def install_line(site: Site, script: str) -> str:
    """It holds no code, since anyone can edit it. Editors copy that from the script's own page."""
    words = message(site.language, "worklist.install", inert(script))
    return script and f'<div class="desirelines-install" style="{INSTALL_STYLE}">{words}</div>\n'


def with_true_install_lines(site: Site, text: str, script: str) -> str:
    """People's words on such a line move below it."""
    known = [one.replace("$1", "….js") for one in wordings(site.language, "worklist.install")]

    def restored(found: re.Match[str]) -> str:
        words = TO_A_SCRIPT.sub("", found[1])
        added = min((added_words(TO_A_SCRIPT.sub("", own), words) for own in known), key=len)
        comment = f"{added} {found[2].strip()}".strip()
        return install_line(site, script) + (comment and f"{comment}\n")

    return INSTALL.sub(restored, text)


def table_head(css_class: str) -> str:
    """One column, so that it fits a phone. The skin gives a wikitable its lines and colours, light or dark."""
    style = "width:100%;max-width:60em;line-height:1.5;overflow-wrap:anywhere"
    return f'{{| class="wikitable {css_class}" data-format="{FORMAT}" role="presentation" style="{style}"'


def empty_row(site: Site) -> str:
    return f"{EMPTY} {message(site.language, 'worklist.empty')}"


def not_done_template(site: Site) -> str:
    """The template that the instructions name."""
    return vocabulary(site.language, "not_done_templates")[0]


def not_done_example(site: Site) -> str:
    return code(f"{{{{{not_done_template(site)}}}}}")


def code(wikitext: str) -> str:
    return f"<code>{inert(wikitext)}</code>"
