"""Sources of facts about a release. Each module here defines a `READER`, and is found by being here."""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.results.model import Setup, basis


@dataclass(frozen=True)
class Reader:
    """Finds a release's items of some `kinds`. Raise `revision` when a change to `read` would give other items.

    If `read` raises Unsupported, its kinds are unknown on that release. After any other exception, it is retried.
    With several `runs`, an item on which they disagree is unknown. If it expects `crashes`, one is no fault.
    """

    kinds: tuple[str, ...]
    revision: int
    read: Callable[[Scene, ReadingTask], ReadingResult]
    setup: Setup = Setup.CUSTOM
    runs: int = 1
    crashes: bool = False

    def basis(self, integrity: str) -> str:
        return basis(integrity, f"surface {self.revision}")


@functools.cache
def all_readers() -> dict[str, Reader]:
    """By the name under which their readings are stored: their module's, or their key in its `READERS`."""
    readers: dict[str, Reader] = {}
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        readers |= module.READERS if hasattr(module, "READERS") else {found.name: module.READER}
    return readers
