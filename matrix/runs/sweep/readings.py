"""The jobs that read a release, and what their outcomes come to."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from matrix.facts.names import scope_of
from matrix.harness.readers import all_readers
from matrix.harness.tasks import Failure, Outcome, ReadingResult, ReadingTask
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.runs.engine.jobs import Job, TaskJob
from matrix.runs.engine.spelling import KnownNames
from matrix.versions import Version

# The readers that try names which a release does not list, with the kinds of those names.
_GIVEN_SPELLINGS = ("command_line", "config")
_GIVEN_FORMER = {"protocol": ("method", "field", "schema"), "features": ("feature",), "config": ("config",)}
# Two runs both lose a race that goes wrong one time in six on 3% of releases, and four on under 0.1%.
_RUNS_OF_AN_UNSTEADY_READER = 4
_RELEASES_LOOKED_BACK_ON = 3


def reading_jobs(
    names: Iterable[str],
    release: Release,
    build: Build,
    known: KnownNames,
    earlier: Mapping[str, ReadingResult],
    unsteady: Collection[str] = (),
) -> list[Job]:
    """A steady reader with an `earlier` result has one job, which decides by itself whether to run again."""
    jobs: list[Job] = []
    for name in names:
        reader = all_readers()[name]
        runs = _RUNS_OF_AN_UNSTEADY_READER if name in unsteady else reader.runs
        task = ReadingTask(
            name,
            spellings=known.spellings() if name in _GIVEN_SPELLINGS else (),
            setup=reader.setup,
            manifest=release.manifest.decode(errors="replace"),
            crashes=reader.crashes,
            former=known.taken_before(release.version, _GIVEN_FORMER.get(name, ())),
            platforms=dict(release.platforms),
            earlier=None if name in unsteady else earlier.get(name),
        )
        jobs += [TaskJob(task, build, slow=True) for _ in range(1 if task.earlier else runs)]
    return jobs


def unsteady_before(surfaces: Surfaces, version: Version) -> set[str]:
    """The scenarios whose runs disagreed about some fact on one of the last stable releases before this one."""
    older = sorted(other for other in surfaces.readings if other.stable and other < version)
    repeated = {name for name, reader in all_readers().items() if reader.runs > 1}
    return {
        name
        for other in older[-_RELEASES_LOOKED_BACK_ON:]
        for name, reading in surfaces.readings[other].items()
        if name in repeated and set(reading.unknown) - set(reading.kinds)
    }


def found_on_the_release_before(surfaces: Surfaces, version: Version, names: Iterable[str]) -> dict[str, ReadingResult]:
    """By each of these readers that runs twice, and has read the stable release before this one as it would now."""
    previous = max((other for other in surfaces.readings if other.stable and other < version), default=None)
    readings, readers = surfaces.readings[previous] if previous else {}, all_readers()
    alike = {
        name: reading
        for name in names
        if readers[name].runs > 1
        and (reading := readings.get(name))
        and reading.revision == str(readers[name].revision)
    }
    by_scope: dict[str, dict[str, Facts]] = defaultdict(dict)
    for item, facts in surfaces.items_of(previous).items() if previous and alike else ():
        by_scope[scope_of(item)][item] = facts
    return {
        name: ReadingResult(
            {item: one for kind in reading.kinds for item, one in by_scope[kind].items()}, reading.unknown
        )
        for name, reading in alike.items()
    }


def results_by_reader(outcomes: Mapping[Job, Outcome]) -> dict[str, ReadingResult | Failure]:
    runs: dict[str, list[ReadingResult | Failure]] = {}
    for job, outcome in outcomes.items():
        if isinstance(job, TaskJob) and isinstance(job.task, ReadingTask):
            runs.setdefault(job.task.reader, []).append(outcome.expect(ReadingResult))
    return {name: agreed(results) for name, results in runs.items()}


def agreed(runs: Sequence[ReadingResult | Failure]) -> ReadingResult | Failure:
    """What every run found, or the first failure."""
    results = [run for run in runs if isinstance(run, ReadingResult)]
    if len(results) < len(runs):
        return next(run for run in runs if isinstance(run, Failure))
    return functools.reduce(ReadingResult.agreed_with, results, results[0])
