"""Running probes."""

import contextlib
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from matrix import paths
from matrix.catalogue import load_probes
from matrix.cli._progress import Progress
from matrix.releases.supply import Supply
from matrix.results.folder import ResultsFolder
from matrix.runs.jobs import Job, Options, builtin
from matrix.runs.launch import cores, launch
from tools.bench.timing import MATRIX, Figure, median, timed

ERAS = "0.36.0,0.59.0,0.80.0,0.98.0,0.116.0,0.128.0,0.142.5,0.147.0,0.158.0,0.177.3"
_CELLS = 100


def scenario(_: Path) -> Iterator[Figure]:
    command = [
        *MATRIX,
        "probe",
        "--version=0.158.0",
        "--probe=resume-agents-md-edit-not-duplicated",
        "--json",
    ]
    timed(command)
    runs = [timed(command) for _ in range(5)]
    cell = statistics.median(json.loads(run.stdout)["results"][0]["seconds"] for run in runs)
    yield Figure(
        "three-turn scenario, whole process",
        statistics.median(run.seconds for run in runs),
        "s",
        "its cell",
        cell,
    )


def overhead(scratch: Path) -> Iterator[Figure]:
    (scratch / "test_idle.py").write_text("def test_idle(codex):\n    pass\n")
    (probe,) = load_probes([scratch / "test_idle.py"])
    supply = Supply(Progress(plain=True))
    with supply.hold(supply.resolve(["0.158.0"])[0]) as build:
        arrivals = [
            time.perf_counter() for _ in launch([Job(probe, build) for _ in range(_CELLS + 1)], Options(workers=1))
        ]
    bare = median(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"], 30)
    yield Figure(
        "harness overhead a cell",
        1000 * (arrivals[-1] - arrivals[0]) / _CELLS,
        "ms",
        "a bare bubblewrap",
        1000 * bare,
    )


def surface(_: Path) -> Iterator[Figure]:
    supply = Supply(Progress(plain=True))
    options = Options(spellings=ResultsFolder(paths.DATA).surfaces().spellings())
    with contextlib.ExitStack() as leases:
        jobs = [Job(builtin("surface"), leases.enter_context(supply.hold(one))) for one in supply.resolve([ERAS])]
        alone = [outcome.seconds for job in jobs for _, outcome in launch([job], options)]
        started = time.perf_counter()
        together = [outcome.cpu_seconds for _, outcome in launch(jobs, options)]
        seconds = time.perf_counter() - started
    yield Figure(
        "surface, a release of ten", seconds / len(jobs), "s", "the floor", statistics.mean(together) / cores()
    )
    yield Figure("surface, the slowest of them alone", max(alone), "s")


def sweep(scratch: Path) -> Iterator[Figure]:
    timed([*MATRIX, "fetch", ERAS])
    command = [*MATRIX, "sweep", "--version", ERAS, "--results", scratch / "results", "--json"]
    run = timed(command)
    figures = json.loads(run.stdout)
    yield Figure("sweep of ten releases", run.seconds, "s", "the floor", figures["floor_seconds"])
    yield Figure("largest worker", figures["worker_bytes"] / 1e6, "MB")


def bisect(scratch: Path) -> Iterator[Figure]:
    command = [*MATRIX, "bisect", "--probe=exec-accepts-full-auto", "--json"]
    cache = {"CODEX_MATRIX_CACHE": str(scratch / "cache")}
    cold, warm = timed(command, cache), timed(command, cache)
    yield Figure("bisect from 0.20 to latest, cold", cold.seconds, "s", "warm", warm.seconds)
    yield Figure("its downloads", json.loads(cold.stdout)["downloads"], "")
