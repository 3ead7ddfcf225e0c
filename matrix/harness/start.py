"""Find out whether a release starts at all, so that a dead one costs seconds and not a deadline a probe."""

from collections.abc import Callable

from matrix.harness.drivers.run import Run, arrives
from matrix.harness.journal import normalise
from matrix.harness.scene import Scene
from matrix.harness.tasks import StartResult
from matrix.sandbox.cell import signal_name
from matrix.sandbox.process import fatal_signal

_RUST_PANIC = 101
_SLOWEST_START = 4.0


def check_start(scene: Scene) -> StartResult:
    """It does not start if `--version` fails, or if `exec` and `app-server` both crash or hang before doing anything.

    An orderly refusal is not enough: that could be about our configuration.
    """
    version = scene.codex.start("--version")
    if failure := _crash_or_hang(scene, version, lambda: False):
        return StartResult(failure)
    if version.exit_code:
        return StartResult(normalise(f"`{version.command}` exited {version.exit_code}: {version.error}"))
    turn = scene.codex.start_exec("hello")
    failure = _crash_or_hang(scene, turn, lambda: turn.requests)
    if not failure:
        return StartResult(None)
    server = scene.codex.start("app-server", open_stdin=True)
    server.write('{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "m", "version": "1"}}}\n')
    return StartResult(failure if _crash_or_hang(scene, server, lambda: '"result"' in server.stdout) else None)


def _crash_or_hang(scene: Scene, run: Run, works: Callable[[], object]) -> str | None:
    if not arrives(scene.cell, lambda: works() or run.exit_code is not None, f"`{run.command}`", _SLOWEST_START):
        return f"`{run.command}` hangs"
    if works() or run.exit_code is None:
        return None
    if number := fatal_signal(run.exit_code):
        return f"`{run.command}` died of {signal_name(number)}"
    return normalise(f"`{run.command}` panicked: {run.stderr}") if run.exit_code == _RUST_PANIC else None
