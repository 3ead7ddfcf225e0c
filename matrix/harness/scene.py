"""Setting up a cell for a task: its sandbox, the fake model, and Codex configured for it."""

from dataclasses import dataclass
from pathlib import Path

from matrix.harness.drivers.codex import Codex
from matrix.harness.fakes.model import Model
from matrix.harness.tasks import MountedBuild, PlannedTask, ProbeTask, ScriptTask
from matrix.sandbox import interpreter
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder

CODEX_MOUNT = Path("/opt/codex")
PARTNER_MOUNT = Path("/opt/partner")


@dataclass(frozen=True)
class Scene:
    """What a task other than a probe works with. A probe asks for the same things as fixtures."""

    cell: CellSandbox
    model: Model
    codex: Codex
    build: MountedBuild

    @staticmethod
    def of(cell: CellSandbox, build: MountedBuild) -> "Scene":
        model = Model(cell)
        return Scene(cell, model, install_codex(cell, model, build), build)


def open_cell(planned: PlannedTask, seconds: float) -> CellSandbox:
    """A sandbox that shows the task's releases, and whatever else it needs. The caller closes it."""
    task = planned.task
    mounts = {CODEX_MOUNT: Path(planned.build.root)}
    if isinstance(task, ProbeTask) and task.partner:
        mounts[PARTNER_MOUNT] = Path(task.partner.root)
    tools = [Path(path) for path in (task.files, *task.tools)] if isinstance(task, ScriptTask) else []
    return CellSandbox(mounts, tools, seconds)


def install_codex(cell: CellSandbox, model: Model, build: MountedBuild) -> Codex:
    """The release under test, configured and on PATH."""
    codex = Codex(cell, model, build, CODEX_MOUNT)
    tools = Folder(cell, TOOLS)
    tools.link("codex", codex.binary)
    tools.link("python3", str(interpreter.executable()))
    # Codex runs this for its User-Agent. The real one is a slow script whose answer depends on the host.
    tools.link("lsb_release", "/bin/false")
    return codex
