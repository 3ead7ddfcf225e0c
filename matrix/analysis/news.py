"""What an update of the results has brought to light."""

from dataclasses import dataclass

from matrix.analysis.audit import Doubt, audit
from matrix.analysis.history import Change, Stoppage, new_changes, stoppages
from matrix.results.matrix import Matrix
from matrix.results.model import ProbeInfo
from matrix.results.surface import Surfaces
from matrix.versions import Version


@dataclass(frozen=True)
class Snapshot:
    """The results at one moment. What follows from the surfaces is worked out at once, since they change in place."""

    matrix: Matrix
    stoppages: dict[Version, Stoppage]
    doubts: list[Doubt]

    @staticmethod
    def of(matrix: Matrix, surfaces: Surfaces) -> "Snapshot":
        live = [probe for probe in matrix.probes.values() if not probe.retired]
        return Snapshot(matrix, stoppages(matrix, surfaces), audit(matrix, surfaces, live))


@dataclass(frozen=True)
class News:
    stoppages: list[Stoppage]
    changes: list[tuple[ProbeInfo, Change]]
    doubts: list[Doubt]

    @staticmethod
    def between(earlier: Snapshot, now: Snapshot) -> "News":
        return News(
            [found for version, found in now.stoppages.items() if version not in earlier.stoppages],
            new_changes(earlier.matrix, now.matrix),
            [doubt for doubt in now.doubts if doubt not in earlier.doubts],
        )
