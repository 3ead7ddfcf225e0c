"""What each release offers: commands, flags, methods, fields, features, tools and files.

Each item is stored once, as spans over the releases whose surface has been recorded.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

import msgspec

from matrix.results.model import Line, Record
from matrix.versions import Version

KINDS = ("command", "flag", "method", "notification", "field", "feature", "tool", "file")

ItemName = Annotated[str, msgspec.Meta(pattern=f"^({'|'.join(KINDS)}):", max_length=300)]


class Facts(Record, frozen=True, kw_only=True):
    """`hidden` and `rejected` are for what `--help` does not list, and was tried."""

    hidden: bool = False
    rejected: bool = False
    required: bool = False
    experimental: bool = False
    values: tuple[str, ...] = ()
    stage: str | None = None
    default: bool | None = None

    @property
    def usable(self) -> bool:
        return not self.rejected and self.stage != "removed"

    def __str__(self) -> str:
        marks = [name for name in ("hidden", "required", "experimental") if getattr(self, name)]
        marks += [self.stage] if self.stage else []
        marks += [] if self.default is None else [f"{'on' if self.default else 'off'} by default"]
        marks += [f"values: {', '.join(self.values)}"] if self.values else []
        return "; ".join(marks)


ABSENT = Facts(rejected=True)


class Surface(Record, frozen=True, kw_only=True):
    """One release. `unknown` lists the kinds, or single items, that could not be read."""

    items: dict[ItemName, Facts] = {}
    unknown: tuple[Line, ...] = ()


class Recorded(Record, frozen=True, kw_only=True):
    basis: Line
    unknown: tuple[Line, ...] = ()
    failed_attempts: int = 0


class Span(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    first: str
    last: str
    facts: Facts


class SurfaceFile(Record, frozen=True, kw_only=True):
    schema: Literal[1]
    releases: dict[str, Recorded]
    items: dict[ItemName, list[Span]]


def kind_of(item: str) -> str:
    return item.partition(":")[0]


def parent_of(item: str) -> list[str]:
    """The items that this one is part of, nearest first. A field's is a method or a notification."""
    kind, _, name = item.partition(":")
    owner, _, last = name.rpartition(" ")
    if kind in ("command", "flag"):
        return [f"command:{owner}"] if owner else []
    if kind == "field":
        outer = [f"field:{owner} {last.rpartition('.')[0]}"] if "." in last else []
        return [*outer, f"method:{owner}", f"notification:{owner}"]
    return []


def _reply_of(item: str) -> tuple[str, ...]:
    """For a field of a reply: its method, and the reply as a whole."""
    owner, _, path = item.removeprefix("field:").partition(" ")
    is_reply = item.startswith("field:") and path.partition(".")[0] == "result"
    return (f"method:{owner}", f"field:{owner} result") if is_reply else ()


