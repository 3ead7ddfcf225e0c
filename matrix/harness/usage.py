"""Record how a user's command calls Codex: its command lines, and what it sends to app-server."""

import contextlib
import json
import shlex
from collections.abc import Iterator

from matrix.harness.scene import Scene
from matrix.harness.tasks import Usage
from matrix.sandbox.folder import TOOLS, Folder

_LOGS = "/work/usage"
_END_OF_CALL = "\x1e\0"
_LONGEST_WORD = 100
_DEEPEST_FIELD = 3
_RECORDER = r"""#!/bin/bash
printf '%s\0' "$@" $'\x1e' >>{logs}/calls
[[ " $* " == *" app-server "* ]] && exec {binary} "$@" < <(PATH=/usr/bin:/bin exec tee -a {logs}/messages 2>/dev/null)
exec {binary} "$@"
"""


def put_recorder_on_path(scene: Scene) -> str:
    """Returns its path. It leaves Codex the same process, so signals and exit codes are as without it."""
    logs = Folder(scene.cell, _LOGS).unrecorded
    for name in ("calls", "messages"):
        logs.write(name, "")
    scene.codex.spawn(["rm", f"{TOOLS}/codex"], shown_as="").check()
    recorder = _RECORDER.format(logs=_LOGS, binary=shlex.quote(scene.codex.binary))
    return Folder(scene.cell, TOOLS).unrecorded.write("codex", recorder, executable=True)


def recorded_usage(scene: Scene) -> Usage:
    logs = Folder(scene.cell, _LOGS)
    calls = logs.read("calls").split(_END_OF_CALL)[:-1]
    command_lines = {tuple(word[:_LONGEST_WORD] for word in call.split("\0")[:-1]) for call in calls}
    fields: dict[str, set[str]] = {}
    for line in logs.read("messages").split("\n"):
        with contextlib.suppress(ValueError, RecursionError):  # a client may send anything
            message = json.loads(line)
            if isinstance(message, dict) and isinstance(message.get("method"), str):
                fields.setdefault(message["method"], set()).update(_paths(message.get("params"), ()))
    return Usage(sorted(command_lines), {method: sorted(paths) for method, paths in fields.items()})


def _paths(value: object, above: tuple[str, ...]) -> Iterator[str]:
    """The keys that hold a value, spelled as items spell fields: a list adds nothing to a path."""
    if isinstance(value, list):
        for element in value:
            yield from _paths(element, above)
    elif isinstance(value, dict) and len(above) < _DEEPEST_FIELD:
        for key, inner in value.items():
            if inner is not None:
                yield ".".join([*above, key])
                yield from _paths(inner, (*above, key))
