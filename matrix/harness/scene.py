"""Setting up a cell for a task: its sandbox, the fake model, and Codex configured for it."""

import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from matrix.facts.scenarios import OF_SCREENS_ALONE, PACKAGE
from matrix.harness import journal
from matrix.harness.drivers.codex import PROVIDER, Codex
from matrix.harness.drivers.config_file import merge_config
from matrix.harness.drivers.faults import with_fault
from matrix.harness.drivers.launcher import Launcher
from matrix.harness.fakes.account import Account
from matrix.harness.fakes.model import Model
from matrix.harness.tasks import STAND_IN_FILE, MountedBuild, PlannedTask, ProbeTask, ReadingTask, ScriptTask, StartTask
from matrix.harness.verdict import NotMeasured, Unsupported
from matrix.results.model import Setup
from matrix.sandbox import bwrap, interpreter
from matrix.sandbox.cell import CellSandbox, WritableView
from matrix.sandbox.folder import TOOLS, Folder

CODEX_MOUNT = Path("/opt/codex")
LONE_BINARY = Path("/opt/alone/codex")
PARTNER_MOUNT = Path("/opt/partner")
CLIENT_MOUNT = Path("/opt/client")


@dataclass(frozen=True)
class Scene:
    """What a task works with. A probe asks for its parts as fixtures. There is an `account` only when signed in.

    A reader is also given the release's package.json, as `manifest`, and its `platforms`, if the registry was asked.
    """

    cell: CellSandbox
    model: Model
    codex: Codex
    launcher: Launcher
    account: Account | None
    manifest: str = ""
    platforms: Mapping[str, bool] = field(default_factory=dict)

    @property
    def build(self) -> MountedBuild:
        return self.launcher.build

    @staticmethod
    def of(cell: CellSandbox, planned: PlannedTask) -> "Scene":
        task = planned.task
        setup = (task.setup if isinstance(task, ProbeTask | ScriptTask | ReadingTask) else None) or Setup.CUSTOM
        model = Model(cell)
        launcher = Launcher(cell, model, planned.build, CODEX_MOUNT)
        codex = Codex(cell, model, launcher, setup)
        _install_tools(cell, launcher)
        if setup is Setup.SIGNED_IN and not _can_sign_in(codex, launcher):
            if isinstance(task, ProbeTask) and task.needs_its_setup and codex.help("login"):
                raise NotMeasured("its `codex login` is of an older kind, for which the fake account cannot stand in")
            if not isinstance(task, ProbeTask) or task.needs_its_setup:
                raise Unsupported("it cannot use an account's tokens: `--help` shows no command `codex login status`")
            journal.note("it cannot sign in, so the set-up is `custom`")
            setup = codex.setup = Setup.CUSTOM
        account = _sign_in(cell, model, codex, launcher) if setup is Setup.SIGNED_IN else None
        if not account:
            _use_custom_provider(model, codex, setup)
        if isinstance(task, ProbeTask) and task.attack.fault:
            launcher.wrap(with_fault(task.attack.fault))
        if isinstance(task, ReadingTask) and task.reader in OF_SCREENS_ALONE:
            _install_the_daemon(cell, codex, launcher)
        if isinstance(task, ReadingTask):
            merge_config(codex.home, tomllib.loads("\n".join(task.settings)))
            return Scene(cell, model, codex, launcher, account, task.manifest, task.platforms)
        return Scene(cell, model, codex, launcher, account)

    def partner(self, build: MountedBuild) -> Codex:
        """Another release, in the same home and project."""
        launcher = Launcher(self.cell, self.model, build, PARTNER_MOUNT)
        launcher.usual_environment = self.launcher.usual_environment
        partner = Codex(self.cell, self.model, launcher, self.codex.setup)
        partner.env = dict(self.codex.env)
        return partner


def open_cell(planned: PlannedTask, seconds: float) -> CellSandbox:
    """A sandbox that shows the task's releases, and whatever else it needs. The caller closes it."""
    task = planned.task
    mounts = {CODEX_MOUNT: Path(planned.build.root)}
    tools, view = list(planned.build.tools), None
    if isinstance(task, ReadingTask):
        # Codex parses every root for each HTTP client that it makes, and needs one to start some of them.
        mounts[bwrap.ROOT_CERTIFICATES] = bwrap.ONE_ROOT_CERTIFICATE
    if isinstance(task, ReadingTask) and task.reader == PACKAGE:
        mounts[LONE_BINARY] = Path(planned.build.root, planned.build.binary)
    if isinstance(task, ProbeTask) and task.partner:
        mounts[PARTNER_MOUNT] = Path(task.partner.root)
    if isinstance(task, ProbeTask) and task.client:
        mounts[CLIENT_MOUNT] = Path(task.client.root)
        tools += task.client.tools
    if isinstance(task, ScriptTask):
        tools += [task.files, *task.tools]
    if isinstance(task, ScriptTask) and (project := task.project):
        view = WritableView(Path(project.snapshot), Path(project.path), project.bytes)
        mounts |= {Path(codex): bwrap.STAGE / STAND_IN_FILE for codex in project.replaced}
    crashes_expected = (
        task.crashes if isinstance(task, ProbeTask | ReadingTask) else isinstance(task, ScriptTask | StartTask)
    )
    note = journal.current.get().note
    return CellSandbox(mounts, list(map(Path, tools)), seconds, note, crashes_expected=crashes_expected, view=view)


def _install_tools(cell: CellSandbox, launcher: Launcher) -> None:
    launcher.put_on_path()
    tools = Folder(cell, TOOLS).unrecorded
    if variables := [f"{name}={value}" for name, value in interpreter.variables().items()]:
        start = shlex.join(["/usr/bin/env", *variables, str(interpreter.executable())])
        tools.write("python3", f'#!/bin/sh\nexec {start} "$@"\n', executable=True)
    else:
        tools.link("python3", str(interpreter.executable()))
    # Codex runs this for its User-Agent. The real one is a slow script whose answer depends on the host.
    tools.link("lsb_release", "/bin/false")


def _install_the_daemon(cell: CellSandbox, codex: Codex, launcher: Launcher) -> None:
    """As an earlier start would have, but by a link. A release that looks elsewhere makes its own copy."""
    package = Folder(cell, str(Path(launcher.native).parent.parent))
    if package.exists("codex-package.json"):
        codex.home.unrecorded.link("packages/app-server-daemon/current", package.path)


def _use_custom_provider(model: Model, codex: Codex, setup: Setup) -> None:
    provider = {"name": "Fake", "base_url": model.url, "wire_api": "responses", "env_key": "FAKE_API_KEY"}
    settings = {
        "model": "fake-model" if setup is Setup.CUSTOM else None,
        "model_provider": PROVIDER,
        "model_providers": {PROVIDER: provider},
    }
    merge_config(codex.home, settings)


def _can_sign_in(codex: Codex, launcher: Launcher) -> bool:
    page = codex.help("login", "status")
    launcher.started_directly = False  # that was our question, and not the probe's
    return bool(page)


def _sign_in(cell: CellSandbox, model: Model, codex: Codex, launcher: Launcher) -> Account:
    account = Account(cell, codex.home)
    model.authorised = account.accepts
    merge_config(codex.home, {"openai_base_url": model.url, "chatgpt_base_url": f"{account.url}/backend-api/"})
    # Earlier releases take the model's address from the environment.
    addresses = {"OPENAI_BASE_URL": model.url, "CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{account.url}/oauth/token"}
    codex.env |= addresses
    launcher.usual_environment |= addresses
    return account
