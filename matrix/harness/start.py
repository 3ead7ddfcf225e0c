"""Find out whether a release starts at all, so that a dead one costs seconds and not a deadline a probe."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from matrix.harness.drivers.run import Run, arrives
from matrix.harness.journal import normalise
from matrix.harness.scene import Scene
from matrix.harness.tasks import StartResult
from matrix.sandbox.cell import signal_name
from matrix.sandbox.process import fatal_signal

SLOWEST_START = 4.0
_RUST_PANIC = 101
_NOT_RUNNABLE = (126, 127)
_MISSING_FILE = re.compile(r"No such file|Cannot find module|ENOENT")


@dataclass(frozen=True)
class Stop:
    """What a command did in place of starting. It is `orderly` if it exited of its own accord."""

    why: str
    orderly: bool = False

    @staticmethod
    def of_exited(run: Run) -> "Stop":
        if number := fatal_signal(run.exit_code or 0):
            return Stop(f"`{run.command}` died of {signal_name(number)}")
        if run.exit_code == _RUST_PANIC:
            return Stop(normalise(f"`{run.command}` panicked: {run.stderr or run.stdout}"))
        said = f": {run.error}" if run.error else ""
        return Stop(normalise(f"`{run.command}` exited {run.exit_code}{said}"), orderly=True)


def check_start(scene: Scene) -> StartResult:
    """It does not start if `--version` fails, or if `exec` and `app-server` both crash or hang before doing anything.

    An orderly refusal is not enough: that could be about our configuration.
    """
    version = scene.codex.start("--version")
    if stop := stop_of(scene, version, lambda: version.exit_code == 0):
        return StartResult(stop.why, version.exit_code in _NOT_RUNNABLE or bool(_MISSING_FILE.search(version.output)))
    turn = scene.codex.start_exec("hello")
    stop = stop_of(scene, turn, lambda: turn.requests)
    if not stop or stop.orderly:
        return StartResult(None)
    other = stop_of(scene, *start_app_server(scene))
    return StartResult(stop.why if other and not other.orderly else None)


def start_app_server(scene: Scene) -> tuple[Run, Callable[[], bool]]:
    """The server, and whether it has answered its first call, if only with an error."""
    server = scene.codex.start("app-server", open_stdin=True)
    server.write('{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "m", "version": "1"}}}\n')
    return server, lambda: '"result"' in server.stdout or '"error"' in server.stdout


def stop_of(scene: Scene, run: Run, works: Callable[[], object]) -> Stop | None:
    """None once the command shows that it works."""
    if not arrives(scene.cell, lambda: works() or run.exit_code is not None, f"`{run.command}`", SLOWEST_START):
        return Stop(f"`{run.command}` hangs")
    return None if works() else Stop.of_exited(run)
