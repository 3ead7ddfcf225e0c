"""What each release offers, in memory. Each item is held once, as spans over the releases that have been read."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS, LISTED_KINDS, Trait, kinds_with
from matrix.facts.names import HIDDEN_ALIASES, kind_of, parent_of, reply_owners, scope_of, split_scenario
from matrix.results.front_ends import STARTS
from matrix.results.items import ABSENT, NEWEST, Facts, Reading, Span, SurfaceFile
from matrix.versions import Version

_TRIED_KINDS = kinds_with(Trait.TRIED)
_TRIES = {"setting": "config", "call": "method"}


@dataclass
class Surfaces:
    """Every item of every release, and the readings that they came from."""

    readings: dict[Version, dict[str, Reading]] = field(default_factory=dict)
    items: dict[str, list[Span]] = field(default_factory=dict)

    @staticmethod
    def of(stored: SurfaceFile | None) -> "Surfaces":
        """Items of an unknown kind are left out. Raises ValueError if a span names a release that was not read."""
        if not stored:
            return Surfaces()
        readings = dict(sorted((Version.parse(name), by_reader) for name, by_reader in stored.releases.items()))
        newest = max(readings).name if readings else NEWEST
        prefixes = tuple(f"{kind}:" for kind in KINDS)
        items = {
            item: _ending(spans, NEWEST, newest) for item, spans in stored.items.items() if item.startswith(prefixes)
        }
        ends = {end for spans in items.values() for span in spans for end in (span.first, span.last)}
        if stray := ends - set(stored.releases):
            raise ValueError(f"a span ends at {min(stray)!r}, which is not among its releases")
        return Surfaces(readings, items)

    def as_file(self) -> SurfaceFile:
        releases = {version.name: dict(sorted(by_reader.items())) for version, by_reader in self.readings.items()}
        newest = next(reversed(releases), "")
        items = {item: _ending(spans, newest, NEWEST) for item, spans in sorted(self.items.items())}
        return SurfaceFile(schema=3, releases=releases, items=items)

    def without(self, versions: Collection[Version]) -> "Surfaces":
        """As if these releases had never been read."""
        if self.readings.keys().isdisjoint(versions):
            return self
        readings = {version: by_reader for version, by_reader in self.readings.items() if version not in versions}
        line = [version.name for version in readings]
        kept_before = list(itertools.accumulate((version in readings for version in self.readings), initial=0))
        items = {}
        for item, spans in self.items.items():
            pieces = [
                (kept_before[self._position[span.first]], kept_before[self._position[span.last] + 1] - 1, span.facts)
                for span in spans
            ]
            if joined := _joined(piece for piece in pieces if piece[0] <= piece[1]):
                items[item] = [Span(line[first], line[last], facts) for first, last, facts in joined]
        return Surfaces(readings, items)

    def kinds_read(self, version: Version) -> frozenset[str]:
        """The kinds that a reader has looked for on this release, whatever it found."""
        return self._kinds_read.get(version, frozenset())

    def unknown(self, version: Version) -> frozenset[str]:
        """The kinds, and the single items, of which nothing is known on this release."""
        return self._unknown.get(version, frozenset(LISTED_KINDS))

    def knows(self, scope: str, version: Version) -> bool:
        """Whether a kind was read, or a scenario recorded, on this release."""
        return scope in self.kinds_read(version) and scope not in self.unknown(version)

    def recorded_alike(self, scope: str, one: Version, other: Version) -> bool:
        """False if different code read it on the two. Their facts would then differ where Codex does not."""
        return self.revision(scope, one) == self.revision(scope, other)

    def revision(self, scope: str, version: Version) -> str | None:
        return self._revisions.get((version, scope))

    def facts(self, item: str, version: Version) -> Facts | None:
        """ABSENT if the release lacks the item, and None if that is not known."""
        if found := self.stored(item, version):
            return replace(found, required=False) if found.required and self._is_alternative(item, version) else found
        scope = scope_of(item)
        if not self.knows(scope, version) or item in self.unknown(version):
            return None
        if scope in _TRIED_KINDS and self._needs_trying(item, version):
            return None
        # The schema does not link every method to its reply, and then says nothing of the reply's fields.
        if scope == "field" and (owners := reply_owners(item)):
            method, whole_reply = owners
            if self.stored(method, version) and not self.stored(whole_reply, version):
                return None
        return ABSENT

    def stopped_front_ends(self, version: Version) -> Mapping[FrontEnd, str]:
        """Those that the release has and that do not start, each with what it did."""
        return self._stopped.get(version, {})

    def comparable(self, scope: str, one: Version, other: Version) -> bool:
        return self.knows(scope, one) and self.knows(scope, other) and self.recorded_alike(scope, one, other)

    def scenarios_not_comparable(self, one: Version, other: Version) -> list[str]:
        return [name for name in self.scenarios if not self.comparable(f"@{name}", one, other)]

    def unrecorded(self, version: Version) -> list[str]:
        """The scenarios that have not run on this release."""
        return [scenario for scenario in self.scenarios if not self.knows(f"@{scenario}", version)]

    def of_kind(self, kind: str) -> Sequence[str]:
        """The items of one kind, from any release."""
        return self._by_kind.get(kind, ())

    def listed(self) -> list[str]:
        """The items of the kinds that a release declares, and that pages list."""
        return [item for item in self.items if kind_of(item) in LISTED_KINDS]

    def items_of(self, version: Version) -> dict[str, Facts]:
        if version not in self.readings:
            return {}
        return {item: facts for item in self.items if (facts := self.stored(item, version))}

    def between(self, one: Version, other: Version) -> set[str]:
        """The items that are stored otherwise for one release than for the other."""
        line = list(self._position)
        low, high = sorted(self._position.get(version.name, -1) for version in (one, other))
        if low < 0:
            return set()
        starts, ends = self._edges
        moved = {item for index in range(low, high) for item in (*ends[line[index]], *starts[line[index + 1]])}
        return {item for item in moved if self.stored(item, one) != self.stored(item, other)}

    def spellings(self) -> list[str]:
        """Every command, flag, config key and setting ever seen. One that a release does not list is worth trying."""
        return [item for item in self.items if kind_of(item) in _TRIED_KINDS]

    def untried(self) -> dict[Version, set[str]]:
        """For each release, the kinds with an item that has left the help and has not been tried there yet."""
        line, position = list(self.readings), self._position
        found = defaultdict(set)
        for item in self.spellings():
            spans = self.items[item]
            covered = {index for span in spans for index in range(position[span.first], position[span.last] + 1)}
            for index in set(range(min(covered), len(line))) - covered:
                unknown = self.unknown(line[index])
                was_read = kind_of(item) in self.kinds_read(line[index]) - unknown
                if was_read and item not in unknown and self._needs_trying(item, line[index]):
                    found[line[index]].add(kind_of(item))
        return dict(found)

    def record(self, version: Version, readings: Mapping[str, Reading], items: Mapping[str, Facts]) -> None:
        """Store some readers' readings. `items` take the place of the release's items of their kinds."""
        kinds = {kind for reading in readings.values() for kind in reading.kinds}
        kept = {item: facts for item, facts in self.items_of(version).items() if scope_of(item) not in kinds}
        offered = {**kept, **items}
        self.readings[version] = {**self.readings.get(version, {}), **readings}
        self.readings = dict(sorted(self.readings.items()))
        for derived in vars(self).keys() - {"readings", "items"}:
            delattr(self, derived)

        line = [known.name for known in self.readings]
        position = self._position
        for item in self.items.keys() | offered.keys():
            old = [(position[span.first], position[span.last], span.facts) for span in self.items.pop(item, ())]
            if new := _with_facts_at(position[version.name], offered.get(item), old):
                self.items[item] = [Span(line[first], line[last], facts) for first, last, facts in new]

    @cached_property
    def recorded(self) -> dict[str, list[str]]:
        """For each recorded fact, its item in each scenario that has ever shown it."""
        found = defaultdict(list)
        for item in self.items:
            fact, scenario = split_scenario(item)
            if scenario:
                found[fact].append(item)
        return dict(found)

    @cached_property
    def recorded_of_kind(self) -> dict[str, dict[str, list[str]]]:
        """The same, by kind."""
        found: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for fact, items in self.recorded.items():
            found[kind_of(fact)][fact] = items
        return dict(found)

    @cached_property
    def scenarios(self) -> list[str]:
        """Every scenario that has been tried on any release."""
        scopes = frozenset[str]().union(*self._kinds_read.values())
        return sorted(scope.removeprefix("@") for scope in scopes if scope.startswith("@"))

    @cached_property
    def kinds_in_scenario(self) -> dict[str, set[str]]:
        """The kinds that each scenario, as `@NAME`, has ever shown."""
        found = defaultdict(set)
        for item in itertools.chain.from_iterable(self.recorded.values()):
            found[scope_of(item)].add(kind_of(item))
        return dict(found)

    @cached_property
    def tried(self) -> dict[str, list[str]]:
        """For each config key the settings that it was tried with, and for each method its recorded calls."""
        found = defaultdict(list)
        for item in self.items:
            kind, _, name = item.partition(":")
            if kind in _TRIES:
                found[f"{_TRIES[kind]}:{name.partition(' ')[0]}"].append(item)
        return dict(found)

    @cached_property
    def _line(self) -> list[Version]:
        return list(self.readings)

    @cached_property
    def _position(self) -> dict[str, int]:
        return {version.name: index for index, version in enumerate(self.readings)}

    @cached_property
    def _kinds_read(self) -> dict[Version, frozenset[str]]:
        return {
            version: frozenset(kind for reading in by_reader.values() for kind in reading.kinds)
            for version, by_reader in self.readings.items()
        }

    @cached_property
    def _by_kind(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for item in self.items:
            found[kind_of(item)].append(item)
        return dict(found)

    @cached_property
    def _revisions(self) -> dict[tuple[Version, str], str]:
        return {
            (version, scope): reading.revision
            for version, by_reader in self.readings.items()
            for reading in by_reader.values()
            for scope in reading.kinds
        }

    @cached_property
    def _unknown(self) -> dict[Version, frozenset[str]]:
        return {
            version: (frozenset(LISTED_KINDS) - self.kinds_read(version)).union(
                name for reading in by_reader.values() for name in reading.unknown
            )
            for version, by_reader in self.readings.items()
        }

    @cached_property
    def _stopped(self) -> dict[Version, dict[FrontEnd, str]]:
        found: dict[Version, dict[FrontEnd, str]] = defaultdict(dict)
        for version, front_end in itertools.product(self.readings, FrontEnd):
            if (facts := self.stored(front_end.item, version)) and facts != STARTS:
                found[version][front_end] = facts.note or ""
        return found

    @cached_property
    def _edges(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        starts, ends = defaultdict(list), defaultdict(list)
        for item, spans in self.items.items():
            for span in spans:
                starts[span.first].append(item)
                ends[span.last].append(item)
        return starts, ends

    def first_of(self, span: Span) -> Version:
        return self._line[self._position[span.first]]

    def stored(self, item: str, version: Version) -> Facts | None:
        """What was seen of the item on this release, with nothing inferred."""
        position = self._position
        if (here := position.get(version.name)) is not None:
            for span in self.items.get(item, ()):
                if here <= position[span.last]:
                    return span.facts if position[span.first] <= here else None
        return None

    def _is_alternative(self, item: str, version: Version) -> bool:
        """Whether this field lies in one that can also be a word. Schema 1 stored such a field as required."""
        outer = self.stored(parent_of(item)[0], version) if kind_of(item) == "field" and "." in item else None
        return bool(outer and outer.values)

    def _needs_trying(self, item: str, version: Version) -> bool:
        """Whether this item is a hidden alias or an older release had it, and any command that it is of is there."""
        spans = self.items.get(item, [])
        had_before = any(span.facts.usable and self.first_of(span) < version for span in spans)
        if not had_before and item not in HIDDEN_ALIASES:
            return False
        return all((facts := self.facts(parent, version)) is None or facts.usable for parent in parent_of(item))


def _ending(spans: list[Span], old_name: str, new_name: str) -> list[Span]:
    """The spans, with another name for the end of the last, if that is `old_name`."""
    if not spans or spans[-1].last != old_name:
        return spans
    return [*spans[:-1], Span(spans[-1].first, new_name, spans[-1].facts)]


def _with_facts_at(here: int, facts: Facts | None, spans: list[tuple[int, int, Facts]]) -> list[tuple[int, int, Facts]]:
    """Spans over positions, with one position set to `facts` or taken out, and equal neighbours joined."""
    pieces = [(here, here, facts)] if facts else []
    for first, last, old_facts in spans:
        if first < here:
            pieces.append((first, min(last, here - 1), old_facts))
        if last > here:
            pieces.append((max(first, here + 1), last, old_facts))
    return _joined(sorted(pieces, key=lambda piece: piece[0]))


def _joined(pieces: Iterable[tuple[int, int, Facts]]) -> list[tuple[int, int, Facts]]:
    joined: list[tuple[int, int, Facts]] = []
    for first, last, piece_facts in pieces:
        start = first
        if joined and joined[-1][1:] == (first - 1, piece_facts):
            start, _, _ = joined.pop()
        joined.append((start, last, piece_facts))
    return joined
