"""Errors that a user is meant to read. The command line maps each to its exit status."""


class PagemendError(Exception):
    """The work could not be finished."""

    exit_status = 1


class UsageError(PagemendError):
    """The command or a setting is wrong, and trying again will not help."""

    exit_status = 2


class OutageError(PagemendError):
    """A server or store stayed down. Pages stay pending: an outage is no fault of theirs."""


class UnreadableError(PagemendError):
    """A file or page cannot be opened. The message is the reason that the ledger keeps."""
