"""The answer of `check` for every need on every release, so that pages and scripts only look it up."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from matrix.analysis.judge import Judgement, evidence_for, judge, release_obstacle
from matrix.facts.kinds import KINDS, RECORDED_KINDS, Trait, kinds_with
from matrix.facts.names import HIDDEN_ALIASES, PROBE, kind_of
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.timeline import Timelines

# `check` takes any value of a recorded fact. This one stands for all that no recording has shown.
UNSEEN_VALUE = "\0"
_OURS = kinds_with(Trait.NO_CHANGE)


@dataclass(frozen=True)
class Support:
    """How a need fares from the position `start` on, until the next such entry. `facts` are those of a met item."""

    start: int
    answer: Judgement
    why: str
    facts: Facts

    @property
    def css(self) -> str:
        if self.answer is Judgement.MET:
            return (
                "changed"
                if self.facts.hidden or self.facts.experimental or self.facts.stage == "experimental"
                else "pass"
            )
        return "unsupported" if self.answer is Judgement.UNMET else "not-run"


@dataclass(frozen=True)
class SupportTable:
    """Answers along the line of `timelines`, which has every known release."""

    matrix: Matrix
    timelines: Timelines

    @property
    def surfaces(self) -> Surfaces:
        return self.timelines.surfaces

    def names(self) -> list[str]:
        """Every item, and every recorded fact without its scenario, by kind."""
        declared = (item for item in self.surfaces.items if kind_of(item) not in RECORDED_KINDS)
        aliases = HIDDEN_ALIASES if self.surfaces.items else ()
        everything = {name for name in (*declared, *self.surfaces.recorded, *aliases) if kind_of(name) not in _OURS}
        return sorted(everything, key=lambda name: (list(KINDS).index(kind_of(name)), name))

    def variants(self, name: str) -> Iterator[str]:
        """What may follow the name in a need: a scenario, a value, or both."""
        if kind_of(name) == "setting":  # its name holds its value
            return
        items = self.surfaces.recorded.get(name, [])
        unseen = [UNSEEN_VALUE] if items else []
        yield from (f"={value}" for value in (*self._values(items or [name]), *unseen))
        for item in items:
            scenario = item.removeprefix(name)
            yield scenario
            yield from (f"{scenario}={value}" for value in (*self._values([item]), *unseen))

    def of(self, name: str, variant: str = "") -> list[Support]:
        samples = (self._sample(name, variant, edge) for edge in self._edges(name + variant))
        return [next(same) for _, same in itertools.groupby(samples, lambda sample: (sample.answer, sample.why))]

    def _sample(self, name: str, variant: str, position: int) -> Support:
        version = self.timelines.line[position]
        reason = judge(self.matrix, self.surfaces, name + variant, version)
        is_listed = reason.answer is Judgement.MET and name in self.surfaces.items
        facts = self.surfaces.facts(name, version) if is_listed else None
        return Support(position, reason.answer, reason.why, facts or Facts())

    def _edges(self, need: str) -> Sequence[int]:
        if need.startswith(PROBE):
            return range(len(self.timelines.line))
        return sorted(self._obstacle_edges.union(*map(self.timelines.edges, evidence_for(self.surfaces, need))))

    @cached_property
    def _obstacle_edges(self) -> set[int]:
        obstacles = [release_obstacle(self.matrix, version) for version in self.timelines.line]
        return {edge for edge, pair in enumerate(itertools.pairwise(obstacles), 1) if pair[0] != pair[1]}

    def _values(self, items: Iterable[str]) -> list[str]:
        spans = (span for item in items for span in self.surfaces.items.get(item, ()))
        return sorted({value for span in spans for value in span.facts.values})
