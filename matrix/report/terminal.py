"""Tables for a terminal. Every cell is `Text`, so nothing is ever read as markup."""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from matrix.analysis.bisection import Bisection
from matrix.analysis.diff import SECTIONS, Diff
from matrix.analysis.history import compare_url, worded
from matrix.report.rows import SYMBOLS, Row, folded
from matrix.results.model import Kind, Status
from matrix.text import counted, one_line, printable
from matrix.versions import Version
from matrix.versions.ranges import span

_STYLES = {"pass": "green", "fail": "bold red", "unsupported": "dim", "flaky": "magenta", "error": "yellow"}
_WIDE = 150


def console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def say(text: str = "", style: str = "") -> None:
    console().print(Text(printable(text), style), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """In a pipe or a log each row is one line, so that it can be searched."""
    cells = [[cell if isinstance(cell, Text) else Text(one_line(cell, 2000)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        lines = [list(headers)] * any(headers) + [[" ".join(cell.plain.split("\n")) for cell in row] for row in cells]
        widths = [min(max(map(cell_len, column)), 70) for column in zip(*lines, strict=True)]
        for line in lines:
            print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
        return
    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in cells:
        grid.add_row(*row)
    console().print(grid)


def status(value: Status, kind: Kind = "bug") -> Text:
    reads = worded(value, kind)
    return Text(f"{SYMBOLS[value]} {value}" + (f" ({reads})" if reads != value else ""), _STYLES[value])


def show_rows(rows: Sequence[Row], known: Collection[Version]) -> None:
    if not rows:
        return
    versions = list(dict.fromkeys(row.version for row in rows))
    narrow = sys.stdout.isatty() and console().width < _WIDE
    lines: list[list[str | Text]] = []
    for row, releases in folded(rows, known):
        verdict = status(row.status, row.kind) + (" (stale)" if row.stale else "")
        links = " ".join(row.upstream[:1])
        if narrow:
            about = Text(row.probe + (f"  {releases}" if versions[1:] else ""))
            for extra in filter(None, (row.message, links if row.status is Status.FAIL else "")):
                about.append(f"\n{one_line(extra)}", "dim")
            lines.append([verdict, about])
        else:
            lines.append([row.probe, *[releases] * bool(versions[1:]), verdict, row.message, links])
    table(
        ["status", "probe"] if narrow else ["probe", *["releases"] * bool(versions[1:]), "status", "cause", "upstream"],
        lines,
    )

    if not versions[1:] and (helped := [row for row in rows if row.workaround]):
        say(f"\nWorkarounds that were tested on {versions[0]}", "bold")
        table(["", ""], ([row.probe, row.workaround or ""] for row in helped))
    if disputed := [row for row in rows if row.published]:
        say("\nThis run disagrees with the published results", "bold yellow")
        table(
            ["release", "probe", "here", "published"],
            ([r.version, r.probe, r.status.value, str(r.published)] for r in disputed),
        )
    counts = Counter(row.status for row in rows)
    subject = counted(len(versions), "release") if versions[1:] else f"Codex {versions[0]}"
    say(f"\n{subject}: {', '.join(f'{counts[one]} {one}' for one in Status if counts[one])}", "bold")


def show_diff(changes: Diff) -> None:
    say(f"From Codex {changes.old} to {changes.new}", "bold")
    for section, entries in changes.sections.items():
        if entries:
            say(f"\n{SECTIONS[section]} ({len(entries)})", "bold")
            table(["", ""], ([Text(f"  {one_line(entry.name)}"), entry.detail] for entry in entries))
    if not any(changes.sections.values()):
        say("\nNo difference was measured.")
    if changes.unknown:
        say(f"\nUnknown on one side, so not compared: {', '.join(changes.unknown)}")


def show_bisection(found: Bisection) -> None:
    ranges = found.ranges()
    say(found.subject, "bold")
    lines = []
    for one in ranges:
        summaries = one.summaries()
        basis = f"{len(one.ran)} run, {len(one.inferred)} inferred"
        lines.append([span(one.ends), one.outcome, basis, "" if summaries[1:] else summaries[0][1]])
        lines += [["", "", f"on {span(versions)}:", text] for versions, text in summaries if summaries[1:]]
    table(["releases", "outcome", "basis", "last line"], lines)

    for boundary in found.boundaries():
        before, after = boundary.before, boundary.after
        when = (
            f"in {after.version}, after {before.version}"
            if boundary.exact
            else f"between {before.version} and {after.version}"
        )
        say(
            f"\n{(boundary.turn or 'changed').capitalize()} {when}: {before.outcome} → {after.outcome}",
            "bold",
        )
        say(f"  {compare_url(before.version, after.version)}")
    say()
    if len(ranges) == 1:
        say(no_change(found))
    say(f"Run: {', '.join(str(trial.version) for trial in found.trials)} ({counted(found.downloads, 'download')})")
    if inferred := [version.name for one in ranges for version in one.inferred]:
        say(f"Inferred from the runs on either side: {', '.join(inferred)}")
    for version, reason in found.unjudged().items():
        say(f"Not judged: {version}: {reason}")


def no_change(found: Bisection) -> str:
    if any(one.inferred for one in found.ranges()):
        return "Every release that was run gave the same outcome. One that was not run may differ: --all runs them all."
    return "Every selected release that could be judged gave the same outcome."
