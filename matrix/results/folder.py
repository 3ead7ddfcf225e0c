"""A folder of results: one JSON file a release, and `index/` for what spans releases."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from matrix.errors import FaultError
from matrix.files import locked, write_atomically
from matrix.results.matrix import Matrix
from matrix.results.model import SCHEMA, CatalogueFile, KnownReleases, ProbeInfo, ReleaseResults
from matrix.results.surface import SurfaceFile, Surfaces
from matrix.versions import Version

T = TypeVar("T")

_MAX_FILE_BYTES = 200_000_000
_REMEDY = "It was left untouched. Restore it from version control, or move it away to measure it again."


class _Header(msgspec.Struct):
    schema: int


def decode(content: bytes, kind: type[T], name: object) -> T:
    """Refuses, by `name`, anything that is damaged or from a newer codex-matrix."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        return msgspec.json.decode(content, type=kind)
    except (ValueError, msgspec.DecodeError) as error:
        with contextlib.suppress(ValueError, msgspec.DecodeError):
            if (schema := msgspec.json.decode(content, type=_Header).schema) > SCHEMA:
                raise FaultError(
                    f"{name} has schema {schema}, and this codex-matrix reads up to {SCHEMA}. Upgrade codex-matrix."
                ) from None
        raise damaged(name, error) from None


def damaged(name: object, why: object) -> FaultError:
    return FaultError(f"{name} is damaged: {why}. {_REMEDY}")


def encode(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


@dataclass(frozen=True)
class ResultsFolder:
    path: Path

    def matrix(self) -> Matrix:
        return self.matrix_of([self.release(path) for path in self.release_files()])

    def matrix_of(self, releases: Iterable[ReleaseResults]) -> Matrix:
        catalogue = self._read_index("probes.json", CatalogueFile)
        try:
            return Matrix.of(
                catalogue.probes if catalogue else (),
                self._read_index("releases.json", KnownReleases),
                releases,
            )
        except ValueError as error:
            raise damaged(self.path / "index/releases.json", error) from None

    def release_files(self) -> list[Path]:
        return sorted(self.path.glob("[0-9]*.json"))

    def release(self, path: Path) -> ReleaseResults:
        release = self._read(path, ReleaseResults)
        try:
            if Version.parse(release.version).name != path.stem:
                raise ValueError(f"it holds the results of {release.version}")
        except ValueError as error:
            raise damaged(path, error) from None
        return release

    def surfaces(self) -> Surfaces:
        try:
            return Surfaces.of(self._read_index("surface.json", SurfaceFile))
        except ValueError as error:
            raise damaged(self.path / "index/surface.json", error) from None

    def write_release(self, release: ReleaseResults) -> None:
        self._write(f"{release.version}.json", encode(release))

    def write_index(self, probes: Iterable[ProbeInfo], dates: Mapping[Version, str | None]) -> None:
        self._write("index/probes.json", encode(CatalogueFile(schema=1, probes=list(probes))))
        known = KnownReleases(schema=1, dates={version.name: dates[version] for version in sorted(dates)})
        self._write("index/releases.json", encode(known))

    def write_surfaces(self, surfaces: Surfaces) -> None:
        self._write("index/surface.json", surfaces.encode())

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

    def _read_index(self, name: str, kind: type[T]) -> T | None:
        path = self.path / "index" / name
        return self._read(path, kind) if path.exists() else None

    def _read(self, path: Path, kind: type[T]) -> T:
        try:
            if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
                raise damaged(path, "it is not a regular file of a plausible size")
            return decode(path.read_bytes(), kind, path)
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
