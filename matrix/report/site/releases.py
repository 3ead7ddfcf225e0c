"""What the site says of each release: its notes, and what upgrading from it brings."""

import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.grading import Level
from matrix.analysis.diff import diff
from matrix.analysis.history import not_starting
from matrix.analysis.notes import CLIENTS_AREA, ReleaseNotes, states
from matrix.facts.names import kind_of
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.timeline import Timelines
from matrix.text import counted
from matrix.versions import Version

States = list[tuple[int, int]]


@dataclass(frozen=True)
class Upgrade:
    """What going to the newest release brings. `unrecorded` counts the steps on the way with no recording."""

    breaking: int
    risky: int
    fixes: list[str]
    broken_clients: list[str]
    unrecorded: int
    clients_not_compared: int


@dataclass(frozen=True)
class Releases:
    """`notes` are oldest first."""

    matrix: Matrix
    timelines: Timelines
    notes: dict[Version, ReleaseNotes]

    @cached_property
    def item_changes(self) -> dict[Version, list[tuple[GradedChange, States]]]:
        """Each release's changes that are not a probe's, with what tells whether a later release undid them."""
        return {
            version: [
                (change, states(change, notes.compared, self.timelines))
                for change in notes.changes
                if kind_of(change.name) not in ("probe", "release")
            ]
            for version, notes in self.notes.items()
        }

    def headline(self, version: Version) -> str:
        notes = self.notes[version]
        if stoppage := not_starting(self.matrix, self.timelines.surfaces, version):
            return stoppage.predicate
        parts = [f"{count} {level}" for level in (Level.BREAKING, Level.RISKY) if (count := notes.count(level))]
        parts += [f"{counted(len(notes.broken_clients), 'client')} broken"] if notes.broken_clients else []
        parts = parts or ["nothing breaking or risky found"]
        return ", ".join([*parts, f"{len(notes.fixes)} fixed"] if notes.fixes else parts)

    def looked_at(self, version: Version) -> str:
        notes = self.notes[version]
        if notes.compared.start_failures:
            return "Nothing could be compared."
        parts = [counted(notes.probes_compared, "probe")]
        parts += [counted(notes.clients_compared, "client")] if notes.clients_compared else []
        if notes.surface_compared:
            parts.append("the commands, flags, methods and features that it lists")
        known = len(self.timelines.surfaces.scenarios)
        recordings = f"{notes.scenarios_compared} of {known} recorded scenarios" if known else "no recorded scenario"
        return f"Compared with {notes.compared.old} on {', '.join(parts)}, and {recordings}."

    def upgrade(self, old: Version, new: Version) -> Upgrade:
        """The steps between the two, without what a later step undid, and the probes' net changes."""
        compared = diff(self.matrix, None, old, new)
        broken = [self.matrix.probes[entry.name] for entry in compared.breaks]
        steps = [version for version in self.notes if old < version <= new and (version.stable or version == new)]
        start, end = (bisect.bisect_left(self.timelines.line, side) for side in (old, new))
        lasting = [
            change.level
            for version in steps
            for change, timeline in self.item_changes[version]
            if change.level is not Level.INFO and (len(timeline) == 1 or _at(timeline, start) != _at(timeline, end))
        ]
        clients = [probe.id for probe in broken if probe.area == CLIENTS_AREA]
        return Upgrade(
            breaking=lasting.count(Level.BREAKING) + len(broken) - len(clients),
            risky=lasting.count(Level.RISKY),
            fixes=[entry.name for entry in compared.fixes],
            broken_clients=clients,
            unrecorded=sum(not self.notes[version].scenarios_compared for version in steps),
            clients_not_compared=sum(
                self.matrix.probes[entry.name].area == CLIENTS_AREA for entry in compared.not_compared
            ),
        )


def release_notes(
    matrix: Matrix, surfaces: Surfaces, previous: Mapping[Version, Version | None]
) -> dict[Version, ReleaseNotes]:
    """For each measured release that has a `previous` one."""
    return {
        version: ReleaseNotes.of(matrix, surfaces, before, version)
        for version, before in previous.items()
        if before and version in matrix.releases and matrix.releases[version].cells
    }


def _at(timeline: States, position: int) -> int:
    return timeline[bisect.bisect(timeline, position, key=lambda step: step[0]) - 1][1]
