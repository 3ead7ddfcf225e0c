"""Two releases compared for one reader: the changes that concern them, and what could not be looked at."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.graded import graded_changes, is_about_starting, touches, with_headlines, with_lost_needs
from matrix.analysis.changes.grading import Level
from matrix.analysis.coverage import Coverage
from matrix.analysis.diff import Diff, diff
from matrix.analysis.exercise import Exercised, exercised
from matrix.analysis.needs import Needs
from matrix.facts.audiences import Audience
from matrix.facts.front_ends import FrontEnd
from matrix.facts.names import front_end_of
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.versions import Version


@dataclass(frozen=True)
class Comparison:
    """`unrecorded` names the scenarios that are known on one side or neither.

    `left_out` counts the changes that a filter took away, and `never_met` names the needs that neither side meets.
    `exercised` is about the newer side. `unwalked` are the scenarios that have been tried on neither.
    """

    compared: Diff
    changes: list[GradedChange]
    unrecorded: list[str]
    coverage: Coverage
    left_out: int = 0
    never_met: tuple[str, ...] = ()
    exercised: Sequence[Exercised] = ()
    unwalked: Sequence[str] = ()

    @staticmethod
    def of(
        matrix: Matrix,
        surfaces: Surfaces,
        old: Version,
        new: Version,
        audiences: Collection[Audience] = (),
        skipped: Collection[str] = (),
    ) -> "Comparison":
        """`skipped` are the kinds and scenarios that do not apply to these two."""
        compared = diff(matrix, surfaces, old, new)
        compared = dataclasses.replace(compared, unknown=[name for name in compared.unknown if name not in skipped])
        everything = graded_changes(matrix, surfaces, compared)
        changes = with_headlines([change for change in everything if not audiences or _concerns(change, audiences)])
        scenarios = surfaces.scenarios_not_comparable(old, new)
        return Comparison(
            compared,
            changes,
            unrecorded=[name for name in scenarios if f"@{name}" not in skipped],
            coverage=Coverage.of(matrix, surfaces, compared, audiences, skipped),
            left_out=len(everything) - len(changes),
            exercised=exercised(surfaces, new),
            unwalked=[
                name for name in scenarios if f"@{name}" not in surfaces.kinds_read(old) | surfaces.kinds_read(new)
            ],
        )

    def for_needs(self, needs: Needs) -> "Comparison":
        """Only what touches these needs. What is missing is then whichever of them is unknown on a side."""
        old, new = self.compared.old, self.compared.new
        at_stake = needs.open_to_change(old, new)
        used = {front_end.item for front_end in map(front_end_of, needs.names) if front_end}
        touching = [change for change in self.changes if touches(change, at_stake) or change.name in used]
        return dataclasses.replace(
            self,
            changes=with_headlines(with_lost_needs(touching, needs.lost(old, new), needs.matrix)),
            coverage=dataclasses.replace(self.coverage, missing=needs.unmeasured(old, new)),
            left_out=self.left_out + len(self.changes) - len(touching),
            never_met=tuple(needs.never_met(old, new)),
        )

    @property
    def stopped(self) -> list[str]:
        """What no longer starts, each as the subject of a sentence."""
        names = {change.name for change in self.changes if is_about_starting(change) and change.level is Level.BREAKING}
        releases = [f"Codex {version}" for version in self.compared.start_failures]
        return [*releases, *(front_end.subject for front_end in FrontEnd if front_end.item in names)]

    def passes(self, gate: Level) -> bool:
        """Whether everything that was asked about was compared, and nothing is as grave as `gate`."""
        return not self.coverage.missing and all(change.level.rank > gate.rank for change in self.changes)


def _concerns(change: GradedChange, audiences: Collection[Audience]) -> bool:
    return not {*change.audiences}.isdisjoint(audiences)
