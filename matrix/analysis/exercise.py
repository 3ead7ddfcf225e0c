"""How much of what a release declares the walks have exercised, and why they left the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from matrix.facts.names import name_of
from matrix.facts.walks import Reach, Walked
from matrix.results.surface import Surfaces
from matrix.versions import Version


@dataclass(frozen=True)
class Exercised:
    """Of so many `declared` things, `tried` were called or watched for, and `at_work` were seen to work.

    `others` says of each that was not seen at work why not.
    """

    what: Walked
    declared: int
    tried: int
    at_work: int
    others: dict[str, str]

    def __str__(self) -> str:
        return f"{self.at_work} of {self.declared} {self.what.plural}"


def exercised(surfaces: Surfaces, version: Version) -> list[Exercised]:
    """Each thing counts as far as any scenario got with it. Nothing for a release that no walk has been through."""
    reached: dict[Walked, dict[str, tuple[Reach, str]]] = {what: {} for what in Walked}
    for fact, items in surfaces.recorded_of_kind.get("walked", {}).items():
        if seen := [one for item in items if (one := surfaces.stored(item, version))]:
            what, _, name = name_of(fact).partition(" ")
            best = min(seen, key=lambda facts: list(Reach).index(Reach(facts.values[0])))
            was_sent = any(surfaces.stored(item, version) for item in surfaces.recorded.get(f"message:{name}", ()))
            reach = Reach.AT_WORK if was_sent else Reach(best.values[0])
            reached[Walked(what)][name] = reach, best.note or ""
    return [_counted(what, own) for what, own in reached.items() if own]


def in_a_sentence(counts: Sequence[Exercised]) -> str:
    return f"{', '.join(map(str, counts[:-1]))}{' and ' if counts[1:] else ''}{counts[-1]}"


def _counted(what: Walked, reached: dict[str, tuple[Reach, str]]) -> Exercised:
    others = {name: why for name, (reach, why) in sorted(reached.items()) if reach is not Reach.AT_WORK}
    tried = sum(reach is not Reach.LEFT_OUT for reach, _ in reached.values())
    return Exercised(what, len(reached), tried, len(reached) - len(others), others)
