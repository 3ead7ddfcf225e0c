"""Ordinary uses of Codex that expect nothing, and record what happens. Each module here is one, found by being here.

A scenario has its module's name, with dashes. If it uses only one front end, that name starts with the front end's.
"""

import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matrix.catalogue.fingerprint import module_fingerprint
from matrix.harness import recording
from matrix.harness.recording.facts import Recording
from matrix.harness.scene import Scene
from matrix.results.model import Setup

Record = Callable[[Recording, Scene], None]


@dataclass(frozen=True)
class Scenario:
    record: Record
    setup: Setup
    crashes: bool
    runs: int

    @property
    def description(self) -> str:
        """The first line of its module's docstring."""
        return str(sys.modules[self.record.__module__].__doc__).partition("\n")[0]

    def fingerprint(self) -> str:
        """It covers the scenario's file, and those that it imports from `recording`."""
        return module_fingerprint(Path(self.record.__code__.co_filename), recording.__name__, Path(*recording.__path__))


def scenario(setup: Setup, *, crashes: bool = False, runs: int = 2) -> Callable[[Record], Scenario]:
    """For a module's function `record`. If that raises Unsupported, the scenario's facts are unknown on the release.

    One that expects `crashes` goes on after a process has died, and records that as an outcome. Only the facts on
    which its `runs` agree are kept, so one run is enough only where nothing depends on timing.
    """
    return lambda record: Scenario(record, setup, crashes, runs)


@functools.cache
def all_scenarios() -> dict[str, Scenario]:
    modules = (found.name for found in pkgutil.iter_modules(__path__))
    return {name.replace("_", "-"): importlib.import_module(f"{__name__}.{name}").record for name in modules}
