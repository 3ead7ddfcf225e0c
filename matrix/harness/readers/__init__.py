"""Sources of facts about a release. Each module here defines a `READER`, and is found by being here."""

import fnmatch
import functools
import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matrix.errors import UsageError
from matrix.harness.recording.facts import Recording
from matrix.harness.scenarios import Scenario, all_scenarios
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.results.model import Setup, basis


@dataclass(frozen=True)
class Reader:
    """Finds a release's items of some `kinds`. Raise `revision` when a change to `read` would give other items.

    A scenario's reader has its fingerprint for a `revision`.
    If `read` raises Unsupported, its kinds are unknown on that release. After any other exception, it is retried.
    With several `runs`, an item on which they disagree is unknown. If it expects `crashes`, one is no fault.
    """

    kinds: tuple[str, ...]
    revision: int | str
    read: Callable[[Scene, ReadingTask], ReadingResult]
    setup: Setup = Setup.CUSTOM
    runs: int = 1
    crashes: bool = False

    def basis(self, integrity: str) -> str:
        return basis(integrity, f"surface {self.revision}")


@functools.cache
def all_readers() -> dict[str, Reader]:
    """By the name under which their readings are stored: their module's, or their scenario's."""
    modules = (found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_"))
    readers: dict[str, Reader] = {name: importlib.import_module(f"{__name__}.{name}").READER for name in modules}
    return readers | {name: _reader_of(name, scenario) for name, scenario in all_scenarios().items()}


def choose_readers(patterns: Sequence[str]) -> dict[str, Reader]:
    """Those whose names match a glob."""
    readers = all_readers()
    for pattern in patterns:
        if not fnmatch.filter(readers, pattern):
            raise UsageError(f"No scenario or reader is named {pattern!r}. There are: {', '.join(readers)}.")
    return {name: readers[name] for pattern in patterns for name in fnmatch.filter(readers, pattern)}


def _reader_of(name: str, scenario: Scenario) -> Reader:
    """Each scenario is a reader of its own, so one that cannot run leaves only its own facts unknown."""

    def read(scene: Scene, _: ReadingTask) -> ReadingResult:
        recording = Recording()
        scenario.record(recording, scene)
        return ReadingResult(recording.items(name), recording.unknown(name))

    return Reader((f"@{name}",), scenario.fingerprint(), read, scenario.setup, scenario.runs, scenario.crashes)
