"""Run probes on releases, downloading the next ones meanwhile."""

import contextlib
import dataclasses
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from matrix.catalogue import Probe
from matrix.errors import MatrixError, Stopped
from matrix.harness.tasks import Outcome, StartResult, StartTask, Variant
from matrix.releases.clients import InstalledClient
from matrix.releases.layout import Unavailable
from matrix.releases.registry import Release
from matrix.releases.supply import Build, Supply
from matrix.runs.engine.jobs import Job, Options, ProbeJob, TaskJob, slow_first
from matrix.runs.engine.launch import failed, launch
from matrix.runs.engine.spelling import KnownNames

# Several releases share a pytest run, to spread the cost of starting it. Twice as many are kept on
# disk, so that the next run's are downloaded during this one.
BATCH = 4
_HELD = 2 * BATCH


@dataclass(eq=False)
class ReleaseRun:
    """A release on its way through a run. It has a `build`, or a `problem` that says why not.

    With a `start_failure`, none of its jobs was run.
    """

    release: Release
    build: Build | None = None
    problem: MatrixError | None = None
    start_failure: str | None = None
    outcomes: dict[Job, Outcome] = field(default_factory=dict)
    lease: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @property
    def unavailable(self) -> str | None:
        return str(self.problem) if isinstance(self.problem, Unavailable) else None

    def probe_outcomes(self) -> dict[ProbeJob, Outcome]:
        return {job: outcome for job, outcome in self.outcomes.items() if isinstance(job, ProbeJob)}


class Runner:
    """Runs jobs on releases from `supply`. Leaving it as a context gives up every release that it holds."""

    def __init__(self, supply: Supply, options: Options) -> None:
        self.supply = supply
        self.options = dataclasses.replace(options, stop=supply.stop)
        self.known_names = KnownNames()
        self._cleanup = contextlib.ExitStack()
        self._partners: dict[str, Build | MatrixError] = {}
        self._clients: dict[str, InstalledClient | MatrixError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.supply.stop.set()
        self._cleanup.close()

    def job(self, probe: Probe, build: Build, variant: Variant = Variant.PLAIN) -> ProbeJob:
        """The job of running `probe`, with any partner release fetched, and any client installed."""
        name = probe.info.partner
        if name and name not in self._partners:
            try:
                self._partners[name] = self._cleanup.enter_context(self.supply.hold(self.supply.resolve([name])[0]))
            except MatrixError as error:
                self._partners[name] = error
        partner = self._partners.get(name or "")
        return ProbeJob(probe, build, partner if isinstance(partner, Build) else None, variant, self.client_of(probe))

    def client_of(self, probe: Probe) -> InstalledClient | None:
        """None if the probe has no client, or it cannot be installed."""
        if probe.info.has_client and probe.id not in self._clients:
            try:
                self._clients[probe.id] = self.supply.clients.install(probe.info)
            except MatrixError as error:
                self._clients[probe.id] = error
        client = self._clients.get(probe.id)
        return client if isinstance(client, InstalledClient) else None

    def run(self, jobs: Iterable[Job], *, background: bool = False) -> Generator[tuple[Job, Outcome], None, None]:
        """Yield each job's outcome as it comes. A run in the `background` shares the machine with another."""
        runnable = []
        for job in jobs:
            if isinstance(job, ProbeJob) and (name := job.probe.info.partner) and not job.partner:
                yield job, failed(f"its partner, {name}, is missing: {self._partners[name]}")
            elif isinstance(job, ProbeJob) and job.probe.info.has_client and not job.client:
                yield (
                    job,
                    failed(f"its client cannot be installed: {self._clients[job.probe.id]}", is_probes_fault=True),
                )
            elif isinstance(job, ProbeJob) and job.probe.defect:
                yield job, failed(job.probe.defect, is_probes_fault=True)
            else:
                runnable.append(job)
        options = self.options.for_background(len(runnable)) if background else self.options
        with contextlib.closing(launch(runnable, options)) as outcomes:
            for job, outcome in outcomes:
                yield job, self.known_names.checked(outcome, job.probe.info) if isinstance(job, ProbeJob) else outcome

    def try_start(self, build: Build) -> StartResult:
        """It has a failure only if Codex failed to start twice running. A fault of ours is no such failure."""
        found = StartResult(None)
        for _ in range(2):
            ((_job, outcome),) = self.run([TaskJob(StartTask(), build)])
            found = outcome.result if isinstance(outcome.result, StartResult) else StartResult(None)
            if not found.failure:
                break
        return found

    def each(
        self,
        releases: Sequence[Release],
        jobs_for: Callable[[Release, Build], Sequence[Job]],
        on_outcome: Callable[[], None] = lambda: None,
        *,
        check_start: bool = False,
    ) -> Generator[ReleaseRun, None, None]:
        """Yield each release, in order, once its jobs are done. The caller closes its `lease`."""
        for batch in self._batches(releases, check_start):
            planned = {run: slow_first(jobs_for(run.release, run.build)) if run.build else [] for run in batch}
            owners = {job: run for run, jobs in planned.items() for job in jobs if not run.start_failure}
            with contextlib.closing(self.run(owners)) as outcomes:
                for run, jobs in planned.items():
                    if run.start_failure:
                        run.outcomes = dict.fromkeys(jobs, failed(f"Codex does not start: {run.start_failure}"))
                    while len(run.outcomes) < len(jobs):
                        job, outcome = next(outcomes)
                        owners[job].outcomes[job] = outcome
                        on_outcome()
                    yield run
                for _ in outcomes:  # under --pdb the run has yet to end
                    pass

    def _batches(self, releases: Sequence[Release], check_start: bool) -> Iterator[list[ReleaseRun]]:
        ready: queue.SimpleQueue[ReleaseRun | BaseException] = queue.SimpleQueue()
        room = threading.Semaphore(_HELD)
        fetcher = threading.Thread(target=self._fetch, args=(releases, check_start, ready, room), daemon=True)
        fetcher.start()
        self._cleanup.callback(fetcher.join, 3)
        self._cleanup.callback(room.release)
        left = len(releases)
        while left:
            batch = [ready.get()]
            with contextlib.suppress(queue.Empty):
                while len(batch) < min(BATCH, left):
                    batch.append(ready.get(timeout=0.2))
            left -= len(batch)
            for item in batch:
                if isinstance(item, BaseException):
                    raise item
            yield [item for item in batch if isinstance(item, ReleaseRun)]

    def _fetch(
        self,
        releases: Sequence[Release],
        check_start: bool,
        ready: "queue.SimpleQueue[ReleaseRun | BaseException]",
        room: threading.Semaphore,
    ) -> None:
        try:
            for release in releases:
                room.acquire()
                if self.supply.stop.is_set():
                    raise Stopped
                run = ReleaseRun(release)
                run.lease.callback(room.release)
                self._cleanup.push(run.lease)
                try:
                    run.build = run.lease.enter_context(self.supply.hold(release))
                except MatrixError as error:
                    run.problem = error
                if run.build and check_start:
                    run.start_failure = self.try_start(run.build).failure
                ready.put(run)
        except BaseException as error:
            ready.put(error)
