"""Running probes."""

import contextlib
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from matrix import paths
from matrix.catalogue import load_catalogue, load_probes
from matrix.harness.readers import all_readers
from matrix.harness.scenarios import all_scenarios
from matrix.harness.tasks import ReadingTask
from matrix.releases.supply import Supply
from matrix.report.formats.progress import Progress
from matrix.results.folder import ResultsFolder
from matrix.runs.engine.jobs import Options, ProbeJob, TaskJob, cores
from matrix.runs.engine.launch import launch
from matrix.runs.engine.runner import Runner
from matrix.runs.probing import probe_releases
from tools.bench.timing import MATRIX, Figure, median, timed

ERAS = "0.36.0,0.59.0,0.80.0,0.98.0,0.116.0,0.128.0,0.142.5,0.147.0,0.158.0,0.177.3"
_CELLS = 100
_PACKAGES, _FILES_A_PACKAGE, _BYTES_A_FILE = 1000, 40, 10_000
# The worker's CPU time, and that of the cell's agent.
_TERMINAL_TURN = """
import time
from matrix import observe, probe

@probe(setup="signed-in")
def test_turn(codex):
    started = time.process_time()
    codex.tui().turn("hello").quit()
    agent = int(codex.project.read("/proc/1/schedstat").split()[0]) / 1e9
    observe(seconds=time.process_time() - started + agent)
"""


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
            time.perf_counter() for _ in launch([ProbeJob(probe, build) for _ in range(_CELLS + 1)], Options(workers=1))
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
    spellings = tuple(ResultsFolder(paths.DATA).surfaces().spellings())
    readers = [name for name in all_readers() if name not in (*all_scenarios(), "config")]
    with contextlib.ExitStack() as leases:
        builds = [leases.enter_context(supply.hold(release)) for release in supply.resolve([ERAS])]
        jobs = [TaskJob(ReadingTask(reader, spellings), build) for build in builds for reader in readers]
        started = time.perf_counter()
        cpu_seconds = sum(outcome.cpu_seconds for _, outcome in launch(jobs, Options()))
        seconds = time.perf_counter() - started
    yield Figure(
        "surface, a release of ten", seconds / len(builds), "s", "the floor", cpu_seconds / cores() / len(builds)
    )


def catalogue(_: Path) -> Iterator[Figure]:
    started, supply = time.perf_counter(), Supply(Progress(plain=True))
    with Runner(supply, Options()) as runner:
        probes = [probe for probe in load_catalogue() if not probe.info.has_client]
        probed = probe_releases(runner, probes, supply.resolve(["0.177.3"]), lambda: None)
    floor = sum(outcome.cpu_seconds for outcome in probed.outcomes.values()) / cores()
    yield Figure("the catalogue on 0.177.3", time.perf_counter() - started, "s", "the floor", floor)


def terminal(scratch: Path) -> Iterator[Figure]:
    (scratch / "test_turn.py").write_text(_TERMINAL_TURN)
    (probe,) = load_probes([scratch / "test_turn.py"])
    supply = Supply(Progress(plain=True))
    with supply.hold(supply.resolve(["0.177.3"])[0]) as build:
        outcomes = [outcome for _, outcome in launch([ProbeJob(probe, build) for _ in range(5)], Options(workers=1))]
    ours = statistics.median(float(outcome.probe_result.observed["seconds"]) for outcome in outcomes)
    codex = statistics.median(outcome.cpu_seconds for outcome in outcomes)
    yield Figure("our CPU: a terminal's start, turn and exit", ours, "s", "Codex's", codex)


def project(scratch: Path) -> Iterator[Figure]:
    """A project of 400 MB in 40,000 files, against an empty one. Its one copy is timed apart from the releases."""
    large, empty = scratch / "large", scratch / "empty"
    empty.mkdir()
    for package in range(_PACKAGES):
        (folder := large / f"node_modules/package-{package}").mkdir(parents=True)
        for file in range(_FILES_A_PACKAGE):
            (folder / f"{file}.js").write_bytes(bytes(_BYTES_A_FILE))

    def seconds(folder: Path, versions: str) -> float:
        options = ["--project", folder, "--version", versions, "--all", "--jobs=1"]
        return median([*MATRIX, "bisect", *options, "--", "codex", "--version"], 3)

    others = ERAS.count(",")
    one = {folder: seconds(folder, "0.177.3") for folder in (large, empty)}
    each = {folder: (seconds(folder, ERAS) - one[folder]) / others for folder in (large, empty)}
    yield Figure("a 400 MB project, each release", each[large], "s", "an empty one", each[empty])
    yield Figure("the same, with the first release", one[large], "s", "an empty one", one[empty])


def bisect(scratch: Path) -> Iterator[Figure]:
    command = [*MATRIX, "bisect", "--probe=exec-accepts-full-auto", "--json"]
    cache = {"CODEX_MATRIX_CACHE": str(scratch / "cache")}
    cold, warm = timed(command, cache), timed(command, cache)
    yield Figure("bisect from 0.20 to latest, cold", cold.seconds, "s", "warm", warm.seconds)
    yield Figure("its downloads", json.loads(cold.stdout)["downloads"], "")
