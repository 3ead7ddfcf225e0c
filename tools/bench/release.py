"""What the service does when Codex ships: it measures the releases that the published results lack."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from matrix import paths
from matrix.catalogue import load_catalogue
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.report.formats.progress import Progress
from matrix.results.folder import ResultsFolder
from matrix.runs.engine.jobs import Options, cores
from matrix.runs.engine.runner import Runner
from matrix.versions import Version
from tools.bench.breakdown import CELLS, breakdown
from tools.bench.timing import MATRIX, Figure, timed

_SWEPT = ("0.59.0", "0.98.0", "0.128.0", "0.147.0", "0.158.0")


def release(scratch: Path) -> Iterator[Figure]:
    """The newest release, from its download into an empty cache to its page of notes."""
    newest = ResultsFolder(paths.DATA).matrix().stable[-1]
    results = _published_without([newest], scratch)
    seconds, figures = _sweep([newest], results, {"CODEX_MATRIX_CACHE": str(scratch / "cache")})
    rendered = timed([*MATRIX, "site", "--out", scratch / "site", "--results", results])
    total = seconds + rendered.seconds
    yield Figure(f"{newest}, from nothing to its notes", total, "s", "the floor", figures["floor_seconds"])
    yield Figure("of which rendering the site", rendered.seconds, "s", "all", total)


def sweep(scratch: Path) -> Iterator[Figure]:
    """Releases from across the eras, each with its experiments against its real neighbour."""
    versions = [Version.parse(name) for name in _SWEPT]
    results = _published_without(versions, scratch)
    timed([*MATRIX, "fetch", ",".join(_SWEPT)])
    with Runner(Supply(Progress(plain=True)), Options()) as runner:
        for probe in load_catalogue():
            runner.client_of(probe)  # installed once for good, so no part of a sweep's usual cost
    with breakdown() as spent:
        seconds, figures = _sweep(versions, results, {})
    yield Figure(f"sweep of {len(versions)} releases", seconds, "s", "the floor", figures["floor_seconds"])
    yield Figure("largest worker", figures["worker_bytes"] / 1e6, "MB")
    codex = figures["floor_seconds"] * cores()
    shares = {"Codex": codex, "bubblewrap and agents": spent.pop(CELLS) - codex, **spent}
    for name, own in shares.items():
        yield Figure(f"spent on: {name}", 100 * own / sum(shares.values()), "%")


def _published_without(versions: Sequence[Version], scratch: Path) -> Path:
    results = ResultsFolder(shutil.copytree(paths.DATA, scratch / "results"))
    results.write_surfaces(results.surfaces().without(versions))
    for version in versions:
        (results.path / f"{version}.json").unlink()
    return results.path


def _sweep(versions: Sequence[Version], results: Path, env: Mapping[str, str]) -> tuple[float, dict[str, Any]]:
    """How long it took, and its own figures."""
    command = [*MATRIX, "sweep", "--version", ",".join(map(str, versions)), "--results", results, "--json"]
    run = timed(command, env, statuses=(Exit.OK, Exit.FAULT))
    figures = json.loads(run.stdout)
    for fault in figures["faults"]:
        print(f"The sweep had a fault: {fault}")
    return run.seconds, figures
