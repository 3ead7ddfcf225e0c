"""The pytest plugin: one item for each planned cell, and one outcome for each item."""

import faulthandler
import re
import resource
import signal
import time
import traceback
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import msgspec
import pytest

from matrix.harness import journal
from matrix.harness.journal import Journal, normalise
from matrix.harness.plugin.fixtures import CELL, PLAN
from matrix.harness.tasks import PLAN_FILE, Outcome, Plan
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.results.model import Status
from matrix.sandbox.cell import CellError, DeadlineExceeded

pytest_plugins = ["matrix.harness.plugin.fixtures"]

OUTCOME_PROPERTY = "codex-matrix-outcome"
_GRACE = 3


@dataclass
class _Attempt:
    journal: Journal = field(default_factory=Journal)
    started: float = field(default_factory=time.monotonic)
    status: Status = Status.PASS
    message: str = ""
    traceback: str = ""


_ATTEMPT = pytest.StashKey[_Attempt]()


def pytest_configure(config: pytest.Config) -> None:
    config.stash[PLAN] = msgspec.json.decode((config.rootpath / PLAN_FILE).read_bytes(), type=Plan)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    here = (str(metafunc.definition.path), metafunc.definition.name)
    cells = metafunc.config.stash[PLAN].cells
    if indices := [index for index, cell in enumerate(cells) if (cell.file, cell.function) == here]:
        metafunc.parametrize("planned_cell", indices, indirect=True, ids=lambda index: f"cell-{index}")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Drop the functions that were not asked for, and run the rest in the plan's order."""
    planned = {index: item for item in items if (index := cell_index(item.nodeid)) is not None}
    items[:] = [planned[index] for index in sorted(planned)]


def cell_index(node_id: str) -> int | None:
    found = re.search(r"\bcell-(\d+)\]$", node_id)
    return int(found[1]) if found else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Waits in a cell keep the deadline themselves. These two timers are for probe code that spins."""
    item.stash[_ATTEMPT] = _Attempt()
    journal.current.set(item.stash[_ATTEMPT].journal)
    seconds = item.config.stash[PLAN].seconds

    def expire(*_: object) -> NoReturn:
        raise DeadlineExceeded(f"the probe ran past its deadline of {seconds:g} s")

    if not item.config.getoption("usepdb"):
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds + _GRACE)
        faulthandler.dump_traceback_later(seconds + 5 * _GRACE, exit=True, file=2)
    try:
        return (yield)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    attempt = item.stash[_ATTEMPT]
    if call.excinfo and attempt.status is not Status.ERROR:
        attempt.status, attempt.message = _judge(call.excinfo, call.when, item.config.rootpath)
        attempt.traceback = report.longreprtext
    if call.when == "teardown":
        report.user_properties.append((OUTCOME_PROPERTY, msgspec.json.encode(_outcome(item, attempt)).decode()))
    return report


def _judge(caught: pytest.ExceptionInfo[BaseException], phase: str, probes: Path) -> tuple[Status, str]:
    error = caught.value
    if isinstance(error, Unsupported):
        return Status.UNSUPPORTED, str(error)
    if isinstance(error, ControlFailed | CellError | DeadlineExceeded):
        return Status.ERROR, str(error)
    if isinstance(error, pytest.FixtureLookupError):
        return Status.ERROR, f"there is no fixture named {error.argname!r}"
    frames = traceback.extract_tb(caught.tb)
    in_probe = [frame for frame in frames if Path(frame.filename).is_relative_to(probes)]
    if isinstance(error, AssertionError) and phase == "call" and in_probe and in_probe[-1] is frames[-1]:
        return Status.FAIL, str(error).partition("\n")[0] or in_probe[-1].line or "an assertion failed"
    where = f" ({Path(in_probe[-1].filename).name}:{in_probe[-1].lineno})" if in_probe else ""
    return Status.ERROR, f"{type(error).__name__}: {error}{where}"


def _outcome(item: pytest.Item, attempt: _Attempt) -> Outcome:
    cell = item.stash.get(CELL, None)
    if cell and cell.faults:
        attempt.status, attempt.message = Status.ERROR, str(cell.faults[0])
    record = attempt.journal
    files = {}
    if item.config.stash[PLAN].keep:
        files = {name: content() for name, content in record.files.items()}
        files["steps.txt"] = "\n".join([*record.lines, "", attempt.traceback])
    outcome = Outcome(
        attempt.status,
        normalise(attempt.message),
        record.observed,
        record.excerpt(),
        seconds=round(time.monotonic() - attempt.started, 3),
        cpu_seconds=cell.cpu_seconds if cell else 0,
        worker_bytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        files={name: text.encode(errors="replace").decode() for name, text in files.items()},
        data=record.data,
    )
    # pytest keeps every item, and with it every recorded request, to the end of the run.
    del item.stash[_ATTEMPT]
    if cell:
        del item.stash[CELL]
    return outcome
