"""Where along a line of releases the facts of an item can change, so that only those places need looking at."""

import itertools
from collections.abc import Sequence

from matrix.facts.names import parent_of, reply_owners, scope_of
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version


class Timelines:
    """Positions in `line`, which has every release that was read."""

    def __init__(self, surfaces: Surfaces, line: Sequence[Version]) -> None:
        self.surfaces = surfaces
        self.line = line
        self._position = {version.name: index for index, version in enumerate(line)}
        self._gap_edges: dict[str, set[int]] = {}
        known_scopes: frozenset[str] = frozenset()
        unknown: frozenset[str] = frozenset()
        for index, version in enumerate(line):
            now_read, now_unknown = surfaces.kinds_read(version), surfaces.unknown(version)
            for name in (now_read ^ known_scopes) | (now_unknown ^ unknown):
                self._gap_edges.setdefault(name, set()).add(index)
            known_scopes, unknown = now_read, now_unknown

    def span_edges(self, item: str) -> set[int]:
        """Where a stored span of the item starts, or has ended."""
        spans = self.surfaces.items.get(item, ())
        edges = {edge for span in spans for edge in (self._position[span.first], self._position[span.last] + 1)}
        return edges - {len(self.line)}

    def edges(self, item: str) -> set[int]:
        """Those, and where it or what it is part of begins or ceases to be known."""
        edges = {0}
        for name in (item, *parent_of(item), *reply_owners(item)):
            edges |= self.span_edges(name)
            edges.update(self._gap_edges.get(name, ()), self._gap_edges.get(scope_of(name), ()))
        return edges

    def facts(self, item: str) -> list[tuple[int, Facts | None]]:
        """The item's facts, each with the position from which they hold."""
        samples = ((edge, self.surfaces.facts(item, self.line[edge])) for edge in sorted(self.edges(item)))
        return [next(same) for _, same in itertools.groupby(samples, lambda sample: sample[1])]
