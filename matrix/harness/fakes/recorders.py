"""Witnesses that something happened, so that no verdict rests on what Codex says it did."""

import shlex
import socket
from collections.abc import Callable
from dataclasses import dataclass

from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder

_LOGS = "/tmp/recorded"  # writable under Codex's workspace-write sandbox too


@dataclass(frozen=True, repr=False)
class Recorder:
    """A witness that something happened. `command` is a shell command that triggers it."""

    command: str
    _read: Callable[[], list[str]]

    def __repr__(self) -> str:
        return f"<recorder of {self.command}>"

    @property
    def seen(self) -> list[str]:
        """One line each time it was triggered."""
        return self._read()


class Recorders:
    """Makes the recorders of one cell."""

    def __init__(self, cell: CellSandbox) -> None:
        self._cell = cell
        self._logs = Folder(cell, _LOGS).unrecorded.make()
        self._count = 0

    def command(self, name: str, *, folder: Folder | None = None) -> Recorder:
        """A stand-in program that logs its arguments. It is on PATH unless it is put in `folder`."""
        self._count += 1
        log = f"{self._count}.log"
        script = f'#!/bin/sh\nprintf "%s\\n" "${{0##*/}} $*" >> {self._logs.write(log, "")}\n'
        path = (folder or Folder(self._cell, TOOLS)).unrecorded.write(name, script, executable=True)
        self._cell.note(f"planted {path}, which records each time that it is run")
        return Recorder(shlex.quote(path if folder else name), lambda: self._logs.read(log).splitlines())

    def listener(self) -> Recorder:
        """A TCP listener on the cell's loopback. Its command ends only after it has been recorded."""
        connections: list[str] = []

        def record(connection: socket.socket) -> None:
            connections.append("connection")
            connection.sendall(b"recorded\n")

        port = self._cell.serve(record)
        return Recorder(f"head -n 1 < /dev/tcp/127.0.0.1/{port}", connections.copy)

    def closed_port(self) -> int:
        """A port on the cell's loopback where nothing listens."""
        return self._cell.reserve_port()
