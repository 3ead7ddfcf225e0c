"""What is known of a task while it runs, and the outcome that follows from it."""

import resource
import time
from dataclasses import dataclass, field

import pytest

from matrix.harness.drivers.launcher import Launcher
from matrix.harness.journal import Journal, normalise
from matrix.harness.tasks import Failure, Outcome, Plan, ProbeResult, Result
from matrix.results.model import Status
from matrix.sandbox.cell import CellError, CellSandbox


@dataclass
class Attempt:
    """One task on its way through pytest. `status` changes if it raises. A probe has no `result`."""

    is_probe: bool
    journal: Journal = field(default_factory=Journal)
    started: float = field(default_factory=time.monotonic)
    cell: CellSandbox | None = None
    status: Status = Status.PASS
    message: str = ""
    traceback: str = ""
    result: Result | None = None
    used_codex: bool = False
    is_probes_fault: bool = False
    launcher: Launcher | None = None
    needs_assert: bool = False
    asserts_held: int = 0
    earlier_cpu_seconds: float = 0

    @property
    def faults(self) -> list[CellError]:
        return self.cell.faults if self.cell else []

    def outcome(self, *, keep: bool) -> Outcome:
        result = self._final_result()
        is_error = isinstance(result, ProbeResult) and result.status is Status.ERROR
        return Outcome(
            result,
            seconds=round(time.monotonic() - self.started, 3),
            cpu_seconds=self.earlier_cpu_seconds + (self.cell.cpu_seconds if self.cell else 0),
            worker_bytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
            complaint=self.journal.last_complaint() if is_error else "",
            files=self._files() if keep else {},
        )

    def _final_result(self) -> Result:
        status, message = self.status, self.message
        if self.faults:
            status, message = Status.ERROR, str(self.faults[0])
        if self.is_probe:
            return ProbeResult(
                status,
                normalise(message),
                self.journal.observed,
                self.journal.excerpt(),
                self.used_codex,
                self.journal.lacks,
                self.is_probes_fault,
                sorted(self.journal.tried),
                self.journal.trace,
            )
        return self.result if self.result and status is Status.PASS else Failure(normalise(message))

    def _ending(self) -> str:
        """A traceback helps only with a mistake in the probe. Otherwise Codex's own words say more."""
        if self.traceback or self.status is Status.PASS:
            return self.traceback
        return f"{self.status}: {self.message}\n\nStandard error:\n{self.journal.errors() or '(nothing)'}\n"

    def _files(self) -> dict[str, str]:
        files = {name: content() for name, content in self.journal.files.items()}
        files["steps.txt"] = "\n".join([*self.journal.lines, "", self._ending()])
        # JSON cannot carry a lone surrogate.
        return {name: text.encode(errors="replace").decode() for name, text in files.items()}


PLAN = pytest.StashKey[Plan]()
ATTEMPT = pytest.StashKey[Attempt]()
