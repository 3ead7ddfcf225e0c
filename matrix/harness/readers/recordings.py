"""The recorded scenarios. Each is a reader of its own, so one that cannot run leaves only its own facts unknown."""

from collections.abc import Callable

from matrix.harness.readers import Reader
from matrix.harness.scenarios import app_server_calls, exec_turns, others, user_files
from matrix.harness.scenarios.recording import Recording
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import Unsupported
from matrix.results.model import Setup

_REVISION = 1
_PACKAGE_REVISION = 2
_SCENARIOS: dict[str, tuple[Setup, Callable[[Recording, Scene], None]]] = {
    "exec": (Setup.CUSTOM, exec_turns.working_turn),
    "exec-default-model": (Setup.DEFAULT_MODEL, exec_turns.working_turn),
    "exec-signed-in": (Setup.SIGNED_IN, exec_turns.working_turn),
    "failures": (Setup.CUSTOM, exec_turns.failures),
    "compaction": (Setup.SIGNED_IN, exec_turns.compaction),
    "project": (Setup.CUSTOM, exec_turns.trusted_project),
    "app-server": (Setup.SIGNED_IN, app_server_calls.working_thread),
    "app-server-calls": (Setup.CUSTOM, app_server_calls.common_calls),
    "user-files": (Setup.CUSTOM, user_files.user_files),
    "terminal": (Setup.SIGNED_IN, others.terminal_turn),
}


def _read(scene: Scene, task: ReadingTask) -> ReadingResult:
    recording = Recording()
    if task.reader in _SCENARIOS:
        _SCENARIOS[task.reader][1](recording, scene)
    elif task.manifest:
        others.package(recording, scene, task.manifest)
    else:
        raise Unsupported("the registry was not asked for its manifest")
    return ReadingResult(recording.items(task.reader))


READERS = {name: Reader((f"@{name}",), _REVISION, _read, setup, runs=2) for name, (setup, _) in _SCENARIOS.items()}
READERS["package"] = Reader(("@package",), _PACKAGE_REVISION, _read, Setup.DEFAULT_MODEL, runs=2)
