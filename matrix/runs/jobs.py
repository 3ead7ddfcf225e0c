"""What to run, and how."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matrix import paths
from matrix.catalogue import Probe, load_probes
from matrix.harness.tasks import Script, Variant
from matrix.releases.supply import Build

DEFAULT_SECONDS = 120.0


@dataclass(frozen=True, eq=False)
class Job:
    """One probe to run on one build. Two jobs that are alike are still two runs."""

    probe: Probe
    build: Build
    partner: Build | None = None
    variant: Variant = Variant.PLAIN


@dataclass(frozen=True)
class Options:
    """`includes` maps names in a script's scratch folder to the user's files. `stop` ends runs in other threads."""

    workers: int | None = None
    seconds: float = DEFAULT_SECONDS
    keep: bool = False
    pdb: bool = False
    script: Script | None = None
    includes: dict[str, Path] = field(default_factory=dict)
    spellings: Sequence[str] = ()
    stop: threading.Event = field(default_factory=threading.Event)


def builtin(name: str) -> Probe:
    (probe,) = load_probes([paths.PACKAGE / "harness/builtin" / f"{name}.py"])
    return probe
