"""One release's binary in a cell, and the proof that it was started."""

import itertools
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from matrix.harness import journal
from matrix.harness.drivers.inputs import without_settings
from matrix.harness.drivers.run import Run
from matrix.harness.fakes.model import Model
from matrix.harness.tasks import MountedBuild
from matrix.sandbox import bwrap
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder
from matrix.sandbox.process import Stdin
from matrix.sandbox.watch import watching

USER_HOME = "/home/user"
TERM = "xterm-256color"
BASE_ENVIRONMENT = {
    "PATH": f"{TOOLS}:{bwrap.BWRAP.parent}:{bwrap.SYSTEM_PATH}",
    "LANG": "C.UTF-8",
    "SHELL": "/bin/bash",
    "USER": "user",
    "FAKE_API_KEY": "dummy-provider-key",
}
_LINK = f"{TOOLS}/codex"


class Launcher:
    """Starts programs in a cell, and knows whether its release was among them.

    `binary` is what to start: the `native` one, or a wrapper of it. `path_given_out` is set once a probe has that path,
    and so could start it by any means. The evidence shows the variables that are not in the `usual_environment`.
    """

    def __init__(self, cell: CellSandbox, model: Model, build: MountedBuild, mount: Path) -> None:
        self.build = build
        self.name = mount.name
        self.native = self.binary = str(mount / build.binary)
        self.path_given_out = False
        self.started_directly = False
        self.usual_environment = {
            "HOME": USER_HOME,
            "CODEX_HOME": f"{USER_HOME}/.codex",
            "TERM": TERM,
            **BASE_ENVIRONMENT,
        }
        self._cell = cell
        self._model = model
        self._wrappers = itertools.count(1)
        self._was_opened: Callable[[], bool] | None = None

    def put_on_path(self) -> None:
        Folder(self._cell, "/").unrecorded.link(_LINK, self.binary)

    def wrap(self, script: str) -> None:
        """From now on, start a bash script in place of the binary, whose path it has as `$real`."""
        folder = Folder(self._cell, f"/work/wrappers/{next(self._wrappers)}").unrecorded
        self.binary = folder.write(
            "codex", f"#!/bin/bash\nreal={shlex.quote(self.binary)}\n{script}\n", executable=True
        )

    def spawn(
        self, argv: Sequence[str], env: Mapping[str, str], cwd: str, shown_as: str, *, stdin: Stdin = "null"
    ) -> Run:
        """A `shown_as` of "" keeps the harness's own errands out of the evidence."""
        if shown_as:
            journal.act(without_settings(shown_as))
        if argv[0] in (self.binary, self.native):
            self.started_directly = True
        elif shown_as and not self.started_directly and not self._was_opened:
            self._was_opened = self._cell.cleanup.enter_context(watching(Path(self.build.root, self.build.binary)))
        variables = [
            f"{name}={shlex.quote(str(env[name]))}" for name in env if env[name] != self.usual_environment.get(name)
        ]
        return Run(self._cell, self._model, argv, env, cwd, shown_as, variables, stdin=stdin)

    def was_started(self) -> bool:
        if self.started_directly:
            return True
        # Other cells open the same file, so this one must also have had a way to it.
        opened = self._was_opened and self._was_opened()
        return bool(opened and (self.path_given_out or self.was_found_on_path()))

    def was_found_on_path(self) -> bool:
        return bool(self._cell.call("followed", _LINK))
