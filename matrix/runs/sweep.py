"""Measure what is planned, and record each release as soon as it is confirmed."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import msgspec

from matrix import paths
from matrix.errors import FaultError
from matrix.harness.tasks import Outcome
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.folder import ResultsFolder
from matrix.results.model import Cell, ReleaseResults, Status, basis
from matrix.results.surface import KINDS, Surface
from matrix.runs.confirm import Confirmer, as_cell
from matrix.runs.environment import environment, today
from matrix.runs.jobs import Job, builtin
from matrix.runs.plan import SURFACE_REVISION, Work
from matrix.runs.runner import ReleaseRun, Runner
from matrix.runs.writer import ResultsWriter
from matrix.versions import Version

OnRelease = Callable[[Version, Sequence[Cell], str | None], None]


@dataclass
class Tally:
    cells: int = 0
    releases: set[Version] = field(default_factory=set)
    cpu_seconds: float = 0
    worker_bytes: int = 0
    faults: list[str] = field(default_factory=list)


@dataclass
class Sweep:
    """`deadline` is on the monotonic clock. The release in progress then is the last."""

    runner: Runner
    writer: ResultsWriter
    releases: Mapping[Version, Release]
    deadline: float | None = None
    sharded: bool = False
    tally: Tally = field(default_factory=Tally)

    def __post_init__(self) -> None:
        self._surface = builtin("surface")

    def run(
        self,
        planned: Sequence[Work],
        on_cell: Callable[[], None] = lambda: None,
        on_release: OnRelease = lambda *_: None,
    ) -> bool:
        """Returns whether everything planned was reached in time."""
        work = {one.release.version: one for one in planned}
        if any(one.surface for one in planned):
            self.runner.options = dataclasses.replace(self.runner.options, spellings=self._spellings())
        pending = {(version, probe.id) for version, one in work.items() for probe in one.probes}
        confirmer = Confirmer(self.runner, self.releases, pending, self.sharded)

        def jobs_for(release: Release, build: Build) -> list[Job]:
            one = work[release.version]
            return [self.runner.job(probe, build) for probe in [self._surface] * one.surface + one.probes]

        # Confirming one release overlaps with probing the next.
        finishing: list[Future[None]] = []
        subjects = self.runner.each([one.release for one in planned], jobs_for, on_cell)
        with ThreadPoolExecutor(1) as finisher:
            try:
                with contextlib.closing(subjects):
                    for subject in subjects:
                        finishing.append(finisher.submit(self._finish, subject, confirmer, on_release))
                        if any(future.done() and future.exception() for future in finishing):
                            break
                        if self.deadline is not None and time.monotonic() >= self.deadline:
                            break
                for future in finishing:
                    future.result()
            except BaseException:
                self.runner.supply.stop.set()
                finisher.shutdown(cancel_futures=True)
                raise
        self.tally.cpu_seconds += confirmer.cpu_seconds
        return len(finishing) == len(planned)

    def _finish(self, subject: ReleaseRun, confirmer: Confirmer, on_release: OnRelease) -> None:
        release = subject.release
        with subject.lease:
            if not subject.build:
                confirmer.pending -= {key for key in confirmer.pending if key[0] == release.version}
                if subject.unavailable:
                    self._record(release, {}, subject.unavailable)
                else:
                    self.tally.faults.append(f"{release.version}: {subject.problem}")
                on_release(release.version, [], str(subject.problem))
                return
            outcomes = {job.probe: outcome for job, outcome in subject.outcomes.items()}
            self.tally.cells += len(outcomes)
            self.tally.cpu_seconds += sum(outcome.cpu_seconds for outcome in outcomes.values())
            self.tally.worker_bytes = max([self.tally.worker_bytes, *(one.worker_bytes for one in outcomes.values())])
            if surface := outcomes.pop(self._surface, None):
                self._record_surface(release, surface)
            measured = {probe: as_cell(outcome, probe, release) for probe, outcome in outcomes.items()}
            confirmed = confirmer.confirm(self.writer.matrix, release, subject.build, measured)
        own = confirmed.pop(release.version)
        for version, cells in confirmed.items():
            self._record(self.releases[version], cells)
        self._record(release, own)
        self.tally.releases.add(release.version)
        self.tally.faults += [
            f"{release.version} {name}: {cell.message}" for name, cell in own.items() if cell.status is Status.ERROR
        ]
        on_release(release.version, list(own.values()), None)

    def _record(self, release: Release, cells: dict[str, Cell], unavailable: str | None = None) -> None:
        self.writer.record(
            ReleaseResults(
                schema=1,
                version=release.version.name,
                date=release.date,
                integrity=release.integrity,
                unavailable=unavailable,
                measured=today(),
                environment=environment(),
                cells=cells,
            )
        )

    def _record_surface(self, release: Release, outcome: Outcome) -> None:
        failed = outcome.status is not Status.PASS
        try:
            surface = msgspec.convert(outcome.data, Surface)
        except msgspec.ValidationError:
            surface, failed = Surface(unknown=tuple(sorted(KINDS))), True
        if failed:
            self.tally.faults.append(f"{release.version} surface: {outcome.message or 'it could not be stored'}")
        self.writer.record_surface(release.version, basis(release.integrity, SURFACE_REVISION), surface, failed=failed)

    def _spellings(self) -> list[str]:
        """The packaged results help a new folder to tell hidden flags from removed ones at once."""
        known = set(self.writer.surfaces.spellings())
        with contextlib.suppress(FaultError):
            known.update(ResultsFolder(paths.DATA).surfaces().spellings())
        return sorted(known)
