"""Read only the cells that a question needs. All of them can be hundreds of megabytes."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Protocol

from msgspec.structs import replace

from matrix.results.codec import Wanted
from matrix.results.matrix import Matrix
from matrix.results.model import CatalogueFile, Cell, KnownReleases, ReleaseResults
from matrix.versions import Version


class Source(Protocol):
    """A results folder, or a published site."""

    def index(self) -> tuple[CatalogueFile | None, KnownReleases | None]: ...

    def heads(self) -> list[ReleaseResults]:
        """Every release that has a file, with its cells left out."""

    def cells(self, versions: Collection[Version], wanted: Wanted) -> Iterator[tuple[Version, dict[str, Cell]]]:
        """The wanted cells of each of these releases."""


class Excerpt:
    """The part of the stored results that has been asked for so far."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._catalogue, self._known = source.index()
        self._releases = {Version.parse(head.version): replace(head, cells={}) for head in source.heads()}
        self._whole: set[Version] = set()

    @cached_property
    def outline(self) -> Matrix:
        """Every probe and release, and the cells that tell which release is the newest and which do not start."""
        # Without a catalogue, only the cells say which probes there are.
        self._read(at for at, release in self._releases.items() if release.start_failure or not self._catalogue)
        for version in sorted(self._releases, key=lambda version: (version.stable, version), reverse=True):
            self._read([version])
            if self._releases[version].cells:
                break
        return self._matrix()

    def with_cells(
        self, versions: Iterable[Version], probe_ids: Collection[str] | None = None, *, evidence: bool = True
    ) -> Matrix:
        """The outline, and these releases' cells: all of them, or those of some probes."""
        known = self.outline.releases
        self._read((version for version in versions if version in known), Wanted(probe_ids, evidence))
        return self._matrix()

    def with_the_way_between(self, old: Version, new: Version) -> Matrix:
        """Both sides, and the verdicts that tell in which release a probe changed."""
        sides = self.with_cells([old, new])
        changed = [name for name in sides.probes if sides.verdict(old, name) != sides.verdict(new, name)]
        return self.with_cells([version for version in sides.stable if old < version < new], changed, evidence=False)

    def _read(self, versions: Iterable[Version], wanted: Wanted | None = None) -> None:
        unread, wanted = set(versions) - self._whole, wanted or Wanted()
        if unread and (wanted.keys is None or wanted.keys):
            for version, cells in self._source.cells(unread, wanted):
                self._releases[version].cells.update(cells)
        if wanted == Wanted():
            self._whole |= unread

    def _matrix(self) -> Matrix:
        return Matrix.of(self._catalogue, self._known, self._releases.values())
