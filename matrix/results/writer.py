"""The results that a sweep or a merge is updating."""

import itertools
from collections.abc import Collection, Iterable, Mapping

from matrix.errors import FaultError, UsageError
from matrix.results.excerpt import Excerpt
from matrix.results.folder import ResultsFolder
from matrix.results.ledger import Ledger, by_reader, put_readings
from matrix.results.matrix import Matrix
from matrix.results.merge import ReadItems, merge_catalogues, merge_readings, merge_releases, retired, with_cells
from matrix.results.model import ProbeInfo, ReleaseResults, stamp_after
from matrix.results.surface import Surfaces
from matrix.versions import Version


class ResultsWriter(Ledger):
    """Writes each update at once. With `shard`, updates go there and `folder` is only read.

    `matrix` has a past alpha's results only once they are asked for.
    """

    def __init__(self, folder: ResultsFolder, shard: ResultsFolder | None = None) -> None:
        outline = Excerpt(folder).outline
        self._unread = outline.overtaken.intersection(outline.releases)
        wanted = [version for version in outline.releases if version not in self._unread]
        super().__init__(folder.matrix_of(map(folder.release_of, wanted)), folder.surfaces())
        self._folder = folder
        self._shard = shard
        self._shard_releases = shard.matrix().releases if shard else {}
        self._shard_surfaces = shard.surfaces() if shard else Surfaces()

    def read(self, versions: Iterable[Version]) -> None:
        """Bring in the results of any past alphas among these."""
        for version in self._unread.intersection(versions):
            self.matrix.releases[version] = self._folder.release_of(version)
            self._unread.remove(version)

    def snapshot(self) -> Matrix:
        """The results as they stand now, as a command would read them."""
        return Matrix.of(self.matrix.catalogue_file(), self.matrix.known_file(), self.matrix.releases.values())

    def describe(self, probes: Iterable[ProbeInfo], dates: Mapping[Version, str | None]) -> None:
        """Store what the probes say of themselves, and which releases exist."""
        self.matrix = self.with_index(probes, dates)
        (self._shard or self._folder).write_index(self.matrix)

    def with_index(self, probes: Iterable[ProbeInfo], dates: Mapping[Version, str | None]) -> Matrix:
        """The results as `describe` would leave them. A probe that has gone stays, as retired, if it has cells."""
        old = self.matrix
        described = {probe.id: probe for probe in probes}
        for name in sorted(filter(self._has_cells, old.probes.keys() - described.keys())):
            described[name] = retired(old.probes[name], old.described)
        known = {**dates, **old.dates, **{version: date for version, date in dates.items() if date}}
        when = old.described if described == old.probes else stamp_after(old.described, self.stamp)
        return Matrix(described, old.releases, dict(sorted(known.items())), when)

    def check_platform(self, platform: str) -> None:
        if others := self.matrix.platforms - {platform}:
            raise UsageError(
                f"{self._folder.path} holds results for {min(others)}, and these are for {platform}. "
                "Keep one results folder a platform (--results DIR)."
            )

    def record(self, version: Version, measured: ReleaseResults, settled: Collection[str] = ()) -> None:
        self.read([version])
        super().record(version, measured, settled)
        release = self.matrix.releases[version]
        if self._shard:
            part = with_cells(release, {name: release.cells[name] for name in measured.cells})
            release = self._shard_releases[version] = merge_releases(self._shard_releases.get(version, part), part)
        (self._shard or self._folder).write_release(release)

    def record_readings(self, version: Version, read: Mapping[str, ReadItems]) -> None:
        super().record_readings(version, read)
        if self._shard:
            updated = by_reader(self.surfaces, version)
            put_readings(self._shard_surfaces, version, {reader: updated[reader] for reader in read})
            self._shard.write_surfaces(self._shard_surfaces)
        else:
            self._folder.write_surfaces(self.surfaces)

    def merge(self, shard: ResultsFolder) -> list[str]:
        """Take in everything of a shard that is sound. Returns what is wrong with the rest."""
        problems = []
        for path in shard.release_files():
            try:
                release = shard.release(path)
                self.check_platform(release.environment.platform)
            except (FaultError, UsageError) as error:
                problems.append(str(error))
            else:
                self._merge_release(release)
        try:
            index, surfaces = shard.matrix_of([]), shard.surfaces()
        except FaultError as error:
            return [*problems, str(error)]
        self._merge_index(index)
        self._merge_surfaces(surfaces)
        return problems

    def _has_cells(self, probe_id: str) -> bool:
        releases = itertools.chain(self.matrix.releases.values(), map(self._folder.release_of, self._unread))
        return any(probe_id in release.cells for release in releases)

    def _merge_release(self, release: ReleaseResults) -> None:
        version = Version.parse(release.version)
        self.read([version])
        self.matrix.releases[version] = merge_releases(self.matrix.releases.get(version, release), release)
        self._folder.write_release(self.matrix.releases[version])

    def _merge_index(self, index: Matrix) -> None:
        for version, date in index.dates.items():
            self.matrix.dates[version] = max(filter(None, (date, self.matrix.dates.get(version))), default=None)
        catalogue = merge_catalogues(self.matrix.catalogue_file(), index.catalogue_file())
        self.matrix = Matrix.of(catalogue, self.matrix.known_file(), self.matrix.releases.values())
        self._folder.write_index(self.matrix)

    def _merge_surfaces(self, surfaces: Surfaces) -> None:
        for version in surfaces.readings:
            ours, theirs = by_reader(self.surfaces, version), by_reader(surfaces, version)
            merged = {reader: merge_readings(ours.get(reader, read), read) for reader, read in theirs.items()}
            put_readings(self.surfaces, version, merged)
        if surfaces.readings:
            self._folder.write_surfaces(self.surfaces)
