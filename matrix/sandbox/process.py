"""A process in a cell, with its output collected as it comes."""

import contextlib
import errno
import os
import queue
import select
import shlex
import signal
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from matrix.sandbox import agent
from matrix.sandbox.cell import CellError, CellSandbox

Stdin = Literal["null", "pipe", "terminal"]
TERMINAL_ROWS, TERMINAL_COLUMNS = 50, 120
OUTPUT_LIMIT = 16 << 20
_SHELL_SIGNAL_BASE = 128
_SECONDS_TO_DRAIN = 5


class OutputFlood(CellError):
    """A process printed more than is kept."""


class Process:
    """A process that the cell's agent started. Its `exit_code` is None while it runs, and negative after a signal.

    On a terminal, all its output is `stdout`. `on_output` is called, in another thread, whenever there is more.
    """

    def __init__(
        self, cell: CellSandbox, argv: Sequence[str], env: Mapping[str, str], cwd: str, *, stdin: Stdin
    ) -> None:
        self.argv = [str(word) for word in argv]
        self.exit_code: int | None = None
        self.stdout = bytearray()
        self.stderr = bytearray()
        self._cell = cell
        self.on_output: Callable[[], None] = lambda: None
        self._signals_sent: set[int] = set()
        self._input: queue.SimpleQueue[bytes | None] | None = None
        self._started = time.monotonic()
        self._ended: float | None = None

        (stdout, stderr, exit_pipe), theirs = (list(ends) for ends in zip(os.pipe(), os.pipe(), os.pipe(), strict=True))
        if stdin == "terminal":
            _close([stdout, *theirs[:2]])
            stdout, terminal = cell.call("terminal")
            termios.tcsetwinsize(stdout, (TERMINAL_ROWS, TERMINAL_COLUMNS))
            theirs = [terminal, os.dup(terminal), os.dup(terminal), theirs[2]]
            self._start_feeding(os.dup(stdout))
        elif stdin == "pipe":
            their_stdin, ours = os.pipe()
            theirs.insert(0, their_stdin)
            self._start_feeding(ours)
        else:
            theirs.insert(0, os.open(os.devnull, os.O_RDONLY))
        try:
            self._pid = cell.call("spawn", self.argv, {name: str(env[name]) for name in env}, cwd, send=theirs)
        except BaseException:
            _close([stdout, stderr, exit_pipe])
            raise
        finally:
            _close(theirs)
        cell.cleanup.callback(
            cell.in_background(lambda: self._collect(stdout, stderr, exit_pipe)).join, _SECONDS_TO_DRAIN
        )

    @property
    def seconds(self) -> float:
        return (self._ended or time.monotonic()) - self._started

    def write(self, content: bytes) -> None:
        """Queue `content` for its stdin. This never blocks, so a process that does not read stalls nobody."""
        self._stdin().put(content)

    def close_stdin(self) -> None:
        self._stdin().put(None)

    def _stdin(self) -> "queue.SimpleQueue[bytes | None]":
        if not self._input:
            raise CellError(f"the stdin of {self.argv[0]} is /dev/null. Start it with open_stdin=True")
        return self._input

    def _start_feeding(self, descriptor: int) -> None:
        self._input = queue.SimpleQueue()
        self._cell.cleanup.callback(self.close_stdin)
        self._cell.in_background(lambda: self._feed(descriptor))

    def _feed(self, pipe: int) -> None:
        # The reader has gone: a pipe says EPIPE, and a terminal EIO.
        with contextlib.suppress(OSError), os.fdopen(pipe, "wb") as stdin:
            while (content := self._stdin().get()) is not None:
                stdin.write(content)
                stdin.flush()

    def signal(self, number: signal.Signals, *, group: bool = False) -> None:
        self._signals_sent.add(number)
        with contextlib.suppress(ProcessLookupError):
            self._cell.call("kill", self._pid, int(number), group)

    def _collect(self, stdout: int, stderr: int, exit_pipe: int) -> None:
        status = bytearray()
        buffers = {stdout: self.stdout, stderr: self.stderr, exit_pipe: status}
        try:
            while buffers:
                # A daemon may keep the pipes open, so the end is the exit status and an empty pipe.
                ending = status and self.exit_code is None
                ready, _, _ = select.select(list(buffers), [], [], 0 if ending else None)
                for descriptor in ready:
                    if chunk := _read(descriptor):
                        buffers[descriptor] += chunk
                    else:
                        del buffers[descriptor]
                self.on_output()
                if len(self.stdout) + len(self.stderr) > OUTPUT_LIMIT:
                    raise OutputFlood(f"{self.argv[0]} printed more than {OUTPUT_LIMIT >> 20} MiB and was cut off")
                if ending and not (ready and buffers):
                    self._end(int(status))
                self._cell.announce()
        finally:
            _close([stdout, stderr, exit_pipe])

    def _end(self, exit_code: int) -> None:
        """The fault comes before the exit code, so that no waiting probe can take a crash for an answer."""
        number = fatal_signal(exit_code)
        if number and number not in self._signals_sent:
            self._cell.crashed(f"`{shlex.join([Path(self.argv[0]).name, *self.argv[1:]])}`", number)
        self._ended, self.exit_code = time.monotonic(), exit_code


def fatal_signal(exit_code: int) -> int | None:
    """The signal that ended a process, or that a shell says ended its last command."""
    if exit_code < 0:
        return -exit_code
    relayed = exit_code - _SHELL_SIGNAL_BASE
    return relayed if relayed in (*agent.CRASH_SIGNALS, signal.SIGKILL) else None


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 1 << 16)
    except OSError as error:
        if error.errno == errno.EIO:  # how a terminal says that its other end has closed
            return b""
        raise


def _close(descriptors: Sequence[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
