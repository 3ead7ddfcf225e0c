"""The runs that `verify` makes: those that a probe's metadata calls for, and attacks on its stored history."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.history import History
from matrix.analysis.sentences import inputs_named
from matrix.catalogue import Probe
from matrix.harness.tasks import Attack, ProbeResult, Variant
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.model import ProbeInfo, Status
from matrix.runs.engine.jobs import ProbeJob
from matrix.runs.engine.launch import failed
from matrix.runs.engine.runner import Runner

NO_ATTACK = Attack()
_SAMPLED_FOR_ECHOES = 30  # one release in so many


@dataclass(frozen=True)
class Experiment:
    """One run of a probe."""

    probe: Probe
    version: str
    variant: Variant = Variant.PLAIN
    attack: Attack = NO_ATTACK

    @property
    def label(self) -> str:
        return "fault" if self.attack.fault else self.variant.value


def claims(probe: Probe) -> Iterator[tuple[Experiment, Status]]:
    """What the probe's metadata says that each of these runs gives."""
    info, passing = probe.info, None
    if info.fails_on:
        yield Experiment(probe, info.fails_on), Status.FAIL
        if info.workaround:
            yield (passing := Experiment(probe, info.fails_on, Variant.WORKAROUND)), Status.PASS
    if info.passes_on:
        yield (passing := Experiment(probe, info.passes_on)), Status.PASS
        if info.mutation:
            yield Experiment(probe, info.passes_on, Variant.MUTATION), Status.FAIL
    if passing:
        for fault in probe.faults.values():
            yield dataclasses.replace(passing, attack=Attack(fault=fault)), Status.FAIL


def attacks(probe: Probe, history: History | None) -> Iterator[Experiment]:
    """Both ends of each passing range, with and without each input; and each edge of an unsupported one, ungated."""
    spans = history.spans if history else []
    ends = [span.versions[side].name for span in spans if span.status is Status.PASS for side in (0, -1)]
    for version in dict.fromkeys(ends or filter(None, [probe.info.passes_on])):
        yield Experiment(probe, version)
        for name in inputs_named(probe.info):
            if name not in probe.tolerates:
                yield Experiment(probe, version, attack=Attack(without=name))
    if history and "compact" in probe.info.source:  # only there does a fake send input back, and only in some eras
        for release in history.versions(Status.PASS)[::_SAMPLED_FOR_ECHOES]:
            yield Experiment(probe, release.name, attack=Attack(no_echo=True))
    for older, newer in itertools.pairwise(spans):
        for span, side in ((older, -1), (newer, 0)):
            if span.status is Status.UNSUPPORTED:
                yield Experiment(probe, span.versions[side].name, attack=Attack(gates_off=True))


def carry_out(
    runner: Runner, wanted: Sequence[Experiment], on_outcome: Callable[[], None]
) -> dict[Experiment, ProbeResult]:
    """The results are in the order of `wanted`."""
    experiment_of: dict[ProbeJob, Experiment] = {}

    def jobs_for(release: Release, build: Build) -> list[ProbeJob]:
        here = [one for one in wanted if one.version == release.version.name]
        jobs = {dataclasses.replace(runner.job(one.probe, build, one.variant), attack=one.attack): one for one in here}
        experiment_of.update(jobs)
        return list(jobs)

    results: dict[Experiment, ProbeResult] = {}
    releases = runner.supply.resolve([one.version for one in wanted]) if wanted else []
    for run in runner.each(releases, jobs_for, on_outcome):
        run.lease.close()
        results |= {experiment_of[job]: outcome.probe_result for job, outcome in run.probe_outcomes().items()}
        if run.problem:
            missing = failed(run.problem).probe_result
            results |= {one: missing for one in wanted if one.version == run.release.version.name}
    return {one: results[one] for one in wanted}


def changed_since(published: Iterable[ProbeInfo], probes: Iterable[Probe]) -> list[Probe]:
    """The probes whose source is not the published one. It holds their code, their sentence and their claims."""
    known = {(probe.id, probe.code, probe.source) for probe in published}
    return [probe for probe in probes if (probe.id, probe.info.code, probe.info.source) not in known]
