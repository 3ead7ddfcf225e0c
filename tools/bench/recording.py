"""Recording a release: what that costs, and whether it repeats."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from matrix import paths
from matrix.harness.readers import all_readers
from matrix.harness.scenarios import all_scenarios
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.releases.supply import Supply
from matrix.report.formats.progress import Progress
from matrix.results.folder import SURFACE_FILE
from matrix.results.merge import steady_and_unknown
from matrix.runs.engine.jobs import Job, Options, TaskJob, cores
from matrix.runs.engine.runner import Runner
from matrix.runs.sweep.readings import reading_jobs
from tools.bench.timing import Figure

_RECORDINGS = 10
# Most of a walk is waiting, so it takes this many to keep a core busy. With twice as many, long walks time out.
_WORKERS_A_CORE = 6


def recording(_: Path) -> Iterator[Figure]:
    """Every scenario on the newest release, ten times over, with the cores busy. Prints each fact that wavers."""
    runs, seconds = defaultdict(list), defaultdict(list)
    with Runner(Supply(Progress(plain=True)), Options(workers=_WORKERS_A_CORE * cores())) as runner:
        release = runner.supply.registry.listing.releases[runner.supply.resolve(["latest"])[0].version]
        with runner.supply.hold(release) as build:
            jobs: list[Job] = [
                reading_jobs([name], release, build, runner.known_names, {})[0]
                for _ in range(_RECORDINGS)
                for name in all_scenarios()
            ]
            for job, outcome in runner.run(jobs):
                name = job.task.reader if isinstance(job, TaskJob) and isinstance(job.task, ReadingTask) else ""
                result = outcome.expect(ReadingResult)
                if isinstance(result, ReadingResult):
                    runs[name].append(result.items)
                    seconds[name].append(outcome.cpu_seconds)
                else:
                    print(f"{name} failed: {result.message}")
    compared = [steady_and_unknown(own, ()) for own in runs.values()]
    wavering = [item for _, unknown in compared for item in unknown]
    print(*(f"wavers: {item}" for item in wavering), sep="\n")
    once = {name: statistics.median(own) for name, own in seconds.items()}
    yield Figure(f"Codex's CPU in recording {release.version} once", sum(once.values()), "s")
    yield Figure("the same with a sweep's repeats", sum(once[name] * all_readers()[name].runs for name in once), "s")
    for name in sorted(once, key=lambda name: -once[name])[:5]:
        yield Figure(f"of which {name}", once[name], "s", "all", sum(once.values()))
    yield Figure(f"facts alike in {_RECORDINGS} recordings", sum(len(steady) for steady, _ in compared), "")
    yield Figure("runs that failed", len(jobs) - sum(map(len, runs.values())), "")
    yield Figure("facts that waver", len(wavering), "")
    yield Figure("stored facts of all releases", (paths.DATA / SURFACE_FILE).stat().st_size / 1e6, "MB")
