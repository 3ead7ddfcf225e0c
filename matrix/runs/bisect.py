"""Run one probe, or a user's script, on as few releases as it takes to find where its outcome changes."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matrix.analysis.bisection import Trial
from matrix.catalogue import Probe
from matrix.errors import FaultError, UsageError
from matrix.harness.journal import normalise
from matrix.harness.tasks import Outcome, ScriptResult
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.model import Status
from matrix.runs.jobs import Job, TaskJob
from matrix.runs.launch import failed
from matrix.runs.reproducer import Reproducer
from matrix.runs.runner import Runner
from matrix.runs.search import Search
from matrix.text import last_line, one_line, printable
from matrix.versions import Version

CANNOT_TELL = 125
_SCRIPT_IS_BROKEN = re.compile(
    r"^(?:SyntaxError|IndentationError|NameError|ReferenceError|ModuleNotFoundError|ImportError)\b"
    r"|Cannot find (?:module|package)",
    re.MULTILINE,
)
_PROBE_IS_BROKEN = re.compile(r"cannot import|there is no fixture|(?:Name|Attribute|Type|Import|ModuleNotFound)Error")


@dataclass
class Bisect:
    """One search over `releases`, with the trials that it has run so far."""

    runner: Runner
    subject: Probe | Reproducer
    releases: Sequence[Release]
    on_trial: Callable[[Trial], None]
    trials: dict[Version, Trial] = field(default_factory=dict)
    unavailable: dict[Version, str] = field(default_factory=dict)
    downloads: int = 0
    _suspect: set[Version] = field(default_factory=set)

    def run(self, *, everything: bool, grid: int) -> list[Trial]:
        self.unavailable = {release.version: release.unavailable for release in self.releases if release.unavailable}
        row = [release for release in self.releases if not release.unavailable]
        if not row:
            raise FaultError("No release in this range has a Linux build. Choose another range.")
        cached = {index for index, release in enumerate(row) if self.runner.supply.is_cached(release.version)}
        search = Search(len(row), lambda positions: self._measure([row[index] for index in positions]), cached)
        search.ends()
        if not everything:
            self._refuse_if_broken()
        search.finish(everything=everything, grid=grid)
        return [self.trials[version] for version in sorted(self.trials)]

    def _measure(self, releases: Sequence[Release]) -> list[str | None]:
        self.downloads += sum(not self.runner.supply.is_cached(release.version) for release in releases)
        outcomes: list[str | None] = []
        for run in self.runner.each(releases, lambda _, build: [self._job(build)]):
            run.lease.close()
            if run.unavailable:
                self.unavailable[run.release.version] = run.unavailable
                outcomes.append(None)
                continue
            trial = self._trial(run.release.version, next(iter(run.outcomes.values()), failed(run.problem)))
            self.on_trial(trial)
            outcomes.append(trial.outcome)
            self.trials[trial.version] = _combined(self.trials.get(trial.version), trial)
        return outcomes

    def _job(self, build: Build) -> Job:
        if isinstance(self.subject, Reproducer):
            return TaskJob(self.subject.task, build, self.subject.files)
        return self.runner.job(self.subject, build)

    def _trial(self, version: Version, outcome: Outcome) -> Trial:
        if isinstance(outcome.result, ScriptResult):
            return self._script_trial(version, outcome.result, outcome.seconds)
        result = outcome.probe_result
        if result.status is Status.ERROR and _PROBE_IS_BROKEN.match(result.message):
            self._suspect.add(version)
        label = result.status.value if result.status.is_verdict else None
        return Trial(version, label, result.message, result.evidence, outcome.seconds, result.status)

    def _script_trial(self, version: Version, result: ScriptResult, seconds: float) -> Trial:
        output = printable(result.output)
        if result.cut_off:
            label: str | None = result.cut_off
        elif result.exit_code == CANNOT_TELL:
            label = None
        elif isinstance(self.subject, Reproducer) and self.subject.task.match:
            label = "match" if result.matched else "no match"
        else:
            label = f"exit {result.exit_code}"
        crashed = result.exit_code in (126, 127) or _SCRIPT_IS_BROKEN.search(output)
        if result.exit_code not in (0, CANNOT_TELL) and (result.cut_off or crashed or not result.used_codex):
            self._suspect.add(version)
        summary = normalise(last_line(output)) if label else f"exit 125, cannot tell: {last_line(output)}"
        evidence = [one_line(line) for line in output.strip().splitlines()[-15:]]
        return Trial(version, label, summary, evidence, seconds, None, result.exit_code, output)

    def _refuse_if_broken(self) -> None:
        """Equal ends prove nothing, unless the reproducer fails in a way that cannot be about Codex."""
        trials = list(self.trials.values())
        if trials and self._suspect == self.trials.keys() and len({(t.outcome, t.exit_code) for t in trials}) == 1:
            shown = "\n".join(f"    {line}" for line in trials[-1].evidence if isinstance(self.subject, Reproducer))
            versions, last = " and ".join(str(trial.version) for trial in trials), trials[-1]
            raise UsageError(
                f"The reproducer fails alike on {versions}, seemingly whatever Codex does "
                f"({last.outcome or 'error'}: {last.summary or 'no output'}).\n{shown}\n"
                "Mend it, bring missing files with --include, or raise --timeout. --all runs every release anyway."
            )


def _combined(first: Trial | None, again: Trial) -> Trial:
    if not first:
        return again
    if again.outcome == first.outcome:
        return dataclasses.replace(first, runs=first.runs + 1)
    if again.outcome is None:
        return dataclasses.replace(again, runs=first.runs + 1)
    summary = f"flaky: one run gave {first.outcome} and another {again.outcome}"
    status = first.status and Status.FLAKY
    return dataclasses.replace(first, outcome=None, summary=summary, status=status, runs=first.runs + 1)
