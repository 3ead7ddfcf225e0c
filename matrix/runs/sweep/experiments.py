"""Record a release again with a changed default set back. What then vanishes was caused by that default.

A feature that can no longer be set is tried the other way round: the release before is recorded with its new state.
"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from matrix.analysis.changes.deltas import Delta, deltas, differences
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.changes.switches import Switch, switches
from matrix.facts.names import in_scenario
from matrix.facts.scenarios import DEFAULTS, PACKAGE, PERMISSIONS
from matrix.harness.readers import all_readers
from matrix.harness.tasks import Failure, ReadingResult, ReadingTask
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.items import ABSENT, Facts
from matrix.results.model import Setup, basis
from matrix.results.surface import Surfaces
from matrix.results.update import given_up
from matrix.runs.engine.jobs import Job, TaskJob
from matrix.runs.engine.runner import Runner
from matrix.versions import Version

READER = "experiments"
# Each takes a second or two, and between them they have every front end.
_QUICK_SCENARIOS = (DEFAULTS, "exec", "app-server", "terminal", "project", "compaction", "app-server-turns")
# These take longer, so each is repeated only for the keys that are likely to show in it.
_KEYS_OF_WALKS = {
    PERMISSIONS: ("approval_policy", "approvals_reviewer"),
    **dict.fromkeys(("exec-tools-signed-in", "terminal-commands", "terminal-screens", "written-files"), ("model",)),
}
# A feature can show in these too. Each is repeated for it only if a change of that level shows nowhere else.
_WALKS_FOR_FEATURES = {
    **dict.fromkeys(("exec-account", PACKAGE, "terminal-screens", "exec-tools", "exec-tools-signed-in"), Level.RISKY),
    "terminal-commands": Level.INFO,
}


@dataclass
class Experiment:
    """The defaults that `release` changed since `previous`, and the recorded changes that they may have caused."""

    surfaces: Surfaces
    previous: Version
    release: Release
    cpu_seconds: float = field(default=0, init=False)

    @cached_property
    def switches(self) -> list[Switch]:
        return switches(self._deltas)

    @property
    def basis(self) -> str:
        revisions = [f"{name} {all_readers()[name].revision}" for name in self._scenarios]
        settings = [switch.setting for switch in self.switches]
        return basis(self.release.integrity, " ".join([self.previous.name, *settings, *revisions]))

    @property
    def is_worth_running(self) -> bool:
        return bool(self.switches and self._scenarios)

    def run(self, runner: Runner, build: Build) -> ReadingResult | Failure:
        undone: dict[str, set[str]] = {}
        for is_retired in sorted({switch.is_retired for switch in self.switches}):
            older = runner.supply.hold(runner.supply.resolve([self.previous.name])[0]) if is_retired else None
            with older or contextlib.nullcontext(build) as side:
                found = self._trace(runner, side, [one for one in self.switches if one.is_retired == is_retired])
            if isinstance(found, Failure):
                return found
            undone |= found
        for switch in self.switches:
            if not switch.trigger.scenarios:  # a recording cannot show what a release lists as its default
                undone[switch.item].add(switch.trigger.fact)
        return ReadingResult({item: Facts(values=tuple(sorted(facts))) for item, facts in undone.items()})

    def _trace(self, runner: Runner, build: Build, chosen: Sequence[Switch]) -> dict[str, set[str]] | Failure:
        """All the settings together show where to look, and then each is tried alone. A change must vanish in both."""
        names = [name for name in self._scenarios if any(_fits(switch, name) for switch in chosen)]
        together = self._vanished(runner, build, [(name, chosen) for name in names])
        if isinstance(together, Failure):
            return together
        hopeful = dict(zip(names, together, strict=True))
        trials = [(name, [switch]) for switch in chosen for name in _covering(hopeful) if _fits(switch, name)]
        alone = self._vanished(runner, build, trials)
        if isinstance(alone, Failure):
            return alone
        undone: dict[str, set[str]] = {switch.item: set() for switch in chosen}
        for (name, (switch,)), facts in zip(trials, alone, strict=True):
            undone[switch.item] |= facts & hopeful[name]
        return undone

    def _has_to_explain(self, walk: str) -> bool:
        only_in_walks = (delta for delta in self._deltas if _WALKS_FOR_FEATURES.keys() >= {*delta.scenarios})
        own = (delta for delta in only_in_walks if delta.scenarios[:1] == (walk,))
        return any(rule_for(delta).level.rank <= _WALKS_FOR_FEATURES[walk].rank for delta in own)

    @cached_property
    def _deltas(self) -> list[Delta]:
        return deltas(self.surfaces, self.previous, self.release.version)

    @cached_property
    def _scenarios(self) -> list[str]:
        """Those that show a change, and were recorded by the code that would record them now."""
        changed = {name for delta in self._deltas for name in delta.scenarios}
        keys = {switch.key for switch in self.switches}
        walks = [name for name, likely in _KEYS_OF_WALKS.items() if keys.intersection(likely)]
        if any(switch.trigger.kind == "feature" for switch in self.switches):
            walks += [name for name in _WALKS_FOR_FEATURES if self._has_to_explain(name) and name not in walks]
        readings, readers = self.surfaces.readings[self.release.version], all_readers()
        return [
            name
            for name in (*_QUICK_SCENARIOS, *walks)
            if name in changed and name in readers and readings[name].revision == str(readers[name].revision)
        ]

    def _vanished(
        self, runner: Runner, build: Build, trials: Sequence[tuple[str, Sequence[Switch]]]
    ) -> list[set[str]] | Failure:
        """For each scenario and its settings, the facts that are then as the other release has them."""
        jobs: list[Job] = []
        manifest = self.release.manifest.decode(errors="replace")
        for name, chosen in trials:
            settings = tuple(switch.setting for switch in chosen if _fits(switch, name))
            task = ReadingTask(name, setup=all_readers()[name].setup, manifest=manifest, settings=settings)
            jobs.append(TaskJob(task, build, slow=True))
        outcomes = dict(runner.run(jobs))
        self.cpu_seconds += sum(outcome.cpu_seconds for outcome in outcomes.values())
        results = [outcomes[job].expect(ReadingResult) for job in jobs]
        if results and all(isinstance(result, Failure) for result in results) and isinstance(results[0], Failure):
            return results[0]
        return [
            set(self._matched(name, result, is_the_older=chosen[0].is_retired))
            for (name, chosen), result in zip(trials, results, strict=True)
        ]

    def _matched(self, scenario: str, result: ReadingResult | Failure, *, is_the_older: bool) -> Iterator[str]:
        """A setting with which the scenario cannot run undoes nothing."""
        if isinstance(result, ReadingResult) and result.items:
            for delta in (delta for delta in self._deltas if scenario in delta.scenarios):
                item = in_scenario(delta.fact, scenario)
                if item in result.unknown or _was_not_reached(delta, scenario, result):
                    continue
                seen = result.items.get(item, ABSENT)
                like_before, like_after = _are_alike(delta, delta.before, seen), _are_alike(delta, seen, delta.after)
                is_between = delta.kind == "cost" and like_before and like_after  # within the noise of both
                if (like_after if is_the_older else like_before) and not is_between:
                    yield delta.fact


def _are_alike(delta: Delta, before: Facts, after: Facts) -> bool:
    return before.usable == after.usable and delta.what not in differences(delta.fact, before, after)


def _was_not_reached(delta: Delta, scenario: str, result: ReadingResult) -> bool:
    """A new label has not vanished just because its screen did not come up."""
    return delta.kind in ("screen", "shows") and in_scenario(delta.owner or delta.fact, scenario) not in result.items


def _fits(switch: Switch, scenario: str) -> bool:
    """Whether the switch is tried in this scenario. One that names its own model has no default to set back."""
    if scenario in _WALKS_FOR_FEATURES and switch.trigger.kind == "feature":
        return not (switch.is_retired and scenario == PACKAGE)  # the manifest at hand is the newer release's
    if scenario not in _QUICK_SCENARIOS:
        return switch.key in _KEYS_OF_WALKS.get(scenario, ())
    return not switch.key.startswith("model") or all_readers()[scenario].setup is not Setup.CUSTOM


def _covering(facts_by_scenario: dict[str, set[str]]) -> list[str]:
    """As few scenarios as show every fact, taking them in order."""
    chosen, covered = [], set[str]()
    for scenario, facts in facts_by_scenario.items():
        if facts - covered:
            chosen.append(scenario)
            covered |= facts
    return chosen


def experiments_due(surfaces: Surfaces, releases: Collection[Release], *, force: bool = False) -> list[Experiment]:
    """Newest first. Each release is held against the stable one before it that has been read."""
    stable = [version for version in surfaces.readings if version.stable]
    due = []
    for release in sorted(releases, key=lambda release: release.version, reverse=True):
        previous = max((version for version in stable if version < release.version), default=None)
        if previous and release.version in surfaces.readings:
            experiment, last = Experiment(surfaces, previous, release), surfaces.readings[release.version].get(READER)
            is_done = last and (last.basis == experiment.basis or given_up(last.retry, experiment.basis))
            if experiment.is_worth_running and (force or not is_done):
                due.append(experiment)
    return due
