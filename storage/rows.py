"""A proposal as a row of its table, and back."""

from typing import Any

from sqlalchemy import Row

from miner.records import Mention, Suggestion
from storage.records import Key, Proposal, Status

_OF_PROPOSAL = ("venue", "revision", "reason", "changed_by", "page", "posted_at", "linked_at", "retry_at")
_OF_SUGGESTION = ("source", "target", "score", "expected_clicks", "readers", "kind", "why", "evidence", "description")
_OF_MENTION = ("start", "end", "replacement", "section", "heading")


def to_row(proposal: Proposal) -> dict[str, Any]:
    mention = proposal.suggestion.mention
    placement = {name: getattr(mention, name) for name in (*_OF_MENTION, "highlight")}
    return {
        **{name: getattr(proposal, name) for name in _OF_PROPOSAL},
        **{name: getattr(proposal.suggestion, name) for name in _OF_SUGGESTION},
        "source_page": proposal.key.source,
        "target_page": proposal.key.target,
        "status": proposal.status.value,
        "anchor": mention.anchor,
        "context": mention.context,
        "placement": placement | {"place": proposal.place},
    }


def from_row(row: Row[Any]) -> Proposal:
    values = row._asdict()
    placement = values["placement"]
    mention = Mention(
        anchor=values["anchor"],
        context=values["context"],
        highlight=tuple(placement["highlight"]),
        **{name: placement[name] for name in _OF_MENTION},
    )
    return Proposal(
        key=Key(values["source_page"], values["target_page"]),
        suggestion=Suggestion(mention=mention, **{name: values[name] for name in _OF_SUGGESTION}),
        place=placement["place"],
        status=Status(values["status"]),
        **{name: values[name] for name in _OF_PROPOSAL},
    )
