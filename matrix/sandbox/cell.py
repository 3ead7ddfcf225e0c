"""The inner sandbox: one for each release and probe, with its own network, processes and files."""

import contextlib
import functools
import json
import marshal
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matrix.sandbox import agent, bwrap, interpreter

_FIRST_PORT = 8001
_IDLE_SAMPLES = 8
_IDLE_INTERVAL = 0.04
_EMPTY_INTERVAL = 0.25
_ROOM_IN_A_VIEW = 1024 << 20


class CellError(Exception):
    """The cell broke, or something in it passed a limit."""


class DeadlineExceeded(BaseException):
    """Not an Exception, so that a probe cannot swallow it by accident."""


@dataclass(frozen=True)
class WritableView:
    """A read-only `source` of so many `bytes`, which a cell sees at `path` and may change for as long as it lives."""

    source: Path
    path: Path
    bytes: int


class CellSandbox:
    """A running cell, seen from the worker. Whatever changes in it is announced through `changed`.

    `note` is told what belongs in the evidence. A process that dies of a signal which we did not send is among the
    `faults`, unless `crashes_expected`.
    """

    def __init__(
        self,
        mounts: Mapping[Path, Path],
        tools: Sequence[Path],
        seconds: float,
        note: Callable[[str], None],
        *,
        crashes_expected: bool,
        view: WritableView | None = None,
    ) -> None:
        self.note = note
        self._crashes_expected = crashes_expected
        self.changed = threading.Condition()
        self.faults: list[CellError] = []
        self.cpu_seconds = 0.0
        self.cleanup = contextlib.ExitStack()
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._next_port = _FIRST_PORT
        self._closing = False
        self._holding_back: set[int] = set()
        self._calling = threading.Lock()
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._bwrap = subprocess.Popen(
                _command(mounts, tools, view),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=interpreter.variables(),
            )

    def call(self, operation: str, *arguments: object, send: Sequence[int] = ()) -> Any:
        """Have the agent do something. What it opened is returned as a descriptor, or a list of them."""
        with self._calling:
            try:
                socket.send_fds(self._channel, [marshal.dumps([operation, *arguments])], send)
                answer, received, _, _ = socket.recv_fds(self._channel, agent.MAX_MESSAGE, 2)
            except ConnectionError:
                answer = b""
        if not answer:
            raise CellError(self._last_words)
        reply = json.loads(answer)
        if "error" in reply:
            raise OSError(*reply["error"], *filter(None, [reply["path"]]))
        if received:
            return received if len(received) > 1 else received[0]
        return reply["value"]

    @functools.cached_property
    def _last_words(self) -> str:
        said = self._bwrap.communicate()[1].decode(errors="replace").strip()[-2000:]
        return f"the cell's sandbox ended: {said or 'no message'} {bwrap.explain(said)}"

    def reserve_port(self) -> int:
        """Ports are the same in every cell, which keeps evidence comparable."""
        self._next_port += 1
        return self._next_port - 1

    def serve(self, handle: Callable[[socket.socket], None]) -> int:
        """Listen on the cell's loopback, and call `handle` in a thread for each connection."""
        port = self.reserve_port()
        listener = socket.socket(fileno=self.call("listen", port))

        def converse(connection: socket.socket) -> None:
            with connection, contextlib.suppress(ConnectionError):
                handle(connection)

        def accept() -> None:
            with contextlib.suppress(OSError):
                while True:
                    connection, _ = listener.accept()
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.in_background(functools.partial(converse, connection))

        self.cleanup.enter_context(listener)
        self.cleanup.callback(self.in_background(accept).join)
        self.cleanup.callback(listener.shutdown, socket.SHUT_RDWR)
        return port

    def in_background(self, work: Callable[[], None]) -> threading.Thread:
        """An exception in `work` is a fault of the cell: no verdict can follow it."""

        def guarded() -> None:
            try:
                work()
            except (Exception, DeadlineExceeded) as error:
                if self._closing:
                    return
                self.faults.append(
                    error if isinstance(error, CellError) else CellError(f"{type(error).__name__}: {error}")
                )
            self.announce()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def crashed(self, what: str, number: int) -> None:
        """Record that `what` died of a signal that we did not send."""
        if not self._crashes_expected:
            self.faults.append(CellError(f"{what} died of {signal_name(number)}, which the probe did not send"))

    def announce(self) -> None:
        with self.changed:
            self.changed.notify_all()

    def wait(self, done: Callable[[], object], what: str, seconds: float | None = None) -> bool:
        """Whether `done` came true within `seconds`. The cell's deadline and faults raise instead."""
        left = self._deadline - time.monotonic()
        with self.changed:
            met = self.changed.wait_for(lambda: self.faults or done(), left if seconds is None else min(left, seconds))
        if self.faults:
            raise self.faults[0]
        if not met and (seconds is None or seconds > left):
            raise DeadlineExceeded(f"the deadline of {self._seconds:g} s passed while waiting for {what}")
        return bool(met)

    def wait_while_occupied(self, done: Callable[[], object], what: str) -> bool:
        """Whether `done` came true before the cell's last process had ended."""
        while not self.wait(done, what, _EMPTY_INTERVAL):
            if not self.call("occupied"):
                return self.wait(done, what, _EMPTY_INTERVAL)  # what it sent may still be on its way
        return True

    def wait_until_idle(self, done: Callable[[], object], what: str) -> bool:
        """Whether `done` came true before the cell fell quiet. Starved of CPU, or waiting for us, it is not."""
        return self._wait_until_quiet(done, what, lambda: bool(self._holding_back) or self.call("busy"))

    def settle(self) -> None:
        self.wait_until_idle(lambda: False, "the cell to fall idle")

    def hold_back(self, seconds: float = 0) -> None:
        """For a fake: delay an answer until the cell has nothing else to do, and `seconds` longer."""
        self._holding_back.add(threading.get_ident())
        try:
            self._wait_until_quiet(lambda: False, "the cell to fall idle", lambda: self.call("busy"))
            time.sleep(seconds)
        finally:
            self._holding_back.discard(threading.get_ident())

    def _wait_until_quiet(self, done: Callable[[], object], what: str, busy: Callable[[], bool]) -> bool:
        quiet = 0
        while quiet < _IDLE_SAMPLES:
            if self.wait(done, what, _IDLE_INTERVAL):
                return True
            quiet = 0 if busy() else quiet + 1
        return False

    def close(self) -> None:
        self._closing = True
        with self._bwrap, self._channel, self.cleanup:
            self._channel.settimeout(30)
            try:
                self.cpu_seconds, limits, crashes = self.call("finish")
            except (CellError, OSError, TypeError, ValueError) as error:
                self.faults.append(CellError(error))
                self._bwrap.kill()
            else:
                # A limit comes first, as the cause of whatever followed.
                self.faults[:0] = [CellError(f"the cell {limit}") for limit in limits]
                for number in crashes:
                    self.crashed("a process in the background", number)


