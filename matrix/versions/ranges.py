"""Sets of releases, written as runs and as npm ranges."""

import itertools
from collections.abc import Container, Iterable, Sequence

from matrix.versions.name import Version


def runs(known: Iterable[Version], chosen: Container[Version]) -> list[list[Version]]:
    """The chosen releases, split wherever a known release between them is not chosen."""
    return [list(group) for is_chosen, group in itertools.groupby(known, chosen.__contains__) if is_chosen]


def npm_range(known: Iterable[Version], chosen: Container[Version]) -> str:
    """Closed at both ends: it makes no claim about releases to come."""
    return " || ".join(f">={run[0]} <={run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(known, chosen))


def skips_numbers(known: Iterable[Version], chosen: Container[Version]) -> bool:
    """Whether `npm_range` spans version numbers that are not known at all."""
    return any(not newer.follows(older) for run in runs(known, chosen) for older, newer in itertools.pairwise(run))


def span(versions: Sequence[Version]) -> str:
    return f"{versions[0]} to {versions[-1]}" if versions[0] != versions[-1] else str(versions[0])
