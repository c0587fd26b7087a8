"""What becomes of a proposal, as a table. An article's history is a string with one letter for each edit."""

from dataclasses import replace

import pytest

from bot.verdicts.judge import WikiFacts, judge
from storage.records import OPERATOR, Act, HeldUntil, Status
from tests.bot.verdicts.model import BEGINNING, DAY, Article, checked, posted

EDITS = {
    "L": ("Ann", {"linked": True}),
    "l": ("", {"linked": True}),
    "U": ("Bea", {"linked": False}),
    "u": ("Ann", {"linked": False}),
    "V": ("", {"linked": False}),
    "E": ("Cy", {}),
    "W": ("Cy", {"mentioned": False}),
    "B": ("", {"linked": False, "mentioned": False, "size": 0}),
    "J": ("", {"linked": True, "mentioned": False, "size": 20}),
    "S": ("Ann", {"linked": True, "size": 20}),
    "X": ("", {"linked": True, "mentioned": False}),
    "Y": ("Ann", {"linked": True, "mentioned": False}),
    "b": ("New and blocked", {"linked": True}),
    "R": ("Cy", {"linked": True, "redirect": True}),
}


def after(edits, **fields):
    """`<` reverts the last edit, `Z` undoes an earlier link, `.` is a run, and `_` a month. A last run follows."""
    article, proposal = Article(), replace(posted(), **fields)
    for letter in f"{edits}.":
        if letter == ".":
            proposal = checked(proposal, article)
        elif letter == "_":
            article.time += 31 * DAY
        elif letter == "Z":
            article.save("Dan", article.now | {"linked": False}, undoes=True)
        elif letter == "<":
            article.revert("Dan")
        else:
            article.edit(EDITS[letter][0], **EDITS[letter][1])
    return proposal


@pytest.mark.parametrize("run_after_each_edit", [False, True])
@pytest.mark.parametrize(
    ("edits", "status", "by"),
    [
        ("E", "posted", ""),
        ("ELE", "accepted", "Ann"),
        ("l", "accepted", "(logged out)"),
        ("S", "accepted", "Ann"),
        ("LEU", "reverted", "Bea"),
        ("L<", "reverted", "Dan"),
        ("LUl<", "reverted", "Bea"),
        ("LV<", "accepted", "Ann"),
        ("LV<U", "reverted", "Bea"),
        ("L_U", "accepted", "Ann"),
        ("Lu", "posted", ""),
        ("LuEl", "accepted", "(logged out)"),
        ("W", "expired", ""),
        ("W<", "posted", ""),
        ("B", "expired", ""),
        ("B<", "posted", ""),
        ("B<L", "accepted", "Ann"),
        ("LB", "accepted", "Ann"),
        ("J<", "posted", ""),
        ("X", "accepted", "(logged out)"),
        ("X<", "posted", ""),
        ("X<L", "accepted", "Ann"),
        ("X.<L", "accepted", "Ann"),
        ("Y<", "reverted", "Dan"),
        ("l<", "reverted", "Dan"),
        ("lEU", "reverted", "Bea"),
        ("b<", "posted", ""),
        ("LUlEZ", "reverted", "Bea"),
        ("LVEYEZ", "reverted", "Dan"),
        ("LU" + "E" * 30, "reverted", "Bea"),
        ("R", "expired", ""),
        ("R<", "posted", ""),
        ("L.R", "accepted", "Ann"),
        ("LUR<", "reverted", "Bea"),
    ],
)
def test_an_articles_history(edits, status, by, run_after_each_edit):
    found = after(".".join(edits) if run_after_each_edit else edits)
    assert (found.status, found.changed_by) == (status, by)


def test_who_when_where_and_why():
    found = after("EL.EU")
    assert (found.link[::2], found.removal[::2]) == (("Ann", 3, None), ("Bea", 5, None))
    assert (found.link.at, found.reason) == (BEGINNING + 2 * DAY, "Edit 5")


NO = Act("Eve", BEGINNING, 1, "too common", "everyday")


@pytest.mark.parametrize(
    ("edits", "decline", "status"),
    [
        ("", NO, "declined"),
        ("B", NO, "declined"),
        ("L", NO, "accepted"),
        ("L.<", NO, "declined"),
        ("L", NO._replace(by=OPERATOR), "accepted"),
        ("L", NO._replace(by=OPERATOR, at=BEGINNING + 9 * DAY), "declined"),
    ],
)
def test_a_decline(edits, decline, status):
    assert after(edits, decline=decline).status == status


@pytest.mark.parametrize("fact", WikiFacts.__annotations__)
@pytest.mark.parametrize("start", [posted(), replace(posted(), status=Status.QUEUED, posted_at=None)])
def test_an_obstacle_lasts_as_long_as_its_cause_and_outranks_no_verdict(fact, start):
    expired = judge(start, WikiFacts(**{fact: True}), BEGINNING)
    assert expired.status == "expired" and expired.reason
    assert judge(expired, WikiFacts(), BEGINNING) == start
    assert judge(replace(start, decline=NO), WikiFacts(**{fact: True}), BEGINNING).reason == "too common"


@pytest.mark.parametrize(
    ("fields", "edits", "status"),
    [
        ({"status": Status.QUEUED, "posted_at": None}, "L", "expired"),
        ({"status": Status.WITHDRAWN}, "L", "withdrawn"),
        ({"status": Status.RETIRED}, "L", "retired"),
        ({"status": Status.EXPIRED, "hold": HeldUntil(BEGINNING + 9 * DAY)}, "E", "expired"),
        ({"status": Status.EXPIRED, "hold": HeldUntil(BEGINNING + 9 * DAY)}, "_E", "posted"),
        # As the first release left them, with no acts.
        ({"status": Status.ACCEPTED, "size": 0}, "E", "posted"),
        ({"status": Status.ACCEPTED, "size": 0}, "LE", "accepted"),
        ({"status": Status.ACCEPTED, "size": 0}, "LR", "accepted"),
        ({"status": Status.REVERTED, "size": 0}, "LU", "reverted"),
        ({"status": Status.REVERTED, "size": 0}, "R<", "posted"),
    ],
)
def test_other_beginnings(fields, edits, status):
    assert after(edits, **fields).status == status
