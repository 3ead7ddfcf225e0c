"""Setting up a cell for a task: its sandbox, the fake model, and Codex configured for it."""

from dataclasses import dataclass
from pathlib import Path

from matrix.harness import journal
from matrix.harness.drivers.codex import PROVIDER, Codex
from matrix.harness.drivers.config_file import merge_config
from matrix.harness.drivers.launcher import Launcher
from matrix.harness.fakes.model import Model
from matrix.harness.tasks import MountedBuild, PlannedTask, ProbeTask, ScriptTask, StartTask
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
        return Scene(cell, model, install_codex(cell, model, Launcher(cell, model, build, CODEX_MOUNT)), build)


def open_cell(planned: PlannedTask, seconds: float) -> CellSandbox:
    """A sandbox that shows the task's releases, and whatever else it needs. The caller closes it."""
    task = planned.task
    mounts = {CODEX_MOUNT: Path(planned.build.root)}
    if isinstance(task, ProbeTask) and task.partner:
        mounts[PARTNER_MOUNT] = Path(task.partner.root)
    tools = [Path(path) for path in (task.files, *task.tools)] if isinstance(task, ScriptTask) else []
    crashes_expected = task.crashes if isinstance(task, ProbeTask) else isinstance(task, ScriptTask | StartTask)
    return CellSandbox(mounts, tools, seconds, journal.current.get().note, crashes_expected=crashes_expected)


def install_codex(cell: CellSandbox, model: Model, launcher: Launcher) -> Codex:
    """The release under test, configured and on PATH."""
    codex = Codex(cell, model, launcher)
    provider = {"name": "Fake", "base_url": model.url, "wire_api": "responses", "env_key": "FAKE_API_KEY"}
    # The remote list of models is out of reach, and some releases wait three seconds for it.
    settings = {"model": "fake-model", "model_provider": PROVIDER, "features": {"remote_models": False}}
    merge_config(codex.home, settings | {"model_providers": {PROVIDER: provider}})
    launcher.put_on_path()
    tools = Folder(cell, TOOLS).unrecorded
    tools.link("python3", str(interpreter.executable()))
    # Codex runs this for its User-Agent. The real one is a slow script whose answer depends on the host.
    tools.link("lsb_release", "/bin/false")
    return codex
