"""What a bisect found."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from matrix.analysis.history import Turn, adjacent
from matrix.results.model import Environment, Status
from matrix.results.usage import CodexCall
from matrix.versions import Version

INTERMITTENT = "intermittent"
_SUCCESSES = ("pass", "exit 0")
# A test that a report lacks is `absent`, which is neither.
_NOT_RUN = ("skipped", "unsupported")


def outcome_of(runs: Sequence[str | None]) -> str | None:
    """What several runs of one release come to. None, unless most of them could be judged."""
    judged = [outcome for outcome in runs if outcome is not None]
    if 2 * len(judged) <= len(runs):
        return None
    return judged[0] if len(set(judged)) == 1 else INTERMITTENT


def rate(counts: Counter[str]) -> str:
    """Such as "fail in 7 of 10 runs, pass in 3"."""
    (commonest, times), *others = counts.most_common()
    return ", ".join([f"{commonest} in {times} of {counts.total()} runs", *(f"{name} in {n}" for name, n in others)])


@dataclass(frozen=True)
class Trial:
    """One release's runs. `outcome` is None where they cannot be judged, and `counts` has each run's.

    After a failure, `calls` are the starts of Codex that say most about it.
    """

    version: Version
    outcome: str | None
    summary: str
    evidence: list[str] = field(default_factory=list)
    seconds: float = 0
    status: Status | None = None
    exit_code: int | None = None
    output: str | None = None
    runs: int = 1
    counts: Counter[str] = field(default_factory=Counter)
    calls: Sequence[CodexCall] = ()


@dataclass(frozen=True)
class Range:
    """Releases of equal outcome: some were run, and those between two such runs are inferred."""

    outcome: str
    ran: list[Trial]
    inferred: list[Version]

    @property
    def ends(self) -> list[Version]:
        return [self.ran[0].version, self.ran[-1].version]

    def summaries(self) -> list[tuple[list[Version], str]]:
        """Equal outcomes can have different causes, such as "fixed" and "too old for this flag"."""
        if self.outcome == INTERMITTENT:
            return [([trial.version for trial in self.ran], rate(sum((trial.counts for trial in self.ran), Counter())))]
        return [
            ([trial.version for trial in group], text)
            for text, group in itertools.groupby(self.ran, lambda trial: trial.summary)
        ]


@dataclass(frozen=True)
class Boundary:
    """Two trials with different outcomes. It is `exact` if no release can lie between them."""

    before: Trial
    after: Trial
    exact: bool

    @property
    def when(self) -> str:
        before, after = self.before.version, self.after.version
        return f"in {after}, after {before}" if self.exact else f"between {before} and {after}"

    @property
    def turn(self) -> Turn | None:
        """Only a probe has a polarity. Failing now and then counts as failing."""
        before, after = (
            Status.FAIL if trial.status is Status.FLAKY else trial.status for trial in (self.before, self.after)
        )
        return Turn.between(before, after) if before and after and before is not after else None


@dataclass(frozen=True)
class Bisection:
    """A finished search.

    `dates` has every release in the range, `unavailable` those with no build, and `listed` the registry's.
    `tests` has the trials of each test in the command's JUnit report.
    """

    subject: str
    setup: str | None
    command: str
    dates: dict[Version, str | None]
    listed: list[Version]
    trials: list[Trial]
    unavailable: dict[Version, str]
    downloads: int
    environment: Environment
    tests: dict[str, list[Trial]] = field(default_factory=dict)

    def by_test(self) -> list["Bisection"]:
        return [dataclasses.replace(self, subject=name, trials=trials, tests={}) for name, trials in self.tests.items()]

    def outcome_on(self, version: Version) -> str | None:
        return next((trial.outcome for trial in self.trials if trial.version == version), None)

    def holds_throughout(self) -> bool:
        return not self.setbacks()

    def setbacks(self) -> list[Trial]:
        """The trials that did not succeed. To be skipped or unsupported is no setback until it has once run."""
        has_yet_to_run = itertools.takewhile(lambda trial: trial.outcome in _NOT_RUN, self.trials)
        return [trial for trial in self.trials[len(list(has_yet_to_run)) :] if trial.outcome not in _SUCCESSES]

    def obstacles(self, named: Collection[Version]) -> list[str]:
        """What fails a strict run, apart from a plain failure. `named` are the releases that were asked for by name."""
        unrun = [f"{version} could not be run: {why}" for version, why in self.unavailable.items() if version in named]
        lost = [
            f"{part.subject} is {trial.outcome} on {trial.version}, and ran on an older release"
            for part in (self, *self.by_test())
            for trial in part.setbacks()[:1]
            if trial.outcome in _NOT_RUN
        ]
        never_ran = all(trial.outcome in _NOT_RUN for trial in self.trials)
        return [*unrun, *lost, *([f"{self.subject} ran on no release"] if never_ran else [])]

    def ranges(self) -> list[Range]:
        tried = {trial.version: trial for trial in self.trials}
        inferred = {
            version
            for older, newer in itertools.pairwise(self.trials)
            for version in self.dates
            if older.outcome is not None and older.outcome == newer.outcome and older.version < version < newer.version
        } - self.unavailable.keys()
        ranges = []
        for outcome, group in itertools.groupby((t for t in tried.values() if t.outcome), lambda trial: trial.outcome):
            ran = list(group)
            within = sorted(version for version in inferred if ran[0].version < version < ran[-1].version)
            ranges.append(Range(str(outcome), ran, within))
        return ranges

    def boundaries(self) -> list[Boundary]:
        return boundaries(self.trials, self.listed)

    def gaps(self) -> list[tuple[Version, Version]]:
        """Neighbours in the range between which the numbering skips, and the registry lists nothing."""
        stable = [version for version in self.listed if version.stable]
        first, last = min(self.dates), max(self.dates)
        return [
            (older, newer)
            for older, newer in itertools.pairwise(stable)
            if first <= older and newer <= last and not newer.follows(older)
        ]

    def unjudged(self) -> dict[Version, str]:
        """Every release about which nothing is claimed, with the reason."""
        inferred = {version for stretch in self.ranges() for version in stretch.inferred}
        reasons = dict.fromkeys(self.dates.keys() - inferred, "not run, and next to a release that cannot be judged")
        reasons |= {trial.version: trial.summary for trial in self.trials}
        reasons |= {version: f"unavailable: {why}" for version, why in self.unavailable.items()}
        judged = {trial.version for trial in self.trials if trial.outcome}
        return {version: reasons[version] for version in sorted(reasons.keys() - judged)}


def boundaries(trials: Sequence[Trial], listed: Sequence[Version]) -> list[Boundary]:
    """Without the registry's list, nothing shows that two releases are neighbours."""
    judged = [trial for trial in trials if trial.outcome]
    line = sorted({version for version in listed if version.stable} | {trial.version for trial in trials})
    return [
        Boundary(older, newer, bool(listed) and adjacent(line, older.version, newer.version))
        for older, newer in itertools.pairwise(judged)
        if older.outcome != newer.outcome
    ]
