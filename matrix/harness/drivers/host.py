"""The machine that Codex finds itself on, where a probe needs another than the usual one."""

import shlex

from matrix.harness import journal
from matrix.harness.drivers.launcher import BASE_ENVIRONMENT, Launcher
from matrix.harness.verdict import NotMeasured
from matrix.sandbox import bwrap
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder


class Host:
    """`managed` is /etc/codex, where an administrator puts config.toml, requirements.toml and managed_config.toml."""

    def __init__(self, cell: CellSandbox, launcher: Launcher) -> None:
        self.managed = Folder(cell, bwrap.MANAGED_CONFIG)
        self._cell = cell
        self._launcher = launcher

    def forbid_user_namespaces(self) -> None:
        """From now on Codex cannot make one, as under `user.max_user_namespaces = 0`."""
        self._start_codex_within("--unshare-user", "--disable-userns")
        journal.note("the host refuses new user namespaces")

    def replace_bwrap(self, script: str) -> None:
        """From now on /usr/bin/bwrap, and the one on PATH, is a bash script. It has the true one as `$real`."""
        source = f"#!/bin/bash\nreal={bwrap.BWRAP}\n{script}\n"
        path = Folder(self._cell, TOOLS).write("bwrap", source, executable=True)
        self._start_codex_within("--ro-bind", path, "/usr/bin/bwrap")

    def _start_codex_within(self, *options: str) -> None:
        prefix = [str(bwrap.BWRAP), "--dev-bind", "/", "/", *options, "--"]
        trial = self._launcher.spawn([*prefix, "true"], BASE_ENVIRONMENT, "/", shown_as="").wait()
        if trial.exit_code:
            raise NotMeasured(f"this machine's bubblewrap cannot make such a host: {trial.error}")
        self._launcher.wrap(f'exec {shlex.join(prefix)} "$real" "$@"')
