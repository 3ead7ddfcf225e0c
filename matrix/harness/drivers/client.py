"""Run the packages that a probe has declared."""

import ast
import re
import shlex
import textwrap
from pathlib import Path

from matrix.harness import journal
from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.run import Run
from matrix.harness.tasks import MountedClient
from matrix.harness.verdict import ControlFailed
from matrix.results.model import digest
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder
from matrix.text import counted

_ES_IMPORT = re.compile(r"""^\s*import\b[^"'(]*(["'][^"']+["'])""", re.MULTILINE)


class Client:
    """A probe's npm and PyPI packages, read-only. Whichever Codex they find is the release under test."""

    def __init__(self, cell: CellSandbox, codex: Codex, mounted: MountedClient, mount: Path) -> None:
        self._codex = codex
        self._mount = mount
        # Each run, and a command that only loads what it ran.
        self._runs: list[tuple[Run, list[str]]] = []
        self._scripts = Folder(cell, "/work/client").unrecorded
        self._scripts.link("node_modules", str(mount / "node_modules"))
        if mounted.node:
            Folder(cell, TOOLS).unrecorded.link("node", mounted.node)
        journal.tried("client")
        packages = counted(len(mounted.resolved), "package")
        journal.note(f"client: {', '.join(mounted.declared)}, resolved to {packages} ({digest(mounted.resolved)})")

    def node(self, source: str, *arguments: str) -> Run:
        """Run an ES module to its end, whatever its exit status."""
        imports = "".join(f"import {module};" for module in _ES_IMPORT.findall(source))
        loader = ["node", self._scripts.write(f"imports-{len(self._runs)}.mjs", imports)]
        return self._script(["node"], "client.mjs", source, arguments, loader)

    def python(self, source: str, *arguments: str) -> Run:
        """Run Python source to its end, whatever its exit status."""
        interpreter = ["env", f"PYTHONPATH={self._mount}/python", "python3", "-S", "-P"]
        statements = ast.parse(textwrap.dedent(source)).body
        imports = "\n".join(ast.unparse(one) for one in statements if isinstance(one, ast.Import | ast.ImportFrom))
        return self._script(interpreter, "client.py", source, arguments, [*interpreter, "-c", imports])

    def start(self, program: str, *arguments: str, open_stdin: bool = False) -> Run:
        """Start a command that an npm package provides."""
        path = str(self._mount / "node_modules/.bin" / program)
        run = self._codex.spawn([path, *arguments], open_stdin=open_stdin, shown_as=shlex.join([program, *arguments]))
        self._runs.append((run, [path, "--version"]))
        return run

    def run(self, program: str, *arguments: str) -> Run:
        """Run such a command to its end, whatever its exit status."""
        return self.start(program, *arguments).wait()

    def check_that_it_loads(self) -> None:
        """A client that fails even without Codex, as on a Node that is too old for it, says nothing about Codex."""
        for run, loader in self._runs:
            if run.exit_code and (loaded := self._codex.spawn(loader, shown_as="").wait()).exit_code:
                raise ControlFailed(
                    f"the client does not load on this machine (if its files are damaged, run `codex-matrix cache "
                    f"clear`): {loaded.error}"
                )

    def _script(
        self, interpreter: list[str], name: str, source: str, arguments: tuple[str, ...], loader: list[str]
    ) -> Run:
        path = self._scripts.write(name, textwrap.dedent(source))
        run = self._codex.spawn([*interpreter, path, *arguments], shown_as=shlex.join([name, *arguments]))
        self._runs.append((run, loader))
        return run.wait()
