"""Markdown to paste into an issue or a step summary. Text from elsewhere goes only into code."""

import re
from collections.abc import Iterable, Mapping, Sequence

from matrix.analysis.bisection import Boundary
from matrix.analysis.history import Turn, compare_url
from matrix.results.model import Environment
from matrix.text import one_line, printable
from matrix.versions import Version

_MARK = re.compile(r"[\\`*_\[\]<>|&~#@!$]|(?<=\w):(?=//)|(?<=www)\.")
MOST_ENTRIES = 200


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])


def code(text: str) -> str:
    text = one_line(text, 1000)
    ticks = _ticks(text, 1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def fenced(text: str) -> str:
    text = printable(text)
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        # A backslash before the bar would undo the bar's escape.
        return "| " + " | ".join(cell.replace("\\|", "\\ |").replace("|", "\\|") for cell in cells) + " |"

    return "\n".join(map(line, [headers, ["---"] * len(headers), *rows]))


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def method(environment: Environment, command: str) -> str:
    return (
        f"Measured by codex-matrix {environment.harness} without a network, on {environment.platform}, "
        f"kernel {code(environment.kernel)}, bubblewrap {code(environment.bubblewrap)}:\n\n{fenced(command)}"
    )


def dated(version: Version, dates: Mapping[Version, str | None]) -> str:
    return f"{version} ({dates[version]})" if dates.get(version) else str(version)


def boundary_section(boundary: Boundary, dates: Mapping[Version, str | None]) -> str:
    labels: dict[Turn | None, tuple[str, str]] = {
        Turn.BROKE: ("Last good", "First bad"),
        Turn.FIXED: ("Last bad", "Fixed in"),
    }
    before, after = boundary.before, boundary.after
    first, second = labels.get(boundary.turn, (f"Last with {before.outcome}", f"First with {after.outcome}"))
    facts = [
        f"- **{first}:** {dated(before.version, dates)}",
        f"- **{second}:** {dated(after.version, dates)}",
        f"- **Changes:** {compare_url(before.version, after.version)}",
    ]
    if not boundary.exact:
        facts.append(
            "- There may be releases between these two that were not judged; the change could be in any of them."
        )
    sides = []
    for trial in (before, after):
        # A script's summary is already among the lines of its output.
        lines = [*trial.evidence, trial.summary] if trial.status else trial.evidence
        sides.append(f"On {trial.version}, {trial.outcome}:\n\n" + fenced("\n".join(lines).strip() or "(no output)"))
    return "\n\n".join([f"#### {before.version} → {after.version}", "\n".join(facts), *sides])


def prose(sentence: str) -> str:
    """What stands in backticks becomes code, and nothing else is markup: a sentence can quote Codex."""
    parts = re.split(r"`([^`]+)`", one_line(sentence, 4000))
    return "".join(code(part) if index % 2 else _MARK.sub(r"\\\g<0>", part) for index, part in enumerate(parts))
