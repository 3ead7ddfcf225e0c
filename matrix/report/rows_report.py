"""The answer of `probe` and `show`, for a terminal and as Markdown."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence

from rich.text import Text

from matrix.analysis.history import worded
from matrix.report import markdown, terminal
from matrix.report.answers import Row
from matrix.report.markdown import code, fenced
from matrix.report.rows import SYMBOLS, boundaries_by_probe, folded, tally
from matrix.report.terminal import say
from matrix.results.model import Environment, Status
from matrix.text import counted, one_line
from matrix.versions import Version

_WIDE = 150


def show_rows(rows: Sequence[Row], known: Collection[Version]) -> None:
    if not rows:
        return
    versions = list(dict.fromkeys(row.version for row in rows))
    several = len(versions) > 1
    runs = list(folded(rows, known))
    if sys.stdout.isatty() and terminal.console().width < _WIDE:
        terminal.table(
            ["status", "probe"], ([_verdict(row), _stacked(row, span if several else "")] for row, span in runs)
        )
    elif several:
        lines: Iterable[list[str | Text]] = (
            [row.probe, span, _verdict(row), row.message, _first_report(row)] for row, span in runs
        )
        terminal.table(["probe", "releases", "status", "cause", "upstream"], lines)
    else:
        lines = ([row.probe, _verdict(row), row.message, _first_report(row)] for row in rows)
        terminal.table(["probe", "status", "cause", "upstream"], lines)

    if not several and (helped := [row for row in rows if row.workaround]):
        say(f"\nWorkarounds that were tested on {versions[0]}", "bold")
        terminal.table(["", ""], ([row.probe, row.workaround or ""] for row in helped))
    if disputed := [row for row in rows if row.published]:
        say("\nThis run disagrees with the published results", "bold yellow")
        terminal.table(
            ["release", "probe", "here", "published"],
            ([row.version, row.probe, row.status.value, str(row.published)] for row in disputed),
        )
    subject = counted(len(versions), "release") if several else f"Codex {versions[0]}"
    say(f"\n{subject}: {tally(row.status for row in rows)}", "bold")


def rows_markdown(
    rows: Sequence[Row],
    known: Sequence[Version],
    dates: Mapping[Version, str | None],
    environment: Environment,
    command: str,
) -> str:
    """`dates` is empty for a local build."""
    boundaries = boundaries_by_probe(rows, known) if dates else {}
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
        "\n\n".join([f"### {code(name)}", *(markdown.boundary_section(boundary, dates) for boundary in found)])
        for name, found in boundaries.items()
        if found
    ]
    details += [
        f"### {code(row.probe)} on {row.version}\n\n" + fenced("\n".join([*row.evidence, row.message]))
        for row, _ in runs
        if row.status in (Status.FAIL, Status.ERROR) and not boundaries.get(row.probe)
    ]
    released = ", ".join(markdown.dated(version, dates) for version in dates)
    return markdown.document(
        f"## Codex {released or 'local build'} against a fake model",
        markdown.table(["probe", "releases", "result", "cause", "upstream"], lines),
        *details,
        markdown.method(environment, command),
    )


def _verdict(row: Row) -> Text:
    return terminal.status(row.status, row.kind) + (" (stale)" if row.stale else "")


def _first_report(row: Row) -> str:
    return row.upstream[0] if row.upstream else ""


def _stacked(row: Row, releases: str) -> Text:
    """The probe, with its cause and report beneath it, for a narrow terminal."""
    text = Text(f"{row.probe}  {releases}".rstrip())
    for line in filter(None, (row.message, _first_report(row) if row.status is Status.FAIL else "")):
        text.append(f"\n{one_line(line)}", "dim")
    return text
