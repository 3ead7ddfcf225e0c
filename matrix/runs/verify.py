"""Prove that each probe can pass and can fail."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from matrix.catalogue import Probe
from matrix.harness.tasks import Outcome, Variant
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.model import Status
from matrix.runs.jobs import Job
from matrix.runs.runner import Runner
from matrix.text import one_line


@dataclass(frozen=True)
class Claim:
    probe: Probe
    version: str
    variant: Variant
    expected: Status


def claims(probe: Probe) -> Iterator[Claim]:
    info = probe.info
    if info.fails_on:
        yield Claim(probe, info.fails_on, Variant.PLAIN, Status.FAIL)
        if info.workaround:
            yield Claim(probe, info.fails_on, Variant.WORKAROUND, Status.PASS)
    if info.passes_on:
        yield Claim(probe, info.passes_on, Variant.PLAIN, Status.PASS)
        if info.mutation:
            yield Claim(probe, info.passes_on, Variant.MUTATION, Status.FAIL)


def verify(runner: Runner, wanted: Sequence[Claim], on_outcome: Callable[[], None]) -> dict[Claim, Outcome]:
    made: dict[Job, Claim] = {}

    def jobs_for(release: Release, build: Build) -> list[Job]:
        jobs = {runner.job(one.probe, build, one.variant): one for one in wanted if one.version == release.version.name}
        made.update(jobs)
        return list(jobs)

    outcomes: dict[Claim, Outcome] = {}
    releases = runner.supply.resolve([claim.version for claim in wanted]) if wanted else []
    for subject in runner.each(releases, jobs_for, on_outcome):
        subject.lease.close()
        outcomes |= {made[job]: outcome for job, outcome in subject.outcomes.items()}
        if subject.problem:
            missing = Outcome(Status.ERROR, one_line(str(subject.problem)))
            outcomes |= {claim: missing for claim in wanted if claim.version == subject.release.version.name}
    return {claim: outcomes[claim] for claim in wanted}
