"""One place where a project relies on something of Codex's."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Place:
    """`file` is relative to the folder that was read."""

    file: str
    line: int


@dataclass(frozen=True)
class Use:
    """It `is_sure` if the name was seen on its way to or from Codex. `by_flag` is for a setting on a command line.

    Where the command is not known, `others` are the needs that it may stand for instead.
    """

    need: str
    place: Place
    is_sure: bool
    by_flag: bool = False
    others: tuple[str, ...] = ()
