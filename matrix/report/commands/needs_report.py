"""The answer of `check`, in each format."""

from collections.abc import Sequence
from dataclasses import dataclass

from matrix.analysis.judge import Reason
from matrix.analysis.needs import Excluded, Needs
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import CheckAnswer, ConflictingNeed, ExcludedRange, GatedRelease
from matrix.text import counted
from matrix.versions import Version
from matrix.versions.ranges import skips_numbers, span

_RANGES_SHOWN = 4
_REASONS_SHOWN = 2


@dataclass(frozen=True)
class Assessment:
    """The answer of `check`. `gate` has the obstacles of each release that was asked about."""

    needs: Needs
    passing: list[Version]
    excluded: list[Excluded]
    conflict: dict[str, str]
    gate: dict[Version, list[Reason]]

    @staticmethod
    def of(needs: Needs, gated: Sequence[Version]) -> "Assessment":
        passing = needs.passing()
        conflict = {} if passing else {need: needs.range(versions) for need, versions in needs.conflict().items()}
        gate = {version: needs.obstacles(version) for version in gated}
        return Assessment(needs, passing, needs.excluded(), conflict, gate)

    @property
    def ok(self) -> bool:
        return not any(self.gate.values()) if self.gate else bool(self.passing)

    @property
    def range(self) -> str:
        return self.needs.range(self.passing)

    @property
    def caveat(self) -> str:
        if skips_numbers(self.needs.matrix.stable, set(self.passing)):
            return "The range also spans version numbers that the registry did not list; those were not measured."
        return ""

    def json(self) -> CheckAnswer:
        return CheckAnswer(
            ok=self.ok,
            needs=self.needs.names,
            passing=[version.name for version in self.passing],
            range=self.range or None,
            newest=self.passing[-1].name if self.passing else None,
            excluded=[ExcludedRange(run.versions[0].name, run.versions[-1].name, run.reasons) for run in self.excluded],
            conflict=[ConflictingNeed(need, met or None) for need, met in self.conflict.items()],
            gate=[GatedRelease(version.name, not reasons, reasons) for version, reasons in self.gate.items()],
            measured=self.needs.matrix.measured,
        )

    def show(self, *, everything: bool) -> None:
        for version, reasons in self.gate.items():
            verb, style = ("does not meet", "bold red") if reasons else ("meets", "bold green")
            terminal.say(f"Codex {version} {verb} these needs", style)
            terminal.table(["", ""], ([reason.need, reason.why] for reason in reasons))
            terminal.say()
        if not self.passing:
            terminal.say("No measured release meets all of these together:", "bold red")
            terminal.table(["need", "met by"], ([need, met or "no release"] for need, met in self.conflict.items()))
            return
        terminal.say(f"Newest that meets {counted(len(self.needs.names), 'need')}: {self.passing[-1]}", "bold")
        terminal.say(f"All that do: {self.range}\n{self.caveat}".strip())
        if self.excluded and not self.gate:
            shown = self._exclusions() if everything else self._exclusions(_RANGES_SHOWN, _REASONS_SHOWN)
            terminal.say()
            terminal.table(["excluded", "need", "why"], shown)
            if shown != self._exclusions():
                terminal.say("--all lists every excluded range, with every reason.")

    def markdown(self, age: str) -> str:
        blocks = [
            f"## Codex {version} does not meet these needs\n\n"
            + _table(["need", "why"], [[reason.need, reason.why] for reason in reasons])
            if reasons
            else f"## Codex {version} meets these needs"
            for version, reasons in self.gate.items()
        ]
        if self.passing:
            blocks.append(
                f"Releases that meet every need: {markdown.code(self.range)}. The newest is {self.passing[-1]}."
            )
        else:
            blocks.append("No measured release meets all of these together:")
            blocks.append(
                _table(["need", "met by"], [[need, met or "no release"] for need, met in self.conflict.items()])
            )
        if self.passing and self.excluded and not self.gate:
            blocks.append(_table(["excluded", "need", "why"], self._exclusions()))
        return markdown.document(*blocks, self.caveat, age)

    def _exclusions(self, ranges: int | None = None, reasons: int | None = None) -> list[list[str]]:
        """Newest first, and at most so many ranges, with so many reasons each."""
        rows = []
        for run in self.excluded[::-1][:ranges]:
            shown = run.reasons[:reasons]
            rows += [["" if index else span(run.versions), why.need, why.why] for index, why in enumerate(shown)]
            if len(shown) < len(run.reasons):
                rows.append(["", f"and {len(run.reasons) - len(shown)} more", ""])
        return rows


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return markdown.table(headers, ([markdown.code(cell) for cell in row] for row in rows))
