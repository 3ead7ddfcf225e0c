"""A command that a probe started, running or finished."""

import json
import re
import shlex
import signal
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from matrix.harness import journal
from matrix.harness.fakes.model import Model
from matrix.harness.fakes.request import Request
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.process import Process, Stdin
from matrix.text import counted, last_line, printable

_USAGE_ERROR = re.compile(r"^error: (?:unexpected argument|unrecognized subcommand|invalid value) .*", re.MULTILINE)
_COMPLAINT = re.compile(r"^(?:\[[\d:T-]+\] )?(error\b.*)", re.IGNORECASE | re.MULTILINE)
_LEAST_PATIENCE = 3.0
_PATIENCE_FACTOR = 3


def arrives(cell: CellSandbox, done: Callable[[], object], what: str, control_seconds: float) -> bool:
    """Whether something happens, or hangs.

    A hang has lasted several times as long as its control did, and has left the cell idle.
    """
    patience = _LEAST_PATIENCE + _PATIENCE_FACTOR * control_seconds
    return cell.wait(done, what, patience) or cell.wait_until_idle(done, what)


class Run:
    """A command in a cell, with its output and the model requests that were made while it ran."""

    def __init__(
        self,
        cell: CellSandbox,
        model: Model,
        argv: Sequence[str],
        env: Mapping[str, str],
        cwd: str,
        command: str,
        variables: Sequence[str],
        *,
        stdin: Stdin,
    ) -> None:
        """`command` and the unusual `variables` are for the evidence. With no `command`, nothing is noted."""
        self.command = command
        self._cell = cell
        self._model = model
        # Counted before the start: under load, the command can ask the model before this thread runs again.
        self._first_request = len(model.requests)
        self._end_request: int | None = None
        if self.command:
            journal.note(" ".join(["$", *variables, command, *(["< (an open pipe)"] if stdin == "pipe" else [])]))
        self.process = Process(cell, argv, env, cwd, stdin=stdin)
        if self.command:
            journal.current.get().attach("command.txt", self._transcript)
            journal.current.get().error_streams.append(self.process.stderr)

    def __repr__(self) -> str:
        return f"<run: exit {self.exit_code}>"

    @property
    def exit_code(self) -> int | None:
        """None while it runs, and negative after a fatal signal."""
        return self.process.exit_code

    @property
    def stdout(self) -> str:
        return self.process.stdout.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.process.stderr.decode(errors="replace")

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def seconds(self) -> float:
        return self.process.seconds

    @property
    def requests(self) -> list[Request]:
        """What the model was asked while this ran."""
        return self._model.requests[self._first_request : self._end_request]

    @property
    def error(self) -> str:
        """Its last error message, or else the last line that it printed."""
        complaints = _COMPLAINT.findall(printable(self.output))
        return journal.normalise(complaints[-1] if complaints else last_line(self.stderr) or last_line(self.stdout))

    @property
    def usage_error(self) -> str | None:
        found = _USAGE_ERROR.search(printable(self.stderr or self.stdout)) if self.exit_code == 2 else None
        return found[0] if found else None

    def events(self, kind: str) -> list[dict[str, Any]]:
        """The `--json` events of one type."""
        events = (json.loads(line) for line in self.stdout.split("\n") if line.startswith("{"))
        return [event for event in events if event.get("type") == kind]

    def write(self, content: str | bytes) -> Self:
        """Send text to its stdin, which must have been opened with `open_stdin=True`."""
        data = content.encode() if isinstance(content, str) else content
        journal.note(f"stdin: {data.decode(errors='replace')!r}")
        journal.act(f"stdin: {data!r}")
        self.process.write(data)
        return self

    def close_stdin(self) -> Self:
        """Give it the end of its input, once it has read what was written."""
        journal.note("stdin closed")
        self.process.close_stdin()
        return self

    def signal(self, number: signal.Signals) -> None:
        journal.note(f"sent {number.name}")
        self.process.signal(number)

    def wait(self) -> Self:
        self._cell.wait(self._has_ended, f"`{self.command or shlex.join(self.process.argv)}` to exit")
        if self._end_request is None:
            self._end_request = len(self._model.requests)
            if self.command:
                asked = f", {counted(len(self.requests), 'model request')}" if self.requests else ""
                journal.note(f"exit {self.exit_code}{asked}" + (f": {self.error}" if self.exit_code else ""))
        return self

    def exits(self, *, like: "Run") -> bool:
        """Whether it ends by itself, judged against the control run `like`. If not, it is killed."""
        if arrives(self._cell, self._has_ended, f"`{self.command}` to exit", like.seconds):
            self.wait()
            return True
        journal.note(
            f"still running and idle, long after the control ended; {counted(len(self.requests), 'model request')}"
        )
        self._end_request = len(self._model.requests)
        self.kill()
        return False

    def kill(self) -> None:
        """End it, and whatever it started."""
        self.process.signal(signal.SIGKILL, group=True)
        self.wait()

    def check(self) -> Self:
        """Wait for success. A usage error is `unsupported`, and any other failure is `error`."""
        __tracebackhide__ = True
        self.wait()
        if self.usage_error:
            raise Unsupported(self.usage_error)
        if self.exit_code != 0:
            raise ControlFailed(f"`{self.command or self.process.argv[0]}` exited {self.exit_code}: {self.error}")
        return self

    def _has_ended(self) -> bool:
        return self.exit_code is not None

    def _transcript(self) -> str:
        return f"$ {self.command}\nexit {self.exit_code}\n\n--- stdout\n{self.stdout}\n--- stderr\n{self.stderr}"
