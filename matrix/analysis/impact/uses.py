"""One place where a project relies on something of Codex's."""

from dataclasses import dataclass, replace

FEATURE_FLAGS = ("--enable", "--disable")


@dataclass(frozen=True, order=True)
class Place:
    """`file` is relative to the folder that was read."""

    file: str
    line: int


@dataclass(frozen=True)
class Use:
    """It `is_sure` if the name was seen on its way to or from Codex. `by_flag` is the flag that gives a setting.

    Where the command is not known, `others` are the needs that it may stand for instead. `turned` is the state
    that a feature is given, as in `feature:hooks=true`.
    """

    need: str
    place: Place
    is_sure: bool
    by_flag: str = ""
    others: tuple[str, ...] = ()
    turned: str = ""

    def given(self, *, is_on: bool) -> "Use":
        return replace(self, turned=f"{self.need}={'true' if is_on else 'false'}")
