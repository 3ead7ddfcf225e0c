"""What changes in going from one release to another."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from matrix.analysis.history import worded
from matrix.results.items import KINDS, Facts, kind_of, parent_of
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

PROBE_SECTIONS = {
    "breaks": "Breaks or changes",
    "fixes": "Fixed",
    "other_verdicts": "Other changes of verdict",
    "not_compared": "Not compared",
}
SURFACE_SECTIONS = {
    "removed": "Removed",
    "newly_required": "Newly required",
    "default_changed": "Changed in default",
    "changed": "Otherwise changed",
    "added": "Added",
}
SECTIONS = PROBE_SECTIONS | SURFACE_SECTIONS


@dataclass(frozen=True)
class Difference:
    """A probe or an item that differs between two releases, and how."""

    name: str
    detail: str


@dataclass(frozen=True)
class Diff:
    """The differences between two releases, by section.

    `unknown` names the kinds of item, or single items, that could not be read on one side or the other.
    `start_failures` has each side that does not start, and then nothing else is compared.
    """

    old: Version
    new: Version
    sections: dict[str, list[Difference]] = field(default_factory=lambda: {name: [] for name in SECTIONS})
    unknown: list[str] = field(default_factory=list)
    start_failures: dict[Version, str] = field(default_factory=dict)


def diff(matrix: Matrix, surfaces: Surfaces | None, old: Version, new: Version) -> Diff:
    """Without `surfaces`, only probes are compared."""
    result = Diff(old, new)
    result.start_failures.update({side: why for side in (old, new) if (why := matrix.start_failure(side))})
    if result.start_failures:
        return result
    for section, entry in _probe_changes(matrix, old, new):
        result.sections[section].append(entry)
    if surfaces is None:
        return result
    if old not in surfaces.readings or new not in surfaces.readings:
        result.unknown.extend(KINDS)
        return result
    pairs = {
        item: (surfaces.facts(item, old), surfaces.facts(item, new))
        for item in surfaces.between(old, new)
        if kind_of(item) in KINDS
    }
    looked_for = (surfaces.kinds_read(old) | surfaces.kinds_read(new)).intersection(KINDS)
    kinds = looked_for & (surfaces.unknown(old) | surfaces.unknown(new))
    one_sided = {item for item, pair in pairs.items() if None in pair and any(facts and facts.usable for facts in pair)}
    singles = (item for item in one_sided if kind_of(item) not in kinds and one_sided.isdisjoint(parent_of(item)))
    result.unknown.extend(sorted({*kinds, *singles}))
    changed = {item: (before, after) for item, (before, after) in pairs.items() if before and after and before != after}
    for section, entry in _surface_changes(changed):
        result.sections[section].append(entry)
    return result


def _probe_changes(matrix: Matrix, old: Version, new: Version) -> Iterator[tuple[str, Difference]]:
    for name, probe in matrix.probes.items():
        before, after = matrix.verdict(old, name), matrix.verdict(new, name)
        same_code = matrix.former_code(old, name) == matrix.former_code(new, name)
        if before and before is after and same_code:
            continue
        cell = matrix.cell(new, name)
        detail = " → ".join(
            worded(matrix.state(version, name), probe.kind) + (" (stale)" if matrix.is_stale(version, name) else "")
            for version in (old, new)
        )
        if not (before and after and cell and same_code):
            yield "not_compared", Difference(name, detail)
        elif before is Status.PASS:
            yield "breaks", Difference(name, f"{detail}: {cell.message}")
        elif (before, after) == (Status.FAIL, Status.PASS):
            yield "fixes", Difference(name, detail)
        else:
            yield "other_verdicts", Difference(name, f"{detail}: {cell.message}" if cell.message else detail)


def _surface_changes(pairs: dict[str, tuple[Facts, Facts]]) -> Iterator[tuple[str, Difference]]:
    # The flags of a command that came or went, and the fields of such a method, go without saying.
    wholesale = {item for item, (before, after) in pairs.items() if before.usable != after.usable}
    for item in sorted(pairs, key=lambda item: (KINDS.index(kind_of(item)), item)):
        if wholesale.isdisjoint(parent_of(item)):
            yield from ((section, Difference(item, detail)) for section, detail in _item_changes(*pairs[item]))


def _item_changes(before: Facts, after: Facts) -> Iterator[tuple[str, str]]:
    if not after.usable:
        if before.usable:
            yield "removed", "" if after.rejected else str(after)
        return
    if after.required and not (before.usable and before.required):
        yield "newly_required", "was optional" if before.usable else "new"
    elif not before.usable:
        yield "added", str(after)
    if not before.usable:
        return
    if before.values and after.values:
        if gone := [value for value in before.values if value not in after.values]:
            yield "removed", f"lost values: {', '.join(gone)}"
        if come := [value for value in after.values if value not in before.values]:
            yield "added", f"new values: {', '.join(come)}"
    if before.default != after.default:
        yield "default_changed", "now on" if after.default else "now off"
    if before.stage != after.stage:
        yield "changed", f"{before.stage} → {after.stage}"
    for mark in ("hidden", "experimental"):
        if getattr(before, mark) != getattr(after, mark):
            yield "changed", f"{'now' if getattr(after, mark) else 'no longer'} {mark}"
    if before.required and not after.required:
        yield "changed", "no longer required"
