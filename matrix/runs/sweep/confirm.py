"""Before a change of verdict between neighbouring releases is recorded, both sides run again."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from matrix.catalogue import Probe
from matrix.errors import MatrixError
from matrix.harness.tasks import ProbeResult, Variant
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.matrix import Matrix
from matrix.results.merge import flaky
from matrix.results.model import Cell, Status, basis
from matrix.runs.engine.jobs import Job, slow_first
from matrix.runs.engine.runner import Runner
from matrix.text import one_line
from matrix.versions import Version

# A cell that is truly wrong in three runs of ten gets through this many less than 3% of the time.
RUNS_TO_SETTLE = 10


def as_cell(result: ProbeResult, probe: Probe, release: Release) -> Cell:
    return Cell(
        status=result.status,
        message=result.message,
        observed=result.observed,
        evidence=result.evidence,
        tried=result.tried,
        basis=basis(release.integrity, probe.info.fingerprint),
        fingerprint=probe.info.fingerprint,
    )


@dataclass(frozen=True)
class Confirmed:
    """A release's `cells` to record, and those of its `neighbours` that turned out flaky.

    `settled` names the cells that were stored as flaky, and on which every new run agreed.
    """

    cells: dict[str, Cell]
    neighbours: dict[Version, dict[str, Cell]] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)


@dataclass(frozen=True, eq=False)
class _Rerun:
    version: Version
    probe: Probe
    variant: Variant = Variant.PLAIN


@dataclass
class Confirmer:
    """Repeats the runs on which a sweep's news would rest. `pending` holds the cells that it has yet to record.

    In a shard, a neighbour without a result may be another shard's, so this side is run again regardless.
    """

    runner: Runner
    releases: Mapping[Version, Release]
    pending: set[tuple[Version, str]]
    sharded: bool
    cpu_seconds: float = field(default=0, init=False)

    def give_up_on(self, version: Version) -> None:
        self.pending = {cell for cell in self.pending if cell[0] != version}

    def confirm(self, matrix: Matrix, release: Release, build: Build, measured: Mapping[Probe, Cell]) -> Confirmed:
        own = release.version
        confirmed = Confirmed({probe.id: cell for probe, cell in measured.items()})
        reruns = []
        for probe, cell in measured.items():
            if cell.status is Status.FAIL and probe.info.workaround:
                reruns.append(_Rerun(own, probe, Variant.WORKAROUND))
            if cell.status.is_verdict:
                reruns += [_Rerun(version, probe) for version in self._sides(matrix, own, probe, cell.status)]
                stored = matrix.cell(own, probe.id)
                if stored and stored.status is Status.FLAKY and stored.basis == cell.basis:
                    reruns += [_Rerun(own, probe) for _ in range(RUNS_TO_SETTLE - 1)]
                    confirmed.settled.add(probe.id)

        others_are_running = any(version != own for version, _ in self.pending)
        for rerun, result in self._run(reruns, {own: build}, background=others_are_running).items():
            name, first = rerun.probe.id, measured[rerun.probe]
            if rerun.variant is Variant.WORKAROUND:
                confirmed.cells[name] = replace(first, workaround=result.status)
            elif result.status is Status.ERROR:
                confirmed.settled.discard(name)
                if confirmed.cells[name].status is not Status.FLAKY:
                    message = one_line(f"could not be confirmed on {rerun.version}: {result.message}")
                    confirmed.cells[name] = Cell(status=Status.ERROR, message=message, basis=first.basis)
            elif rerun.version == own:
                if result.status is not first.status:
                    confirmed.settled.discard(name)
                    confirmed.cells[name] = flaky(first, result.status)
            elif result.status is not (stored := matrix.releases[rerun.version].cells[name]).status:
                neighbour = as_cell(result, rerun.probe, self.releases[rerun.version])
                confirmed.neighbours.setdefault(rerun.version, {})[name] = flaky(neighbour, stored.status)
        self.give_up_on(own)
        return confirmed

    def _run(
        self, reruns: list[_Rerun], builds: dict[Version, Build], *, background: bool
    ) -> dict[_Rerun, ProbeResult]:
        """The results, in the order of `reruns`."""
        results: dict[_Rerun, ProbeResult] = {}
        with contextlib.ExitStack() as leases:
            for version in {rerun.version for rerun in reruns} - builds.keys():
                try:
                    builds[version] = leases.enter_context(self.runner.supply.hold(self.releases[version]))
                except MatrixError as error:
                    missing = ProbeResult(Status.ERROR, one_line(str(error)))
                    results |= {rerun: missing for rerun in reruns if rerun.version == version}
            jobs: dict[Job, _Rerun] = {
                self.runner.job(rerun.probe, builds[rerun.version], rerun.variant): rerun
                for rerun in reruns
                if rerun.version in builds
            }
            for job, outcome in self.runner.run(slow_first(jobs), background=background):
                results[jobs[job]] = outcome.probe_result
                self.cpu_seconds += outcome.cpu_seconds
        return {rerun: results[rerun] for rerun in reruns}

    def _sides(self, matrix: Matrix, own: Version, probe: Probe, status: Status) -> list[Version]:
        """The releases on which to run `probe` again."""
        others = [version for version in matrix.dates if version.stable or not own.stable]
        older = [version for version in reversed(others) if version < own]
        newer = [version for version in others if version > own]
        return sorted({side for way in (older, newer) for side in self._sides_towards(way, matrix, own, probe, status)})

    def _sides_towards(
        self, outwards: Iterable[Version], matrix: Matrix, own: Version, probe: Probe, status: Status
    ) -> list[Version]:
        """Those that the nearest verdict in one direction calls for."""
        at_edge = self.sharded
        for version in outwards:
            if (version, probe.id) in self.pending:  # it may never get a verdict, so look beyond it
                at_edge = False
                continue
            release = self.releases.get(version)
            if release and (release.unavailable or matrix.unavailable(version)):
                release = None
            stored = _fresh_status(matrix, version, probe, release)
            if stored and stored.is_verdict:
                if stored is status:
                    return []
                return [own, version] if release else [own]
            if at_edge and release and stored is not Status.FLAKY:
                return [own]
        return []


def _fresh_status(matrix: Matrix, version: Version, probe: Probe, release: Release | None) -> Status | None:
    """The stored status, unless it is stale. `release` is the registry's, if it still offers the build."""
    cell = matrix.cell(version, probe.id)
    if not cell:
        return None
    integrity = release.integrity if release else matrix.releases[version].integrity
    return cell.status if cell.basis == basis(integrity, probe.info.fingerprint) else None
