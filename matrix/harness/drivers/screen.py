"""An emulated terminal: what a program has drawn, and the answers to its queries."""

import re
from collections.abc import Callable
from typing import Any

import pyte

from matrix.sandbox.process import TERMINAL_COLUMNS, TERMINAL_ROWS

# Queries, and what pyte would misread: the sequences of newer keyboard protocols, cursor shapes and the other screen.
_SPECIAL = re.compile(rb"\x1b(?:\[[?<>=]?[\d;]* ?[ucq]|\[6n|\[>[\d;]*m|\[\?1049[hl]|\]1[01];\?(?:\x07|\x1b\\))")
_ANSWERS = {
    b"\x1b[?u": b"\x1b[?0u",
    b"\x1b[c": b"\x1b[?62;22c",
    b"\x1b]10": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}
_COLOURS = re.compile(rb"\x1b\[[\d;:]*m")  # most of the output, and nothing that we read
_UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]* ?|\][^\x07\x1b]{0,8}\x1b?)?\Z")


class _Grid(pyte.Screen):
    """pyte's screen, with the two ways to scroll that it lacks."""

    def scroll_up(self, count: int = 1, **_: Any) -> None:
        self._at_margin(self.margins.bottom if self.margins else self.lines - 1, self.index, count)

    def scroll_down(self, count: int = 1, **_: Any) -> None:
        self._at_margin(self.margins.top if self.margins else 0, self.reverse_index, count)

    def _at_margin(self, row: int, step: Callable[[], None], count: int) -> None:
        before, self.cursor.y = self.cursor.y, row
        for _ in range(min(count or 1, self.lines)):
            step()
        self.cursor.y = before


class _Stream(pyte.ByteStream):
    csi = pyte.ByteStream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class Screen:
    """A terminal's screen. `answer` is given the replies to the program's queries."""

    def __init__(self, answer: Callable[[bytes], None]) -> None:
        self._answer = answer
        self._grids = [_Grid(TERMINAL_COLUMNS, TERMINAL_ROWS)]
        self._stream = _Stream(self._grids[0])
        self._held = b""
        self._lines = [""] * TERMINAL_ROWS

    @property
    def lines(self) -> list[str]:
        grid = self._grids[-1]
        for row in filter(lambda row: row < grid.lines, grid.dirty):
            cells = grid.buffer[row]
            self._lines[row] = "".join(cells[column].data for column in range(max(cells, default=-1) + 1)).rstrip()
        grid.dirty.clear()
        return self._lines

    def feed(self, output: bytes) -> None:
        output = self._held + output
        unfinished = _UNFINISHED.search(output, max(len(output) - 64, 0))
        cut = unfinished.start() if unfinished else len(output)
        output, self._held = _COLOURS.sub(b"", output[:cut]), output[cut:]
        start = 0
        for special in _SPECIAL.finditer(output):
            self._stream.feed(output[start : special.start()])
            self._handle(special[0])
            start = special.end()
        self._stream.feed(output[start:])

    def _handle(self, sequence: bytes) -> None:
        if sequence == b"\x1b[6n":
            cursor = self._grids[-1].cursor
            self._answer(b"\x1b[%d;%dR" % (cursor.y + 1, cursor.x + 1))
        elif sequence.startswith(b"\x1b[?1049"):
            self._grids[1:] = [_Grid(TERMINAL_COLUMNS, TERMINAL_ROWS)] if sequence.endswith(b"h") else []
            self._grids[-1].dirty.update(range(TERMINAL_ROWS))
            self._stream = _Stream(self._grids[-1])
        elif answer := _ANSWERS.get(sequence[:4]):
            self._answer(answer)
