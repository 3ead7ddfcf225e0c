"""What the site says of each release."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.grading import Level
from matrix.analysis.history import not_starting
from matrix.analysis.notes import ReleaseNotes
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.text import counted
from matrix.versions import Version

_LONGEST_SLUG = 70


@dataclass(frozen=True)
class Releases:
    """`notes` are oldest first."""

    matrix: Matrix
    surfaces: Surfaces
    notes: dict[Version, ReleaseNotes]

    @cached_property
    def change_pages(self) -> dict[Version, dict[str, GradedChange]]:
        """The breaking and risky changes and the fixes, each by the path of its page."""
        return {version: _by_path(version, [*notes.grave, *notes.fixes]) for version, notes in self.notes.items()}

    def page_of(self, version: Version, change: GradedChange) -> str:
        return next(path for path, other in self.change_pages[version].items() if other is change)

    def headline(self, version: Version) -> str:
        notes = self.notes[version]
        if stoppage := not_starting(self.matrix, self.surfaces, version):
            return stoppage.predicate
        parts = [f"{count} {level}" for level in (Level.BREAKING, Level.RISKY) if (count := notes.count(level))]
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
        known = len(self.surfaces.scenarios)
        recordings = f"{notes.scenarios_compared} of {known} recorded scenarios" if known else "no recorded scenario"
        return f"Compared with {notes.compared.old} on {', '.join(parts)}, and {recordings}."


def release_notes(
    matrix: Matrix, surfaces: Surfaces, previous: Mapping[Version, Version | None]
) -> dict[Version, ReleaseNotes]:
    """For each measured release that has a `previous` one."""
    return {
        version: ReleaseNotes.of(matrix, surfaces, before, version)
        for version, before in previous.items()
        if before and version in matrix.releases and matrix.releases[version].cells
    }


def _by_path(version: Version, changes: list[GradedChange]) -> dict[str, GradedChange]:
    """A page is named after what changed, so its address outlasts a change in the order."""
    pages, seen = {}, Counter[str]()
    for change in sorted(changes, key=lambda change: (change.name, change.summary)):
        slug = "-".join(re.findall("[a-z0-9]+", change.name.lower()))[:_LONGEST_SLUG]
        seen[slug] += 1
        pages[f"versions/{version}/{slug}{f'--{seen[slug]}' if seen[slug] > 1 else ''}/index.html"] = change
    return pages
