"""The answer of `probe` and `show`, for a terminal and as Markdown."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from rich.text import Text

from matrix.analysis.history import worded
from matrix.report.formats import markdown, terminal
from matrix.report.formats.answers import Row
from matrix.report.formats.markdown import code, fenced
from matrix.report.formats.rows import SYMBOLS, boundaries_by_probe, folded, tally
from matrix.report.formats.terminal import say
from matrix.results.model import Environment, Setup, Status
from matrix.text import counted, one_line
from matrix.versions import Version

_WORST_FIRST = (Status.ERROR, Status.FAIL, Status.FLAKY, Status.NOT_MEASURED, Status.UNSUPPORTED, Status.PASS)
_MOST_PROBES_IN_FULL = 10


def show_rows(rows: Sequence[Row], known: Collection[Version], *, everything: bool) -> None:
    """By area, with what fails first. Among many probes, those that only pass or are unsupported are counted."""
    if not rows:
        return
    versions = list(dict.fromkeys(row.version for row in rows))
    several = len(versions) > 1
    everything = everything or len({row.probe for row in rows}) <= _MOST_PROBES_IN_FULL
    by_probe: dict[str, list[tuple[Row, str]]] = {}
    for row, releases in folded(rows, known):
        by_probe.setdefault(row.probe, []).append((row, releases if several else ""))
    for area in sorted(
        {row.area for row in rows}, key=lambda area: (_worst(row for row in rows if row.area == area), area)
    ):
        own = [runs for runs in by_probe.values() if runs[0][0].area == area]
        terminal.wrapped(Text.assemble((area, "bold"), f"  {tally(row.status for row in rows if row.area == area)}"))
        for runs in sorted(own, key=lambda runs: _worst(row for row, _ in runs)):
            if everything or _worst(row for row, _ in runs) < _WORST_FIRST.index(Status.UNSUPPORTED):
                _show_probe(runs)
    if disputed := [row for row in rows if row.published]:
        say("\nThis run disagrees with the published results", "bold yellow")
        terminal.table(
            ["release", "probe", "here", "published"],
            ([row.version, row.probe, row.status.value, str(row.published)] for row in disputed),
        )
    subject = counted(len(versions), "release") if several else f"Codex {versions[0]}"
    say(f"\n{subject}: {tally(row.status for row in rows)}", "bold")
    if not everything:
        say("--all also lists what passes or is unsupported.")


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
            code(row.probe) + ("" if row.setup == Setup.CUSTOM else f" ({code(row.setup)})"),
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


def _worst(rows: Iterable[Row]) -> int:
    return min(_WORST_FIRST.index(row.status) for row in rows)


def _show_probe(runs: list[tuple[Row, str]]) -> None:
    """One probe: a line for its result, or for each run of releases, with the cause beneath."""
    first, releases = runs[0]
    name = first.probe if first.setup == Setup.CUSTOM else f"{first.probe} ({first.setup})"
    if releases:
        terminal.wrapped(Text(name), indent=2)
    for row, releases in runs:
        verdict = terminal.status(row.status, row.kind) + (" (stale)" if row.stale else "")
        indent = 4 if releases else 2
        terminal.wrapped(verdict + f"  {releases or name}", indent=indent)
        if row.message:
            terminal.wrapped(Text(one_line(row.message)), indent=indent + 4)
        if row.workaround and not releases:
            terminal.wrapped(Text(f"Tested workaround: {one_line(row.workaround)}", "dim"), indent=indent + 4)
    if first.upstream and any(row.status is Status.FAIL for row, _ in runs):
        terminal.wrapped(Text(first.upstream[0], "dim"), indent=6)
