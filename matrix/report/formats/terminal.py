"""Tables for a terminal. Every cell is `Text`, so nothing is ever read as markup."""

import functools
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from matrix.analysis.history import worded
from matrix.report.formats.rows import SYMBOLS
from matrix.results.model import Status
from matrix.text import for_log, one_line

_WIDTH = 100
_STYLES = {
    "pass": "green",
    "fail": "bold red",
    "unsupported": "dim",
    "not measured": "cyan",
    "flaky": "magenta",
    "error": "yellow",
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit 1, which means that a check has failed."""
        raise BrokenPipeError


@functools.cache
def console() -> Console:
    return _Console(highlight=False, markup=False, emoji=False)


def say(text: str = "", style: str = "") -> None:
    console().print(Text(for_log(text), style), soft_wrap=True)


def wrapped(text: Text, *, indent: int = 0, bullet: str = "") -> None:
    """Indented, and folded to fit 100 columns, or the terminal if that is narrower."""
    out = console()
    width = min(out.width, _WIDTH) if sys.stdout.isatty() else _WIDTH
    lines = _safe(text).wrap(out, max(width - indent - len(bullet), 20))
    for line in lines:
        line.rstrip()
    margin = " " * indent
    out.print(Text(margin + bullet) + Text("\n" + margin + " " * len(bullet)).join(lines), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """In a pipe or a log each row is one line, so that it can be searched."""
    cells = [[_safe(cell) if isinstance(cell, Text) else Text(one_line(cell, 2000)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        lines = [[cell.plain.replace("\n", " ") for cell in row] for row in cells]
        if any(headers):
            lines.insert(0, list(headers))
        widths = [min(max(map(cell_len, column)), 70) for column in zip(*lines, strict=True)]
        for line in lines:
            print(for_log("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()))
        return
    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in cells:
        grid.add_row(*row)
    console().print(grid)


def status(value: Status, kind: str = "bug") -> Text:
    reads = worded(value, kind)
    return Text(f"{SYMBOLS[value]} {value}" + (f" ({reads})" if reads != value else ""), _STYLES[value])


def _safe(text: Text) -> Text:
    plain = for_log(text.plain)
    return text if plain == text.plain else Text(plain, text.style)
