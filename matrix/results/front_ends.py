"""Which of Codex's front ends start on a release."""

from matrix.facts.front_ends import FrontEnd
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version

STARTS = Facts(values=("yes",))


def does_not_start(why: str) -> Facts:
    return Facts(values=("no",), note=why)


def stopped_front_ends(surfaces: Surfaces, version: Version) -> dict[FrontEnd, str]:
    """Those that the release has and that do not start, each with what it did."""
    seen = {front_end: surfaces.stored(front_end.item, version) for front_end in FrontEnd}
    return {front_end: facts.note or "" for front_end, facts in seen.items() if facts and facts != STARTS}
