"""The files in this platform's part of the package."""

from matrix.harness.readers import Reader
from matrix.harness.scene import CODEX_MOUNT, Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.results.items import Facts
from matrix.sandbox.folder import Folder


def read(scene: Scene, _: ReadingTask) -> ReadingResult:
    package = Folder(scene.cell, str(CODEX_MOUNT))
    # Files at the top are the cache's own.
    names = [name for name in package.list() if "/" in name and package.kind(name) != "folder"]
    return ReadingResult({f"file:{name}": Facts() for name in names})


READER = Reader(kinds=("file",), revision=1, read=read)
