from dataclasses import replace

import pytest

from bot.verdicts.judge import Facts, judge
from bot.verdicts.marks import Verdict
from storage.records import Status, now
from tests.storage.samples import proposal

YES, NO = Verdict(True, "Ann", ""), Verdict(False, "Ann", "too common")


@pytest.mark.parametrize(
    ("before", "facts", "after"),
    [
        ("queued", Facts(), "queued"),
        ("queued", Facts(linked=True), "expired"),
        ("posted", Facts(), "posted"),
        ("posted", Facts(linked=True), "accepted"),
        ("posted", Facts(linked=True, verdict=NO), "accepted"),
        ("posted", Facts(verdict=YES), "accepted"),
        ("posted", Facts(verdict=NO), "declined"),
        ("posted", Facts(obstacle="gone"), "expired"),
        ("posted", Facts(None, obstacle="gone", verdict=NO), "declined"),
        ("posted", Facts(was_linked=True), "reverted"),
        ("posted", Facts(was_linked=True, verdict=NO), "declined"),
        ("accepted", Facts(), "reverted"),
        ("accepted", Facts(None, obstacle="gone"), "accepted"),
        ("reverted", Facts(linked=True), "accepted"),
        ("declined", Facts(linked=True), "declined"),
    ],
)
def test_what_becomes_of_a_proposal(before, facts, after):
    old = proposal(status=Status(before), linked_at=now() if before in ("accepted", "reverted") else None)
    assert judge(old, facts, now()).status == after


def test_a_decline_keeps_its_author_and_reason():
    old = proposal(status=Status.POSTED)
    expected = replace(old, status=Status.DECLINED, changed_by="Ann", reason="too common")
    assert judge(old, Facts(verdict=NO), now()) == expected
