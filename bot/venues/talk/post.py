"""The text of a talk page post."""

from collections.abc import Mapping, Sequence

from bot.venues.venue import mark_notices
from bot.venues.worklist.inert import inert, link
from bot.venues.worklist.render import FORMAT, code, install_line, not_done_example
from bot.venues.worklist.rows import list_row, looked_for
from config.messages import message
from miner.wikitext.site import Site
from storage.records import FINAL, Key, Proposal, Status

FOOTER = '<small class="desirelines-footer"'


def post_text(site: Site, bot: str, proposals: Sequence[Proposal], script: str = "") -> str:
    """A whole section, signed. `script` is the title of the user script, if one is published."""
    wordless = any(proposal.needs_words for proposal in proposals)
    by_hand = message(site.language, "worklist.wordless_by_hand" if wordless else "worklist.by_hand")
    opt_out = code(f"{{{{bots|deny={bot}}}}}")
    footer = message(site.language, "talk.footer", by_hand, not_done_example(site), opt_out)
    lines = [
        # Beside the Reply tool's figures, Minerva squeezes a plain heading to one letter a line on a phone.
        f'== <span style="word-break:normal">{_text(site, proposals, "heading")}</span> ==',
        "",
        message(site.language, "talk.wordless_introduction") if wordless else _text(site, proposals, "introduction"),
        *(list_row(site, proposal) for proposal in proposals),
        f'{install_line(site, script)}{FOOTER} dir="auto" data-format="{FORMAT}">{footer}</small> ~~~~',
    ]
    return "\n".join(lines)


def post_notices(site: Site, proposals: Sequence[Proposal], answered: Mapping[Key, bool]) -> str:
    """What the bot has understood, once a post has an answer or a finished row. `answered` says which are in doubt."""
    groups = dict[str, list[str]]()
    shown = [one for one in proposals if one.status not in FINAL]
    if all(one.is_open and one.key not in answered for one in shown):
        return mark_notices(site, proposals)
    named = [one for one in shown if one.pair.target]
    for one in named:
        kind = "open" if one.is_open else one.status if one.status in (Status.DECLINED, Status.ACCEPTED) else "ended"
        groups.setdefault(kind, []).append(link(one.pair.target))
    statuses = " ".join(
        message(site.language, f"notices.status_{kind}", ", ".join(rows)) for kind, rows in sorted(groups.items())
    )
    unclear = [one.pair.target for one in named if one.is_open and answered.get(one.key) and not one.shown_mark]
    doubt = (
        message(site.language, "notices.unclear", ", ".join(map(link, unclear)), inert(unclear[0])) if unclear else ""
    )
    return mark_notices(site, proposals, [statuses, doubt])


def post_summary(site: Site, proposals: Sequence[Proposal]) -> str:
    targets = ", ".join(f"[[{proposal.pair.target}]]" for proposal in proposals)
    return f"/* {_text(site, proposals, 'heading')} */ {message(site.language, 'talk.summary', targets)}"


def _text(site: Site, proposals: Sequence[Proposal], name: str) -> str:
    """A post says that readers looked for its links only if that is true of them all."""
    is_wanted = all(looked_for(proposal.suggestion) for proposal in proposals)
    return message(site.language, f"talk.wanted_{name}" if is_wanted else f"talk.{name}")
