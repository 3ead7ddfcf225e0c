"""Run probes on releases or on a local build, and store nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matrix.catalogue import Probe
from matrix.harness.tasks import Outcome
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.runs.engine.jobs import ProbeJob, slow_first
from matrix.runs.engine.runner import Runner

_PROBES_WORTH_A_START_CHECK = 10


@dataclass
class Probed:
    """The outcomes, by release and then in the probes' order, and why some releases have none."""

    outcomes: dict[ProbeJob, Outcome] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def probe_build(runner: Runner, probes: Sequence[Probe], build: Build, on_outcome: Callable[[], None]) -> Probed:
    jobs = [runner.job(probe, build) for probe in probes]
    outcomes = {}
    for job, outcome in runner.run(slow_first(jobs)):
        outcomes[job] = outcome
        on_outcome()
    return Probed({job: outcomes[job] for job in jobs})


def probe_releases(
    runner: Runner, probes: Sequence[Probe], releases: Sequence[Release], on_outcome: Callable[[], None]
) -> Probed:
    probed = Probed()

    def jobs_for(_: Release, build: Build) -> list[ProbeJob]:
        return [runner.job(probe, build) for probe in probes]

    for run in runner.each(releases, jobs_for, on_outcome, check_start=len(probes) >= _PROBES_WORTH_A_START_CHECK):
        run.lease.close()
        probed.outcomes |= sorted(run.probe_outcomes().items(), key=lambda pair: probes.index(pair[0].probe))
        if run.unavailable:
            probed.unavailable[run.release.version.name] = run.unavailable
        elif run.start_failure:
            probed.faults.append(f"Codex {run.release.version} does not start: {run.start_failure}")
        elif run.problem:
            probed.faults.append(f"{run.release.version} was not run: {run.problem}")
        elif len(releases) > 1:
            runner.supply.note(f"Probed {run.release.version}")
    return probed
