"""What the runs of `verify` give reason to doubt."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from matrix.analysis.audit import Doubt
from matrix.analysis.sentences import overreach
from matrix.catalogue import Probe
from matrix.facts.names import kind_of, parent_of
from matrix.harness.tasks import ProbeResult, Variant
from matrix.results.matrix import Matrix
from matrix.results.model import Cell, Status
from matrix.results.surface import Surfaces
from matrix.runs.verify.experiments import NO_ATTACK, Experiment
from matrix.versions import Version

_FAILED_ASSERT = "does not hold: "
_COMPARED = 110  # evidence cuts the middle out of a long line


@dataclass(frozen=True)
class Examination:
    """The `results` of this run, beside the stored ones. `everyone` is the whole catalogue, examined or not."""

    results: Mapping[Experiment, ProbeResult]
    matrix: Matrix
    surfaces: Surfaces
    everyone: Sequence[Probe]

    def doubts(self, probe: Probe) -> list[Doubt]:
        own = {one: result for one, result in self.results.items() if one.probe is probe}
        found = [
            Doubt(probe.id, one.version, reason) for one, result in own.items() for reason in self._of_run(one, result)
        ]
        version = probe.info.passes_on or probe.info.fails_on or ""
        tried = {state for one, result in own.items() if one.attack == NO_ATTACK for state in result.tried}
        reasons = [*self._of_asserts(probe), *overreach(probe.info, tried)] if own else []
        return [*found, *(Doubt(probe.id, version, reason) for reason in reasons)]

    def _of_run(self, one: Experiment, result: ProbeResult) -> Iterator[str]:
        if one.attack.fault:
            return
        if one.variant is Variant.MUTATION:
            yield from _of_mutation(result, self.results[Experiment(one.probe, one.version)])
        elif one.variant is Variant.WORKAROUND:
            if result.status is Status.PASS and not result.trace.met_the_bug:
                yield "its workaround is applied before the bug has happened: call `met_the_bug` first"
        elif one.attack.no_echo:
            if result.status is Status.FAIL:
                yield f"its pass rests on the fake model, which sent Codex's own input back. Otherwise {result.message}"
        elif one.attack.without:
            is_explained = f"`{one.attack.without}`" in one.probe.info.explained.get(one.version, "")
            if result.status is Status.PASS and result.trace.took_away and not is_explained:
                yield f"it passes without `{one.attack.without}` too"
        elif one.version not in one.probe.info.explained:
            yield from self._of_gate(one, result) if one.attack.gates_off else _of_pass(one, result)

    def _of_gate(self, one: Experiment, result: ProbeResult) -> Iterator[str]:
        if result.trace.gates and result.status in (Status.PASS, Status.FAIL):
            ending = f"fails: {result.message}" if result.message else "passes"
            yield f"with its gate off ({result.trace.gates[0]}), it {ending}"
        if result.lacks and (former := self._replaced_by(result.lacks, Version.parse(one.version))):
            yield f"{result.lacks} appears next, just as these go: {', '.join(former)}"

    def _replaced_by(self, item: str, last_without: Version) -> list[str]:
        """The item's siblings that the next release no longer has."""
        following = min((at for at in self.surfaces.readings if at.stable and at > last_without), default=None)
        if not following:
            return []

        def is_there(name: str) -> tuple[bool | None, ...]:
            sides = (self.surfaces.facts(name, at) for at in (last_without, following))
            return tuple(facts.usable if facts else None for facts in sides)

        changed = self.surfaces.between(last_without, following) if is_there(item)[1] else ()
        siblings = (name for name in changed if (kind_of(name), parent_of(name)) == (kind_of(item), parent_of(item)))
        return sorted(name for name in siblings if is_there(name) == (True, False))

    def _of_asserts(self, probe: Probe) -> Iterator[str]:
        """An assert that several probes share is owed by the first of them."""
        neighbours = [other for other in self.everyone if other.path == probe.path]
        owed = _asserts(probe).difference(*map(_asserts, neighbours[: neighbours.index(probe)]))
        names = {other.id for other in neighbours}
        stored = (self.matrix.cell(version, name) for version in self.matrix.releases for name in names)
        runs: list[Cell | ProbeResult] = [
            *filter(None, stored),
            *(result for one, result in self.results.items() if one.probe.id in names),
        ]
        failures = {line for run in runs if run.status is Status.FAIL for line in run.evidence}
        for test in sorted(owed):
            if not any(_is_failure_of(test, line) for line in failures):
                yield f"`assert {test}` has never been seen to fail: add to `faults` one that breaks it"


def _is_failure_of(test: str, line: str) -> bool:
    """The line has the assert's source, and then perhaps its values in brackets."""
    start = _FAILED_ASSERT + test
    return line == start or line.startswith(f"{start} ["[:_COMPARED])


def _asserts(probe: Probe) -> set[str]:
    source = probe.info.source
    tests = (node.test for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assert))
    return {" ".join(str(ast.get_source_segment(source, test)).split()) for test in tests}


def _of_mutation(mutated: ProbeResult, plain: ProbeResult) -> Iterator[str]:
    """A mutated run may end early, but until then it must do what the plain run did."""
    if (mutated.status, plain.status) != (Status.FAIL, Status.PASS):
        return
    steps = zip(mutated.trace.actions, plain.trace.actions, strict=False)
    if other := next((ours for ours, usual in steps if ours != usual), None):
        yield f"its mutation changes the probe's own action, to: {other}"


def _of_pass(one: Experiment, result: ProbeResult) -> Iterator[str]:
    if result.status is Status.ERROR:
        yield f"it could not be examined: {result.message}"
    if result.status is not Status.PASS:
        return
    for value in set(result.trace.respelled):
        if f"`{value}`" in one.probe.info.behaviour:
            yield f"its pass rests on `{value}` being spelled in another way by the driver"
