"""A talk page post, and the rows that a talk page holds."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from bot.venues.worklist.render import FORMAT, code, not_done_example
from bot.venues.worklist.rows import Row, list_row, looked_for, read_row
from config.messages import messages
from miner.wikitext.site import Site
from storage.records import Proposal

FOOTER = '<small class="desirelines-footer"'
HEADING = re.compile(r"^==?[^=].*$", re.MULTILINE)
REPLY_TO_A_ROW = ("*:", "**", ":")


def post_text(site: Site, bot: str, proposals: Sequence[Proposal]) -> str:
    """A whole section, signed."""
    texts = _texts(site, proposals)
    footer = texts["footer"].format(not_done=not_done_example(site), opt_out=code(f"{{{{bots|deny={bot}}}}}"))
    lines = [
        f"== {texts['heading']} ==",
        "",
        texts["introduction"],
        *(list_row(site, proposal) for proposal in proposals),
        f'{FOOTER} data-format="{FORMAT}">{footer}</small> ~~~~',
    ]
    return "\n".join(lines)


def post_summary(site: Site, proposals: Sequence[Proposal]) -> str:
    texts = _texts(site, proposals)
    targets = ", ".join(f"[[{proposal.pair.target}]]" for proposal in proposals)
    return f"/* {texts['heading']} */ {texts['summary'].format(targets=targets)}"


def _texts(site: Site, proposals: Sequence[Proposal]) -> dict[str, str]:
    """A post says that readers looked for its links only if that is true of them all."""
    texts = messages(site.language, "talk")
    if all(looked_for(proposal.suggestion) for proposal in proposals):
        return texts | {name: texts[f"wanted_{name}"] for name in ("heading", "introduction")}
    return texts


def rows_of(text: str) -> list[Row]:
    """A row owns the replies right under it. Where a post has one row, every reply in its section is about it."""
    rows = []
    for section in HEADING.split(text):
        lines = section.split("\n")
        places = [at for at, line in enumerate(lines) if read_row(line)]
        for at, end in pairwise([*places, len(lines)]):
            below = lines[at + 1 : end]
            if len(places) > 1:
                below = list(takewhile(lambda line: line.startswith(REPLY_TO_A_ROW), below))
            below = [line for line in below if FOOTER not in line]
            rows.append(read_row(lines[at], "".join(f"\n{line}" for line in below)))
    return list(filter(None, rows))
