"""What crosses the wall of the run's sandbox: a plan goes in, and outcomes come out."""

from enum import StrEnum
from typing import Annotated, Any

import msgspec

from matrix.results.model import Line, Observation, Status

PLAN_FILE = "plan.json"
MAX_OBSERVATIONS = 20
MAX_EVIDENCE_LINES = 12


class Variant(StrEnum):
    """Which variant of a probe runs."""

    PLAIN = "plain"
    WORKAROUND = "workaround"
    MUTATION = "mutation"


class MountedBuild(msgspec.Struct, frozen=True):
    root: str
    binary: str


class PlannedCell(msgspec.Struct, frozen=True):
    file: str
    function: str
    build: MountedBuild
    partner: MountedBuild | None
    variant: Variant


class Script(msgspec.Struct, frozen=True):
    """A user's own reproducer. `files` is a staged folder, and `tools` are its interpreter's paths."""

    argv: list[str]
    files: str
    tools: list[str]
    interpreters: dict[str, str]
    fake_model: bool
    seconds: float
    match: str | None = None


class ScriptResult(msgspec.Struct, frozen=True):
    exit_code: int | None
    output: str
    cut_off: str | None
    used_codex: bool
    matched: bool


class Isolation(msgspec.Struct, frozen=True):
    """The canaries that each sandbox could reach."""

    run: list[str]
    cell: list[str]
    nesting_error: str | None


class Plan(msgspec.Struct, frozen=True):
    """`spellings` are the commands and flags to try when a surface is read."""

    cells: list[PlannedCell]
    seconds: float
    keep: bool
    script: Script | None
    spellings: list[str]


class Outcome(msgspec.Struct, frozen=True):
    """What one cell gave. `files` is for `--keep`, and `data` is the product of a built-in probe."""

    status: Status
    message: Line = ""
    observed: Annotated[dict[Line, Observation], msgspec.Meta(max_length=MAX_OBSERVATIONS)] = {}
    evidence: Annotated[list[Line], msgspec.Meta(max_length=MAX_EVIDENCE_LINES)] = []
    seconds: float = 0
    cpu_seconds: float = 0
    worker_bytes: int = 0
    files: dict[Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]{0,60}\Z")], str] = {}
    data: Any = None


class Report(msgspec.Struct, frozen=True):
    index: int
    outcome: Outcome
