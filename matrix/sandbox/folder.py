"""Files in a cell. The agent opens them, so a link can lead nowhere but into the cell."""

import os
import posixpath
import stat
from dataclasses import dataclass

from matrix.sandbox.cell import CellError, CellSandbox

READ_LIMIT = 32 << 20
_SHOWN_CONTENT = 130
TOOLS = "/work/bin"  # first on the PATH of every cell


@dataclass(frozen=True)
class Folder:
    """A folder in a cell, by the path under which Codex sees it. What is written goes into the evidence."""

    _cell: CellSandbox
    path: str
    _quiet: bool = False

    def __str__(self) -> str:
        return self.path

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self._cell, self.locate(name), self._quiet)

    @property
    def unrecorded(self) -> "Folder":
        """The same folder, for writes that would only clutter the evidence."""
        return Folder(self._cell, self.path, _quiet=True)

    def locate(self, name: str) -> str:
        """The path of `name` as Codex sees it."""
        return posixpath.join(self.path, name)

    def make(self) -> "Folder":
        self._cell.call("mkdir", self.path)
        return self

    def write(self, name: str, content: str | bytes, *, append: bool = False, executable: bool = False) -> str:
        """Create the file and its parents. Returns its path."""
        flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if append else os.O_TRUNC)
        with os.fdopen(self._open(name, flags, 0o755 if executable else 0o644), "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        self._note(f"{'appended to' if append else 'wrote'} {self.locate(name)}: {_preview(content)}")
        return self.locate(name)

    def read_bytes(self, name: str) -> bytes:
        with os.fdopen(self._open(name, os.O_RDONLY), "rb") as file:
            content = file.read(READ_LIMIT + 1)
        if len(content) > READ_LIMIT:
            raise CellError(f"{self.locate(name)} is larger than {READ_LIMIT >> 20} MiB")
        return content

    def read(self, name: str) -> str:
        return self.read_bytes(name).decode(errors="replace")

    def link(self, name: str, target: str) -> None:
        self._cell.call("symlink", target, self.locate(name))
        self._note(f"linked {self.locate(name)} to {target}")

    def kind(self, name: str) -> str | None:
        """`file`, `folder`, `link` or `other`; None if nothing is there."""
        kind: str | None = self._cell.call("kind", self.locate(name))
        return kind

    def exists(self, name: str) -> bool:
        return self.kind(name) is not None

    def list(self) -> list[str]:
        """Everything below this folder, as sorted relative paths."""
        return list(self._cell.call("walk", self.path))

    def _note(self, line: str) -> None:
        if not self._quiet:
            self._cell.note(line)

    def _open(self, name: str, flags: int, mode: int = 0) -> int:
        descriptor: int = self._cell.call("open", self.locate(name), flags, mode)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise CellError(f"{self.locate(name)} is not a regular file")
        return descriptor


def _preview(content: str | bytes) -> str:
    return (
        repr(content)
        if len(content) <= _SHOWN_CONTENT
        else f"{content[: _SHOWN_CONTENT // 2]!r}… ({len(content)} long)"
    )
