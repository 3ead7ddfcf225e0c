"""Find every boundary in a row of releases with few runs, assuming nothing about its direction.

Releases are positions 0 to n-1, and an outcome is a label. None means that it cannot be judged.
"""

import itertools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

GRID = 10
# Releases that cannot be judged come in long stretches too, so only so many are tried to get around them.
_DETOURS = 4

Run = Callable[[Sequence[int]], Sequence[str | None]]


@dataclass
class Search:
    """`run` measures several positions at once; those in `cached` cost no download."""

    size: int
    run: Run
    cached: Collection[int] = ()
    outcomes: dict[int, str | None] = field(default_factory=dict)
    flaky: set[int] = field(default_factory=set)
    _repeated: set[int] = field(default_factory=set)
    _detours: list[int] = field(default_factory=list)

    def ends(self) -> None:
        self._measure({0, self.size - 1})

    def finish(self, *, everything: bool = False, grid: int = GRID) -> None:
        self._measure(range(self.size) if everything else self._grid(grid))
        while True:
            if wanted := self._narrowing() or self._around_unjudged():
                self._measure(wanted)
            elif sides := sorted({side for pair in self.boundaries() for side in pair} - self._repeated):
                self._repeat(sides)
            else:
                return

    def judged(self) -> list[int]:
        return sorted(position for position, outcome in self.outcomes.items() if outcome is not None)

    def boundaries(self) -> list[tuple[int, int]]:
        return [(a, b) for a, b in itertools.pairwise(self.judged()) if self.outcomes[a] != self.outcomes[b]]

    def _measure(self, positions: Collection[int]) -> None:
        if fresh := sorted(set(positions) - self.outcomes.keys()):
            self.outcomes.update(zip(fresh, self.run(fresh), strict=True))

    def _repeat(self, positions: Sequence[int]) -> None:
        self._repeated.update(positions)
        for position, again in zip(positions, self.run(positions), strict=True):
            if again != self.outcomes[position]:
                self.outcomes[position] = None
                self.flaky.update([position] if again is not None else [])

    def _grid(self, points: int) -> set[int]:
        step = (self.size - 1) / (points - 1)
        inner = (self._nearest_cached(index * step, step / 4) for index in range(1, points - 1))
        return {0, self.size - 1, *inner}

    def _nearest_cached(self, ideal: float, reach: float) -> int:
        near = [position for position in self.cached if abs(position - ideal) < reach]
        return min(near, key=lambda position: (abs(position - ideal), position), default=round(ideal))

    def _middle(self, low: int, high: int) -> int:
        return self._nearest_cached((low + high) / 2, (high - low) / 2)

    def _gaps(self) -> list[tuple[int, int]]:
        return [(low, high) for low, high in itertools.pairwise(sorted(self.outcomes)) if high - low > 1]

    def _narrowing(self) -> list[int]:
        return [self._middle(low, high) for low, high in self._gaps() if self.outcomes[low] != self.outcomes[high]]

    def _around_unjudged(self) -> list[int]:
        wanted = []
        for before, after in self.boundaries():
            gaps = [(low, high) for low, high in self._gaps() if before <= low and high <= after]
            if gaps and sum(before < position < after for position in self._detours) < _DETOURS:
                wanted.append(self._middle(*max(gaps, key=lambda gap: gap[1] - gap[0])))
        self._detours += wanted
        return wanted
