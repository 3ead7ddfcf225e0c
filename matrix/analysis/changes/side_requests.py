"""The terminal asks a second model for a session's title. That model and its effort are no default of the user's."""

from msgspec.structs import replace

from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version

CHOSEN_FOR_EACH_REQUEST = ("request:model", "request:reasoning.effort")

Pair = tuple[Facts, Facts]


def apart_from_side_requests(fact: str, pair: Pair, surfaces: Surfaces, sides: tuple[Version, Version]) -> list[Pair]:
    """One change as two: that of the turn's own value, and then that of the others."""
    before, after = pair
    if fact not in CHOSEN_FOR_EACH_REQUEST or not (before.values[1:] or after.values[1:]):
        return [pair]
    was, now = (of_the_turn(fact, facts, surfaces, side) for facts, side in zip(pair, sides, strict=True))
    if not (was and now) or was == now:
        return [pair]
    halfway = replace(after, values=tuple(sorted({*before.values} - {*was} | {*now})))
    return [(replace(before, values=was), replace(after, values=now)), (halfway, after)]


def of_the_turn(fact: str, facts: Facts, surfaces: Surfaces, version: Version) -> tuple[str, ...]:
    """Those of its values that some scenario shows alone."""
    shown = [other.values for item in surfaces.recorded[fact] if (other := surfaces.stored(item, version))]
    return tuple(value for value in facts.values if (value,) in shown)
