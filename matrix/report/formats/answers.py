"""The JSON that commands print. These structs are promised to other programs, so they only ever gain keys."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from matrix.analysis.audit import Doubt
from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.coverage import Coverage
from matrix.analysis.diff import Difference
from matrix.analysis.exercise import Exercised
from matrix.analysis.history import Turn
from matrix.analysis.impact.findings import Finding
from matrix.analysis.judge import Reason
from matrix.results.model import Environment, Observation, Status
from matrix.results.usage import CodexCall
from matrix.versions import Version


class JsonAnswer(Struct, frozen=True, kw_only=True):
    """The base of every answer. Its `schema` is apart from that of the stored files."""

    schema: Literal[1] = 1


class Row(Struct, frozen=True):
    """One probe's result on one release. `published` is the stored verdict, where a fresh run disagrees with it."""

    version: str
    probe: str
    status: Status
    message: str
    seconds: float | None
    area: str
    kind: str
    upstream: list[str]
    observed: dict[str, Observation]
    evidence: list[str]
    setup: str
    workaround: str | None = None
    stale: bool = False
    published: Status | None = None
    tried: list[str] = []


class ReleaseProblem(Struct, frozen=True):
    version: str
    reason: str


class Against(Struct, frozen=True):
    """The release that a local build was held against: its `results` where they differ, and the facts that do."""

    version: str
    results: list[Row]
    changes: list[GradedChange]


class ProbeAnswer(JsonAnswer, frozen=True):
    results: list[Row]
    unavailable: list[ReleaseProblem]
    environment: Environment
    against: Against | UnsetType = UNSET


class ShowAnswer(JsonAnswer, frozen=True):
    results: list[Row]
    unavailable: list[ReleaseProblem]
    measured: str | None


class DiffAnswer(JsonAnswer, frozen=True, kw_only=True):
    old: str = field(name="from")
    new: str = field(name="to")
    breaks: list[Difference]
    fixes: list[Difference]
    other_verdicts: list[Difference]
    not_compared: list[Difference]
    unknown: list[str]
    start_failures: list[ReleaseProblem]
    changes: list[GradedChange]
    unrecorded: list[str]
    coverage: Coverage
    exercised: list[Exercised]
    measured: str | None


class UnreadFile(Struct, frozen=True):
    file: str
    why: str


class ImpactAnswer(JsonAnswer, frozen=True, kw_only=True):
    """`behaviours` are the grave changes that no text can show. `defaults`, `fixed` and `going_back` are a person's.

    `last_clear` is the newest release on the way without a certain finding, and `unknown` are the needs that were not
    measured on the newer side.
    """

    old: str = field(name="from")
    new: str = field(name="to")
    folder: str
    files: int
    findings: list[Finding]
    behaviours: list[GradedChange]
    defaults: Sequence[GradedChange] = ()
    fixed: Sequence[GradedChange] = ()
    going_back: str | None = None
    last_clear: str
    unknown: list[str]
    unread: list[UnreadFile]
    notes: list[str]
    not_seen: str


class BisectRange(Struct, frozen=True):
    first: str
    last: str
    outcome: str
    summary: str
    run: list[str]
    inferred: list[str]


class BisectBoundary(Struct, frozen=True):
    before: str
    after: str
    exact: bool
    turn: Turn | None


class BisectGap(Struct, frozen=True):
    """Two releases between which the numbering skips, and the registry lists nothing."""

    before: str
    after: str


class BisectTrial(Struct, frozen=True):
    """One release's runs. A probe's has `probe`, `status` and `evidence`, and a command's has the rest."""

    version: str
    outcome: str | None
    message: str
    seconds: float
    runs: int
    counts: dict[str, int]
    probe: str | UnsetType = UNSET
    status: Status | UnsetType | None = UNSET
    evidence: list[str] | UnsetType = UNSET
    exit_code: int | UnsetType | None = UNSET
    output: str | UnsetType = UNSET
    codex_calls: list[CodexCall] | UnsetType = UNSET


class BisectTest(Struct, frozen=True):
    """One test of a JUnit report. `outcomes` has each release that was run."""

    name: str
    ranges: list[BisectRange]
    boundaries: list[BisectBoundary]
    outcomes: dict[str, str | None]


