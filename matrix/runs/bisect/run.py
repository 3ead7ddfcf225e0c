"""Run one probe, or a user's script, on as few releases as it takes to find where its outcome changes."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from matrix.analysis.bisection import INTERMITTENT, Trial, outcome_of, rate
from matrix.catalogue import Probe
from matrix.errors import FaultError, UsageError
from matrix.harness.tasks import Outcome, ScriptResult
from matrix.releases.registry import Release
from matrix.releases.supply import Build, Supply
from matrix.results.model import Status
from matrix.results.usage import CodexCall, Usage
from matrix.runs.bisect.search import Search
from matrix.runs.command.reproducer import Reproducer
from matrix.runs.command.trials import NEVER_STARTED, remedy, script_trial, seems_broken, telling_calls, trial_of_test
from matrix.runs.engine.jobs import Job, TaskJob
from matrix.runs.engine.launch import failed
from matrix.runs.engine.runner import ReleaseRun, Runner
from matrix.versions import Version


@dataclass(frozen=True)
class _Run:
    """One run of one release. It is `suspect` if it ended in a way that need not be about Codex."""

    trial: Trial
    suspect: bool
    script: ScriptResult | None = None

    @property
    def failed_tests(self) -> set[str]:
        tests = self.script.report.tests if self.script and self.script.report else {}
        return {name for name, test in tests.items() if test.outcome == "fail"}

    @property
    def is_worth_explaining(self) -> bool:
        """A run that we had to end would take as long again."""
        return bool(self.script and self.script.used_codex and (self.script.exit_code or self.failed_tests))

    def works_but_for(self, excused: set[str]) -> bool:
        """Whether it succeeded, or failed only by these tests while others passed."""
        if not self.failed_tests:
            return self.trial.outcome is not None and self.trial.exit_code == 0
        tests = self.script.report.tests.values() if self.script and self.script.report else ()
        return self.failed_tests <= excused and any(test.outcome == "pass" for test in tests)

    def trial_of(self, test: str | None) -> Trial:
        return self.trial if test is None else trial_of_test(test, self.trial, self.script)


@dataclass
class Bisect:
    """One search over `releases`, with the runs that it has made so far. `on_run` is told of each."""

    runner: Runner
    subject: Probe | Reproducer
    releases: Sequence[Release]
    on_run: Callable[[Trial, Outcome], None]
    unavailable: dict[Version, str] = field(default_factory=dict)
    downloads: int = 0
    _runs: dict[Version, list[_Run]] = field(default_factory=dict)
    _calls: dict[Version, list[CodexCall]] = field(default_factory=dict)
    _transcripts: dict[Version, dict[str, str]] = field(default_factory=dict)

    def run(
        self, *, everything: bool, grid: int, repeat: int, also: Collection[Version], named: Collection[Version]
    ) -> list[Trial]:
        """The releases that are `named` are always run, and those in `also` as often as a boundary's sides."""
        self.unavailable = {release.version: release.unavailable for release in self.releases if release.unavailable}
        row = [release for release in self.releases if not release.unavailable]
        if not row:
            raise FaultError("No release in this range has a Linux build. Choose another range.")
        cached = {index for index, release in enumerate(row) if self.runner.supply.is_cached(release.version)}
        repeated = {*also, *declared_releases(self.subject)}
        required = {index for index, release in enumerate(row) if release.version in repeated}

        def search(test: str | None) -> Search:
            """For the whole command, or one of its tests. It starts from all the runs that have been made."""
            known = {at: self._outcomes(release.version, test) for at, release in enumerate(row)}
            runs = {at: outcomes for at, outcomes in known.items() if outcomes}
            return Search(
                len(row), lambda ats: self._measure([row[at] for at in ats], test), cached, required, repeat, runs
            )

        search(None).ends()
        if not everything:
            self._refuse_if_broken()
        search(None).measure({index for index, release in enumerate(row) if release.version in named})
        searched_with = 0
        while searched_with < self._run_count():  # a run made for one test can show a change in another
            searched_with = self._run_count()
            for test in [None, *self._test_names()]:
                search(test).finish(everything=everything, grid=grid)
        return self._trials(None)

    def trials_by_test(self) -> dict[str, list[Trial]]:
        return {name: self._trials(name) for name in self._test_names()}

    def usage_where_it_works(self) -> tuple[Version, Usage] | None:
        """How the command called the newest release on which it works. A test that fails on all is not about Codex."""
        runs = [run for runs in self._runs.values() for run in runs]
        reported = [run.failed_tests for run in runs if run.script and run.script.report and run.script.report.tests]
        hopeless = set.intersection(*reported) if reported else set()
        working = [run for run in runs if run.trial.outcome and run.works_but_for(hopeless)]
        newest = max(working, key=lambda run: run.trial.version, default=None)
        return (newest.trial.version, newest.script.usage) if newest and newest.script and newest.script.usage else None

    def _run_count(self) -> int:
        return sum(map(len, self._runs.values())) + len(self.unavailable)

    def _test_names(self) -> list[str]:
        scripts = (run.script for runs in self._runs.values() for run in runs if run.script and run.trial.outcome)
        return list(dict.fromkeys(name for script in scripts if script.report for name in script.report.tests))

    def _outcomes(self, version: Version, test: str | None) -> list[str | None]:
        if version in self.unavailable:
            return [None]
        return [run.trial_of(test).outcome for run in self._runs.get(version, ())]

    def _trials(self, test: str | None) -> list[Trial]:
        trials = (_combined([run.trial_of(test) for run in self._runs[version]]) for version in sorted(self._runs))
        return [dataclasses.replace(trial, calls=self._calls.get(trial.version, [])) for trial in trials]

    def _measure(self, releases: Sequence[Release], test: str | None) -> list[str | None]:
        """The outcome of one run for each time that a release is listed."""
        times = Counter(releases)
        self.downloads += sum(not self.runner.supply.is_cached(release.version) for release in times)
        outcomes: dict[Release, list[str | None]] = {release: [] for release in times}
        for ran in self.runner.each(
            list(times), lambda release, build: [self._job(build) for _ in range(times[release])]
        ):
            with ran.lease:
                outcomes[ran.release] = self._take_in(ran, times[ran.release], test)
        return [outcomes[release].pop(0) for release in releases]

    def _take_in(self, ran: ReleaseRun, times: int, test: str | None) -> list[str | None]:
        version = ran.release.version
        if ran.unavailable:
            self.unavailable[version] = ran.unavailable
            return [None] * times
        labels = []
        for outcome in list(ran.outcomes.values()) or [failed(ran.problem)] * times:
            run = self._judge(version, outcome)
            self._runs.setdefault(version, []).append(run)
            if ran.build and run.is_worth_explaining and version not in self._calls:
                self._explain(run, ran.build)
            self.on_run(run.trial, replace(outcome, files=outcome.files | self._transcripts.get(version, {})))
            labels.append(run.trial_of(test).outcome)
        return labels

    def _explain(self, run: _Run, build: Build) -> None:
        """Run a command that failed once more, listening to Codex: a client's own error seldom says what it said."""
        subject, version = self.subject, run.trial.version
        self._calls[version] = []
        if not isinstance(subject, Reproducer) or subject.task.argv[0] in ("codex", "{codex}"):
            return
        job = TaskJob(replace(subject.task, explains=True), build, subject.files, subject.mounts)
        ((_, outcome),) = self.runner.run([job], background=True)
        again = self._judge(version, outcome)
        if again.script and again.is_worth_explaining:
            self._calls[version] = telling_calls(again.script.calls)
            self._transcripts[version] = {"codex-calls.txt": again.script.transcript}

    def _job(self, build: Build) -> Job:
        if isinstance(self.subject, Reproducer):
            return TaskJob(self.subject.task, build, self.subject.files, self.subject.mounts)
        return self.runner.job(self.subject, build)

    def _judge(self, version: Version, outcome: Outcome) -> _Run:
        if isinstance(self.subject, Reproducer) and isinstance(script := outcome.result, ScriptResult):
            return _Run(script_trial(self.subject.task, version, script, outcome.seconds), seems_broken(script), script)
        result = outcome.result_quoting_codex
        is_unrelated = result.status is Status.FAIL and not result.used_codex
        if is_unrelated:
            result = replace(result, status=Status.ERROR, message=f"{NEVER_STARTED}: {result.message}")
        label = result.status.value if result.status.is_verdict else None
        trial = Trial(version, label, result.message, result.evidence, outcome.seconds, result.status)
        return _Run(trial, suspect=result.status is Status.ERROR and (result.is_probes_fault or is_unrelated))

    def _refuse_if_broken(self) -> None:
        """Equal ends prove nothing, unless the reproducer fails in a way that cannot be about Codex."""
        trials = self._trials(None)
        alike = len({(trial.outcome, trial.exit_code) for trial in trials}) == 1
        if not alike or not all(run.suspect for runs in self._runs.values() for run in runs):
            return
        versions, last = " and ".join(str(trial.version) for trial in trials), trials[-1]
        advice = "Mend it. --all runs every release anyway."
        if isinstance(self.subject, Reproducer) and (script := self._runs[last.version][-1].script):
            advice = "".join(f"    {line}\n" for line in last.evidence) + remedy(self.subject.task, script)
        raise UsageError(
            f"The reproducer ends alike on {versions}, seemingly whatever Codex does "
            f"({last.outcome or 'no outcome'}: {last.summary or 'no output'}).\n{advice}"
        )


