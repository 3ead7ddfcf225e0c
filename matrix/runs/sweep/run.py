"""Measure what is planned, and record each release as soon as it is confirmed."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from msgspec.structs import replace

from matrix.analysis.changes.switches import UNDO
from matrix.errors import MatrixError
from matrix.harness.readers import all_readers
from matrix.harness.tasks import Failure, ReadingResult
from matrix.releases.layout import NotServed
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.items import Reading
from matrix.results.ledger import Ledger
from matrix.results.merge import ReadItems
from matrix.results.model import Cell, ReleaseResults, Status
from matrix.results.update import failed_reading
from matrix.runs.engine.environment import environment
from matrix.runs.engine.jobs import Job
from matrix.runs.engine.runner import ReleaseRun, Runner
from matrix.runs.engine.spelling import KnownNames
from matrix.runs.sweep.confirm import Confirmer, as_cell
from matrix.runs.sweep.experiments import READER, Experiment
from matrix.runs.sweep.readings import found_on_the_release_before, reading_jobs, results_by_reader, unsteady_before
from matrix.runs.sweep.work import Work
from matrix.text import counted, one_line
from matrix.versions import Version

OnRelease = Callable[[Version, Sequence[Cell], str | None], None]


@dataclass
class Tally:
    """What a sweep has done so far, what that cost, and what went wrong. `unread` are the faults of readers."""

    cells: int = 0
    releases: set[Version] = field(default_factory=set)
    cpu_seconds: float = 0
    worker_bytes: int = 0
    faults: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


@dataclass
class Sweep:
    """Runs planned work into `ledger`. At `deadline`, on the monotonic clock, the release in progress is the last.

    If it `quotes_codex`, an `error` ends with what Codex itself complained of. One on a release where errors are
    expected is stored as usual, and is no fault.
    """

    runner: Runner
    ledger: Ledger
    releases: Mapping[Version, Release]
    deadline: float | None = None
    sharded: bool = False
    quotes_codex: bool = False
    errors_expected_before: Version | None = None
    tally: Tally = field(default_factory=Tally)

    def run(
        self,
        planned: Sequence[Work],
        on_task: Callable[[], None] = lambda: None,
        on_release: OnRelease = lambda *_: None,
    ) -> bool:
        """Returns whether everything planned was reached in time."""
        due = {work.release.version: work for work in planned}
        self.runner.known_names.add(self.ledger.surfaces)
        known = self.runner.known_names.as_they_stand() if any(work.readers for work in planned) else KnownNames()
        pending = {(version, probe.id) for version, work in due.items() for probe in work.probes}
        confirmer = Confirmer(self.runner, self.releases, pending, self.sharded)
        # Only for the oldest, since a neighbour that is due as well may yet change.
        oldest = min((version for version, work in due.items() if work.readers), default=None)
        earlier = found_on_the_release_before(self.ledger.surfaces, oldest, due[oldest].readers) if oldest else {}
        unsteady = {version: unsteady_before(self.ledger.surfaces, version) for version in due if due[version].readers}

        def jobs_for(release: Release, build: Build) -> list[Job]:
            work = due[release.version]
            before = earlier if release.version == oldest else {}
            readings = reading_jobs(work.readers, release, build, known, before, unsteady.get(release.version, ()))
            return [*readings, *(self.runner.job(probe, build) for probe in work.probes)]

        # Confirming one release overlaps with probing the next.
        finishing: list[Future[None]] = []
        runs = self.runner.each([work.release for work in planned], jobs_for, on_task, check_start=True)
        with ThreadPoolExecutor(1) as finisher:
            try:
                with contextlib.closing(runs):
                    for run in runs:
                        finishing.append(finisher.submit(self._finish, run, confirmer, on_release))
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

    def experiment(self, due: Sequence[Experiment], note: Callable[[str], None]) -> bool:
        """Returns whether all were reached in time."""
        for experiment in due:
            if self.deadline is not None and time.monotonic() >= self.deadline:
                return False
            release = experiment.release
            note(f"{release.version}: tracing {counted(len(experiment.switches), 'changed default')}")
            try:
                with self.runner.supply.hold(release) as build:
                    result = experiment.run(self.runner, build)
            except MatrixError as error:
                result = Failure(one_line(str(error)))
            self.tally.cpu_seconds += experiment.cpu_seconds
            read = self._read_items(release, READER, (UNDO,), experiment.basis, "", result)
            self.ledger.record_readings(release.version, {READER: read})
            if isinstance(result, Failure) and not self._expects_errors(release):
                self.tally.faults.append(f"{release.version} {READER}: {result.message}")
        return True

    def _finish(self, run: ReleaseRun, confirmer: Confirmer, on_release: OnRelease) -> None:
        release = run.release
        with run.lease:
            if not run.build:
                confirmer.give_up_on(release.version)
                if run.unavailable:
                    empty = self._results(release, {}, unavailable=run.unavailable)
                    # With no hash to go by, the next sweep asks for the build again.
                    is_final = not isinstance(run.problem, NotServed)
                    self.ledger.record(release.version, empty if is_final else replace(empty, integrity=""))
                else:
                    self.tally.faults.append(f"{release.version}: {run.problem}")
                on_release(release.version, [], str(run.problem))
                return
            if run.start_failure:
                confirmer.give_up_on(release.version)
                self._record_start_failure(run)
                on_release(release.version, [], f"it does not start: {run.start_failure}")
                return
            self._count(run)
            self._record_readings(run)
            results = {
                job.probe: outcome.result_quoting_codex if self.quotes_codex else outcome.probe_result
                for job, outcome in run.probe_outcomes().items()
            }
            measured = {probe: as_cell(result, probe, release) for probe, result in results.items()}
            confirmed = confirmer.confirm(self.ledger.matrix, release, run.build, measured)
        for version, cells in confirmed.neighbours.items():
            self.ledger.record(version, self._results(self.releases[version], cells))
        self.ledger.record(release.version, self._results(release, confirmed.cells), confirmed.settled)
        errors = {name: cell for name, cell in confirmed.cells.items() if cell.status is Status.ERROR}
        for name, cell in errors.items():
            if not self._expects_errors(release):
                self.tally.faults.append(f"{release.version} {name}: {cell.message}")
        on_release(release.version, list(confirmed.cells.values()), None)

    def _record_start_failure(self, run: ReleaseRun) -> None:
        """It is a finding, unless the release has run before: then this machine is the likelier cause."""
        release = run.release
        if self.ledger.matrix.has_verdicts(release.version):
            self.tally.faults.append(f"{release.version} has verdicts, and does not start here: {run.start_failure}")
            return
        self._record_readings(run)
        outcomes = run.probe_outcomes().items()
        cells = {job.probe.id: as_cell(outcome.probe_result, job.probe, release) for job, outcome in outcomes}
        self.ledger.record(release.version, replace(self._results(release, cells), start_failure=run.start_failure))

    def _count(self, run: ReleaseRun) -> None:
        self.tally.releases.add(run.release.version)
        self.tally.cells += len(run.probe_outcomes()) + (len(run.outcomes) > len(run.probe_outcomes()))
        for outcome in run.outcomes.values():
            self.tally.cpu_seconds += outcome.cpu_seconds
            self.tally.worker_bytes = max(self.tally.worker_bytes, outcome.worker_bytes)

    def _results(self, release: Release, cells: dict[str, Cell], *, unavailable: str | None = None) -> ReleaseResults:
        return ReleaseResults(
            schema=2,
            version=release.version.name,
            date=release.date,
            integrity=release.integrity,
            unavailable=unavailable,
            measured=self.ledger.stamp,
            environment=environment(),
            cells=cells,
        )

    def _record_readings(self, run: ReleaseRun) -> None:
        read = {
            name: self._reading(run.release, name, result) for name, result in results_by_reader(run.outcomes).items()
        }
        if read:
            self.ledger.record_readings(run.release.version, read)
        for name, (reading, _) in read.items():
            if reading.retry and not run.start_failure and not self._expects_errors(run.release):
                fault = f"{run.release.version} surface ({name}): {reading.retry.message}"
                self.tally.faults.append(fault)
                self.tally.unread.append(fault)

    def _expects_errors(self, release: Release) -> bool:
        """A front end that does not start is a finding, and whatever needs it can then only end in `error`."""
        is_too_old = self.errors_expected_before and release.version < self.errors_expected_before
        return bool(is_too_old or self.ledger.surfaces.stopped_front_ends(release.version))

    def _reading(self, release: Release, name: str, result: ReadingResult | Failure) -> ReadItems:
        reader = all_readers()[name]
        return self._read_items(
            release, name, reader.kinds, reader.basis(release.integrity), str(reader.revision), result
        )

    def _read_items(
        self,
        release: Release,
        name: str,
        kinds: tuple[str, ...],
        basis: str,
        revision: str,
        result: ReadingResult | Failure,
    ) -> ReadItems:
        if isinstance(result, Failure):
            last = self.ledger.surfaces.readings.get(release.version, {}).get(name)
            return failed_reading(last, kinds, basis, result.message, self.ledger.stamp), {}
        reading = Reading(
            kinds=kinds, basis=basis, revision=revision, unknown=result.unknown, measured=self.ledger.stamp
        )
        return reading, result.items
