"""How the probes' verdicts differ between two releases, and which items cannot be compared."""

from dataclasses import dataclass, field
from enum import StrEnum

from matrix.analysis.history import worded
from matrix.facts.kinds import LISTED_KINDS
from matrix.facts.names import kind_of, parent_of
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.versions import Version


class Section(StrEnum):
    """The lists of probes in a `Diff`."""

    BREAKS = "breaks"
    FIXES = "fixes"
    OTHER_VERDICTS = "other_verdicts"
    NOT_COMPARED = "not_compared"

    @staticmethod
    def of(before: Status | None, after: Status | None) -> "Section | None":
        """For two verdicts from the same code. None stands for no verdict, and comes back for no change."""
        if not (before and after):
            return Section.NOT_COMPARED
        if before is after:
            return None
        if before is Status.PASS:
            return Section.BREAKS
        return Section.FIXES if (before, after) == (Status.FAIL, Status.PASS) else Section.OTHER_VERDICTS


@dataclass(frozen=True)
class Difference:
    """A probe that differs between two releases, and how."""

    name: str
    detail: str


@dataclass(frozen=True)
class Diff:
    """`unknown` names the kinds of item, or single items, that could not be read on one side or the other.

    `start_failures` has each side that does not start, and then nothing else is compared.
    """

    old: Version
    new: Version
    breaks: list[Difference] = field(default_factory=list)
    fixes: list[Difference] = field(default_factory=list)
    other_verdicts: list[Difference] = field(default_factory=list)
    not_compared: list[Difference] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    start_failures: dict[Version, str] = field(default_factory=dict)


def diff(matrix: Matrix, surfaces: Surfaces | None, old: Version, new: Version) -> Diff:
    """Without `surfaces`, only probes are compared."""
    if start_failures := {side: why for side in (old, new) if (why := matrix.start_failure(side))}:
        return Diff(old, new, start_failures=start_failures)
    sections: dict[Section, list[Difference]] = {section: [] for section in Section}
    for name in matrix.probes:
        is_same_code = matrix.former_code(old, name) == matrix.former_code(new, name)
        verdicts = matrix.verdict(old, name), matrix.verdict(new, name)
        if section := Section.of(*verdicts) if is_same_code else Section.NOT_COMPARED:
            sections[section].append(Difference(name, _detail(matrix, name, old, new, section)))
    return Diff(
        old,
        new,
        breaks=sections[Section.BREAKS],
        fixes=sections[Section.FIXES],
        other_verdicts=sections[Section.OTHER_VERDICTS],
        not_compared=sections[Section.NOT_COMPARED],
        unknown=_unknown(surfaces, old, new) if surfaces else [],
    )


def _detail(matrix: Matrix, name: str, old: Version, new: Version, section: Section) -> str:
    states = " → ".join(
        worded(matrix.state(side, name), matrix.probes[name].kind) + (" (stale)" if matrix.is_stale(side, name) else "")
        for side in (old, new)
    )
    cell = matrix.cell(new, name)
    return f"{states}: {cell.message}" if cell and cell.message and section is not Section.NOT_COMPARED else states


def _unknown(surfaces: Surfaces, old: Version, new: Version) -> list[str]:
    if old not in surfaces.readings or new not in surfaces.readings:
        return list(LISTED_KINDS)
    looked_for = (surfaces.kinds_read(old) | surfaces.kinds_read(new)).intersection(LISTED_KINDS)
    kinds = looked_for & (surfaces.unknown(old) | surfaces.unknown(new))
    one_sided = set()
    for item in surfaces.between(old, new):
        if kind_of(item) in LISTED_KINDS:
            sides = surfaces.facts(item, old), surfaces.facts(item, new)
            if None in sides and any(facts and facts.usable for facts in sides):
                one_sided.add(item)
    singles = (item for item in one_sided if kind_of(item) not in kinds and one_sided.isdisjoint(parent_of(item)))
    return sorted({*kinds, *singles})
