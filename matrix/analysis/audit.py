"""Find the places in a stored history where a probe may be measuring something other than its sentence."""

import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from matrix.analysis.history import Change, History, histories
from matrix.facts.kinds import Trait, kinds_with
from matrix.facts.names import kind_of, name_of
from matrix.results.matrix import Matrix
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

_INPUT_KINDS = kinds_with(Trait.INPUT)
_WORD = re.compile(r"[\w/-]+")


@dataclass(frozen=True)
class Doubt:
    """A reason to read the evidence of `probe` at `version`. A note for that version, or a mend, clears it."""

    probe: str
    version: str
    reason: str


def audit(matrix: Matrix, surfaces: Surfaces, probes: list[ProbeInfo]) -> list[Doubt]:
    """The doubts that these probes do not explain. Results from other code than theirs are passed over."""
    stored = histories(matrix)
    doubts = []
    for probe in (probe for probe in probes if is_auditable(matrix, probe)):
        found = list(_doubts(matrix, surfaces, probe, stored[probe.id]))
        places = {version for version, _ in found}
        explained = {_place_of_note(matrix, probe, Version.parse(noted), places) for noted in probe.explained}
        doubts += [Doubt(probe.id, version.name, reason) for version, reason in found if version not in explained]
    return doubts


def _place_of_note(matrix: Matrix, probe: ProbeInfo, noted: Version, places: Collection[Version]) -> Version:
    """Filling a gap moves a boundary to an earlier release that ends in the same way, and its note moves with it."""

    def ending(version: Version) -> tuple[Status, str] | None:
        cell = matrix.cell(version, probe.id)
        return (cell.status, _cause(cell.message)) if cell and cell.status.is_verdict else None

    up_to_it = (version for version in reversed(matrix.stable) if version <= noted and ending(version))
    alike = itertools.takewhile(lambda version: ending(version) == ending(noted), up_to_it)
    return next((version for version in alike if version in places), noted)


def _cause(message: str) -> str:
    """Numbers do not make a new cause."""
    return re.sub(r"\d+", "0", message)


def is_auditable(matrix: Matrix, probe: ProbeInfo) -> bool:
    return probe.id in matrix.probes and matrix.probes[probe.id].code == probe.code


def _doubts(matrix: Matrix, surfaces: Surfaces, probe: ProbeInfo, history: History) -> Iterator[tuple[Version, str]]:
    for change in history.changes:
        if not change.is_news or matrix.is_stale(change.after, probe.id):
            continue
        turn = f"{change.turn.worded(probe.kind)} {change.when}"
        if inputs := _new_inputs(matrix, surfaces, probe, change):
            yield change.after, f"{turn}, where its input first appears: {', '.join(inputs)}"
        if defaults := _changed_defaults(surfaces, change):
            yield change.after, f"{turn}, where a default changed: {', '.join(defaults)}"
    for span in history.spans:
        if span.status is Status.FAIL:
            yield from _changes_of_cause(matrix, probe, span.versions)


def _new_inputs(matrix: Matrix, surfaces: Surfaces, probe: ProbeInfo, change: Change) -> list[str]:
    """The items that arrive at this boundary, and whose every word is in the probe's commands or code."""
    cell = matrix.cell(change.after, probe.id)
    code = re.sub(r'""".*?"""', "", probe.source, flags=re.DOTALL)
    commands = [line for line in cell.evidence if line.startswith("$ ")] if cell else []
    typed, written = set(_WORD.findall(" ".join(commands))), set(_WORD.findall(code))
    found = []
    for item in sorted(surfaces.between(change.before, change.after)):
        before, after = surfaces.facts(item, change.before), surfaces.facts(item, change.after)
        arrives = before and after and after.usable and not before.usable
        words = typed if kind_of(item) in ("command", "flag") else written
        if arrives and kind_of(item) in _INPUT_KINDS and words.issuperset(_WORD.findall(name_of(item))):
            found.append(item)
    return found


def _changed_defaults(surfaces: Surfaces, change: Change) -> list[str]:
    """The features that were there on both sides, and that this boundary turns on or off."""
    found = []
    for item in sorted(surfaces.between(change.before, change.after)):
        before, after = surfaces.facts(item, change.before), surfaces.facts(item, change.after)
        if before and after and {before.default, after.default} == {True, False}:
            found.append(f"{item} is now {'on' if after.default else 'off'}")
    return found


def _changes_of_cause(matrix: Matrix, probe: ProbeInfo, failing: list[Version]) -> Iterator[tuple[Version, str]]:
    """Each release of a failing range that gives a cause which is new in it."""
    causes: dict[str, str] = {}
    for version in failing:
        if matrix.is_stale(version, probe.id):
            continue
        message = matrix.releases[version].cells[probe.id].message
        cause = _cause(message)
        if causes and cause not in causes:
            yield (
                version,
                f"it fails for another cause from {version}: {message!r}, after {list(causes.values())[-1]!r}",
            )
        causes[cause] = message
