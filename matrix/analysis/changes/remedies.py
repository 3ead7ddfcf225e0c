"""When a change happened and what to do about it, from the evidence alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.conditions import is_refused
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

    def by_release(self, group: list[Delta]) -> list[list[Delta]]:
        """Names that had the same grave fate in different releases have different causes. A rename stays whole."""
        if not self._line[2:] or rule_for(group[0]).level is Level.INFO or len({delta.what for delta in group}) > 1:
            return [group]
        releases: dict[str, Version | None] = {}
        parts = defaultdict(list)
        for delta in group:
            if delta.fact not in releases:
                releases[delta.fact] = self.release_of(delta)
            parts[releases[delta.fact]].append(delta)
        return list(parts.values())

    def apart(self, groups: list[list[Delta]]) -> list[list[list[Delta]]]:
        """One entry's groups, as several entries if grave changes of one kind came in different releases."""
        if not (self._line[2:] and groups[1:]):
            return [groups]
        lead, parts = groups[0][0], defaultdict(list)
        for group in groups:
            is_its_own = group[0].kind == lead.kind and rule_for(group[0]).level is not Level.INFO
            parts[self.release_of(group[0] if is_its_own else lead)].append(group)
        return list(parts.values())

    def first_release_of(self, leads: Sequence[Delta]) -> Version | None:
        """For an entry with several parts. None if that of the first is unknown."""
        first, *others = map(self.release_of, leads)
        return first and min([first, *filter(None, others)])

    def remedy(
        self, lead: Delta, groups: Sequence[Sequence[Delta]], cause: Cause | None, release: Version | None
    ) -> str | None:
        if cause and cause.undo:
            lingers = any("outlives" in effect.fact for effect in cause.effects)
            also = " Stop any process that it has left running, too." if lingers else ""
            return f"To undo it, set `{cause.undo}` in config.toml (tested on {cause.tested}).{also}"
        if (lead.kind, lead.what) == ("feature", "default") and all(map(_can_be_turned_off, groups[0])):
            return (
                f"To undo it, set {Lists()([f'features.{delta.leaf} = false' for delta in groups[0]])} in config.toml."
            )
        if lead.kind == "feature" and is_refused(lead):
            return "Take it out of your commands."
        probe = self.matrix.probes.get(name_of(lead.fact)) if lead.kind == "probe" else None
        if probe and probe.workaround and self.matrix.workaround_passed(self.new, probe.id):
            return f"{probe.workaround.rstrip('.')} (tested on {self.new})."
        if renamed := {old: new for group in groups for old, new in renames(group).items()}:
            names = list(dict.fromkeys(renamed.values()))
            caveat = ", whose columns may differ" if lead.kind == "database" else ""
            return without_our_values(_of_tools(names) if lead.kind == "offered" else f"Use {Lists()(names)}{caveat}.")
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
        if delta.what == "removed" and delta.before.usable:
            return not then.usable
        if delta.what == "values" and then.usable:
            return {*delta.come} <= {*then.values} and {*delta.gone}.isdisjoint(then.values)
        return then.usable == now.usable and delta.what not in differences(delta.fact, then, now)


def _of_tools(names: Sequence[str]) -> str:
    """We write `a.b` for the tool `b` in the namespace `a`. A request has no such name."""
    by_namespace = defaultdict(list)
    for name in names:
        namespace, _, own = name.rpartition(".")
        by_namespace[namespace].append(own)
    places = (Lists()(own) + (f" in the namespace `{key}`" if key else "") for key, own in by_namespace.items())
    return f"Where you match the model's tools by name, look for {', and for '.join(places)}."


def _can_be_turned_off(delta: Delta) -> bool:
    """The reader of features notes each one that stays on."""
    return bool(delta.after.default) and not delta.after.note
