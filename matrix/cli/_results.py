"""The results that `--results` names."""

import argparse
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from matrix import paths
from matrix.errors import FaultError, UsageError
from matrix.results.folder import ResultsFolder, damaged, decode
from matrix.results.matrix import Bundle, Matrix
from matrix.results.surface import SurfaceFile, Surfaces
from matrix.text import counted

T = TypeVar("T")

_MAX_DOWNLOAD = 200_000_000


class PublishedSite:
    def __init__(self, url: str) -> None:
        self._url = url.removesuffix("index.html").rstrip("/")

    def matrix(self) -> Matrix:
        bundle = self._get("results.json", Bundle)
        try:
            return Matrix.of(bundle.catalogue.probes, bundle.known, bundle.releases)
        except ValueError as error:
            raise damaged(self._url, error) from None

    def surfaces(self) -> Surfaces:
        try:
            return Surfaces.of(self._get("surface.json", SurfaceFile))
        except ValueError as error:
            raise damaged(self._url, error) from None

    def _get(self, name: str, kind: type[T]) -> T:
        import requests

        url = f"{self._url}/api/v1/{name}"
        body = bytearray()
        try:
            with requests.get(url, timeout=30, stream=True) as response:
                response.raise_for_status()
                for chunk in response.iter_content(1 << 20):
                    body += chunk
                    if len(body) > _MAX_DOWNLOAD:
                        raise FaultError(f"{url} is too large to be results. Give the address of a codex-matrix site.")
        except requests.RequestException as error:
            raise FaultError(
                f"Cannot read {url}: {error}. Give the address of a codex-matrix site's home page."
            ) from None
        return decode(bytes(body), kind, url)


def readable(arguments: argparse.Namespace) -> ResultsFolder | PublishedSite:
    if not arguments.results:
        return ResultsFolder(paths.DATA)
    if _is_url(arguments.results):
        return PublishedSite(arguments.results)
    if not Path(arguments.results).is_dir():
        raise UsageError(
            f"--results {arguments.results}: no such folder. `codex-matrix sweep --results DIR` makes one."
        )
    return ResultsFolder(Path(arguments.results))


def writable(arguments: argparse.Namespace, *, only_read: bool = False) -> ResultsFolder:
    """The folder that a sweep updates. It need not exist yet."""
    path = Path(arguments.results or paths.DATA)
    if _is_url(arguments.results or "") or path.is_file():
        raise UsageError(f"--results {arguments.results}: this command needs a folder.")
    if not arguments.results and getattr(arguments, "probes", None):
        raise UsageError("Your own probes need a results folder of their own. Pass --results DIR.")
    if paths.INSTALLED and not only_read and path.resolve().is_relative_to(paths.PACKAGE):
        raise UsageError("An installed codex-matrix never writes into itself. Pass --results DIR.")
    return ResultsFolder(path)


def age(matrix: Matrix) -> str:
    if not matrix.measured:
        return "There are no results yet."
    days = (datetime.now(UTC).date() - date.fromisoformat(matrix.measured)).days
    ago = f"{counted(days, 'day')} ago" if days > 0 else "today"
    return f"The results reach {matrix.newest}, and were last measured on {matrix.measured} ({ago})."


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))
