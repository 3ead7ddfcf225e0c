"""What is known of an item on a release, and the file that stores it."""

from typing import Annotated, Literal

import msgspec

from matrix.results.model import Line, Record, Retry, Stamp

NEWEST = "newest"
ItemName = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z-]*:", max_length=300)]


class Facts(Record, frozen=True, kw_only=True):
    """What is known of one item on one release.

    `hidden` and `rejected` are for what `--help` does not list, and was tried. `types` are JSON's. `flow` says
    whether a client sends a field, receives it or both, and `note` is what Codex said about the item.
    A `closed` object takes no field that it does not declare. An `extensible` enum tells its readers to expect
    other values than those that it lists.
    """

    hidden: bool = False
    rejected: bool = False
    required: bool = False
    experimental: bool = False
    closed: bool = False
    extensible: bool = False
    values: tuple[str, ...] = ()
    stage: str | None = None
    default: bool | None = None
    default_value: str | None = None
    types: tuple[str, ...] = ()
    flow: str | None = None
    size: int | None = None
    note: str | None = None

    @property
    def usable(self) -> bool:
        return not self.rejected and self.stage != "removed"

    def __str__(self) -> str:
        marks = [name for name in ("hidden", "required", "experimental") if getattr(self, name)]
        if self.stage:
            marks.append(self.stage)
        if self.default is not None:
            marks.append("on by default" if self.default else "off by default")
        if self.types:
            marks.append(" or ".join(self.types))
        if self.default_value:
            marks.append(f"{self.default_value} by default")
        if self.values:
            marks.append(f"values: {', '.join(self.values)}")
        return "; ".join(marks)


ABSENT = Facts(rejected=True)


class Reading(Record, frozen=True, kw_only=True):
    """One reader's visit to one release.

    A recording's `kinds` are its scenario, as `@NAME`.
    `unknown` lists those of its `kinds`, or the single items, that the release could not be asked about. `basis` is
    empty if the reader has only ever failed. Two recordings can be compared only if they have the same `revision`.
    """

    kinds: tuple[Line, ...]
    basis: Line = ""
    revision: Line = ""
    unknown: tuple[Line, ...] = ()
    measured: Stamp = ""
    retry: Retry | None = None


class Span(msgspec.Struct, frozen=True, array_like=True):
    """Neighbouring releases, from `first` to `last`, on which an item has the same facts.

    In a file, `last` is NEWEST for the newest release that has been read. A new release then changes only the lines of
    the items that it changes.
    """

    first: str
    last: str
    facts: Facts


class SurfaceFile(Record, frozen=True, kw_only=True):
    """Every item of every release. `releases` has each release's readings, by the reader's name."""

    schema: Literal[3]
    releases: dict[str, dict[Line, Reading]]
    items: dict[ItemName, list[Span]]
