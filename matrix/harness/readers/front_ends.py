"""Whether each of `exec`, app-server and the terminal interface starts. Any one of them can stop by itself."""

from collections.abc import Callable

from matrix.facts.front_ends import FrontEnd
from matrix.harness.drivers.help_text import parse_help
from matrix.harness.drivers.run import Run, arrives
from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.start import SLOWEST_START, Stop, start_app_server, stop_of
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.results.front_ends import STARTS, does_not_start


def _read(scene: Scene, _: ReadingTask) -> ReadingResult:
    scene.codex.help()  # what is not Codex at all has no front ends
    tries: dict[FrontEnd, Callable[[Scene], Stop | None]] = {FrontEnd.EXEC: _exec, FrontEnd.TERMINAL: _terminal}
    if _has_app_server(scene):
        tries[FrontEnd.APP_SERVER] = _app_server
    stops, unknown = {}, []
    for front_end, attempt in tries.items():
        try:
            stops[front_end] = attempt(scene)
        except Unsupported:
            unknown.append(front_end.item)
    # The control: a front end that starts shows that the others did not merely refuse our configuration.
    if all(stops.values()) and (refusal := next((stop for stop in stops.values() if stop and stop.orderly), None)):
        raise ControlFailed(f"no front end starts, which may be about our configuration: {refusal.why}")
    items = {front_end.item: does_not_start(stop.why) if stop else STARTS for front_end, stop in stops.items()}
    return ReadingResult(items, tuple(sorted(unknown)))


def _exec(scene: Scene) -> Stop | None:
    run = scene.codex.start_exec("hello")
    stop = stop_of(scene, run, lambda: run.requests)
    if run.usage_error:
        raise Unsupported(run.usage_error)
    _end(run)
    return stop


def _app_server(scene: Scene) -> Stop | None:
    run, has_answered = start_app_server(scene)
    stop = stop_of(scene, run, has_answered)
    _end(run)
    return stop


def _terminal(scene: Scene) -> Stop | None:
    terminal = scene.codex.start_trusted_tui()
    is_ready = terminal.becomes_ready()
    run, has_exited = terminal.run, terminal.run.exit_code is not None
    if is_ready or (terminal.dialog and not has_exited):
        stop = None
    elif has_exited:
        stop = Stop.of_exited(run)
    elif terminal.text.strip():
        _end(run)
        raise Unsupported("it draws a screen that the harness does not recognise")
    else:
        stop = Stop(f"`{run.command}` hangs before it draws anything")
    _end(run)
    return stop


def _has_app_server(scene: Scene) -> bool:
    """False only if Codex says so. What ends or hangs a front end can do the same to its help."""
    run = scene.codex.start("app-server", "--help")
    arrives(scene.cell, lambda: run.exit_code is not None, f"`{run.command}`", SLOWEST_START)
    page = parse_help(run.stdout)
    says_no = run.usage_error or (page and page.usage != ("app-server",))
    _end(run)
    return not says_no


def _end(run: Run) -> None:
    if run.exit_code is None:
        run.kill()


READER = Reader(("start",), revision=1, read=_read, runs=2, crashes=True)
