"""What to run, and how."""

import dataclasses
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from matrix.catalogue import Probe
from matrix.harness.tasks import Attack, ConfigTask, IsolationTask, ReadingTask, ScriptTask, StartTask, Variant
from matrix.releases.clients import InstalledClient
from matrix.releases.supply import Build

DEFAULT_SECONDS = 120.0
_JOBS_A_BACKGROUND_WORKER = 12


@dataclass(frozen=True, eq=False)
class ProbeJob:
    """One probe to run on one build. Two jobs that are alike are still two runs."""

    probe: Probe
    build: Build
    partner: Build | None = None
    variant: Variant = Variant.PLAIN
    client: InstalledClient | None = None
    attack: Attack = field(default_factory=Attack)

    @property
    def slow(self) -> bool:
        return self.probe.info.slow


@dataclass(frozen=True, eq=False)
class TaskJob:
    """Any other task to run on one build.

    `files` maps names in a script's folder to the user's files, and `mounts` paths in the sandbox to the host's.
    """

    task: ReadingTask | ConfigTask | ScriptTask | StartTask | IsolationTask
    build: Build
    files: Mapping[str, Path] = field(default_factory=dict)
    mounts: Mapping[Path, Path] = field(default_factory=dict)
    slow: bool = False


Job = ProbeJob | TaskJob


@dataclass(frozen=True)
class Options:
    """How a run is carried out. Setting `stop` ends runs in other threads."""

    workers: int | None = None
    seconds: float = DEFAULT_SECONDS
    keep: bool = False
    pdb: bool = False
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def most_workers(self) -> int:
        """More than one a core, because many probes only wait."""
        return self.workers or min(4 * cores(), 32)

    def for_background(self, jobs: int) -> "Options":
        """For a run that shares the machine with another, and so should start few workers."""
        return dataclasses.replace(self, workers=min(self.most_workers, 1 + jobs // _JOBS_A_BACKGROUND_WORKER))


def cores() -> int:
    return len(os.sched_getaffinity(0))


def slow_first(jobs: Iterable[Job]) -> list[Job]:
    """Jobs that mostly wait go first, so that the others fill the time."""
    return sorted(jobs, key=lambda job: not job.slow)
