"""The results that a sweep or merge is updating."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from matrix.analysis.history import Change, histories
from matrix.errors import FaultError, UsageError
from matrix.results.folder import ResultsFolder
from matrix.results.matrix import Matrix
from matrix.results.merge import overlay
from matrix.results.model import ProbeInfo, ReleaseResults
from matrix.results.surface import Recorded, Surface, Surfaces, kind_of
from matrix.versions import Version


class ResultsWriter:
    """Writes each update at once. With `shard`, updates go there and `folder` is only read."""

    def __init__(self, folder: ResultsFolder, shard: ResultsFolder | None = None) -> None:
        self._folder = folder
        self._shard = shard
        self.matrix = folder.matrix()
        self.surfaces = folder.surfaces()
        self._sharded = shard.matrix().releases if shard else {}
        self._sharded_surfaces = shard.surfaces() if shard else Surfaces()
        self._changes_at_start = set(self._changes())

    def describe(self, probes: Iterable[ProbeInfo], dates: Mapping[Version, str | None]) -> None:
        """Store what the probes say of themselves, and which releases exist. Retired probes stay."""
        self.matrix = self.described(probes, dates)
        (self._shard or self._folder).write_index(self.matrix.probes.values(), self.matrix.dates)

    def described(self, probes: Iterable[ProbeInfo], dates: Mapping[Version, str | None]) -> Matrix:
        current = {probe.id: probe for probe in probes}
        measured = {name for release in self.matrix.releases.values() for name in release.cells}
        retired = {
            name: replace(probe, retired=True)
            for name, probe in self.matrix.probes.items()
            if name in measured - current.keys()
        }
        known = {**dates, **self.matrix.dates, **{version: date for version, date in dates.items() if date}}
        return Matrix(current | retired, self.matrix.releases, dict(sorted(known.items())))

    def check_platform(self, platform: str) -> None:
        others = {release.environment.platform for release in self.matrix.releases.values()} - {platform}
        if others:
            raise UsageError(
                f"{self._folder.path} holds results for {min(others)}, and these are for {platform}. "
                "Keep one results folder a platform (--results DIR)."
            )

    def record(self, update: ReleaseResults) -> None:
        version = Version.parse(update.version)
        self.matrix.releases[version] = overlay(self.matrix.releases.get(version), update)
        if self._shard:
            self._sharded[version] = overlay(self._sharded.get(version), update)
            self._shard.write_release(self._sharded[version])
        else:
            self._folder.write_release(self.matrix.releases[version])

    def record_surface(self, version: Version, basis: str, surface: Surface, *, failed: bool) -> None:
        old = self.surfaces.recorded.get(version)
        attempts = 0
        if failed:
            attempts = 1 + (old.failed_attempts if old and old.basis == basis else 0)
            if old:  # as with cells, a failure replaces nothing that was read before
                before = self.surfaces.at(version)
                kept = {name: facts for name, facts in before.items.items() if kind_of(name) in surface.unknown}
                unknown = tuple(name for name in surface.unknown if name in before.unknown)
                surface = Surface(items=kept | surface.items, unknown=unknown)
        recorded = Recorded(basis=basis, unknown=surface.unknown, failed_attempts=attempts)
        self.surfaces.record(version, recorded, surface)
        if self._shard:
            self._sharded_surfaces.record(version, recorded, surface)
            self._shard.write_surfaces(self._sharded_surfaces)
        else:
            self._folder.write_surfaces(self.surfaces)

    def merge(self, shard: ResultsFolder) -> list[str]:
        """Take in everything of a shard that is sound. Returns what is wrong with the rest."""
        problems = []
        try:
            index = shard.matrix_of([])
            if index.probes:
                self.describe(index.probes.values(), index.dates)
            surfaces = shard.surfaces()
        except FaultError as error:
            problems.append(str(error))
            surfaces = Surfaces()
        for path in shard.release_files():
            try:
                update = shard.release(path)
                self.check_platform(update.environment.platform)
            except (FaultError, UsageError) as error:
                problems.append(str(error))
            else:
                self.record(update)
        for version, recorded in surfaces.recorded.items():
            self.record_surface(version, recorded.basis, surfaces.at(version), failed=recorded.failed_attempts > 0)
        return problems

    def news(self) -> list[tuple[ProbeInfo, Change]]:
        """The changes of verdict that were not known when this writer was opened, newest first."""
        self.matrix = Matrix.of(self.matrix.probes.values(), self.matrix.bundle().known, self.matrix.releases.values())
        fresh = [
            (self.matrix.probes[key[0]], change)
            for key, change in self._changes().items()
            if key not in self._changes_at_start
        ]
        return sorted(fresh, key=lambda pair: pair[1].after, reverse=True)

    def _changes(self) -> dict[tuple[str, Version, Version], Change]:
        return {
            (name, change.before, change.after): change
            for name, history in histories(self.matrix).items()
            for change in history.changes
        }
