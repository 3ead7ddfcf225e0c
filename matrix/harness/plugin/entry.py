"""The first process in the run's sandbox: `python -m matrix.harness.plugin.entry REPORTS LIFELINE ARGS...`."""

import gc
import os
import re
import sys
import threading
from pathlib import Path
from typing import BinaryIO

import msgspec
import pytest

from matrix.harness.journal import normalise
from matrix.harness.plugin.attempt import PLAN
from matrix.harness.plugin.items import task_index
from matrix.harness.plugin.verdicts import OUTCOME_PROPERTY
from matrix.harness.tasks import Failure, Outcome, ProbeTask, Report


class OutcomeSender:
    """Sends each outcome out of the sandbox as soon as pytest's controller has it."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._config = session.config

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        index = task_index(report.nodeid)
        if index is None:
            return
        if encoded := dict(report.user_properties).get(OUTCOME_PROPERTY):
            self._send(index, msgspec.json.decode(str(encoded), type=Outcome))
        elif report.when not in ("setup", "call", "teardown"):
            self._send(index, Outcome(Failure("the pytest worker crashed")))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            return
        path = self._config.rootpath / report.nodeid.partition("::")[0]
        errors = re.findall(r"^E +(\w.*)", report.longreprtext, re.MULTILINE) or report.longreprtext.splitlines()
        for index, planned in enumerate(self._config.stash[PLAN].tasks):
            if isinstance(planned.task, ProbeTask) and Path(planned.task.file).is_relative_to(path):
                message = normalise(f"cannot import {path.name}: {errors[-1]}")
                self._send(index, Outcome(Failure(message, is_probes_fault=True)))

    def _send(self, index: int, outcome: Outcome) -> None:
        self._pipe.write(msgspec.json.encode(Report(index, outcome)) + b"\n")
        self._pipe.flush()


def _exit_with_the_host(lifeline: int) -> None:
    """The pipe closes however the host process ends. When this process goes, the whole sandbox does."""
    os.read(lifeline, 1)
    os._exit(1)


def main() -> None:
    reports, lifeline = map(int, sys.argv[1:3])
    for descriptor in (reports, lifeline):
        os.set_inheritable(descriptor, False)
    threading.Thread(target=_exit_with_the_host, args=[lifeline], daemon=True).start()
    gc.freeze()
    with os.fdopen(reports, "wb") as pipe:
        os.write(reports, b"\n")  # the sandbox itself works
        status = pytest.main(sys.argv[3:], plugins=[OutcomeSender(pipe)])
        sys.stdout.flush()
        os._exit(status)


if __name__ == "__main__":
    main()
