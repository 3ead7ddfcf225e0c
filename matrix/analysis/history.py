"""What a probe's verdicts say over time. Nothing here is stored: it all follows from the cells."""

import bisect
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from matrix.facts.front_ends import FrontEnd
from matrix.results.matrix import Matrix
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version
from matrix.versions.ranges import npm_range


class Turn(StrEnum):
    """What a change of verdict between two releases amounts to."""

    BROKE = "broke"
    BROKE_AGAIN = "broke again"
    FIXED = "fixed"
    BROKEN_SINCE_INTRODUCED = "broken since introduced"
    INTRODUCED = "introduced"
    REMOVED = "removed"

    @staticmethod
    def between(before: Status, after: Status) -> "Turn":
        if after is Status.UNSUPPORTED:
            return Turn.REMOVED
        if before is Status.UNSUPPORTED:
            return Turn.INTRODUCED if after is Status.PASS else Turn.BROKEN_SINCE_INTRODUCED
        return Turn.FIXED if after is Status.PASS else Turn.BROKE

    def worded(self, kind: str) -> str:
        """A deliberate change is not called a bug."""
        return _WORDING.get(kind, {}).get(self, self.value)


_WORDING = {
    "change": {
        Turn.BROKE: "changed",
        Turn.BROKE_AGAIN: "changed again",
        Turn.FIXED: "changed back",
        Turn.BROKEN_SINCE_INTRODUCED: "like this since introduced",
    },
    "proposal": {
        Turn.BROKE: "withdrawn",
        Turn.BROKE_AGAIN: "withdrawn again",
        Turn.FIXED: "shipped",
        Turn.BROKEN_SINCE_INTRODUCED: "applicable, and not shipped",
        Turn.REMOVED: "not applicable",
    },
}


def worded(state: str, kind: str) -> str:
    """How a state reads to people. JSON always has the plain status."""
    return {"change": "changed", "proposal": "not shipped"}.get(kind, state) if state == Status.FAIL else state


def predates_tags(version: Version) -> bool:
    """The releases numbered by date, as 0.1.2505291658, have no `rust-v` tag of that name."""
    return version.core[:2] == (0, 1) and version.core[2] > 1_000_000


def compare_url(older: Version, newer: Version) -> str:
    if predates_tags(older):
        return "https://github.com/openai/codex/tags"
    return f"https://github.com/openai/codex/compare/rust-v{older}...rust-v{newer}"


@dataclass(frozen=True)
class VerdictRange:
    """Releases with one verdict. Releases between them that have none are not in `versions`."""

    status: Status
    versions: list[Version]


@dataclass(frozen=True)
class Change:
    """A change of verdict. `exact` is false if a release without a verdict lies, or could lie, between its sides."""

    turn: Turn
    before: Version
    after: Version
    exact: bool

    @property
    def is_news(self) -> bool:
        """A regression or a fix, as against a feature that came or went."""
        return self.turn in (Turn.BROKE, Turn.BROKE_AGAIN, Turn.FIXED)

    @property
    def when(self) -> str:
        return f"in {self.after}" if self.exact else f"between {self.before} and {self.after}"


@dataclass(frozen=True)
class History:
    """One probe's verdicts along `line`, the stable releases."""

    line: Sequence[Version]
    spans: list[VerdictRange]
    changes: list[Change]

    @staticmethod
    def of(
        line: Sequence[Version], verdicts: Mapping[Version, Status | None], former_code: Callable[[Version], object]
    ) -> "History":
        judged = [(version, status) for version in line if (status := verdicts.get(version))]
        spans = [
            VerdictRange(status, [version for version, _ in group])
            for status, group in itertools.groupby(judged, lambda pair: pair[1])
        ]
        changes = []
        for index, (older, newer) in enumerate(itertools.pairwise(spans)):
            turn = Turn.between(older.status, newer.status)
            if turn is Turn.BROKE and any(span.status is Status.FAIL for span in spans[:index]):
                turn = Turn.BROKE_AGAIN
            before, after = older.versions[-1], newer.versions[0]
            if former_code(before) == former_code(after):  # otherwise the probe may have changed, and not Codex
                changes.append(Change(turn, before, after, adjacent(line, before, after)))
        return History(line, spans, changes)

    def versions(self, status: Status) -> list[Version]:
        return [version for span in self.spans if span.status is status for version in span.versions]

    def range(self, status: Status) -> str:
        return npm_range(self.line, set(self.versions(status)))


@dataclass(frozen=True)
class Stoppage:
    """A release on which some `front_ends` do not start or, with none named, nothing does."""

    version: Version
    front_ends: tuple[FrontEnd, ...]
    why: str

    @property
    def predicate(self) -> str:
        """What to say after the release's name."""
        if not self.front_ends:
            return "does not start"
        return f"cannot start {' or '.join(front_end.title_in_prose for front_end in self.front_ends)}"

    @property
    def headline(self) -> str:
        return f"Codex {self.version} {self.predicate}"


def adjacent(line: Sequence[Version], before: Version, after: Version) -> bool:
    """Mirrors list only some releases, so a skipped number is a gap too."""
    return bisect.bisect_left(line, after) - bisect.bisect_left(line, before) == 1 and after.follows(before)


def history_of(matrix: Matrix, probe_id: str) -> History:
    verdicts = {version: matrix.verdict(version, probe_id) for version in matrix.stable}
    return History.of(matrix.stable, verdicts, lambda version: matrix.former_code(version, probe_id))


def histories(matrix: Matrix) -> dict[str, History]:
    return {name: history_of(matrix, name) for name in matrix.probes}


def not_starting(matrix: Matrix, surfaces: Surfaces, version: Version) -> Stoppage | None:
    if why := matrix.start_failure(version):
        return Stoppage(version, (), why)
    stopped = surfaces.stopped_front_ends(version)
    return Stoppage(version, tuple(stopped), "; ".join(stopped.values())) if stopped else None


def stoppages(matrix: Matrix, surfaces: Surfaces) -> dict[Version, Stoppage]:
    """Newest first."""
    newest_first = sorted(matrix.releases, reverse=True)
    return {version: found for version in newest_first if (found := not_starting(matrix, surfaces, version))}


def new_changes(earlier: Matrix, now: Matrix) -> list[tuple[ProbeInfo, Change]]:
    """The changes of verdict that `now` shows and `earlier` did not, newest first."""
    known = {
        (name, change.before, change.after)
        for name, history in histories(earlier).items()
        for change in history.changes
    }
    fresh = [
        (now.probes[name], change)
        for name, history in histories(now).items()
        for change in history.changes
        if (name, change.before, change.after) not in known
    ]
    return sorted(fresh, key=lambda pair: pair[1].after, reverse=True)
