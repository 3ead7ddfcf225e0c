"""The answer of `diff`, in each format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from matrix.analysis.changes.graded import GradedChange
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.wording import listed
from matrix.analysis.comparison import Comparison
from matrix.analysis.diff import Diff
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import DiffAnswer, problems
from matrix.report.formats.markdown import MOST_ENTRIES, code
from matrix.report.formats.terminal import say
from matrix.text import counted, one_line

_STYLES = {Level.BREAKING: "bold red", Level.RISKY: "bold yellow", Level.INFO: "bold"}
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|&~#@!$]|(?<=\w):(?=//)|(?<=www)\.")


@dataclass(frozen=True)
class DiffReport:
    """A comparison, as people and programs read it."""

    comparison: Comparison

    @property
    def compared(self) -> Diff:
        return self.comparison.compared

    def show(self, *, everything: bool) -> None:
        say(f"From Codex {self.compared.old} to {self.compared.new}", "bold")
        for headline in self._headlines():
            terminal.wrapped(Text(headline, "bold red"))
        for level in Level:
            own = self._of(level)
            if own and (everything or level is not Level.INFO):
                say(f"\n{level.capitalize()} ({len(own)})", _STYLES[level])
                _show_by_audience(own)
        say()
        if not self._of(Level.BREAKING) and not self._of(Level.RISKY):
            terminal.wrapped(Text(self._all_clear()))
        if (rest := self._of(Level.INFO)) and not everything:
            say(f"--all also lists {counted(len(rest), 'other change')}{self._fixes()}.")
        for caveat in self._caveats():
            terminal.wrapped(Text(caveat))

    def markdown(self, age: str) -> str:
        blocks = [
            f"### {level.capitalize()}\n\n{_bullets(own)}"
            for level in Level
            if (own := self._of(level)) and level is not Level.INFO
        ]
        if not blocks:
            blocks.append(self._all_clear())
        if rest := self._of(Level.INFO):
            title = f"{counted(len(rest), 'other change')}{self._fixes()}"
            blocks.append(f"<details><summary>{title}</summary>\n\n{_bullets(rest)}\n\n</details>")
        heading = f"## From Codex {self.compared.old} to {self.compared.new}"
        return markdown.document(
            heading, *(f"**{_prose(line)}**" for line in self._headlines()), *blocks, *map(_prose, self._caveats()), age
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
            measured=measured,
        )

    def _of(self, level: Level) -> list[GradedChange]:
        return [change for change in self.comparison.changes if change.level is level]

    def _headlines(self) -> list[str]:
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

    def _fixes(self) -> str:
        shown = {change.name for change in self.comparison.changes}
        fixed = sum(f"probe:{entry.name}" in shown for entry in self.compared.fixes)
        return f", among them {fixed} fixed" if fixed else ""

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
        return caveats


def _show_by_audience(changes: Sequence[GradedChange]) -> None:
    for audience in dict.fromkeys(change.audience for change in changes):
        terminal.wrapped(Text(audience, "bold"), indent=2)
        for change in (change for change in changes if change.audience is audience):
            terminal.wrapped(Text(one_line(_with_probe(change), 1000)), indent=4, bullet="- ")


def _bullets(changes: Sequence[GradedChange]) -> str:
    lines = [f"- **{change.audience}:** {_prose(_with_probe(change))}" for change in changes[:MOST_ENTRIES]]
    if len(changes) > MOST_ENTRIES:
        lines.append(f"- and {len(changes) - MOST_ENTRIES} more, which `--json` lists")
    return "\n".join(lines)


def _with_probe(change: GradedChange) -> str:
    return f"{change.summary} (`{change.name}`)" if change.name.startswith("probe:") else change.summary


def _prose(sentence: str) -> str:
    """What stands in backticks becomes code, and nothing else is markup: a sentence can quote Codex."""
    parts = re.split(r"`([^`]+)`", one_line(sentence, 2000))
    return "".join(
        code(part) if index % 2 else _MARKDOWN_MARK.sub(r"\\\g<0>", part) for index, part in enumerate(parts)
    )
