"""The stored formats. `docs/data.md` describes them; a change here may need a migration."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

REPORT = r"[\w.-]+/[\w.-]+#\d+|https://[^\s<>\"|]+"
_DAY = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"

ProbeId = Annotated[str, Meta(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$(?!\n)", max_length=120)]
Day = Annotated[str, Meta(pattern=rf"^{_DAY}$(?!\n)")]
# A moment in UTC. Stamps sort as text, and those from schema 1 are a day alone.
Stamp = Annotated[str, Meta(pattern=rf"^({_DAY}(T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{{6}})?)?$(?!\n)")]
Line = Annotated[str, Meta(max_length=500)]
Observation = bool | int | float | Line
Kind = Literal["bug", "change", "contract", "proposal"]
PROBE_KINDS = get_args(Kind)


class Setup(StrEnum):
    """How Codex reaches the fake model."""

    CUSTOM = "custom"
    DEFAULT_MODEL = "default-model"
    SIGNED_IN = "signed-in"

    @property
    def description(self) -> str:
        return {
            Setup.CUSTOM: "a custom provider, and a model that Codex does not know",
            Setup.DEFAULT_MODEL: "a custom provider, and the release's default model",
            Setup.SIGNED_IN: "signed in to a fake account, on the built-in provider and the release's default model",
        }[self]


class Status(StrEnum):
    """How a probe ended on a release."""

    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    NOT_MEASURED = "not measured"
    FLAKY = "flaky"
    ERROR = "error"

    @property
    def is_verdict(self) -> bool:
        return self in ("pass", "fail", "unsupported")


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The base of everything stored. Keys that hold their default are left out."""


class Retry(Record, frozen=True, kw_only=True):
    """The attempts that ended in `error` since a cell or a reading last had an answer."""

    basis: Line
    attempts: int
    message: Line
    measured: Stamp = ""


class Cell(Record, frozen=True, kw_only=True):
    """The stored result of one probe on one release.

    `tried` has the front ends and states that the run went through.
    `basis` identifies the build and the code that measured it, `fingerprint` that code alone, and `measured` the
    sweep. `replaces` and `disputed` are what `matrix.results.merge` has to remember.
    """

    status: Status
    message: Line = ""
    observed: Annotated[dict[Line, Observation], Meta(max_length=20)] = {}
    evidence: Annotated[list[Line], Meta(max_length=40)] = []
    tried: Annotated[list[Line], Meta(max_length=20)] = []
    workaround: Status | None = None
    basis: Line
    fingerprint: Line = ""
    retry: Retry | None = None
    measured: Stamp = ""
    replaces: Line = ""
    disputed: Annotated[list["Cell"], Meta(max_length=len(Status))] = []


class Environment(Record, frozen=True, kw_only=True):
    """The machine on which something was measured."""

    platform: Line
    kernel: Line
    bubblewrap: Line
    harness: Line


class ReleaseResults(Record, frozen=True, kw_only=True):
    """Everything measured on one release.

    `measured` and `environment` are those of the last sweep that changed it. `earlier` has the environment of each
    other sweep that a cell is from. `start_failure` says why Codex does not start, if it does not.
    Schema 3 adds the status `not measured`, and only a file that holds one has it.
    """

    schema: Literal[2, 3]
    version: Line
    date: Day | None = None
    integrity: Line = ""
    unavailable: Line | None = None
    start_failure: Line | None = None
    measured: Stamp
    environment: Environment
    earlier: dict[Stamp, Environment] = {}
    cells: dict[ProbeId, Cell] = {}

    @property
    def day(self) -> str:
        return self.measured.partition("T")[0]

    def environment_of(self, cell: Cell) -> Environment:
        return self.earlier.get(cell.measured, self.environment)


class ProbeInfo(Record, frozen=True, kw_only=True):
    """What a probe says about itself, read from its source without running it.

    `explained` has notes on what happens at some releases. A `retired` probe has left the catalogue, and `described`
    then dates the last catalogue that had it. `npm` and `pypi` are the packages of its client, and `resolved` all
    that installing them brought.
    """

    id: ProbeId
    area: ProbeId
    kind: Line
    behaviour: str
    notes: str = ""
    upstream: list[Annotated[str, Meta(pattern=f"^(?:{REPORT})$")]] = []
    symptoms: list[str] = []
    keywords: str = ""
    about: list[Line] = []
    audience: Line = ""
    level: Line = "breaking"
    workaround: str = ""
    mutation: str = ""
    fails_on: str | None = None
    passes_on: str | None = None
    partner: str | None = None
    slow: bool = False
    crashes: bool = False
    setup: Line = Setup.CUSTOM.value
    only_in: list[Line] = []
    explained: dict[Line, str] = {}
    npm: list[Line] = []
    pypi: list[Line] = []
    resolved: list[Line] = []
    retired: bool = False
    described: Stamp = ""
    file: str
    source: str
    fingerprint: str

    @property
    def has_client(self) -> bool:
        return bool(self.npm or self.pypi)

    @property
    def code(self) -> str:
        """The part of the fingerprint that follows from the source alone."""
        return self.fingerprint.partition("+")[0]

    def with_resolved(self, resolved: Sequence[str]) -> "ProbeInfo":
        fingerprint = f"{self.code}+{digest(resolved)}" if resolved else self.code
        return msgspec.structs.replace(self, resolved=list(resolved), fingerprint=fingerprint)


class CatalogueFile(Record, frozen=True, kw_only=True):
    """Every probe's description. `described` dates the sweep that last changed one."""

    schema: Literal[2]
    described: Stamp = ""
    probes: list[ProbeInfo]


class KnownReleases(Record, frozen=True, kw_only=True):
    """Every release that a registry has listed, measured or not, so that gaps show as gaps."""

    schema: Literal[2]
    dates: dict[Line, Day | None]


def basis(integrity: str, fingerprint: str) -> str:
    """A short hash of a release's tarball and of the code that measures it."""
    return hashlib.sha256(f"{integrity} {fingerprint}".encode()).hexdigest()[:12]


def digest(resolved: Sequence[str]) -> str:
    """A short name for a client's packages."""
    return hashlib.sha256(" ".join(resolved).encode()).hexdigest()[:8]


def stamp_after(previous: str, now: str) -> str:
    """`now`, unless a clock that is wrong puts it before what it must follow."""
    if now > previous:
        return now
    return stamp(datetime.fromisoformat(previous) + timedelta(microseconds=1))


def stamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f")
