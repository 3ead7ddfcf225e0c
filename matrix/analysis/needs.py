"""Which releases meet what a project relies on."""

import fnmatch
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from matrix.analysis.history import worded
from matrix.errors import UsageError, did_you_mean
from matrix.results.matrix import Matrix, select_probes
from matrix.results.model import Status
from matrix.results.surface import KINDS, Surfaces, kind_of
from matrix.versions import Version
from matrix.versions.ranges import npm_range

PROBE = "probe:"


class Answer(StrEnum):
    MET = "met"
    UNMET = "unmet"
    UNMEASURED = "unmeasured"


@dataclass(frozen=True)
class Reason:
    need: str
    answer: Answer
    why: str


@dataclass(frozen=True)
class Excluded:
    versions: list[Version]
    reasons: list[Reason]


@dataclass(frozen=True)
class Needs:
    """Each need is a surface item, perhaps with `=VALUE`, or `probe:ID`."""

    matrix: Matrix
    surfaces: Surfaces
    names: list[str]

    @staticmethod
    def resolve(matrix: Matrix, surfaces: Surfaces, uses: Sequence[str], probes: Sequence[str]) -> "Needs":
        names = [name for typed in uses for name in _resolve_use(typed, surfaces)]
        # A retired probe has no results on new releases, so a glob that caught it could never pass again.
        live = (probe for probe in matrix.probes.values() if not probe.retired or probe.id in probes)
        names += [PROBE + name for name in select_probes(probes, live)] if probes else []
        return Needs(matrix, surfaces, list(dict.fromkeys(names)))

    def judge(self, need: str, version: Version) -> Reason:
        return Reason(need, *(self._judge_probe if need.startswith(PROBE) else self._judge_use)(need, version))

    def obstacles(self, version: Version) -> list[Reason]:
        if why := self.matrix.unavailable(version):
            return [Reason("release", Answer.UNMEASURED, f"unavailable: {why}")]
        return [reason for need in self.names if (reason := self.judge(need, version)).answer is not Answer.MET]

    def passing(self) -> list[Version]:
        return [version for version in self.matrix.stable if not self.obstacles(version)]

    def range(self, versions: Iterable[Version]) -> str:
        return npm_range(self.matrix.stable, set(versions))

    def excluded(self) -> list[Excluded]:
        """Runs of releases that the same needs rule out, with the reasons of the newest in each."""
        obstacles = {version: self.obstacles(version) for version in self.matrix.stable}
        grouped = itertools.groupby(obstacles, lambda version: [(one.need, one.answer) for one in obstacles[version]])
        runs = [list(versions) for key, versions in grouped if key]
        return [Excluded(versions, obstacles[versions[-1]]) for versions in runs]

    def conflict(self) -> dict[str, list[Version]]:
        """Needs that no release meets together, none of them superfluous, each with the releases that meet it."""
        line = self.matrix.stable
        met = {need: [v for v in line if self.judge(need, v).answer is Answer.MET] for need in self.names}
        for need in self.names:
            if len(met) > 1 and not set(line).intersection(*(met[other] for other in met if other != need)):
                del met[need]
        return met

    def _judge_probe(self, need: str, version: Version) -> tuple[Answer, str]:
        name = need.removeprefix(PROBE)
        state, cell = self.matrix.state(version, name), self.matrix.cell(version, name)
        if not cell or not cell.status.is_verdict:
            return Answer.UNMEASURED, state
        if self.matrix.is_stale(version, name):
            return Answer.UNMEASURED, f"its result ({state}) is stale"
        if cell.status is Status.PASS:
            return Answer.MET, state
        return Answer.UNMET, f"{worded(state, self.matrix.probes[name].kind)}: {cell.message}"

    def _judge_use(self, need: str, version: Version) -> tuple[Answer, str]:
        item, _, value = (need, "", "") if need in self.surfaces.items else need.partition("=")
        facts = self.surfaces.facts(item, version)
        if facts is None:
            return Answer.UNMEASURED, "not measured"
        if not facts.usable:
            return Answer.UNMET, "not in this release" if facts.rejected else "listed as removed"
        if value and not facts.values:
            return Answer.UNMEASURED, "its values are not listed"
        if value and value not in facts.values:
            return Answer.UNMET, f"{value} is not among its values"
        return Answer.MET, str(facts)


def _resolve_use(typed: str, surfaces: Surfaces) -> list[str]:
    kind, colon, rest = typed.partition(":")
    name = f"{kind.strip().lower()}:{rest.strip()}" if colon else typed
    name = re.sub(r"^(command|flag):codex ", r"\1:", " ".join(name.split()))
    if name in surfaces.items:
        return [name]
    if (
        matched := [item for item in surfaces.items if fnmatch.fnmatchcase(item, name)]
        if set(name) & set("*?[")
        else []
    ):
        return sorted(matched)
    item, _, value = name.partition("=")
    if item in surfaces.items:
        values = {one for span in surfaces.items[item] for one in span.facts.values}
        if value in values:
            return [name]
        raise UsageError(f"No release lists {value!r} as a value of {item!r}.{did_you_mean(value, values)}")
    if not surfaces.items:
        raise UsageError(f"Cannot look up {typed!r}: these results record no surface. Run `codex-matrix sweep`.")
    if kind_of(name) in KINDS:
        hint = did_you_mean(name, (one for one in surfaces.items if kind_of(one) == kind_of(name)))
    else:
        hint = did_you_mean(name, (one for one in surfaces.items if kind_of(one) != "field"))
        hint += f" A name starts with one of {', '.join(f'{one}:' for one in KINDS)}"
    raise UsageError(f"No measured release has {typed!r}.{hint}")
