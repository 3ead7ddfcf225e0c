"""Failures that end a command with a message instead of a traceback."""

import difflib
from collections.abc import Iterable
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    FAULT = 3
    INTERRUPTED = 130


class MatrixError(Exception):
    """The message names the cause and the remedy."""

    exit_code = Exit.FAULT


class UsageError(MatrixError):
    """What the user asked for cannot be understood."""

    exit_code = Exit.USAGE


class FaultError(MatrixError):
    """The harness or its environment failed."""


class Stopped(BaseException):
    """Raised in a helper thread once the command that it serves is ending."""


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append to an error, or nothing when no name is close."""
    close = difflib.get_close_matches(word, list(known), n=3, cutoff=cutoff)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
