"""The text of a talk page post."""

from collections.abc import Sequence

from bot.venues.worklist.render import FORMAT, code, install_line, not_done_example
from bot.venues.worklist.rows import list_row, looked_for
from config.messages import messages
from miner.wikitext.site import Site
from storage.records import Proposal

FOOTER = '<small class="desirelines-footer"'


def post_text(site: Site, bot: str, proposals: Sequence[Proposal], script: str = "") -> str:
    """A whole section, signed. `script` is the title of the user script, if one is published."""
    texts = _texts(site, proposals)
    footer = texts["footer"].format(not_done=not_done_example(site), opt_out=code(f"{{{{bots|deny={bot}}}}}"))
    lines = [
        # Beside the Reply tool's figures, Minerva squeezes a plain heading to one letter a line on a phone.
        f'== <span style="word-break:normal">{texts["heading"]}</span> ==',
        "",
        texts["introduction"],
        *(list_row(site, proposal) for proposal in proposals),
        f'{install_line(site, script)}{FOOTER} data-format="{FORMAT}">{footer}</small> ~~~~',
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
