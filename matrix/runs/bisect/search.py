"""Find every boundary in a row of releases with few runs, assuming nothing about its direction.

Releases are positions 0 to n-1, and an outcome is a label. None means that it cannot be judged.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from matrix.analysis.bisection import INTERMITTENT, outcome_of

GRID = 10
REPEAT = 3
# Releases that cannot be judged come in long stretches too, so only so many are tried to get around them.
_DETOURS = 4
_RUNS_FOR_A_RATE = 10
_MOST_RUNS = 40
# The chance that an intermittent release is taken for a steady one.
_ACCEPTED_RISK = 0.002

Run = Callable[[Sequence[int]], Sequence[str | None]]


@dataclass
class Search:
    """A search in progress. `run` measures several positions at once, and may be given one several times.

    Those in `cached` cost no download, and those in `required` are always run. Each side of a boundary is run `repeat`
    times, and more often once any release has disagreed with itself.
    """

    size: int
    run: Run
    cached: Collection[int] = ()
    required: Collection[int] = ()
    repeat: int = REPEAT
    runs: dict[int, list[str | None]] = field(default_factory=dict)
    _detours: list[int] = field(default_factory=list)

    @property
    def outcomes(self) -> dict[int, str | None]:
        return {position: outcome_of(runs) for position, runs in self.runs.items()}

    def ends(self) -> None:
        self.measure({0, self.size - 1})

    def finish(self, *, everything: bool = False, grid: int = GRID) -> None:
        self.measure(range(self.size) if everything else {*self._grid(grid), *self.required})
        while True:
            # Once outcomes are known to vary, a download is worth making only between sides that are certain.
            unsure = self._unsure() if INTERMITTENT in self.outcomes.values() else []
            wanted = unsure or self._narrowing() or self._around_unjudged() or self._unsure()
            if not wanted:
                return
            self._run(wanted)

    def boundaries(self) -> list[tuple[int, int]]:
        judged = {position: outcome for position, outcome in sorted(self.outcomes.items()) if outcome is not None}
        return [(older, newer) for older, newer in itertools.pairwise(judged) if judged[older] != judged[newer]]

    def measure(self, positions: Collection[int]) -> None:
        if fresh := sorted(set(positions) - self.runs.keys()):
            self._run(fresh)

    def _run(self, positions: Sequence[int]) -> None:
        for position, outcome in zip(positions, self.run(positions), strict=True):
            self.runs.setdefault(position, []).append(outcome)

    def _unsure(self) -> list[int]:
        """The next runs of the releases that a boundary or a rate rests on. A release's runs at most treble a round."""
        outcomes = self.outcomes
        varying = [position for position in outcomes if outcomes[position] == INTERMITTENT]
        pooled = Counter(outcome for position in varying for outcome in self.runs[position] if outcome)
        sides = {side for pair in self.boundaries() for side in pair}
        wanted = []
        for position in sorted({*sides, *self.required, *varying[:1]}):
            done = len(self.runs[position])
            wanted += [position] * min(self._runs_needed(outcomes[position], pooled) - done, 2 * done)
        return wanted

    def _runs_needed(self, outcome: str | None, pooled: Counter[str]) -> int:
        """`pooled` counts the outcomes of the releases that disagree with themselves."""
        if outcome is None:
            return 0
        if outcome == INTERMITTENT:
            return max(self.repeat, _RUNS_FOR_A_RATE)
        if outcome not in pooled:
            return self.repeat
        rate = (pooled[outcome] + 1) / (pooled.total() + 2)
        by_chance = math.ceil(math.log(_ACCEPTED_RISK) / math.log(rate))
        return max(self.repeat, min(max(by_chance, _RUNS_FOR_A_RATE), _MOST_RUNS))

    def _grid(self, points: int) -> set[int]:
        step = (self.size - 1) / (points - 1)
        inner = {self._nearest_cached(index * step, step / 4) for index in range(1, points - 1)}
        # A required release takes the place of a point that is close to it.
        close = {point for point in inner for position in self.required if abs(point - position) < step / 2}
        return {0, self.size - 1, *(inner - close)}

    def _nearest_cached(self, ideal: float, reach: float) -> int:
        near = [position for position in self.cached if abs(position - ideal) < reach]
        return min(near, key=lambda position: (abs(position - ideal), position), default=round(ideal))

    def _middle(self, low: int, high: int) -> int:
        return self._nearest_cached((low + high) / 2, (high - low) / 2)

    def _gaps(self) -> list[tuple[int, int]]:
        return [(low, high) for low, high in itertools.pairwise(sorted(self.runs)) if high - low > 1]

    def _narrowing(self) -> list[int]:
        outcomes = self.outcomes
        return [self._middle(low, high) for low, high in self._gaps() if outcomes[low] != outcomes[high]]

    def _around_unjudged(self) -> list[int]:
        wanted = []
        for before, after in self.boundaries():
            gaps = [(low, high) for low, high in self._gaps() if before <= low and high <= after]
            if gaps and sum(before < position < after for position in self._detours) < _DETOURS:
                wanted.append(self._middle(*max(gaps, key=lambda gap: gap[1] - gap[0])))
        self._detours += wanted
        return wanted
