"""Where the machine's CPU time goes during a sweep, by sampling /proc. Nothing else should be running."""

import contextlib
import os
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HOST, CONTROLLERS, KERNEL = "the host process", "pytest's controllers", "kernel threads"
STARTING, SERVING = "workers, starting", "workers, serving cells"
IDLE, STOLEN, CELLS = "idle", "taken by the hypervisor", "cells"
_BY_COMMAND = {"-m matrix sweep": HOST, "-m matrix.harness.plugin.entry": CONTROLLERS, "-u -c import sys": SERVING}
_KERNEL_PARENT = 2
_INTERVAL = 0.2
_TICK = 1 / os.sysconf("SC_CLK_TCK")


@dataclass
class _Process:
    role: str | None
    before: float = 0
    used: float = 0
    starting: float | None = None


@contextlib.contextmanager
def breakdown() -> Iterator[Counter[str]]:
    """Seconds by what they were spent on, filled in at the end. `CELLS` is the rest, and includes Codex."""
    spent: Counter[str] = Counter()
    seen: dict[int, _Process] = {}
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_INTERVAL):
            _sample(seen)

    _sample(seen)
    for process in seen.values():
        process.before = process.used
    machine_before = _machine()
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield spent
    finally:
        done.set()
        watcher.join()
    busy, idle, stolen = (now - before for now, before in zip(_machine(), machine_before, strict=True))
    seconds: dict[str, float] = dict.fromkeys((STARTING, SERVING, CONTROLLERS, HOST, KERNEL), 0)
    for process in seen.values():
        if process.role:
            starting = max((process.starting or 0) - process.before, 0) if process.role == SERVING else 0
            seconds[STARTING] += starting
            seconds[process.role] += process.used - process.before - starting
    sampler = seen[os.getpid()].used - seen[os.getpid()].before
    spent.update(seconds | {CELLS: busy - sum(seconds.values()) - sampler, IDLE: idle, STOLEN: stolen})


def _sample(seen: dict[int, _Process]) -> None:
    """A worker has started once it has a child, which is its first cell."""
    parents = set()
    for pid in (int(path.name) for path in Path("/proc").iterdir() if path.name.isdigit()):
        with contextlib.suppress(OSError):  # it ended just now
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()
            parents.add(parent := int(fields[1]))
            if pid not in seen or not seen[pid].role:
                seen[pid] = _Process(_role(pid, parent), seen[pid].before if pid in seen else 0)
            seen[pid].used = (int(fields[11]) + int(fields[12])) * _TICK
    for pid in parents.intersection(seen):
        if seen[pid].starting is None:
            seen[pid].starting = seen[pid].used


def _role(pid: int, parent: int) -> str | None:
    if parent == _KERNEL_PARENT:
        return KERNEL
    program, *arguments = Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")
    roles = (role for words, role in _BY_COMMAND.items() if words in " ".join(arguments[:4]))
    return next(roles, None) if "python" in program else None


def _machine() -> tuple[float, float, float]:
    """The seconds for which the cores have been busy, idle, and lent to another virtual machine."""
    user, nice, system, idle, waiting, *interrupts, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + sum(interrupts)) * _TICK, (idle + waiting) * _TICK, stolen * _TICK
