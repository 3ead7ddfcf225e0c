"""Progress on standard error: bars on a terminal, plain lines anywhere else."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from matrix.report.formats.rows import tally
from matrix.results.model import Cell
from matrix.text import duration, for_log, size
from matrix.versions import Version

if TYPE_CHECKING:
    import rich.progress


def note(text: str) -> None:
    print(for_log(text), file=sys.stderr, flush=True)


class Progress:
    """Shows downloads and runs as they go. `plain` rules out bars."""

    def __init__(self, *, plain: bool = False) -> None:
        self._bars = None if plain or not sys.stderr.isatty() or os.environ.get("CI") else _make_bars()

    def __enter__(self) -> Self:
        if self._bars:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bars:
            self._bars.stop()

    def note(self, text: str) -> None:
        note(text)

    @contextlib.contextmanager
    def download(self, label: str, total: int | None) -> Iterator[Callable[[int], None]]:
        started = time.monotonic()
        what = label + (f" ({size(total)})" if total else "")
        if not self._bars:
            note(f"Downloading {what}")
        with self.bar(f"Downloading {what}", total) as advance:
            yield advance
        note(f"Fetched {what} in {duration(time.monotonic() - started)}")

    @contextlib.contextmanager
    def bar(self, label: str, total: int | None) -> Iterator[Callable[..., None]]:
        """Yields a function that advances it, by one unless told otherwise."""
        bars = self._bars
        if not bars:
            yield lambda steps=1: None
            return
        task = bars.add_task(label, total=total)
        try:
            yield lambda steps=1: bars.advance(task, steps)
        finally:
            bars.remove_task(task)


@dataclass
class SweepProgress:
    """Prints a line for each release that a sweep finishes, with the time that the rest should take."""

    tasks: int
    releases: int
    advance: Callable[[], None]
    _started: float = field(default_factory=time.monotonic)
    _tasks_done: int = 0
    _releases_done: int = 0

    def on_task(self) -> None:
        self._tasks_done += 1
        self.advance()

    def on_release(self, version: Version, cells: Sequence[Cell], problem: str | None) -> None:
        self._releases_done += 1
        gist = problem or tally(cell.status for cell in cells) or "surface read"
        if 0 < self._tasks_done < self.tasks and self._releases_done < self.releases:
            seconds_a_task = (time.monotonic() - self._started) / self._tasks_done
            gist += f"; about {duration(seconds_a_task * (self.tasks - self._tasks_done))} left"
        note(f"[{self._releases_done}/{self.releases}] {version}: {gist}")


def _make_bars() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    columns = [
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    ]
    return progress.Progress(
        *columns,
        console=Console(stderr=True, highlight=False),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
        speed_estimate_period=300,
    )
