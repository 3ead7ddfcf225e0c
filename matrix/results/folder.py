"""A folder of results: one JSON file a release, and `index/` for what spans releases."""

import contextlib
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec.structs import asdict, replace

from matrix.errors import FaultError
from matrix.files import locked, write_atomically
from matrix.results.codec import (
    MAX_FILE_BYTES,
    Wanted,
    check_versions,
    damaged,
    decode,
    decode_cells,
    decode_head,
    encode,
    encode_surface,
)
from matrix.results.excerpt import Excerpt
from matrix.results.items import SurfaceFile
from matrix.results.matrix import Matrix
from matrix.results.model import CatalogueFile, Cell, KnownReleases, ReleaseResults
from matrix.results.surface import Surfaces
from matrix.versions import Version

T = TypeVar("T")

CATALOGUE_FILE = "index/probes.json"
KNOWN_FILE = "index/releases.json"
SURFACE_FILE = "index/surface.json"
_HEAD_BYTES = 8192


@dataclass(frozen=True)
class ResultsFolder:
    """Results on disk. Whoever will write them back reads them `strict`, so that nothing unknown is lost."""

    path: Path
    strict: bool = False

    def matrix(self) -> Matrix:
        return self.matrix_of([self.release(path) for path in self.release_files()])

    def matrix_of(self, releases: Iterable[ReleaseResults]) -> Matrix:
        """The folder's index, with these releases."""
        return Matrix.of(*self.index(), releases)

    def index(self) -> tuple[CatalogueFile | None, KnownReleases | None]:
        catalogue, known = self._read_index(CATALOGUE_FILE, CatalogueFile), self._read_index(KNOWN_FILE, KnownReleases)
        check_versions(known.dates if known else (), self.path / KNOWN_FILE)
        return catalogue, known

    def heads(self) -> list[ReleaseResults]:
        return [self._head(path) for path in self.release_files()]

    def cells(self, versions: Collection[Version], wanted: Wanted) -> Iterator[tuple[Version, dict[str, Cell]]]:
        for version in versions:
            path = self.path / f"{version}.json"
            yield version, decode_cells(self._bytes(path), wanted, path)

    def release_files(self) -> list[Path]:
        return sorted(self.path.glob("[0-9]*.json"))

    def release(self, path: Path) -> ReleaseResults:
        return _belonging_in(path, self._read(path, ReleaseResults))

    def release_of(self, version: Version) -> ReleaseResults:
        return self.release(self.path / f"{version}.json")

    def surfaces(self) -> Surfaces:
        try:
            return Surfaces.of(self._read_index(SURFACE_FILE, SurfaceFile))
        except ValueError as error:
            raise damaged(self.path / SURFACE_FILE, error) from None

    def write_release(self, release: ReleaseResults) -> None:
        self._write(f"{release.version}.json", encode(release))

    def write_index(self, matrix: Matrix) -> None:
        self._write(CATALOGUE_FILE, encode(matrix.catalogue_file()))
        self._write(KNOWN_FILE, encode(matrix.known_file()))

    def write_surfaces(self, surfaces: Surfaces) -> None:
        self._write(SURFACE_FILE, encode_surface(asdict(surfaces.as_file())))

    def copy_without_past_alphas(self, destination: "ResultsFolder") -> None:
        outline = Excerpt(self).outline
        kept = outline.without(outline.overtaken)
        destination.write_index(kept)
        destination.write_surfaces(self.surfaces().without(outline.overtaken))
        for version in kept.releases:
            shutil.copyfile(self.path / f"{version}.json", destination.path / f"{version}.json")

    @contextlib.contextmanager
    def writing(self, notify: Callable[[str], None]) -> Iterator[None]:
        """The sole right to write here. A second writer waits its turn."""
        with contextlib.ExitStack() as stack:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(self.path, wait=False))
            except BlockingIOError:
                notify(f"Waiting for another sweep or merge to finish with {self.path}")
                stack.enter_context(locked(self.path, wait=True))
            except OSError as error:
                raise FaultError(f"Cannot write to {self.path}: {error.strerror}. Choose another folder.") from None
            for abandoned in (*self.path.glob(".*.json.partial"), *self.path.glob("index/.*.json.partial")):
                abandoned.unlink()
            yield

    def _read_index(self, name: str, record_type: type[T]) -> T | None:
        path = self.path / name
        return self._read(path, record_type) if path.exists() else None

    def _head(self, path: Path) -> ReleaseResults:
        head = decode_head(self._bytes(path, _HEAD_BYTES), path)
        return _belonging_in(path, head or replace(self._read(path, ReleaseResults), cells={}))

    def _read(self, path: Path, record_type: type[T]) -> T:
        return decode(self._bytes(path), record_type, path, strict=self.strict)

    def _bytes(self, path: Path, count: int = -1) -> bytes:
        try:
            if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
                raise damaged(path, "it is not a regular file of a plausible size")
            with path.open("rb") as file:
                return file.read(count)
        except OSError as error:
            raise FaultError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None

    def _write(self, name: str, content: bytes) -> None:
        try:
            write_atomically(self.path / name, content)
        except OSError as error:
            raise FaultError(
                f"Cannot write {self.path / name}: {error.strerror}. What was stored before is intact; "
                "make room or mend the permissions, and run again."
            ) from None


def _belonging_in(path: Path, release: ReleaseResults) -> ReleaseResults:
    check_versions([release.version], path)
    if release.version != path.stem:
        raise damaged(path, f"it holds the results of {release.version}")
    return release