def declared_releases(subject: Probe | Reproducer) -> list[Version]:
    names = (subject.info.fails_on, subject.info.passes_on) if isinstance(subject, Probe) else ()
    return [Version.parse(name) for name in names if name]


def select_releases(
    supply: Supply, typed: Sequence[str], also: Sequence[Release], subject: Probe | Reproducer
) -> list[Release]:
    """The range, with the releases in `also`, and with any prerelease within it that the probe declares."""
    chosen = {release.version: release for release in (*supply.resolve(typed), *also)}
    for version in declared_releases(subject):
        if min(chosen) < version < max(chosen) and not version.stable and version in supply.listed():
            chosen[version] = supply.registry.listing.releases[version]
    return [chosen[version] for version in sorted(chosen)]


def _combined(runs: list[Trial]) -> Trial:
    outcome = outcome_of([run.outcome for run in runs])
    counts = Counter(run.outcome for run in runs if run.outcome is not None)
    if outcome != INTERMITTENT:
        shown = next(run for run in runs if run.outcome == outcome)
        return dataclasses.replace(shown, runs=len(runs), counts=counts)
    # The evidence worth showing is that of a run which went wrong.
    shown = min((run for run in runs if run.outcome), key=lambda run: run.outcome in ("pass", "exit 0", "no match"))
    status = Status.FLAKY if shown.status else None
    return dataclasses.replace(
        shown, outcome=outcome, summary=rate(counts), status=status, runs=len(runs), counts=counts
    )
