"""Before a change of verdict between neighbouring releases is recorded, both sides run again."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from matrix.catalogue import Probe
from matrix.errors import MatrixError
from matrix.harness.tasks import Outcome, Variant
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.matrix import Matrix
from matrix.results.merge import flaky
from matrix.results.model import Cell, Status, basis
from matrix.runs.runner import Runner
from matrix.text import one_line
from matrix.versions import Version

Cells = dict[Version, dict[str, Cell]]


def as_cell(outcome: Outcome, probe: Probe, release: Release) -> Cell:
    return Cell(
        status=outcome.status,
        message=outcome.message,
        observed=outcome.observed,
        evidence=outcome.evidence,
        basis=basis(release.integrity, probe.info.fingerprint),
    )


@dataclass
class Confirmer:
    """`pending` holds the cells that this sweep has yet to record.

    In a shard, a neighbour without a result may be another shard's, so this side is run again regardless.
    """

    runner: Runner
    releases: Mapping[Version, Release]
    pending: set[tuple[Version, str]]
    sharded: bool
    cpu_seconds: float = field(default=0, init=False)

    def confirm(self, matrix: Matrix, release: Release, build: Build, measured: Mapping[Probe, Cell]) -> Cells:
        """The cells to record: this release's, and any of its neighbours' that turned out flaky."""
        own = release.version
        cells: Cells = {own: {probe.id: cell for probe, cell in measured.items()}}
        again = [
            (version, probe) for probe, cell in measured.items() for version in self._sides(matrix, own, probe, cell)
        ]
        failing = [probe for probe, cell in measured.items() if cell.status is Status.FAIL and probe.info.workaround]

        with contextlib.ExitStack() as leases:
            builds: dict[Version, Build] = {own: build}
            problems: dict[Version, Outcome] = {}
            for version in {version for version, _ in again} - {own}:
                try:
                    builds[version] = leases.enter_context(self.runner.supply.hold(self.releases[version]))
                except MatrixError as error:
                    problems[version] = Outcome(Status.ERROR, one_line(str(error)))
            repeats = {
                (version, probe): self.runner.job(probe, builds[version])
                for version, probe in again
                if version in builds
            }
            variants = {probe: self.runner.job(probe, build, Variant.WORKAROUND) for probe in failing}
            jobs = sorted([*repeats.values(), *variants.values()], key=lambda job: not job.probe.info.slow)
            outcomes = dict(self.runner.run(jobs, aside=True))
        self.cpu_seconds += sum(outcome.cpu_seconds for outcome in outcomes.values())

        for probe, job in variants.items():
            cells[own][probe.id] = replace(measured[probe], workaround=outcomes[job].status)
        for version, probe in again:
            second = problems.get(version) or outcomes[repeats[version, probe]]
            first = measured[probe] if version == own else matrix.releases[version].cells[probe.id]
            if second.status is Status.ERROR:
                if cells[own][probe.id].status is Status.FLAKY:
                    continue
                message = one_line(f"could not be confirmed on {version}: {second.message}")
                cells[own][probe.id] = Cell(status=Status.ERROR, message=message, basis=measured[probe].basis)
            elif second.status is not first.status:
                cells.setdefault(version, {})[probe.id] = flaky(first, second.status)
        self.pending -= {(own, probe.id) for probe in measured}
        return cells

    def _sides(self, matrix: Matrix, own: Version, probe: Probe, cell: Cell) -> list[Version]:
        """The releases on which to run `probe` again."""
        if not cell.status.is_verdict:
            return []
        others = [version for version in matrix.dates if version.stable or not own.stable]
        sides: set[Version] = set()
        for outwards in ([v for v in reversed(others) if v < own], [v for v in others if v > own]):
            sides.update(self._disagreeing(matrix, own, outwards, probe, cell.status))
        return sorted(sides)

    def _disagreeing(
        self, matrix: Matrix, own: Version, outwards: list[Version], probe: Probe, status: Status
    ) -> Iterator[Version]:
        at_edge = self.sharded
        for version in outwards:
            if (version, probe.id) in self.pending:  # it may never get a verdict, so look beyond it
                at_edge = False
                continue
            release = self.releases.get(version)
            fetchable = bool(release and not release.unavailable and not matrix.unavailable(version))
            cell = matrix.cell(version, probe.id)
            integrity = release.integrity if release and fetchable else cell and matrix.releases[version].integrity
            fresh = cell and cell.basis == basis(integrity or "", probe.info.fingerprint)
            if cell and fresh and cell.status.is_verdict:
                if cell.status is not status:
                    yield from (own, version) if fetchable else (own,)
                return
            if at_edge and fetchable and not (cell and fresh and cell.status is Status.FLAKY):
                yield own
                return