@dataclass
class Surfaces:
    recorded: dict[Version, Recorded] = field(default_factory=dict)
    items: dict[str, list[Span]] = field(default_factory=dict)

    @staticmethod
    def of(stored: SurfaceFile | None) -> "Surfaces":
        """Raises ValueError if a span names a release that was not recorded."""
        if not stored:
            return Surfaces()
        ends = {end for spans in stored.items.values() for span in spans for end in (span.first, span.last)}
        if stray := ends - set(stored.releases):
            raise ValueError(f"a span ends at {min(stray)!r}, which is not among its releases")
        return Surfaces(dict(sorted((Version.parse(name), one) for name, one in stored.releases.items())), stored.items)

    def encode(self) -> bytes:
        """One line for each release and each item, so that diffs stay readable."""

        def lines(pairs: dict[str, Recorded] | dict[str, list[Span]]) -> bytes:
            return b",\n".join(b"  %b: %b" % (msgspec.json.encode(k), msgspec.json.encode(v)) for k, v in pairs.items())

        releases = lines({version.name: one for version, one in self.recorded.items()})
        items = lines(dict(sorted(self.items.items())))
        return b'{\n "schema": 1,\n "releases": {\n%b\n },\n "items": {\n%b\n }\n}\n' % (releases, items)

    def facts(self, item: str, version: Version) -> Facts | None:
        """ABSENT if the release lacks the item, and None if that is not known."""
        if version not in self.recorded:
            return None
        if found := self._stored(item, version):
            return found
        unknown = self.recorded[version].unknown
        if kind_of(item) in unknown or item in unknown or self._needs_trying(item, version):
            return None
        # The schema does not link every method to its reply, and then says nothing of the reply's fields.
        if (reply := _reply_of(item)) and self._stored(reply[0], version) and not self._stored(reply[1], version):
            return None
        return ABSENT

    def at(self, version: Version) -> Surface:
        items = {item: facts for item in self.items if (facts := self._stored(item, version))}
        return Surface(items=items, unknown=self.recorded[version].unknown)

    def between(self, one: Version, other: Version) -> set[str]:
        """The items that may differ between two releases: those with a span that starts or ends there."""
        line = list(self.recorded)
        low, high = sorted(bisect.bisect_left(line, version) for version in (one, other))
        starts, ends = self._edges
        return {item for index in range(low, high) for item in (*ends[line[index].name], *starts[line[index + 1].name])}

    def timelines(self, line: Sequence[Version]) -> dict[str, list[tuple[int, Facts | None]]]:
        """For each item, the positions in `line` at which its facts change. `line` has every recorded release."""
        position = {version.name: index for index, version in enumerate(line)}
        unknown = [self.recorded[version].unknown if version in self.recorded else None for version in line]
        common = {index for index in range(len(line)) if index == 0 or unknown[index] != unknown[index - 1]}
        timelines = {}
        for item in sorted(self.items, key=lambda item: (KINDS.index(kind_of(item)), item)):
            spans = [span for name in (item, *parent_of(item), *_reply_of(item)) for span in self.items.get(name, ())]
            edges = common.union(*((position[span.first], position[span.last] + 1) for span in spans)) - {len(line)}
            samples = ((index, self.facts(item, line[index])) for index in sorted(edges))
            timelines[item] = [next(same) for _, same in itertools.groupby(samples, lambda sample: sample[1])]
        return timelines

    @cached_property
    def _edges(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        starts, ends = defaultdict(list), defaultdict(list)
        for item, spans in self.items.items():
            for span in spans:
                starts[span.first].append(item)
                ends[span.last].append(item)
        return starts, ends

    def spellings(self) -> list[str]:
        """Every command and flag ever seen. One that a release does not list is worth trying on it."""
        return [item for item in self.items if item.startswith(("command:", "flag:"))]

    def untried(self) -> set[Version]:
        """Releases on which a command or flag has left the help, and has not been tried yet."""
        line = list(self.recorded)
        position = {version.name: index for index, version in enumerate(line)}
        found = set()
        for item in self.spellings():
            spans = self.items[item]
            covered = {index for span in spans for index in range(position[span.first], position[span.last] + 1)}
            for index in set(range(min(covered), len(line))) - covered:
                unknown = self.recorded[line[index]].unknown
                if kind_of(item) not in unknown and item not in unknown and self._needs_trying(item, line[index]):
                    found.add(line[index])
        return found

    def record(self, version: Version, recorded: Recorded, surface: Surface) -> None:
        vars(self).pop("_edges", None)
        self.recorded = dict(sorted((self.recorded | {version: recorded}).items()))
        line = [one.name for one in self.recorded]
        position = {name: index for index, name in enumerate(line)}
        here = position[version.name]
        for item in self.items.keys() | surface.items.keys():
            pieces = [(here, here, surface.items[item])] if item in surface.items else []
            for span in self.items.pop(item, ()):
                first, last = position[span.first], position[span.last]
                pieces += [(first, min(last, here - 1), span.facts)] if first < here else []
                pieces += [(max(first, here + 1), last, span.facts)] if last > here else []
            spans: list[Span] = []
            for first, last, facts in sorted(pieces, key=lambda piece: piece[0]):
                joins = spans and spans[-1].facts == facts and position[spans[-1].last] == first - 1
                spans.append(Span(spans.pop().first if joins else line[first], line[last], facts))
            if spans:
                self.items[item] = spans

    def _stored(self, item: str, version: Version) -> Facts | None:
        spans = self.items.get(item, [])
        index = bisect.bisect(spans, version, key=lambda span: Version.parse(span.first)) - 1
        return spans[index].facts if index >= 0 and version <= Version.parse(spans[index].last) else None

    def _needs_trying(self, item: str, version: Version) -> bool:
        """Whether an older release had this command or flag, and its command is still there."""
        if kind_of(item) not in ("command", "flag"):
            return False
        spans = self.items.get(item, [])
        if not any(span.facts.usable and Version.parse(span.first) < version for span in spans):
            return False
        return all((facts := self.facts(parent, version)) is None or facts.usable for parent in parent_of(item))
