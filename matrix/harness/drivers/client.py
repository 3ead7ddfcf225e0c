"""Run the packages that a probe has declared."""

import shlex
import textwrap
from pathlib import Path

from matrix.harness import journal
from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.run import Run
from matrix.harness.tasks import MountedClient
from matrix.results.model import digest
from matrix.sandbox.cell import CellSandbox
from matrix.sandbox.folder import TOOLS, Folder
from matrix.text import counted


class Client:
    """A probe's npm and PyPI packages, read-only. Whichever Codex they find is the release under test."""

    def __init__(self, cell: CellSandbox, codex: Codex, mounted: MountedClient, mount: Path) -> None:
        self._codex = codex
        self._mount = mount
        self._scripts = Folder(cell, "/work/client").unrecorded
        self._scripts.link("node_modules", str(mount / "node_modules"))
        if mounted.node:
            Folder(cell, TOOLS).unrecorded.link("node", mounted.node)
        packages = counted(len(mounted.resolved), "package")
        journal.note(f"client: {', '.join(mounted.declared)}, resolved to {packages} ({digest(mounted.resolved)})")

    def node(self, source: str, *arguments: str) -> Run:
        """Run an ES module to its end, whatever its exit status."""
        return self._script(["node"], "client.mjs", source, arguments)

    def python(self, source: str, *arguments: str) -> Run:
        """Run Python source to its end, whatever its exit status."""
        interpreter = ["env", f"PYTHONPATH={self._mount}/python", "python3", "-S", "-P"]
        return self._script(interpreter, "client.py", source, arguments)

    def start(self, program: str, *arguments: str, open_stdin: bool = False) -> Run:
        """Start a command that an npm package provides."""
        argv = [str(self._mount / "node_modules/.bin" / program), *arguments]
        return self._codex.spawn(argv, open_stdin=open_stdin, shown_as=shlex.join([program, *arguments]))

    def run(self, program: str, *arguments: str) -> Run:
        """Run such a command to its end, whatever its exit status."""
        return self.start(program, *arguments).wait()

    def _script(self, interpreter: list[str], name: str, source: str, arguments: tuple[str, ...]) -> Run:
        path = self._scripts.write(name, textwrap.dedent(source))
        shown = shlex.join([name, *arguments])
        return self._codex.spawn([*interpreter, path, *arguments], shown_as=shown).wait()
