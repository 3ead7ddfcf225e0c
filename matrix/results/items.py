"""Items: the named facts about a release, such as `flag:exec --json`, and the file that stores them."""

from typing import Annotated, Literal

import msgspec

from matrix.results.model import Line, Record, Retry, Stamp

KINDS = ("command", "flag", "method", "notification", "field", "feature", "config", "tool", "file")
# These are compared and can be needed, but no page lists them.
DETAIL_KINDS = ("schema", "setting", "start")
# What a recording shows. Its items end in ` @SCENARIO`, as in `event:turn.completed usage @exec`.
RECORDED_KINDS = (
    *("endpoint", "header", "request", "offered", "parameter", "context"),
    *("event", "output", "exit", "warning", "variable", "effect"),
    *("call", "reply", "message", "rollout", "home", "database"),
    *("hook", "notify", "mcp", "manifest", "size"),
)
SCENARIOS = (
    *("exec", "exec-default-model", "exec-signed-in", "failures", "compaction", "project"),
    *("app-server", "app-server-calls", "user-files", "terminal", "package"),
)
ALL_KINDS = (*KINDS, *DETAIL_KINDS, *RECORDED_KINDS)
_SCENARIO_MARK = " @"

# Codex takes these, or once did, and no release's help has listed them.
HIDDEN_ALIASES = (
    "flag:--yolo",
    "flag:exec --yolo",
    "flag:--resume",
    "flag:--continue",
    "flag:exec --experimental-json",
)

ItemName = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z-]*:", max_length=300)]


class Facts(Record, frozen=True, kw_only=True):
    """What is known of one item on one release.

    `hidden` and `rejected` are for what `--help` does not list, and was tried. `types` are JSON's. `flow` says
    whether a client sends a field, receives it or both, and `note` is what Codex said about the item.
    """

    hidden: bool = False
    rejected: bool = False
    required: bool = False
    experimental: bool = False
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
    empty if the reader has only ever failed.
    """

    kinds: tuple[Line, ...]
    basis: Line = ""
    unknown: tuple[Line, ...] = ()
    measured: Stamp = ""
    retry: Retry | None = None


class Span(msgspec.Struct, frozen=True, array_like=True):
    """Neighbouring releases, from `first` to `last`, on which an item has the same facts."""

    first: str
    last: str
    facts: Facts


class SurfaceFile(Record, frozen=True, kw_only=True):
    """Every item of every release. `releases` has each release's readings, by the reader's name."""

    schema: Literal[2]
    releases: dict[str, dict[Line, Reading]]
    items: dict[ItemName, list[Span]]


def kind_of(item: str) -> str:
    return item.partition(":")[0]


def scope_of(item: str) -> str:
    """What a reader has to cover for this item to be known: its scenario, as `@NAME`, or else its kind."""
    kind = kind_of(item)
    return "@" + item.rpartition(_SCENARIO_MARK)[2] if kind in RECORDED_KINDS else kind


def in_scenario(fact: str, scenario: str) -> str:
    return f"{fact}{_SCENARIO_MARK}{scenario}"


def split_scenario(item: str) -> tuple[str, str]:
    """The item without its scenario, and that scenario. Only a recorded item has one."""
    fact, mark, scenario = item.rpartition(_SCENARIO_MARK)
    return (fact, scenario) if mark and kind_of(item) in RECORDED_KINDS else (item, "")


def parent_of(item: str) -> list[str]:
    """The items that this one is part of, nearest first. A field's is a method or a notification."""
    kind, _, name = item.partition(":")
    owner, _, last = name.rpartition(" ")
    if kind in ("command", "flag"):
        return [f"command:{owner}"] if owner else []
    if kind == "field":
        outer = [f"field:{owner} {last.rpartition('.')[0]}"] if "." in last else []
        return [*outer, f"method:{owner}", f"notification:{owner}"]
    return []


def reply_owners(item: str) -> tuple[str, ...]:
    """For a field of a reply: its method, and the reply as a whole."""
    owner, _, path = item.removeprefix("field:").partition(" ")
    is_reply = item.startswith("field:") and path.partition(".")[0] == "result"
    return (f"method:{owner}", f"field:{owner} result") if is_reply else ()
