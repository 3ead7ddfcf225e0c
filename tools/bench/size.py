"""Results as large as the public registry would make them."""

import contextlib
import functools
import http.server
import itertools
import threading
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from matrix import paths
from matrix.results.folder import ResultsFolder
from matrix.results.items import Span
from matrix.results.matrix import Matrix
from matrix.results.model import basis
from matrix.results.surface import Surfaces
from matrix.versions import Version
from tools.bench.timing import MATRIX, Figure, median, peak_megabytes, timed

_PROBES, _RELEASES = 300, 1200


def size(scratch: Path) -> Iterator[Figure]:
    """The published results, with each probe and each release repeated. All are stable, which is the worst case."""
    published, large = ResultsFolder(paths.DATA), ResultsFolder(scratch / "results")
    matrix = published.matrix()
    copies = _copies_of_releases(matrix)
    _write_cells(matrix, copies, large)
    large.write_surfaces(_stretched(published.surfaces(), copies))
    before, newest = list(copies)[-2:]
    questions: dict[str, tuple[list[object], list[object]]] = {
        "show": (["show"], ["show"]),
        "diff": (["diff", before, newest], ["diff", copies[before][-1], copies[newest][0]]),
        "check": (["check", "--probe=*"], ["check", "--probe=*"]),
    }
    rendering = timed([*MATRIX, "site", "--results", large.path, "--out", scratch / "site"])
    with _serving(scratch / "site") as url:
        for name, (today, asked) in questions.items():
            reference = median([*MATRIX, *today], 3, statuses=(0, 1))
            for where, source in (("a folder", large.path), ("a URL", url)):
                command = [*MATRIX, *asked, "--results", source]
                seconds = median(command, 3, statuses=(0, 1))
                yield Figure(f"{name} at 300 by 1,200, from {where}", seconds, "s", "today's results", reference)
                yield Figure("its memory", peak_megabytes(command), "MB")
    first_api = _megabytes(scratch / "site/api/v1")
    yield Figure("the site without api/v1", _megabytes(scratch / "site") - first_api, "MB")
    yield Figure("api/v1", first_api, "MB")
    yield Figure("rendering it", rendering.seconds, "s")
    yield Figure("its memory", rendering.megabytes, "MB")


def _copies_of_releases(matrix: Matrix) -> dict[Version, list[Version]]:
    measured = [version for version in matrix.stable if matrix.has_verdicts(version)]
    copies: dict[Version, list[Version]] = {version: [] for version in measured}
    for number in range(_RELEASES):
        copies[measured[number * len(measured) // _RELEASES]].append(Version.parse(f"1.{number}.0"))
    return copies


def _write_cells(matrix: Matrix, copies: dict[Version, list[Version]], folder: ResultsFolder) -> None:
    originals = itertools.islice(itertools.cycle(matrix.probes.values()), _PROBES)
    probes = {f"{probe.id}-{number}": probe for number, probe in enumerate(originals)}
    dates = {}
    for original, versions in copies.items():
        release = matrix.releases[original]
        for version in versions:
            integrity = release.integrity + version.name
            cells = {
                name: replace(release.cells[probe.id], basis=basis(integrity, probe.fingerprint))
                for name, probe in probes.items()
                if probe.id in release.cells
            }
            folder.write_release(replace(release, version=version.name, integrity=integrity, cells=cells))
            dates[version] = release.date
    folder.write_index(Matrix({name: replace(probe, id=name) for name, probe in probes.items()}, {}, dates))


def _stretched(surfaces: Surfaces, copies: dict[Version, list[Version]]) -> Surfaces:
    surfaces = surfaces.without(surfaces.readings.keys() - copies.keys())
    ends = {original.name: (versions[0].name, versions[-1].name) for original, versions in copies.items()}
    return Surfaces(
        {version: by_reader for original, by_reader in surfaces.readings.items() for version in copies[original]},
        {
            item: [Span(ends[span.first][0], ends[span.last][1], span.facts) for span in spans]
            for item, spans in surfaces.items.items()
        },
    )


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_request(self, code: object = "-", size: object = "-") -> None:
        """A benchmark prints only its figures."""


@contextlib.contextmanager
def _serving(folder: Path) -> Iterator[str]:
    handler = functools.partial(_QuietHandler, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
