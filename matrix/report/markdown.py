"""Markdown to paste into an issue or a step summary. Text from elsewhere goes only into code."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from matrix.analysis.bisection import Bisection, Boundary
from matrix.analysis.diff import SECTIONS, Diff
from matrix.analysis.history import Change, Turn, compare_url, worded
from matrix.report.rows import SYMBOLS, Row, folded
from matrix.report.terminal import no_change
from matrix.results.model import Environment, ProbeInfo, Status
from matrix.text import one_line, printable
from matrix.versions import Version
from matrix.versions.ranges import span

_MOST_ENTRIES = 200


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])


def code(text: str) -> str:
    text = one_line(text, 1000)
    ticks, pad = _ticks(text, 1), " " * ("`" in text)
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


def _method(environment: Environment, command: str) -> str:
    return (
        f"Measured by codex-matrix {environment.harness} without a network, on {environment.platform}, "
        f"kernel {code(environment.kernel)}, bubblewrap {code(environment.bubblewrap)}:\n\n{fenced(command)}"
    )


def _dated(version: Version, dates: Mapping[Version, str | None]) -> str:
    return f"{version} ({dates[version]})" if dates.get(version) else str(version)


def _boundary(boundary: Boundary, dates: Mapping[Version, str | None]) -> str:
    labels: dict[Turn | None, tuple[str, str]] = {
        Turn.BROKE: ("Last good", "First bad"),
        Turn.FIXED: ("Last bad", "Fixed in"),
    }
    before, after = boundary.before, boundary.after
    first, second = labels.get(boundary.turn, (f"Last with {before.outcome}", f"First with {after.outcome}"))
    facts = [
        f"- **{first}:** {_dated(before.version, dates)}",
        f"- **{second}:** {_dated(after.version, dates)}",
        f"- **Changes:** {compare_url(before.version, after.version)}",
    ]
    if not boundary.exact:
        facts.append(
            "- There may be releases between these two that were not judged; the change could be in any of them."
        )
    sides = (
        f"On {trial.version}, {trial.outcome}:\n\n"
        + fenced("\n".join([*trial.evidence, *[trial.summary] * bool(trial.status)]).strip() or "(no output)")
        for trial in (before, after)
    )
    return "\n\n".join([f"#### {before.version} → {after.version}", "\n".join(facts), *sides])


def rows_report(
    rows: Sequence[Row],
    known: Collection[Version],
    boundaries: Mapping[str, Sequence[Boundary]],
    dates: Mapping[Version, str | None],
    environment: Environment,
    command: str,
) -> str:
    """`boundaries` are the changes of verdict among the releases that were run, by probe."""
    runs = list(folded(rows, known))
    lines = [
        [
            code(row.probe),
            releases,
            f"{SYMBOLS[row.status]} {worded(row.status, row.kind)}",
            code(row.message),
            " ".join(f"<{url}>" for url in row.upstream),
        ]
        for row, releases in runs
    ]
    details = [
        "\n\n".join([f"### {code(name)}", *(_boundary(one, dates) for one in found)])
        for name, found in boundaries.items()
        if found
    ]
    details += [
        f"### {code(row.probe)} on {row.version}\n\n" + fenced("\n".join([*row.evidence, row.message]))
        for row, _ in runs
        if row.status in (Status.FAIL, Status.ERROR) and not boundaries.get(row.probe)
    ]
    released = ", ".join(_dated(version, dates) for version in dates)
    return document(
        f"## Codex {released or 'local build'} against a fake model",
        table(["probe", "releases", "result", "cause", "upstream"], lines),
        *details,
        _method(environment, command),
    )


def bisection_report(found: Bisection) -> str:
    ranges = found.ranges()
    lines = [
        [
            span(one.ends),
            one.outcome,
            ", ".join(str(trial.version) for trial in one.ran),
            ", ".join(map(str, one.inferred)) or "none",
            " then ".join(filter(None, (code(text) for _, text in one.summaries()))),
        ]
        for one in ranges
    ]
    return document(
        f"### Bisect of {code(found.subject)}",
        table(["releases", "outcome", "run", "inferred", "last line"], lines),
        no_change(found) if len(ranges) == 1 else "",
        "\n".join(f"- Not judged: {version}: {code(reason)}" for version, reason in found.unjudged().items()),
        *(_boundary(boundary, found.dates) for boundary in found.boundaries()),
        _method(found.environment, found.command),
    )


def diff_report(changes: Diff, age: str) -> str:
    sections = []
    for section, entries in changes.sections.items():
        lines = [f"- {code(entry.name)} {code(entry.detail)}".rstrip() for entry in entries[:_MOST_ENTRIES]]
        if entries[_MOST_ENTRIES:]:
            lines.append(f"- and {len(entries) - _MOST_ENTRIES} more, which `--json` lists")
        sections += [f"### {SECTIONS[section]} ({len(entries)})", "\n".join(lines)] if entries else []
    return document(
        f"## From Codex {changes.old} to {changes.new}",
        *(sections or ["No difference was measured."]),
        f"Unknown on one side, so not compared: {', '.join(map(code, changes.unknown))}" if changes.unknown else "",
        age,
    )


def news_report(news: Sequence[tuple[ProbeInfo, Change]], faults: Sequence[str]) -> str:
    lines = [
        [
            code(probe.id),
            change.turn.worded(probe.kind),
            change.when,
            compare_url(change.before, change.after),
        ]
        for probe, change in news[:_MOST_ENTRIES]
    ]
    return document(
        "## New regressions and fixes",
        table(["probe", "what", "when", "upstream changes"], lines) if lines else "No verdict changed.",
        "### Faults\n\n" + "\n".join(f"- {code(fault)}" for fault in faults[:_MOST_ENTRIES]) if faults else "",
    )
