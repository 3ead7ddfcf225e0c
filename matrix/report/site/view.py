"""The results, arranged once for every page, feed and data file that shows them."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from matrix.analysis.changes.phrases import without_our_values
from matrix.analysis.diff import diff
from matrix.analysis.exercise import Exercised, exercised
from matrix.analysis.history import Change, History, Stoppage, histories, stoppages, worded
from matrix.report.site.permissions import Permissions
from matrix.report.site.releases import Releases, release_notes
from matrix.report.site.support import Support, SupportTable
from matrix.results.matrix import NOT_RUN, UNAVAILABLE, Matrix
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.results.timeline import Timelines
from matrix.versions import Version

T = TypeVar("T")

MOST_DETAILED_CELLS = 60_000

# How each state reads: its symbol, and what it means.
STATES = {
    "pass": ("✓", "The release behaves as the probe describes."),
    "fail": ("✗", "The release misbehaves, and the probe's controls show that the scenario happened."),
    "changed": ("◆", "The probe fails because of a deliberate change, or one that arguably is."),
    "not shipped": ("○", "The probe describes a proposal that this release does not implement."),
    "unsupported": (
        "∅",
        "The release showed that it lacks the feature: a usage error, an unknown method, no entry in its help.",
    ),
    "not measured": ("?", "The harness lacks a way to try this on the release, which may be affected."),
    "flaky": ("~", "Two runs disagreed, so there is no verdict."),
    "error": (
        "!",
        "No verdict: a control failed, a deadline passed or the harness broke. This says nothing against Codex.",
    ),
    NOT_RUN: ("·", "Nobody has measured this yet."),
    UNAVAILABLE: ("×", "The release has no Linux build to run."),  # noqa: RUF001
}


@dataclass(frozen=True)
class CellLabel:
    """A cell as it reads on a page."""

    word: str
    stale: bool = False

    @property
    def symbol(self) -> str:
        return STATES[self.word][0]

    @property
    def css(self) -> str:
        return self.word.replace(" ", "-") + (" stale" if self.stale else "")

    def __str__(self) -> str:
        return self.word + (" (stale)" if self.stale else "")


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    return [list(group) for _, group in itertools.groupby(items, key)]


@dataclass(frozen=True)
class View:
    """The results, with what the pages derive from them worked out once. A narrowed view has a `wider` one."""

    matrix: Matrix
    surfaces: Surfaces
    base_url: str
    source_url: str = ""
    wider: "View | None" = None

    @cached_property
    def narrowed(self) -> "View":
        """Without the overtaken alphas, of which the public registry has several for each stable release."""
        if self.wider:
            return self
        alphas = self.matrix.overtaken
        return View(self.matrix.without(alphas), self.surfaces.without(alphas), self.base_url, self.source_url, self)

    @property
    def whole(self) -> "View":
        return self.wider or self

    @cached_property
    def detailed(self) -> set[Version]:
        """The releases whose page and `api/v1/` files repeat each cell's evidence. `api/v2/` has that of all."""
        matrix = self.whole.matrix
        by_interest = sorted(matrix.releases, key=lambda at: (at not in matrix.overtaken, at), reverse=True)
        return set(by_interest[: MOST_DETAILED_CELLS // max(len(matrix.probes), 1)])

    @cached_property
    def histories(self) -> dict[str, History]:
        return self.wider.histories if self.wider else histories(self.matrix)

    @cached_property
    def everything(self) -> list[Version]:
        return sorted({*self.matrix.dates, *self.surfaces.readings})

    @cached_property
    def newest(self) -> Version | None:
        return self.matrix.newest

    @cached_property
    def stoppages(self) -> dict[Version, Stoppage]:
        return stoppages(self.matrix, self.surfaces)

    @cached_property
    def newest_that_starts(self) -> Version | None:
        newest = self.newest
        return (self.previous[newest] or newest) if newest and self.matrix.start_failure(newest) else newest

    @cached_property
    def line(self) -> list[Version]:
        """The releases that the matrix and strips show: stable ones with a build, and alphas of what is to come."""
        return [at for at in self.matrix.dates if not self.matrix.unavailable(at) and at not in self.matrix.overtaken]

    @cached_property
    def areas(self) -> dict[str, list[ProbeInfo]]:
        ordered = sorted(self.matrix.probes.values(), key=lambda probe: probe.area)
        return {probes[0].area: probes for probes in grouped(ordered, lambda probe: probe.area)}

    @cached_property
    def labels(self) -> dict[str, dict[Version, CellLabel]]:
        if self.wider:
            return self.wider.labels
        shared = {(word, stale): CellLabel(word, stale) for word in STATES for stale in (False, True)}
        return {
            name: {
                version: shared[
                    worded(self.matrix.state(version, name), probe.kind), self.matrix.is_stale(version, name)
                ]
                for version in self.everything
            }
            for name, probe in self.matrix.probes.items()
        }

    @cached_property
    def counts(self) -> Counter[str]:
        """The matrix's cells by the word that they read as, stale or not."""
        return Counter(labels[version].word for labels in self.labels.values() for version in self.line)

    @cached_property
    def timelines(self) -> Timelines:
        return Timelines(self.surfaces, self.everything)

    @cached_property
    def support(self) -> SupportTable:
        return SupportTable(self.matrix, self.timelines)

    @cached_property
    def support_by_name(self) -> dict[str, list[Support]]:
        return {name: self.support.of(name) for name in self.support.names()}

    @cached_property
    def listed_needs(self) -> dict[str, list[Support]]:
        """Those that people could have. The others have a value in their name that a scenario made up."""
        return {name: parts for name, parts in self.support_by_name.items() if without_our_values(name) == name}

    @cached_property
    def releases(self) -> Releases:
        if self.wider:
            notes = {at: own for at, own in self.wider.releases.notes.items() if at in self.matrix.dates}
        else:
            notes = release_notes(self.matrix, self.surfaces, self.previous)
        return Releases(self.matrix, self.surfaces, notes)

    def fixed_since(self, version: Version) -> list[str]:
        """The probes that fail on it, and pass on the newest release that starts."""
        target = self.newest_that_starts
        return [entry.name for entry in diff(self.matrix, None, version, target).fixes] if target else []

    @cached_property
    def permissions(self) -> Permissions:
        return self.wider.permissions if self.wider else Permissions(self.surfaces, self.narrowed.line)

    def exercised(self, version: Version) -> list[Exercised]:
        return exercised(self.surfaces, version)

    def nearest_measured(self, version: Version) -> list[Version]:
        """The stable releases with verdicts on either side of one."""
        judged = [other for other in self.matrix.stable if self.matrix.has_verdicts(other)]
        return [other for other in judged if other < version][-1:] + [other for other in judged if other > version][:1]

    @cached_property
    def coming(self) -> Version | None:
        """The newest measured prerelease, if no stable release has overtaken it."""
        return next(
            (at for at in reversed(self.releases.notes) if self.newest and at > self.newest and not at.stable), None
        )

    @cached_property
    def previous(self) -> dict[Version, Version | None]:
        """The stable release with verdicts that comes before each release."""
        found: dict[Version, Version | None] = {}
        last = None
        for version in self.matrix.dates:
            found[version] = last
            if version.stable and self.matrix.has_verdicts(version):
                last = version
        return found

    def stretches_from(self, starts: Sequence[int]) -> list[list[Version]]:
        """The parts of `line` that lie between these positions in `everything`, and after the last."""
        edges = [self._shown_before[start] for start in (*starts, len(self.everything))]
        return [self.line[start:end] for start, end in itertools.pairwise(edges)]

    @cached_property
    def _shown_before(self) -> list[int]:
        line = set(self.line)
        return list(itertools.accumulate((version in line for version in self.everything), initial=0))

    def columns(self) -> list[list[Version]]:
        """Newest first, with neighbours folded where no probe tells them apart."""
        return grouped(reversed(self.line), lambda version: tuple(labels[version] for labels in self.labels.values()))

    def message(self, version: Version, probe_id: str) -> str:
        cell = self.matrix.cell(version, probe_id)
        return cell.message if cell else ""

    def tried(self, probe_id: str) -> list[str]:
        cells = (self.matrix.cell(version, probe_id) for version in self.line)
        return sorted({state for cell in cells if cell for state in cell.tried})

    def stretches(self, probe_id: str) -> list[list[Version]]:
        """Runs of releases with the same result and cause, oldest first."""
        return grouped(self.line, lambda version: (self.labels[probe_id][version], self.message(version, probe_id)))

    def news(self) -> list[tuple[ProbeInfo, Change]]:
        """Regressions and fixes, newest first."""
        changes = [
            (self.matrix.probes[name], change) for name, history in self.histories.items() for change in history.changes
        ]
        return sorted((pair for pair in changes if pair[1].is_news), key=lambda pair: pair[1].after, reverse=True)

    def failing(self, version: Version, kinds: Sequence[str]) -> list[ProbeInfo]:
        probes = (probe for probe in self.matrix.probes.values() if probe.kind in kinds)
        return [probe for probe in probes if self.matrix.verdict(version, probe.id) is Status.FAIL]

    def by_result(self, version: Version) -> dict[CellLabel, list[str]]:
        found: dict[CellLabel, list[str]] = {}
        for name, labels in self.labels.items():
            found.setdefault(labels[version], []).append(name)
        return dict(sorted(found.items(), key=lambda pair: list(STATES).index(pair[0].word)))

    def unjudged(self, version: Version) -> int:
        return sum(
            not probe.retired and not self.matrix.verdict(version, name) for name, probe in self.matrix.probes.items()
        )

    def workaround_works_on(self, probe_id: str) -> list[Version]:
        failing = self.histories[probe_id].versions(Status.FAIL)
        return [version for version in failing if self.matrix.workaround_passed(version, probe_id)]
