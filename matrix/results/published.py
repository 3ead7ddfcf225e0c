"""The results of a published site, read over HTTP."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from http import HTTPStatus
from typing import TYPE_CHECKING, Literal, TypeVar

from matrix.errors import FaultError
from matrix.results import schema_1
from matrix.results.codec import MAX_FILE_BYTES, damaged, decode
from matrix.results.folder import CATALOGUE_FILE, KNOWN_FILE, SURFACE_FILE
from matrix.results.items import SurfaceFile
from matrix.results.matrix import Matrix
from matrix.results.model import CatalogueFile, KnownReleases, Line, Record, ReleaseResults
from matrix.results.surface import Surfaces
from matrix.versions import Version

if TYPE_CHECKING:
    import requests

T = TypeVar("T")

RESULTS_PATH = "api/v2/results"
CONTENTS_FILE = "index/contents.json"
_CONNECTIONS = 10


class Contents(Record, frozen=True, kw_only=True):
    """The releases that have a file, since a web server does not list folders."""

    schema: Literal[2]
    releases: list[Line]


class _Missing(FaultError):
    pass


class PublishedSite:
    """Reads the site's copy of the results folder, or `api/v1/` on a site that has none."""

    def __init__(self, url: str) -> None:
        self._url = url.removesuffix("index.html").rstrip("/")

    def matrix(self) -> Matrix:
        try:
            return self._matrix_of(self._contents) if self._contents else self._matrix_of_schema_1()
        except ValueError as error:
            raise damaged(self._url, error) from None

    def surfaces(self) -> Surfaces:
        path = f"{RESULTS_PATH}/{SURFACE_FILE}" if self._contents else "api/v1/surface.json"
        try:
            return Surfaces.of(self._get(path, SurfaceFile))
        except ValueError as error:
            raise damaged(self._url, error) from None

    def _matrix_of(self, contents: Contents) -> Matrix:
        paths = [f"{RESULTS_PATH}/{Version.parse(name)}.json" for name in contents.releases]
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            releases = list(pool.map(lambda path: self._get(path, ReleaseResults), paths))
        catalogue = self._get(f"{RESULTS_PATH}/{CATALOGUE_FILE}", CatalogueFile)
        return Matrix.of(catalogue, self._get(f"{RESULTS_PATH}/{KNOWN_FILE}", KnownReleases), releases)

    def _matrix_of_schema_1(self) -> Matrix:
        bundle = self._get("api/v1/results.json", schema_1.Bundle)
        releases = [release.migrated() for release in bundle.releases]
        return Matrix.of(bundle.catalogue.migrated(), bundle.known.migrated(), releases)

    @cached_property
    def _contents(self) -> Contents | None:
        try:
            return self._get(f"{RESULTS_PATH}/{CONTENTS_FILE}", Contents)
        except _Missing:
            return None

    @cached_property
    def _session(self) -> "requests.Session":
        import requests  # a cost that commands on a folder skip

        return requests.Session()

    def _get(self, path: str, record_type: type[T]) -> T:
        url = f"{self._url}/{path}"
        remedy = "Give the address of a codex-matrix site's home page."
        body = bytearray()
        try:
            with self._session.get(url, timeout=30, stream=True) as response:
                if not response.ok:
                    # Some hosts, such as S3, answer 403 for a file that is not there.
                    missing = response.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN)
                    raise (_Missing if missing else FaultError)(f"{url} answered HTTP {response.status_code}. {remedy}")
                for chunk in response.iter_content(1 << 20):
                    body += chunk
                    if len(body) > MAX_FILE_BYTES:
                        raise FaultError(f"{url} is larger than {MAX_FILE_BYTES // 10**6} MB. {remedy}")
        except OSError as error:  # which is what requests raises
            raise FaultError(f"Cannot read {url}: {error}. {remedy}") from None
        return decode(bytes(body), record_type, url)
