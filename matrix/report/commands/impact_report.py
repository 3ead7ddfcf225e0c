"""The answer of `impact`, for people."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.text import Text

from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.phrases import listed
from matrix.analysis.impact.findings import Certainty, Finding
from matrix.analysis.impact.uses import Place
from matrix.facts.names import PROBE
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import ImpactAnswer
from matrix.report.formats.markdown import code, prose
from matrix.report.formats.terminal import say
from matrix.text import counted, one_line

_MOST_PLACES = 3
_MOST_CHANGES = 4
_BRIEFLY = 190


@dataclass(frozen=True)
class ImpactReport:
    """`lines` has the text at each place that may be shown. With `everything`, no list is cut short."""

    answer: ImpactAnswer
    lines: Mapping[Place, str]
    everything: bool

    def show(self) -> None:
        say(self._title(), "bold")
        for certainty in Certainty:
            if own := [finding for finding in self.answer.findings if finding.certainty is certainty]:
                say(
                    f"\n{certainty.capitalize()} ({len(own)})",
                    "bold red" if certainty is Certainty.CERTAIN else "bold yellow",
                )
                for finding in own:
                    self._show(finding)
        for title, lines in self._sections():
            say(f"\n{title}", "bold")
            for line in lines:
                terminal.wrapped(Text(one_line(line, 100_000)), indent=2, bullet="- ")
        say()
        for line in self._conclusion():
            terminal.wrapped(Text(one_line(line, 100_000)))

    def markdown(self) -> str:
        blocks = [f"## {prose(self._title())}"]
        for certainty in Certainty:
            if own := [finding for finding in self.answer.findings if finding.certainty is certainty]:
                blocks += [f"### {certainty.capitalize()}", "\n".join(map(self._bullet, own[: markdown.MOST_ENTRIES]))]
        for title, lines in self._sections():
            blocks += [f"### {title}", "\n".join(f"- {prose(line)}" for line in lines)]
        return markdown.document(*blocks, *map(prose, self._conclusion()))

    def _title(self) -> str:
        return f"From Codex {self.answer.old} to {self.answer.new}, for {one_line(self.answer.folder)}"

    def _show(self, finding: Finding) -> None:
        shown = finding.places if self.everything else finding.places[:_MOST_PLACES]
        for place in shown:
            say(f"  {one_line(place.file, 1000)}:{place.line}", "bold")
            if line := self.lines.get(place):
                say(f"      {line}", "dim")
        if len(finding.places) > len(shown):
            say(f"  and {counted(len(finding.places) - len(shown), 'more place')}")
        terminal.wrapped(Text(one_line(told(finding), 100_000)), indent=4)
        if finding.remedy:
            terminal.wrapped(Text(one_line(finding.remedy, 100_000), "green"), indent=4)

    def _bullet(self, finding: Finding) -> str:
        places = ", ".join(code(f"{place.file}:{place.line}") for place in finding.places[:10])
        return f"- {places}: {prose(' '.join(filter(None, (told(finding), finding.remedy))))}"

    def _sections(self) -> Iterator[tuple[str, list[str]]]:
        answer = self.answer
        for title, changes in (
            ("Defaults that change, and that you have not set", answer.defaults),
            ("Fixed for you", answer.fixed),
            (
                "New problems for you" if answer.going_back else "Also, in what this project uses",
                answer.behaviours,
            ),
        ):
            if changes:
                yield title, self._briefly(changes)

    def _briefly(self, changes: Sequence[GradedChange]) -> list[str]:
        shown = changes if self.everything else changes[:_MOST_CHANGES]
        lines = []
        for change in shown:
            text = change.summary if self.everything else _in_short(change)
            is_tested = change.remedy and "(tested on" in change.remedy
            lines.append(f"{text} {change.remedy}" if is_tested else text)
        return lines + ([f"{len(changes) - len(shown)} more, which --all lists."] if len(changes) > len(shown) else [])

    def _conclusion(self) -> Iterator[str]:
        answer = self.answer
        yield from answer.notes
        if answer.going_back:
            yield f"Going back: {answer.going_back}"
        if not answer.findings:
            yield f"Nothing was found in {counted(answer.files, 'file')}."
        if answer.last_clear == answer.old != answer.new:
            yield f"No release after {answer.old} is known to be without a certain finding."
        else:
            yield f"The newest release without a certain finding is {answer.last_clear}."
        if answer.unknown:
            yield f"Not measured on {answer.new}: {listed(answer.unknown, 5)}."
        if answer.unread:
            names = listed([problem.file for problem in answer.unread], 100_000 if self.everything else 3)
            yield f"{counted(len(answer.unread), 'file')} could not be read in full: {names}."
        yield answer.not_seen


def told(finding: Finding) -> str:
    return f"{finding.level.capitalize()}{f' from {finding.release}' if finding.release else ''}: {finding.summary}"


def _in_short(change: GradedChange) -> str:
    """As many whole sentences as fit, and at least one. A probe's last sentence says when it happens, so that stays."""
    text = change.brief
    if change.name.startswith(PROBE):
        return text
    end = text.rfind(". ", 0, _BRIEFLY)
    end = end if end > 0 else text.find(". ")
    return text if len(text) <= _BRIEFLY or end < 0 else text[: end + 1]
