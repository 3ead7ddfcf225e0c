"""How each item's ending becomes an outcome. Only a probe's own `assert` is a `fail`."""

import ast
import faulthandler
import re
import signal
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import NoReturn

import msgspec
import pytest

from matrix.harness import journal
from matrix.harness.plugin.attempt import ATTEMPT, PLAN, Attempt
from matrix.harness.plugin.items import task_index
from matrix.harness.plugin.proof import judged
from matrix.harness.tasks import deadline_of
from matrix.harness.verdict import ControlFailed, NotMeasured, Unsupported
from matrix.results.model import Status
from matrix.sandbox.cell import CellError, DeadlineExceeded

OUTCOME_PROPERTY = "codex-matrix-outcome"
_SECONDS_TO_INTERRUPT = 3
_SECONDS_TO_EXIT = 15
_FORESEEN = (Unsupported, NotMeasured, ControlFailed, CellError, DeadlineExceeded)
_MISTAKES_IN_A_PROBE = (pytest.FixtureLookupError, NameError, AttributeError, TypeError, ImportError)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Begin the attempt. Waits in a cell keep the deadline themselves; the two timers are for code that spins."""
    item.stash[ATTEMPT] = Attempt(is_probe=isinstance(item, pytest.Function))
    journal.current.set(item.stash[ATTEMPT].journal)
    plan, index = item.config.stash[PLAN], task_index(item.nodeid)
    seconds = plan.seconds if index is None else deadline_of(plan.tasks[index].task, plan.seconds)

    def expire(*_: object) -> NoReturn:
        raise DeadlineExceeded(f"the probe ran past its deadline of {seconds:g} s")

    if not item.config.getoption("usepdb"):
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds + _SECONDS_TO_INTERRUPT)
        faulthandler.dump_traceback_later(seconds + _SECONDS_TO_EXIT, exit=True, file=2)
    try:
        return (yield)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    if call.excinfo or call.when == "call":  # raised within a hook, the deadline would end the whole run
        signal.setitimer(signal.ITIMER_REAL, 0)
    report = yield
    attempt = item.stash[ATTEMPT]
    if call.excinfo and attempt.status is not Status.ERROR:
        attempt.status, attempt.message = _judge(call.excinfo, call.when, item.config.rootpath)
        is_foreseen = isinstance(call.excinfo.value, _FORESEEN)
        attempt.traceback = "" if is_foreseen else report.longreprtext
        attempt.is_probes_fault |= isinstance(call.excinfo.value, _MISTAKES_IN_A_PROBE)
        if isinstance(call.excinfo.value, Unsupported):
            attempt.journal.lacks = attempt.journal.lacks or call.excinfo.value.item
        if attempt.status is Status.FAIL:
            attempt.journal.note(_failed_assert(call.excinfo))
    if call.when == "teardown":
        outcome = attempt.outcome(keep=item.config.stash[PLAN].keep)
        report.user_properties.append((OUTCOME_PROPERTY, msgspec.json.encode(outcome).decode()))
        # pytest keeps every item to the end of the run, and with it would keep every recorded request.
        del item.stash[ATTEMPT]
    return report


def _judge(caught: pytest.ExceptionInfo[BaseException], phase: str, probes: Path) -> tuple[Status, str]:
    error = caught.value
    if isinstance(error, Unsupported):
        return Status.UNSUPPORTED, str(error)
    if isinstance(error, NotMeasured):
        return Status.NOT_MEASURED, str(error)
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


def _failed_assert(caught: pytest.ExceptionInfo[BaseException]) -> str:
    """The line of evidence for an assert that failed, from its source and pytest's explanation."""
    frame = traceback.extract_tb(caught.tb)[-1]
    source = Path(frame.filename).read_text(encoding="utf-8-sig", errors="replace")
    asserts = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assert))
    here = next((node for node in asserts if node.lineno <= (frame.lineno or 0) <= (node.end_lineno or 0)), None)
    test = (ast.get_source_segment(source, here.test) if here else frame.line) or ""
    values = re.search(r"^assert (.*)", str(caught.value), re.MULTILINE)
    return judged("does not hold", test, values[1] if values else "")
