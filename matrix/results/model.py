"""The stored formats. `docs/data.md` describes them; a change here may need a migration."""

import functools
import hashlib
from enum import StrEnum
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

SCHEMA = 1

REPORT = r"[\w.-]+/[\w.-]+#\d+|https://[^\s<>\"|]+"

ProbeId = Annotated[str, Meta(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$(?!\n)", max_length=120)]
Day = Annotated[str, Meta(pattern=r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$(?!\n)")]
Line = Annotated[str, Meta(max_length=500)]
Observation = bool | int | float | Line
Kind = Literal["bug", "change", "contract", "proposal"]


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    FLAKY = "flaky"
    ERROR = "error"

    @property
    def is_verdict(self) -> bool:
        return self not in (Status.FLAKY, Status.ERROR)


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Retry(Record, frozen=True, kw_only=True):
    """Attempts that ended in `error` since the cell last had an answer."""

    basis: Line
    attempts: int
    message: Line


class Cell(Record, frozen=True, kw_only=True):
    """One probe on one release. `basis` identifies the build and the code that measured it."""

    status: Status
    message: Line = ""
    observed: Annotated[dict[Line, Observation], Meta(max_length=20)] = {}
    evidence: Annotated[list[Line], Meta(max_length=40)] = []
    workaround: Status | None = None
    basis: Line
    retry: Retry | None = None


class Environment(Record, frozen=True, kw_only=True):
    platform: Line
    kernel: Line
    bubblewrap: Line
    harness: Line


class ReleaseResults(Record, frozen=True, kw_only=True):
    """Everything measured on one release. `measured` is the day on which it last changed."""

    schema: Literal[1]
    version: Line
    date: Day | None = None
    integrity: Line = ""
    unavailable: Line | None = None
    measured: Day
    environment: Environment
    cells: dict[ProbeId, Cell] = {}


class ProbeInfo(Record, frozen=True, kw_only=True):
    """What a probe says about itself, read from its source without running it."""

    id: ProbeId
    area: ProbeId
    kind: Kind
    behaviour: str
    notes: str = ""
    upstream: list[Annotated[str, Meta(pattern=f"^(?:{REPORT})$")]] = []
    symptoms: list[str] = []
    workaround: str = ""
    mutation: str = ""
    fails_on: str | None = None
    passes_on: str | None = None
    partner: str | None = None
    slow: bool = False
    retired: bool = False
    file: str
    source: str
    fingerprint: str


class CatalogueFile(Record, frozen=True, kw_only=True):
    schema: Literal[1]
    probes: list[ProbeInfo]


class KnownReleases(Record, frozen=True, kw_only=True):
    """Every release that a registry has listed, measured or not, so that gaps show as gaps."""

    schema: Literal[1]
    dates: dict[Line, Day | None]


@functools.lru_cache(maxsize=1 << 14)
def basis(integrity: str, fingerprint: str) -> str:
    return hashlib.sha256(f"{integrity} {fingerprint}".encode()).hexdigest()[:12]
