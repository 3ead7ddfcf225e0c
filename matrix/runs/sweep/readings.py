"""The jobs that read a release, and what their outcomes come to."""

from collections.abc import Iterable, Mapping, Sequence

from matrix.harness.readers import all_readers
from matrix.harness.tasks import Failure, Outcome, ReadingResult, ReadingTask
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.merge import steady_and_unknown
from matrix.runs.engine.jobs import Job, TaskJob
from matrix.runs.engine.spelling import KnownNames

# The readers that try names which a release does not list, with the kinds of those names.
_GIVEN_SPELLINGS = ("command_line", "config")
_GIVEN_FORMER = {"protocol": ("method", "field", "schema"), "features": ("feature",), "config": ("config",)}


def reading_jobs(names: Iterable[str], release: Release, build: Build, known: KnownNames) -> list[Job]:
    jobs: list[Job] = []
    for name in names:
        reader = all_readers()[name]
        task = ReadingTask(
            name,
            spellings=known.spellings() if name in _GIVEN_SPELLINGS else (),
            setup=reader.setup,
            manifest=release.manifest.decode(errors="replace"),
            crashes=reader.crashes,
            former=known.taken_before(release.version, _GIVEN_FORMER.get(name, ())),
            platforms=dict(release.platforms),
        )
        jobs += [TaskJob(task, build, slow=True) for _ in range(reader.runs)]
    return jobs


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
    unknown = (name for run in results for name in run.unknown)
    return ReadingResult(*steady_and_unknown([run.items for run in results], unknown))
