"""Runs single checks, and prints one line for each as soon as it is done."""

from collections.abc import Callable
from typing import NamedTuple

import click

from bot.output.reports.table import printable
from config.errors import DesirelinesError


class Note(NamedTuple):
    """A run would work, but the operator should know."""

    text: str


class Findings:
    def __init__(self) -> None:
        self.problems: list[DesirelinesError] = []

    def check(self, subject: str, attempt: Callable[[], str | Note]) -> bool:
        """The attempt says what it found, or raises the error that a run would meet."""
        try:
            found = attempt()
        except DesirelinesError as problem:
            self.problems.append(problem)
            _print("PROBLEM", "red", subject, str(problem))
            return False
        if isinstance(found, Note):
            _print("note", "yellow", subject, found.text)
        else:
            _print("ok", "green", subject, found)
        return True

    def skip(self, subjects: list[str], until: str) -> None:
        for subject in subjects:
            _print("skipped", "white", subject, f"mend the {until} first")


def _print(state: str, colour: str, subject: str, text: str) -> None:
    click.echo(f"{click.style(f'{state:<8}', fg=colour)} {subject:<10} {printable(text)}")
