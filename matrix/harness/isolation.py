"""The isolation check: which of the host's canaries show through each sandbox."""

from matrix.harness.scene import Scene
from matrix.harness.tasks import IsolationResult, IsolationTask
from matrix.sandbox import canary

# What Codex's own sandbox asks of bubblewrap.
_NESTED_SANDBOX = "bwrap --unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc true"


def look_for_canaries(scene: Scene, task: IsolationTask) -> IsolationResult:
    in_cell = scene.codex.spawn(["python3", "-I", "-S", canary.__file__, task.file, str(task.port)]).check()
    nested = scene.codex.spawn(_NESTED_SANDBOX.split()).wait()
    return IsolationResult(
        run=canary.visible(task.file, task.port),
        cell=in_cell.stdout.strip().splitlines(),
        nesting_error=nested.error if nested.exit_code else None,
    )
