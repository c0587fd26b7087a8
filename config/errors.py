"""The failures that users are told about in one short message, each with its exit code."""

from pathlib import Path


class DesirelinesError(Exception):
    exit_code = 1


class SettingsError(DesirelinesError):
    """A flag, variable or settings file is wrong or missing."""

    exit_code = 2


class InputError(DesirelinesError):
    """A file is missing, empty, cut off or of the wrong kind."""

    exit_code = 3

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class RefusedError(DesirelinesError):
    """The wiki said no, and will until a person acts: a bad login, a block, a protected page."""

    exit_code = 4


class StoreError(DesirelinesError):
    """The store cannot be opened or written."""

    exit_code = 5


class TemporaryError(DesirelinesError):
    """Trying again later should work: lag, read-only mode, no connection, another run."""

    exit_code = 75  # EX_TEMPFAIL


class BudgetSpentError(TemporaryError):
    """One more request would take the command past its budget."""
