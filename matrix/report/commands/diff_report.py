"""The answer of `diff`, in each format."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.phrases import listed
from matrix.analysis.comparison import Comparison
from matrix.analysis.diff import Diff
from matrix.analysis.exercise import in_a_sentence
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import DiffAnswer, problems
from matrix.report.formats.markdown import MOST_ENTRIES, prose
from matrix.report.formats.terminal import say
from matrix.text import counted, one_line

_STYLES = {Level.BREAKING: "bold red", Level.RISKY: "bold yellow", Level.INFO: "bold"}
_LONGEST_ENTRY = 1_000_000


@dataclass(frozen=True)
class DiffReport:
    """A comparison, as people and programs read it."""

    comparison: Comparison

    @property
    def compared(self) -> Diff:
        return self.comparison.compared

    def show(self, *, everything: bool) -> None:
        say(f"From Codex {self.compared.old} to {self.compared.new}", "bold")
        for stopped in self._stopped():
            terminal.wrapped(Text(stopped, "bold red"))
        for title, style, changes in self._sections(everything=everything):
            say(f"\n{title} ({len(changes)})", style)
            for change in changes:
                self._show(change, whole=everything, with_level=change.is_headline)
        say()
        if not self._of(Level.BREAKING) and not self._of(Level.RISKY):
            terminal.wrapped(Text(self._all_clear()))
        if (rest := self._minor()) and not everything:
            say(f"--all also lists {counted(len(rest), 'other change')}. --explain NAME shows the evidence for one.")
        for caveat in self._caveats():
            terminal.wrapped(Text(caveat))

    def markdown(self, age: str) -> str:
        blocks = [f"### {title}\n\n{self._bullets(own)}" for title, _, own in self._sections(everything=False)]
        if not self._of(Level.BREAKING) and not self._of(Level.RISKY):
            blocks.insert(0, self._all_clear())
        if rest := self._minor():
            title = counted(len(rest), "other change")
            blocks.append(f"<details><summary>{title}</summary>\n\n{self._bullets(rest)}\n\n</details>")
        heading = f"## From Codex {self.compared.old} to {self.compared.new}"
        return markdown.document(
            heading, *(f"**{prose(line)}**" for line in self._stopped()), *blocks, *map(prose, self._caveats()), age
        )

    def json(self, measured: str | None) -> DiffAnswer:
        compared = self.compared
        return DiffAnswer(
            schema=1,
            old=compared.old.name,
            new=compared.new.name,
            breaks=compared.breaks,
            fixes=compared.fixes,
            other_verdicts=compared.other_verdicts,
            not_compared=compared.not_compared,
            unknown=compared.unknown,
            start_failures=problems(compared.start_failures),
            changes=self.comparison.changes,
            unrecorded=self.comparison.unrecorded,
            coverage=self.comparison.coverage,
            exercised=list(self.comparison.exercised),
            measured=measured,
        )

    def _of(self, level: Level) -> list[GradedChange]:
        return [change for change in self.comparison.changes if change.level is level]

    def _minor(self) -> list[GradedChange]:
        return [change for change in self._of(Level.INFO) if not change.is_fix]

    def _sections(self, *, everything: bool) -> list[tuple[str, str, list[GradedChange]]]:
        """Each with its title and its style."""
        changes = self.comparison.changes
        headlines = [change for change in changes if change.is_headline]
        also = "Also " if headlines else ""
        sections = [
            ("Headlines", "bold", headlines),
            ("Fixed", "bold green", [change for change in changes if change.is_fix]),
            *(
                (f"{also}{level}".capitalize(), _STYLES[level], [one for one in self._of(level) if not one.is_headline])
                for level in (Level.BREAKING, Level.RISKY)
            ),
            ("Other changes", "bold", self._minor() if everything else []),
        ]
        return [section for section in sections if section[2]]

    def _show(self, change: GradedChange, *, whole: bool, with_level: bool) -> None:
        text = one_line(change.summary if whole else change.brief, _LONGEST_ENTRY)
        lead = Text(f"{change.level.capitalize()}: " if with_level else "", _STYLES[change.level])
        terminal.wrapped(Text.assemble(lead, text), indent=2, bullet="- ")
        if change.remedy:
            terminal.wrapped(Text(one_line(change.remedy, _LONGEST_ENTRY), "green"), indent=4)
        terminal.wrapped(Text(one_line(self._about(change), _LONGEST_ENTRY), "dim"), indent=4)

    def _about(self, change: GradedChange) -> str:
        """Who is hit, since when, and the probe that saw it."""
        parts = [f"For: {', '.join(change.audiences)}"]
        if change.release and change.release != self.compared.new.name:
            parts.append(f"since {change.release}")
        return " · ".join([*parts, f"`{change.name}`"] if change.name.startswith("probe:") else parts)

    def _bullets(self, changes: Sequence[GradedChange]) -> str:
        lines = []
        for change in changes[:MOST_ENTRIES]:
            level = f"**{change.level.capitalize()}:** " if change.is_headline else ""
            text = " ".join(filter(None, (change.brief, change.remedy)))
            lines.append(f"- {level}{prose(text)} ({prose(self._about(change))})")
        if len(changes) > MOST_ENTRIES:
            lines.append(f"- and {len(changes) - MOST_ENTRIES} more, which `--json` lists")
        return "\n".join(lines)

    def _stopped(self) -> list[str]:
        return [f"{subject} does not start." for subject in self.comparison.stopped]

    def _all_clear(self) -> str:
        """Said only beside what was compared, since silence about the rest is no finding."""
        coverage = self.comparison.coverage
        counts = {"probe": coverage.probes, "list": coverage.kinds, "recorded scenario": coverage.scenarios}
        looked_at = [counted(count, noun) for noun, count in counts.items() if count]
        if not looked_at:
            return "Nothing could be compared."
        within = f"in what was compared ({', '.join(looked_at)})"
        if self.comparison.left_out:
            left_out = counted(self.comparison.left_out, "change")
            return f"Nothing breaking or risky {within} matches the filter, which left out {left_out}."
        finding = "Nothing breaking or risky was found" if self.comparison.changes else "No difference was measured"
        return f"{finding} {within}."

    def _caveats(self) -> list[str]:
        if self.compared.start_failures:
            return []
        caveats = [f"Neither side meets {listed(self.comparison.never_met)}."] if self.comparison.never_met else []
        missing = self.comparison.coverage.missing
        probes = [name.removeprefix("probe:") for name in missing if name.startswith("probe:")]
        scenarios = [name.removeprefix("@") for name in missing if name.startswith("@")]
        others = [name for name in missing if not name.startswith(("probe:", "@"))]
        if probes:
            count = counted(len(probes), "probe")
            caveats.append(f"Not compared: {count} with no verdict, or a stale one, on one side: {listed(probes, 5)}.")
        if others:
            caveats.append(f"Unknown on one side, so not compared: {listed(others, 20)}.")
        if scenarios:
            caveats.append(f"Not recorded on both sides: {', '.join(scenarios)}. --measure records what it can.")
        if unwalked := [name for name in self.comparison.unwalked if name not in scenarios]:
            caveats.append(f"Recorded on neither side, so not compared: {', '.join(unwalked)}. --measure records them.")
        if counts := self.comparison.exercised:
            caveats.append(f"Seen at work on {self.compared.new}: {in_a_sentence(counts)}.")
        return caveats
