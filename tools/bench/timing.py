"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

MATRIX = (sys.executable, "-m", "matrix")
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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


def timed(command: Sequence[object], env: Mapping[str, str] | None = None, statuses: Container[int] = (0,)) -> Timed:
    started = time.perf_counter()
    argv = [str(word) for word in command]
    with subprocess.Popen(
        argv, env={**os.environ, **(env or {})}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in statuses:
        raise SystemExit(f"{' '.join(argv)} exited {code}; run it to see why")
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 1000, stdout)


def median(command: Sequence[object], runs: int = 5, statuses: Container[int] = (0,)) -> float:
    """After one run that warms the caches."""
    timed(command, statuses=statuses)
    return statistics.median(timed(command, statuses=statuses).seconds for _ in range(runs))


def peak_megabytes(command: Sequence[object]) -> float:
    """Through a small process, because a child's peak starts from the size of its parent."""
    return float(subprocess.check_output([sys.executable, "-S", "-c", _PEAK, *map(str, command)])) / 1000


def bare_python() -> float:
    return median([sys.executable, "-c", "import json, argparse"])
