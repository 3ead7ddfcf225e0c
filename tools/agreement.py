"""Measure cells again, and count how many agree with the published results."""

import argparse
import contextlib
import multiprocessing
import random
import sys
from collections import Counter
from collections.abc import Iterator

from matrix import paths
from matrix.catalogue import load_catalogue
from matrix.releases.registry import Release
from matrix.releases.supply import Build, Supply
from matrix.report.formats.progress import Progress
from matrix.results.folder import ResultsFolder
from matrix.runs.engine.jobs import Options, ProbeJob, cores
from matrix.runs.engine.runner import Runner


def spin() -> None:
    while True:
        pass


@contextlib.contextmanager
def keeping_busy(count: int) -> Iterator[None]:
    spinners = [multiprocessing.Process(target=spin, daemon=True) for _ in range(count)]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="append", default=[], help="default: all")
    parser.add_argument("--sample", type=int, help="only this many cells, drawn at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    arguments = parser.parse_args()

    matrix, catalogue = ResultsFolder(paths.DATA).matrix(), load_catalogue()
    versions = matrix.select_versions(arguments.version or ["all"])
    cells = [(version, probe) for version in versions for probe in catalogue if matrix.cell(version, probe.id)]
    if arguments.sample:
        cells = random.Random(arguments.seed).sample(cells, arguments.sample)

    counts: Counter[bool] = Counter()
    with keeping_busy(cores() if arguments.busy else 0), Runner(Supply(Progress(plain=True)), Options()) as runner:

        def jobs_for(release: Release, build: Build) -> list[ProbeJob]:
            return [
                runner.job(probe, build) for version, probe in cells * arguments.repeat if version == release.version
            ]

        for run in runner.each(runner.supply.resolve([version.name for version, _ in cells]), jobs_for):
            run.lease.close()
            if run.problem:
                raise run.problem
            for job, outcome in run.probe_outcomes().items():
                result = outcome.probe_result
                published = matrix.state(run.release.version, job.probe.id)
                counts[result.status == published] += 1
                if result.status != published:
                    print(f"{job.build.name} {job.probe.id}: {published} → {result.status}: {result.message}")
    print(f"{counts[True]} of {counts.total()} runs agree with the published results")
    return 1 if counts[False] else 0


if __name__ == "__main__":
    sys.exit(main())
