"""What a comparison of two releases looked at, and what it could not. A gate passes only where nothing is missing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import KINDS_ABOUT_ANYTHING, audiences_of, audiences_of_probe
from matrix.analysis.diff import Diff
from matrix.facts.audiences import Audience
from matrix.facts.kinds import DECLARED_KINDS, KINDS
from matrix.facts.names import kind_of, scope_of, split_scenario
from matrix.facts.scenarios import DEFAULTS, PERMISSIONS
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.versions import Version

_FOR_PEOPLE = ("flag", "command", f"@{DEFAULTS}", f"@{PERMISSIONS}")


@dataclass(frozen=True)
class Coverage:
    """How much was compared, and the names of what was not: `probe:ID`, `@SCENARIO`, a kind, or a single item."""

    probes: int
    kinds: int
    scenarios: int
    missing: list[str]

    @staticmethod
    def of(
        matrix: Matrix,
        surfaces: Surfaces,
        compared: Diff,
        audiences: Collection[Audience] = (),
        without: Collection[str] = (),
    ) -> "Coverage":
        """With `audiences`, only what concerns them counts. The scopes in `without` were not asked about."""
        if compared.start_failures:
            return Coverage(0, 0, 0, ["everything"])
        wanted = set(audiences or Audience)
        probes = {name for name, probe in matrix.probes.items() if wanted & {*audiences_of_probe(probe)}}
        unjudged = [entry.name for entry in compared.not_compared if entry.name in probes]
        known = [*DECLARED_KINDS, *(f"@{scenario}" for scenario in surfaces.scenarios)]
        scopes = [scope for scope in known if scope not in without]
        if audiences:
            scopes = [scope for scope in scopes if wanted & _audiences(surfaces, scope)]
        read = [scope for scope in scopes if surfaces.comparable(scope, compared.old, compared.new)]
        missing = [
            *(f"probe:{name}" for name in unjudged if not matrix.probes[name].retired),
            *(scope for scope in scopes if scope not in read and _is_missing(surfaces, scope, compared)),
            *(item for item in _lost_sight_of(surfaces, compared) if scope_of(item) in read),
            *(_unlisted_platforms(surfaces, compared) if Audience.PACKAGERS in audiences else ()),
        ]
        scenarios = sum(scope.startswith("@") for scope in read)
        return Coverage(len(probes) - len(unjudged), len(read) - scenarios, scenarios, missing)


def _is_missing(surfaces: Surfaces, scope: str, compared: Diff) -> bool:
    """A scenario that was written after both sides were recorded is named apart, as a probe without any results is."""
    sides = [surfaces.kinds_read(side) for side in (compared.old, compared.new)]
    if scope.startswith("@") and all(
        scope not in read and any(name.startswith("@") for name in read) for read in sides
    ):
        return False
    return not has_nothing_to_lose(surfaces, scope, compared.old, compared.new)


def has_nothing_to_lose(surfaces: Surfaces, scope: str, old: Version, new: Version) -> bool:
    """Whether both sides were asked, and the older showed that it lacks what this scope is about."""
    return all(_has_answered(surfaces, scope, side) for side in (old, new)) and not surfaces.knows(scope, old)


def _has_answered(surfaces: Surfaces, scope: str, version: Version) -> bool:
    readings = surfaces.readings.get(version, {}).values()
    return any(scope in reading.kinds and reading.basis and not reading.retry for reading in readings)


def _lost_sight_of(surfaces: Surfaces, compared: Diff) -> Iterator[str]:
    """Single items that the older side has, and of which nothing is known on the newer."""
    starts = (item for item in surfaces.unknown(compared.new) if kind_of(item) == "start")
    for item in [*compared.unknown, *sorted(starts)]:
        if item not in KINDS and not surfaces.facts(item, compared.new):
            yield item


def _unlisted_platforms(surfaces: Surfaces, compared: Diff) -> list[str]:
    """The newer side names a package that the registry did not list. It was never published, or a mirror lacks it."""
    unknown = (item for item in surfaces.unknown(compared.new) if kind_of(item) == "platform")
    return sorted(item for item in unknown if (had := surfaces.facts(item, compared.old)) and had.usable)


def _audiences(surfaces: Surfaces, scope: str) -> set[Audience]:
    """A scenario concerns those for whom it has ever shown something, and everyone until it has."""
    if scope == "start":
        return set(Audience)
    kinds = surfaces.kinds_in_scenario.get(scope, KINDS) if scope.startswith("@") else [scope]
    by_kind = {KINDS[kind].audience for kind in kinds} | ({Audience.TERMINAL} if scope in _FOR_PEOPLE else set())
    return by_kind | _audiences_by_name(surfaces, scope)


def _audiences_by_name(surfaces: Surfaces, scope: str) -> set[Audience]:
    """Those to whom a change would go, among the scenario's facts whose kind does not settle that."""
    items = (item for kind in (*KINDS_ABOUT_ANYTHING, "handling", "permission") for item in surfaces.of_kind(kind))
    own = (split_scenario(item) for item in items if item.endswith(f" {scope}"))
    changes = (Delta(fact, "", "values", Facts(), Facts(), (scenario,)) for fact, scenario in own)
    return {audience for change in changes for audience in audiences_of(change)}
