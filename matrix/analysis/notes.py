"""Release notes: what each release changed from the one before it."""

import itertools
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.changes.grading import Level
from matrix.analysis.diff import Diff, diff
from matrix.facts.audiences import Audience
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.timeline import Timelines
from matrix.versions import Version

CLIENTS_AREA = "clients"


@dataclass(frozen=True)
class ReleaseNotes:
    """One step between releases, and what was looked at to find it. `clients` are the ids of the clients' probes."""

    compared: Diff
    changes: list[GradedChange]
    probes_compared: int
    clients: list[str]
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
            clients=clients,
            clients_compared=len(judged.intersection(clients)),
            scenarios_compared=sum(surfaces.comparable(f"@{name}", old, new) for name in surfaces.scenarios),
            surface_compared=old in surfaces.readings and new in surfaces.readings,
        )

    @cached_property
    def grave(self) -> list[GradedChange]:
        """The breaking and risky changes, apart from the clients that broke."""
        of_clients = {f"probe:{name}" for name in self.clients}
        return [change for change in self.changes if change.level is not Level.INFO and change.name not in of_clients]

    @cached_property
    def minor(self) -> list[GradedChange]:
        """The rest, apart from the fixes."""
        fixed = {f"probe:{name}" for name in self.fixes}
        return [change for change in self.changes if change.level is Level.INFO and change.name not in fixed]

    @property
    def fixes(self) -> list[str]:
        return [entry.name for entry in self.compared.fixes]

    @property
    def broken_clients(self) -> list[str]:
        return [entry.name for entry in self.compared.breaks if entry.name in self.clients]

    def count(self, level: str) -> int:
        return sum(change.level == level for change in self.grave)

    def by_audience(self) -> dict[Audience, list[GradedChange]]:
        """Each change under the first of its audiences, and those with the weightiest first."""
        groups: dict[Audience, list[GradedChange]] = {}
        for change in self.grave:
            groups.setdefault(change.audience, []).append(change)
        return groups

    def concerning(self, audience: Audience) -> list[GradedChange]:
        """The breaking and risky changes for one audience, the clients that broke among them."""
        return [change for change in self.changes if change.level is not Level.INFO and audience in change.audiences]

    @property
    def headlines(self) -> list[GradedChange]:
        return [change for change in self.changes if change.is_headline]


def states(change: GradedChange, step: Diff, timelines: Timelines) -> list[tuple[int, int]]:
    """The positions at which what a change is about changes, each with a number for how it is from there.

    Between two releases with the same number, later changes have undone this one.
    """
    surfaces, line = timelines.surfaces, timelines.line
    related = (item for fact in change.items for item in surfaces.recorded.get(fact) or [fact])
    own = [item for item in related if surfaces.stored(item, step.old) != surfaces.stored(item, step.new)]
    edges = sorted({0}.union(*(timelines.span_edges(item) for item in own)))
    numbers: dict[tuple[Facts | None, ...], int] = {}
    samples = [
        (edge, numbers.setdefault(tuple(_present(surfaces, item, line[edge]) for item in own), len(numbers)))
        for edge in edges
    ]
    return [next(same) for _, same in itertools.groupby(samples, lambda sample: sample[1])]


def _present(surfaces: Surfaces, item: str, version: Version) -> Facts | None:
    facts = surfaces.stored(item, version)
    return None if facts and facts.rejected else facts
