"""Release notes: what each release changed from the one before it."""

from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.changes.grading import Level
from matrix.analysis.diff import Diff, diff
from matrix.facts.audiences import Audience
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.versions import Version

CLIENTS_AREA = "clients"


@dataclass(frozen=True)
class ReleaseNotes:
    """One step between releases, and what was looked at to find it."""

    compared: Diff
    changes: list[GradedChange]
    probes_compared: int
    clients_compared: int
    scenarios_compared: int
    surface_compared: bool

    @staticmethod
    def of(matrix: Matrix, surfaces: Surfaces, old: Version, new: Version) -> "ReleaseNotes":
        compared = diff(matrix, surfaces, old, new)
        judged = matrix.probes.keys() - {entry.name for entry in compared.not_compared}
        clients = [probe.id for probe in matrix.probes.values() if probe.area == CLIENTS_AREA]
        return ReleaseNotes(
            compared,
            graded_changes(matrix, surfaces, compared),
            probes_compared=len(judged.difference(clients)),
            clients_compared=len(judged.intersection(clients)),
            scenarios_compared=sum(surfaces.comparable(f"@{name}", old, new) for name in surfaces.scenarios),
            surface_compared=old in surfaces.readings and new in surfaces.readings,
        )

    @cached_property
    def grave(self) -> list[GradedChange]:
        return [change for change in self.changes if change.level is not Level.INFO]

    @property
    def headlines(self) -> list[GradedChange]:
        return [change for change in self.changes if change.is_headline]

    @property
    def fixes(self) -> list[GradedChange]:
        return [change for change in self.changes if change.is_fix]

    @property
    def minor(self) -> list[GradedChange]:
        return [change for change in self.changes if change.level is Level.INFO and not change.is_fix]

    def count(self, level: str) -> int:
        return sum(change.level == level for change in self.grave)

    def concerning(self, audience: Audience) -> list[GradedChange]:
        return [change for change in self.grave if audience in change.audiences]

    @property
    def audiences(self) -> list[Audience]:
        """Those that a breaking or risky change concerns, the hardest hit first."""
        return list(dict.fromkeys(audience for change in self.grave for audience in change.audiences))
