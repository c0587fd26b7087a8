"""The text of a new worklist page."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.venues.worklist.inert import inert
from bot.venues.worklist.rows import table_row
from config.messages import messages
from miner.records import Suggestion
from miner.wikitext.site import Site
from storage.records import Key, Proposal

FORMAT = 1
LIST_CLASS = "desirelines-worklist"


class BotPages(NamedTuple):
    """The titles of the pages that the bot keeps or obeys."""

    worklist: str
    statistics: str
    never: str
    stop: str


def worklist_text(site: Site, suggestions: Iterable[Suggestion]) -> str:
    """A whole list, for reading or pasting. Its rows have no page ids, so a run takes no notice of them."""
    rows = [f"|-\n{table_row(site, Proposal(Key(0, 0), suggestion, venue=''))}" for suggestion in suggestions]
    return "\n".join([introduction(site), "", *table_head(site, LIST_CLASS), *rows, "|}"])


def introduction(site: Site, pages: BotPages | None = None) -> str:
    texts = messages(site.language, "worklist")
    text = texts["introduction"].format(not_done=not_done_example(site))
    if pages:
        keyword = messages(site.language, "marks")["never_target"].split("|")[0]
        example = code(f"* {keyword}: [[…]]")
        text += f" {texts['script']}\n\n" + texts["companions"].format(example=example, **pages._asdict())
    return text


def table_head(site: Site, css_class: str) -> list[str]:
    texts = messages(site.language, "worklist")
    unsortable = 'class="unsortable" | '
    columns = [
        texts["article"],
        f'class="unsortable" style="width: 50%" | {texts["sentence"]}',
        f'style="width: 17%" | {texts["target"]}',
        f'data-sort-type="number" | {texts["readers"]}',
        unsortable + texts["add"],
        unsortable + texts["verdict"],
    ]
    opening = f'{{| class="wikitable sortable {css_class}" data-format="{FORMAT}" style="line-height: 1.4"'
    return [opening, "! " + " !! ".join(columns)]


def not_done_example(site: Site) -> str:
    name = messages(site.language, "marks")["not_done_templates"].split("|")[0]
    return code(f"{{{{{name}}}}}")


def code(wikitext: str) -> str:
    return f"<code>{inert(wikitext)}</code>"