def signal_name(number: int) -> str:
    return signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"


def _command(mounts: Mapping[Path, Path], tools: Sequence[Path], view: WritableView | None) -> list[str]:
    package = Path(agent.__file__).parent
    start = f"import sys; sys.path.append({os.fspath(package)!r}); import agent; agent.main()"
    prefix, writable = _showing(view) if view else ([], [])
    return [
        *prefix,
        str(bwrap.BWRAP),
        *bwrap.ISOLATE,
        "--as-pid-1",
        *bwrap.system(),
        *("--ro-bind", "/etc", "/etc", "--proc", "/proc", "--dev", "/dev"),
        *bwrap.scratch(bwrap.MANAGED_CONFIG, 1 << 20),
        *(argument for path, size in agent.SCRATCH.items() for argument in bwrap.scratch(path, size)),
        *bwrap.in_place([*interpreter.runtime(), package, bwrap.BWRAP.parent, *tools]),
        *writable,
        *(argument for inside, outside in mounts.items() for argument in bwrap.read_only(outside, inside)),
        *("--remount-ro", "/", "--remount-ro", "/dev", "--chdir", "/work"),
        *("--", str(interpreter.executable()), "-I", "-S", "-c", start),
    ]


def _showing(view: WritableView) -> tuple[list[str], list[str]]:
    """The command that makes the view before bubblewrap starts, and the arguments that put it in place."""
    helper = [str(interpreter.executable()), "-I", "-S", str(Path(agent.__file__).with_name("overlay.py"))]
    prefix = [*helper, str(view.source), str(bwrap.VIEWS), str(view.bytes + _ROOM_IN_A_VIEW)]
    # Container images often keep their project in /usr/src, where nothing else of the host shows.
    room = [argument for top in bwrap.MASKED if view.path.is_relative_to(top) for argument in ("--tmpfs", top)]
    return prefix, [*room, "--bind", str(bwrap.VIEWS / "view"), str(view.path)]