class BisectAnswer(JsonAnswer, frozen=True):
    subject: str
    setup: str | None
    ranges: list[BisectRange]
    boundaries: list[BisectBoundary]
    results: list[BisectTrial]
    unjudged: list[ReleaseProblem]
    gaps: list[BisectGap]
    downloads: int
    environment: Environment
    tests: list[BisectTest]


class SeveralBisections(JsonAnswer, frozen=True):
    """The answer of `bisect` for more than one probe."""

    bisections: list[BisectAnswer]


class ExcludedRange(Struct, frozen=True):
    first: str
    last: str
    reasons: list[Reason]


class ConflictingNeed(Struct, frozen=True):
    need: str
    range: str | None


class GatedRelease(Struct, frozen=True):
    version: str
    ok: bool
    reasons: list[Reason]


class CheckAnswer(JsonAnswer, frozen=True):
    """`range` is null if no release passes, because to npm an empty range means every version."""

    ok: bool
    needs: list[str]
    passing: list[str]
    range: str | None
    newest: str | None
    excluded: list[ExcludedRange]
    conflict: list[ConflictingNeed]
    gate: list[GatedRelease]
    measured: str | None


class SettingResult(Struct, frozen=True):
    key: str
    status: Literal["accepted", "warned", "ignored", "refused", "not judged"]
    message: str


class ConfigOnRelease(Struct, frozen=True):
    version: str
    status: Literal["accepted", "warned", "rejected"]
    message: str
    settings: list[SettingResult]


class ConfigAnswer(JsonAnswer, frozen=True):
    """`inferred` are the releases that were not run, because those on both sides of them agree in everything."""

    file: str
    results: list[ConfigOnRelease]
    inferred: list[str]
    unjudged: list[ReleaseProblem]


class VerifiedClaim(Struct, frozen=True):
    probe: str
    version: str
    variant: str
    expected: Status
    status: Status
    message: str


class VerifyAnswer(JsonAnswer, frozen=True):
    """`not_audited` names the probes that have no stored history from their present code."""

    results: list[VerifiedClaim]
    doubts: list[Doubt]
    not_audited: list[str]


class ListedProbe(Struct, frozen=True):
    id: str
    area: str
    kind: str
    behaviour: str
    notes: str
    upstream: list[str]
    symptoms: list[str]
    keywords: str
    audience: str
    workaround: str
    mutation: str
    fails_on: str | None
    passes_on: str | None
    partner: str | None
    slow: bool
    crashes: bool
    setup: str
    only_in: list[str]
    explained: dict[str, str]
    npm: list[str]
    pypi: list[str]
    retired: bool
    file: str
    source: str
    fingerprint: str


class ProbesAnswer(JsonAnswer, frozen=True):
    probes: list[ListedProbe]


class ListedRelease(Struct, frozen=True):
    version: str
    date: str | None
    integrity: str
    cached: bool
    unavailable: str | None
    deprecated: str | None


class ReleasesAnswer(JsonAnswer, frozen=True):
    releases: list[ListedRelease]


class CacheEntry(Struct, frozen=True):
    version: str
    bytes: int


class CacheAnswer(JsonAnswer, frozen=True):
    path: str
    bytes: int
    limit: int
    releases: list[CacheEntry]


class SweepAnswer(JsonAnswer, frozen=True):
    complete: bool
    faults: list[str]
    cells: int
    seconds: float
    floor_seconds: float
    worker_bytes: int


class DueRelease(Struct, frozen=True):
    version: str
    probes: list[str]
    surface: bool


class DryRunAnswer(JsonAnswer, frozen=True):
    releases: list[DueRelease]


class Shard(Struct, frozen=True):
    """`versions` is ready to pass to `sweep --version`."""

    name: str
    versions: str
    cells: int


class PlanAnswer(JsonAnswer, frozen=True):
    shards: list[Shard]


def problems(reasons: Mapping[str, str] | Mapping[Version, str]) -> list[ReleaseProblem]:
    return [ReleaseProblem(str(version), reason) for version, reason in reasons.items()]
