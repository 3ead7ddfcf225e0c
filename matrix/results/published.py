"""The results of a published site, read over HTTP."""

import gzip
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

import msgspec

from matrix.errors import FaultError
from matrix.results.codec import MAX_FILE_BYTES, Wanted, check_versions, damaged, decode, decode_cells
from matrix.results.folder import CATALOGUE_FILE, KNOWN_FILE, SURFACE_FILE
from matrix.results.items import SurfaceFile
from matrix.results.matrix import Matrix
from matrix.results.model import CatalogueFile, Cell, KnownReleases, Line, Record, ReleaseResults
from matrix.results.surface import Surfaces
from matrix.versions import Version

if TYPE_CHECKING:
    import requests

T = TypeVar("T")
U = TypeVar("U")

CONTENTS_FILE = "index/contents.json"
VERDICTS_FILE = "index/verdicts.json"
_MOST_REQUESTS = 30
_CONNECTIONS = 10
_REMEDY = "Give the address of a codex-matrix site's home page. If 1.0.0 rendered that site, render it again."


class Contents(Record, frozen=True, kw_only=True):
    """Every release that has a file, without its cells, since a web server does not list folders."""

    schema: Literal[2, 3]
    releases: list[ReleaseResults]


class ProbeCells(Record, frozen=True, kw_only=True):
    """One probe's cells by release, so that its history takes one request."""

    schema: Literal[2]
    cells: dict[Line, Cell]


class Verdicts(Record, frozen=True, kw_only=True):
    """Every release, its cells without their evidence, observations and disputed runs."""

    schema: Literal[2]
    releases: dict[Line, ReleaseResults]


class _RawVerdicts(msgspec.Struct):
    schema: Literal[2]
    releases: dict[str, msgspec.Raw]


def published_path(name: str) -> str:
    """Where a site has a file of its results. Pages would compress it on the way, but counts its size at rest."""
    return f"api/v2/results/{name}.gz"


def probe_cells_file(probe_id: str) -> str:
    return f"probes/{probe_id}.json"


class PublishedSite:
    """Reads the site's copy of the results folder."""

    def __init__(self, url: str) -> None:
        self._url = url.removesuffix("index.html").rstrip("/")

    def matrix(self) -> Matrix:
        paths = [published_path(f"{head.version}.json") for head in self.heads()]
        releases = list(_in_parallel(lambda path: self._record(path, ReleaseResults), paths))
        check_versions((release.version for release in releases), self._url)
        return Matrix.of(*self.index(), releases)

    def index(self) -> tuple[CatalogueFile, KnownReleases]:
        catalogue = self._record(published_path(CATALOGUE_FILE), CatalogueFile)
        known = self._record(published_path(KNOWN_FILE), KnownReleases)
        check_versions(known.dates, self._url)
        return catalogue, known

    def heads(self) -> list[ReleaseResults]:
        check_versions((head.version for head in self._contents.releases), self._url)
        return self._contents.releases

    def cells(self, versions: Collection[Version], wanted: Wanted) -> Iterator[tuple[Version, dict[str, Cell]]]:
        """By release or by probe, whichever takes fewer requests, or all at once if both take many."""
        if not wanted.evidence and min(len(versions), len(wanted.keys or versions)) > _MOST_REQUESTS:
            path = published_path(VERDICTS_FILE)
            releases = self._record(path, _RawVerdicts).releases
            for version in versions:
                yield version, decode_cells(bytes(releases.get(version.name, b"{}")), wanted, f"{self._url}/{path}")
        elif wanted.keys is None or len(versions) <= len(wanted.keys):
            columns = _in_parallel(lambda version: self._cells(f"{version}.json", wanted), versions)
            yield from zip(versions, columns, strict=True)
        else:
            of_versions = Wanted([version.name for version in versions], wanted.evidence)
            rows = _in_parallel(lambda name: self._cells(probe_cells_file(name), of_versions), wanted.keys)
            by_probe = dict(zip(wanted.keys, rows, strict=True))
            for version in versions:
                yield version, {name: row[version.name] for name, row in by_probe.items() if version.name in row}

    def surfaces(self) -> Surfaces:
        try:
            return Surfaces.of(self._record(published_path(SURFACE_FILE), SurfaceFile))
        except ValueError as error:
            raise damaged(self._url, error) from None

    @cached_property
    def _contents(self) -> Contents:
        return self._record(published_path(CONTENTS_FILE), Contents)

    @cached_property
    def _session(self) -> "requests.Session":
        import requests  # a cost that commands on a folder skip

        return requests.Session()

    def _record(self, path: str, record_type: type[T]) -> T:
        return decode(self._download(path), record_type, f"{self._url}/{path}")

    def _cells(self, name: str, wanted: Wanted) -> dict[str, Cell]:
        path = published_path(name)
        return decode_cells(self._download(path), wanted, f"{self._url}/{path}")

    def _download(self, path: str) -> bytes:
        from urllib3.exceptions import HTTPError

        url = f"{self._url}/{path}"
        try:
            # Asked for as it lies, the file is packed once, whether or not the server calls that an encoding.
            with self._session.get(url, headers={"Accept-Encoding": "identity"}, timeout=30, stream=True) as response:
                if not response.ok:
                    raise FaultError(f"{url} answered HTTP {response.status_code}. {_REMEDY}")
                body = gzip.GzipFile(fileobj=response.raw).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error, HTTPError) as error:
            raise FaultError(f"Cannot read {url}: {error}. {_REMEDY}") from None
        if len(body) > MAX_FILE_BYTES:
            raise FaultError(f"{url} is larger than {MAX_FILE_BYTES // 10**6} MB. {_REMEDY}")
        return body


def _in_parallel(fetch: Callable[[U], T], keys: Iterable[U]) -> Iterator[T]:
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        yield from pool.map(fetch, keys)
