"""Results that measurements are being laid over, in memory."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from matrix.facts.names import scope_of
from matrix.results.matrix import Matrix
from matrix.results.merge import ReadItems
from matrix.results.model import ReleaseResults, stamp
from matrix.results.surface import Surfaces
from matrix.results.update import updated_reading, updated_release
from matrix.versions import Version


class Ledger:
    """Stores nothing. `stamp` dates all that is measured by when it began, which is when the probes were read."""

    def __init__(self, matrix: Matrix, surfaces: Surfaces) -> None:
        self.stamp = stamp(datetime.now(UTC))
        self.matrix = matrix
        self.surfaces = surfaces

    def record(self, version: Version, measured: ReleaseResults, settled: Collection[str] = ()) -> None:
        """Take in what was measured on one release."""
        self.matrix.releases[version] = updated_release(self.matrix.releases.get(version), measured, settled)

    def record_readings(self, version: Version, read: Mapping[str, ReadItems]) -> None:
        """Take in what some readers found on one release."""
        known = by_reader(self.surfaces, version)
        updated = {reader: updated_reading(known.get(reader), new) for reader, new in read.items()}
        put_readings(self.surfaces, version, updated)


def by_reader(surfaces: Surfaces, version: Version) -> dict[str, ReadItems]:
    items = surfaces.items_of(version)
    return {
        reader: (reading, {item: facts for item, facts in items.items() if scope_of(item) in reading.kinds})
        for reader, reading in surfaces.readings.get(version, {}).items()
    }


def put_readings(surfaces: Surfaces, version: Version, read: Mapping[str, ReadItems]) -> None:
    readings = {reader: reading for reader, (reading, _) in read.items()}
    surfaces.record(version, readings, {item: facts for _, items in read.values() for item, facts in items.items()})
