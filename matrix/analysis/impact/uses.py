"""One place where a project relies on something of Codex's."""

from dataclasses import dataclass

FEATURE_FLAGS = ("--enable", "--disable")


@dataclass(frozen=True, order=True)
class Place:
    """`file` is relative to the folder that was read."""

    file: str
    line: int


@dataclass(frozen=True)
class Use:
    """It `is_sure` if the name was seen on its way to or from Codex. `by_flag` is the flag that gives a setting.

    Where the command is not known, `others` are the needs that it may stand for instead.
    """

    need: str
    place: Place
    is_sure: bool
    by_flag: str = ""
    others: tuple[str, ...] = ()
