"""Pages with histories and no wiki, and the steps in which a run applies the rules to them."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from bot.verdicts import replay
from bot.verdicts.judge import WikiFacts, judge
from bot.wiki.history import Version
from storage.records import Status
from tests.storage.samples import proposal

BEGINNING, DAY = datetime(2027, 1, 1), timedelta(days=1)
SIZE = 1000


def posted(number=1):
    return proposal(number, status=Status.POSTED, posted_at=BEGINNING, revision=1, size=SIZE)


class Page:
    """Each version is a dict of whatever matters. Names that start with New, and no name, are not trusted."""

    def __init__(self, ids=None, step=DAY, **first):
        self.ids, self.step, self.time = ids or count(2), step, BEGINNING
        self.history = {Version(1, "Founder", BEGINNING, "", repr(first), trusted=True): first}

    @property
    def now(self):
        return list(self.history.values())[-1]

    def save(self, user, state, undoes=False):
        self.time += self.step
        number, trusted = next(self.ids), bool(user) and not user.startswith(("New", "Bot"))
        version = Version(number, user, self.time, f"Edit {number}", repr(state), trusted, user == "Bot")
        undoes = undoes or state in self.history.values()
        self.history[version._replace(blocked=user == "New and blocked", undoes=undoes)] = state

    def edit(self, user, **changes):
        self.save(user, self.now | changes)

    def revert(self, user):
        self.save(user, list(self.history.values())[-2])


class Article(Page):
    def __init__(self, ids=None, step=DAY):
        super().__init__(ids, step, linked=False, mentioned=True, size=SIZE, redirect=False, words=0)

    def edit(self, user, **changes):
        """Any edit but one of the link changes other words too."""
        super().edit(user, **changes, **{} if changes.keys() == {"linked"} else {"words": len(self.history)})


def checked(proposal, article, **facts):
    versions, state = list(article.history), article.now
    if not state["redirect"] and (proposal.revision != versions[-1].id or not proposal.size):
        unseen = proposal.revision not in [version.id for version in versions[-2:]]
        if reach := replay.reach_of_search(proposal, state["linked"], unseen):
            wanted = replay.within(versions, reach)
            shown = [(one, *map(article.history[one].get, ("linked", "size", "redirect", "words"))) for one in wanted]
            sized = replace(proposal, size=proposal.size or state["size"])
            proposal = replay.with_link_history(sized, [replay.ArticleVersion(*one) for one in shown])
        mentioned = state["mentioned"] and not state["linked"]
        proposal = replay.after_check(
            proposal, versions[-1].id, state["size"], linked=state["linked"], mentioned=mentioned
        )
    facts["source_gone"] = state["redirect"] or facts.get("source_gone", False)
    return judge(proposal, WikiFacts(**facts), article.time)
