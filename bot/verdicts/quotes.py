"""What a proposal may quote: only what the wiki still shows to those who read its row.

An open one is checked on every run. A finished one is not watched for ever, so its row keeps no sentence.
"""

import re
import zlib
from collections.abc import Collection, Mapping
from dataclasses import replace

from config.messages import message, sentences_reworded, shipped, values_in, wordings
from miner.records import Mention, Suggestion
from miner.traces.evidence import explain
from miner.wikitext.links import link_in, written_link
from miner.wikitext.site import Site
from storage.records import FINAL, Proposal

REDACTED = "an admin has redacted its row"


def without_sentence(proposal: Proposal) -> Proposal:
    """The words to link stay, since they are looked for again."""
    mention = replace(proposal.suggestion.mention, context="", highlight=(0, 0), heading="")
    return replace(proposal, suggestion=replace(proposal.suggestion, mention=mention), search="", see_also=None)


def with_description(proposal: Proposal, description: str, revision: int) -> Proposal:
    """And without the target's sentence, which is then looked for again."""
    suggestion = replace(proposal.suggestion, description=description, quote="")
    return replace(proposal, suggestion=suggestion, described=revision)


def with_ties(why: str, proposal: Proposal) -> str:
    return f"{why} {proposal.ties}".strip()


def detours(language: str, proposal: Proposal) -> list[str]:
    """The third pages in its evidence. One that was read back from its row has them only in its words."""
    if proposal.suggestion.evidence:
        return list(proposal.suggestion.evidence.get("via", ()))
    why = proposal.suggestion.why
    named = [found.get("2", "") for found in values_in(language, "evidence.triangle", why)]
    for found in values_in(language, "evidence.via", why):
        named += re.split("|".join(map(re.escape, wordings(language, "evidence.or"))), found.get("1", ""))
    return [title for title in named if title not in ("", *wordings(language, "evidence.another_page"))]


def retold(language: str, proposal: Proposal) -> Proposal:
    """With its evidence in today's words."""
    old = proposal.suggestion
    if old.evidence and old.kind != "scan" and old.mention.anchor:
        why = explain(old.evidence, old.target, language).why
    else:  # Only its words tell all of its reasons. A full stop in the title must not end a sentence.
        keys = [key for key, text in shipped("en").items() if key.startswith("evidence.") and text.endswith(".")]
        told = sentences_reworded(language, keys, old.why.replace(old.target, "\0"))
        why = " ".join(told).replace("\0", old.target) if told else old.why
    return replace(proposal, suggestion=replace(old, why=why))


def with_why(language: str, proposal: Proposal, old_target: str | None, unshown: Collection[str]) -> Proposal:
    """The evidence in words that name none of these pages, and the target by its present title."""
    old, via = proposal.suggestion, detours(language, proposal)
    kept = [title for title in via if title not in unshown]
    if kept == via and old_target in (None, old.target):
        return proposal
    if old.evidence.get("triangle") and kept[:1] != via[:1]:
        kept = []  # Its counts are about the first page, so no other may take its place.
    evidence = {name: value for name, value in (old.evidence | {"via": kept}).items() if value} if old.evidence else {}
    if evidence and old.kind != "scan":
        why = with_ties(explain(evidence, old.target, language).why, proposal)
    else:
        why = old.why.replace(old_target or old.target, old.target) if kept == via or evidence else proposal.ties
    return replace(proposal, suggestion=replace(old, why=why, evidence=evidence))


def finished(site: Site, proposal: Proposal, titles: Mapping[int, str]) -> Proposal:
    """With only the present `titles` of its pages, and the words to link for as long as their sentence stands."""
    old = proposal.suggestion
    source, target = ("" if proposal.reason == REDACTED else titles.get(page, "") for page in proposal.key)
    anchor = old.mention.anchor if source and target and old.mention.context and proposal.status not in FINAL else ""
    link = (target == old.target and link_in(site, old.mention.replacement)) or target
    mention = Mention(anchor, 0, 0, anchor and written_link(site, link, anchor), "", (0, 0), old.mention.section, "")
    note = "" if source and target else message(site.language, "notices.removed")
    bare = Suggestion(source, target, mention, old.score, readers=old.readers, kind=old.kind, description=note)
    return replace(proposal, suggestion=bare, search="", unmentioned=False)


def article_words(proposal: Proposal) -> str:
    """A checksum of what it quotes from its two articles."""
    suggestion, mention = proposal.suggestion, proposal.suggestion.mention
    return _checksum(*proposal.pair, mention.anchor, mention.context, suggestion.description + suggestion.quote)


def row_words(proposal: Proposal) -> str:
    """The same with its evidence, its place, and how it has ended."""
    suggestion, ending = proposal.suggestion, "" if proposal.is_open else proposal.status
    where = proposal.search + str(proposal.see_also or "")
    return _checksum(article_words(proposal), suggestion.why, suggestion.mention.heading, where, ending)


def _checksum(*texts: str) -> str:
    return f"{zlib.crc32('|'.join(texts).encode()):x}"
