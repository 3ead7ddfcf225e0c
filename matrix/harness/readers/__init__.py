"""Sources of facts about a release. Each module here defines a `READER`, and is found by being here."""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import Unsupported
from matrix.results.model import basis


@dataclass(frozen=True)
class Reader:
    """Finds a release's items of some `kinds`. Raise `revision` when a change to `read` would give other items.

    If `read` raises Unsupported, its kinds are unknown on that release. After any other exception, it is retried.
    """

    kinds: tuple[str, ...]
    revision: int
    read: Callable[[Scene, ReadingTask], ReadingResult]

    def basis(self, integrity: str) -> str:
        return basis(integrity, f"surface {self.revision}")


@functools.cache
def all_readers() -> dict[str, Reader]:
    """By the name of their module, under which their readings are stored."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: importlib.import_module(f"{__name__}.{name}").READER for name in names}


def read(scene: Scene, task: ReadingTask) -> ReadingResult:
    reader = all_readers()[task.reader]
    try:
        return reader.read(scene, task)
    except Unsupported:
        return ReadingResult(unknown=tuple(sorted(reader.kinds)))
