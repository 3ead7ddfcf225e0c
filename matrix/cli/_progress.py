"""Progress on standard error: bars on a terminal, plain lines anywhere else."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Self

from matrix.cli._output import note
from matrix.text import duration, size

if TYPE_CHECKING:
    import rich.progress


class Progress:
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
