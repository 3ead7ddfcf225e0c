"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

MATRIX = (sys.executable, "-m", "matrix")


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    reference: str = ""
    against: float = 0

    def __str__(self) -> str:
        ratio = (
            f"{self.value / self.against:6.2f} x {self.reference} ({self.against:.4g} {self.unit})"
            if self.against
            else ""
        )
        return f"{self.name:<44}{self.value:9.4g} {self.unit:<3}{ratio}"


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float
    stdout: str


def timed(command: Sequence[object], env: Mapping[str, str] | None = None) -> Timed:
    started = time.perf_counter()
    argv = [str(word) for word in command]
    with subprocess.Popen(
        argv, env={**os.environ, **(env or {})}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(argv)} exited {os.waitstatus_to_exitcode(status)}; run it to see why")
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 1000, stdout)


def median(command: Sequence[object], runs: int = 5) -> float:
    """After one run that warms the caches."""
    timed(command)
    return statistics.median(timed(command).seconds for _ in range(runs))


def bare_python() -> float:
    return median([sys.executable, "-c", "import json, argparse"])
