"""When a change happened and what to do about it, from the evidence alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.deltas import Delta, differences
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.phrases import Lists, without_our_values
from matrix.analysis.changes.renames import renames
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.changes.switches import Cause
from matrix.facts.names import in_scenario, name_of
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.versions import Version


@dataclass
class Step:
    """The way from one release to another."""

    matrix: Matrix
    surfaces: Surfaces
    old: Version
    new: Version

    def release_of(self, delta: Delta) -> Version | None:
        """The release from which it has been as it is on the newer side. None if the one before that is unknown."""
        line = self._line
        for index in reversed(range(1, len(line))):
            is_as_now = self._is_as_now(delta, line[index - 1])
            if not is_as_now:
                return None if is_as_now is None else line[index]
        return None

    def remedy(
        self, lead: Delta, groups: Sequence[Sequence[Delta]], cause: Cause | None, release: Version | None
    ) -> str | None:
        if cause:
            return f"To undo it, set `{cause.undo}` in config.toml (tested on {cause.tested})."
        probe = self.matrix.probes.get(name_of(lead.fact)) if lead.kind == "probe" else None
        if probe and probe.workaround and self.matrix.workaround_passed(self.new, probe.id):
            return f"{probe.workaround.rstrip('.')} (tested on {self.new})."
        if renamed := {old: new for group in groups for old, new in renames(group).items()}:
            return without_our_values(f"Use {Lists()(list(dict.fromkeys(renamed.values())))}.")
        if release and release != self._line[1] and rule_for(lead).level is Level.BREAKING:
            return f"The last release without this change is {self._line[self._line.index(release) - 1]}."
        return None

    @cached_property
    def _line(self) -> list[Version]:
        """Both sides, and the stable releases between them that can be run. Going back has no such line."""
        between = (at for at in self.matrix.stable if self.old < at < self.new and not self.matrix.unavailable(at))
        return [self.old, *between, self.new] if self.old < self.new else []

    def _is_as_now(self, delta: Delta, version: Version) -> bool | None:
        if version == self.old:
            return False
        if delta.kind == "probe":
            verdict = self.matrix.verdict(version, name_of(delta.fact))
            return (verdict,) == delta.after.values if verdict else None
        item = in_scenario(delta.fact, delta.scenarios[0]) if delta.scenarios else delta.fact
        then, now = self.surfaces.facts(item, version), self.surfaces.facts(item, self.new)
        if not (then and now):
            return None
        if delta.what == "values" and then.usable:
            return {*delta.come} <= {*then.values} and {*delta.gone}.isdisjoint(then.values)
        return then.usable == now.usable and delta.what not in differences(delta.fact, then, now)
