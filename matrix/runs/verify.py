"""Prove that each probe can pass and can fail."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from matrix.catalogue import Probe
from matrix.harness.tasks import ProbeResult, Variant
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.model import ProbeInfo, Status
from matrix.runs.engine.jobs import ProbeJob
from matrix.runs.engine.launch import failed
from matrix.runs.engine.runner import Runner


@dataclass(frozen=True)
class Claim:
    """What a probe's metadata says that one variant gives on one release."""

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


def verify(runner: Runner, wanted: Sequence[Claim], on_outcome: Callable[[], None]) -> dict[Claim, ProbeResult]:
    """Run each claim. The results are in the order of `wanted`."""
    claim_of: dict[ProbeJob, Claim] = {}

    def jobs_for(release: Release, build: Build) -> list[ProbeJob]:
        here = [claim for claim in wanted if claim.version == release.version.name]
        jobs = {runner.job(claim.probe, build, claim.variant): claim for claim in here}
        claim_of.update(jobs)
        return list(jobs)

    results: dict[Claim, ProbeResult] = {}
    releases = runner.supply.resolve([claim.version for claim in wanted]) if wanted else []
    for run in runner.each(releases, jobs_for, on_outcome):
        run.lease.close()
        results |= {claim_of[job]: outcome.probe_result for job, outcome in run.probe_outcomes().items()}
        if run.problem:
            missing = failed(run.problem).probe_result
            results |= {claim: missing for claim in wanted if claim.version == run.release.version.name}
    return {claim: results[claim] for claim in wanted}


def changed_since(published: Iterable[ProbeInfo], probes: Iterable[Probe]) -> list[Probe]:
    """The probes whose code, claims or explained releases are not the published ones."""

    def essence(probe: ProbeInfo) -> tuple[str | None, ...]:
        return probe.id, probe.code, probe.fails_on, probe.passes_on, *sorted(probe.explained)

    known = set(map(essence, published))
    return [probe for probe in probes if essence(probe.info) not in known]
