"""Run one probe, or a user's script, on as few releases as it takes to find where its outcome changes."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from matrix.analysis.bisection import INTERMITTENT, Trial, outcome_of, rate
from matrix.catalogue import Probe
from matrix.errors import FaultError, UsageError
from matrix.harness.journal import normalise
from matrix.harness.tasks import Outcome, ScriptResult
from matrix.releases.registry import Release
from matrix.releases.supply import Build, Supply
from matrix.results.model import Status
from matrix.runs.jobs import Job, TaskJob
from matrix.runs.launch import failed
from matrix.runs.reproducer import Reproducer
from matrix.runs.runner import Runner
from matrix.runs.search import Search
from matrix.sandbox.cell import signal_name
from matrix.sandbox.process import fatal_signal
from matrix.text import last_line, one_line, printable
from matrix.versions import Version

CANNOT_TELL = 125
_SCRIPT_IS_BROKEN = re.compile(
    r"^(?:SyntaxError|IndentationError|NameError|ReferenceError|ModuleNotFoundError|ImportError)\b"
    r"|Cannot find (?:module|package)",
    re.MULTILINE,
)
_PROBE_IS_BROKEN = re.compile(
    r"^(?:cannot import|there is no fixture|the probe requires|(?:Name|Attribute|Type|Import|ModuleNotFound)Error)"
    r"|never started the release"
)
_NEVER_STARTED = "it never started the release under test"
_ERROR_LINE = re.compile(r"^[ \t]*(?:[\w.]*(?:Error|Exception)\b|error\b|fatal\b|thread .* panicked).*", re.MULTILINE)


@dataclass
class Bisect:
    """One search over `releases`, with the runs that it has made so far. `on_run` is told of each."""

    runner: Runner
    subject: Probe | Reproducer
    releases: Sequence[Release]
    on_run: Callable[[Trial, Outcome], None]
    unavailable: dict[Version, str] = field(default_factory=dict)
    downloads: int = 0
    _runs: dict[Version, list[Trial]] = field(default_factory=dict)
    _suspect: set[Version] = field(default_factory=set)

    def run(self, *, everything: bool, grid: int, repeat: int, also: Collection[Version]) -> list[Trial]:
        self.unavailable = {release.version: release.unavailable for release in self.releases if release.unavailable}
        row = [release for release in self.releases if not release.unavailable]
        if not row:
            raise FaultError("No release in this range has a Linux build. Choose another range.")
        cached = {index for index, release in enumerate(row) if self.runner.supply.is_cached(release.version)}
        named = {*also, *declared_releases(self.subject)}
        required = {index for index, release in enumerate(row) if release.version in named}
        search = Search(
            len(row), lambda positions: self._measure([row[at] for at in positions]), cached, required, repeat
        )
        search.ends()
        if not everything:
            self._refuse_if_broken()
        search.finish(everything=everything, grid=grid)
        return self._trials()

    def _trials(self) -> list[Trial]:
        return [_combined(self._runs[version]) for version in sorted(self._runs)]

    def _measure(self, releases: Sequence[Release]) -> list[str | None]:
        """The outcome of one run for each time that a release is listed."""
        times = Counter(releases)
        self.downloads += sum(not self.runner.supply.is_cached(release.version) for release in times)
        outcomes: dict[Release, list[str | None]] = {release: [] for release in times}
        for run in self.runner.each(
            list(times), lambda release, build: [self._job(build) for _ in range(times[release])]
        ):
            run.lease.close()
            release = run.release
            if run.unavailable:
                self.unavailable[release.version] = run.unavailable
                outcomes[release] = [None] * times[release]
                continue
            for outcome in list(run.outcomes.values()) or [failed(run.problem)] * times[release]:
                trial = self._trial(release.version, outcome)
                self.on_run(trial, outcome)
                self._runs.setdefault(release.version, []).append(trial)
                outcomes[release].append(trial.outcome)
        return [outcomes[release].pop(0) for release in releases]

    def _job(self, build: Build) -> Job:
        if isinstance(self.subject, Reproducer):
            return TaskJob(self.subject.task, build, self.subject.files)
        return self.runner.job(self.subject, build)

    def _trial(self, version: Version, outcome: Outcome) -> Trial:
        if isinstance(outcome.result, ScriptResult):
            return self._script_trial(version, outcome.result, outcome.seconds)
        result = outcome.probe_result
        if result.status is Status.FAIL and not result.used_codex:
            result = replace(result, status=Status.ERROR, message=f"{_NEVER_STARTED}: {result.message}")
        if result.status is Status.ERROR and _PROBE_IS_BROKEN.search(result.message):
            self._suspect.add(version)
        label = result.status.value if result.status.is_verdict else None
        return Trial(version, label, result.message, result.evidence, outcome.seconds, result.status)

    def _script_trial(self, version: Version, result: ScriptResult, seconds: float) -> Trial:
        output = printable(result.output)
        crashed = result.exit_code in (126, 127) or _SCRIPT_IS_BROKEN.search(output)
        if result.exit_code != CANNOT_TELL and (
            not result.used_codex or result.cut_off or (result.exit_code and crashed)
        ):
            self._suspect.add(version)
        label, summary = self._script_outcome(result), normalise(result.matching_line or _telling_line(result))
        if result.exit_code == CANNOT_TELL:
            label, summary = None, f"exit 125, cannot tell: {summary}"
        elif not result.used_codex:
            label, summary = None, f"{_NEVER_STARTED} ({label}): {summary}"
        evidence = [one_line(line) for line in output.strip().splitlines()[-15:]]
        return Trial(version, label, summary, evidence, seconds, None, result.exit_code, output)

    def _script_outcome(self, result: ScriptResult) -> str | None:
        if result.exit_code is None:
            return result.cut_off
        if not (isinstance(self.subject, Reproducer) and self.subject.task.match):
            return f"exit {result.exit_code}"
        if result.matching_line is not None:
            return "match"
        number = fatal_signal(result.exit_code)
        return f"died of {signal_name(number)}" if number else "no match"

    def _refuse_if_broken(self) -> None:
        """Equal ends prove nothing, unless the reproducer fails in a way that cannot be about Codex."""
        trials = self._trials()
        alike = len({(trial.outcome, trial.exit_code) for trial in trials}) == 1
        if not alike or self._suspect != self._runs.keys():
            return
        versions, last = " and ".join(str(trial.version) for trial in trials), trials[-1]
        shown = "".join(f"    {line}\n" for line in last.evidence if isinstance(self.subject, Reproducer))
        remedy = "Mend it, bring missing files with --include, or raise --timeout. --all runs every release anyway."
        if last.summary.startswith(_NEVER_STARTED):
            remedy += " It must run `codex` or {codex}; an SDK runs its own copy unless it is given that path."
        raise UsageError(
            f"The reproducer ends alike on {versions}, seemingly whatever Codex does "
            f"({last.outcome or 'no outcome'}: {last.summary or 'no output'}).\n{shown}{remedy}"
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


def _telling_line(result: ScriptResult) -> str:
    """After a failure, the last line that names an error: Node and clap end with boilerplate."""
    errors = _ERROR_LINE.findall(result.output) if result.exit_code else []
    return errors[-1] if errors else last_line(result.output)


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
