"""How a probe speaks: only its own `assert` can say `fail`."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NoReturn, TypeVar

from matrix.harness import journal
from matrix.harness.tasks import MAX_OBSERVATIONS
from matrix.results.model import Kind, Observation

F = TypeVar("F", bound=Callable[..., None])
SetupName = Literal["custom", "default-model", "signed-in"]


class ControlFailed(Exception):
    """The scenario did not happen as planned, so it says nothing about the release."""


class Unsupported(Exception):
    """The release itself showed that it lacks the feature. `item` names it, if it was asked for by name."""

    def __init__(self, evidence: str, item: str | None = None) -> None:
        super().__init__(evidence)
        self.item = item


class NotMeasured(Exception):
    """The release may well have the feature, but the harness has no way to try it there."""


def probe(
    *,
    kind: Kind = "bug",
    upstream: Sequence[str] = (),
    symptoms: Sequence[str] = (),
    keywords: str = "",
    about: Sequence[str] = (),
    audience: str | None = None,
    level: Literal["breaking", "risky"] = "breaking",
    workaround: str = "",
    mutation: str = "",
    faults: Mapping[str, str] | None = None,
    tolerates: Sequence[str] = (),
    fails_on: str | None = None,
    passes_on: str | None = None,
    partner: str | None = None,
    slow: bool = False,
    crashes: bool = False,
    setup: SetupName = "custom",
    only_in: Sequence[SetupName] = (),
    explained: Mapping[str, str] | None = None,
    npm: Sequence[str] = (),
    pypi: Sequence[str] = (),
) -> Callable[[F], F]:
    """Describe a probe. The values are read from the source, so they must be literals."""
    return lambda function: function


def control(holds: object, claim: str) -> None:
    """State something that must be true for the verdict to mean anything. If not, the cell is `error`."""
    __tracebackhide__ = True
    if not holds:
        raise ControlFailed(f"control failed: {claim}")
    journal.note(f"control: {claim}")


def met_the_bug(happened: object) -> None:
    """A control for a workaround's variant: state that the bug has happened, before applying the workaround."""
    __tracebackhide__ = True
    control(happened, "the bug happens before the workaround is applied")
    journal.current.get().trace.met_the_bug = True


def unsupported(evidence: str) -> None:
    """End as `unsupported`. Say what the release did that shows it lacks the feature."""
    __tracebackhide__ = True
    close_gate(Unsupported(evidence))


def not_measured(reason: str) -> NoReturn:
    """End with no verdict, because of something that the harness lacks. Say what."""
    __tracebackhide__ = True
    raise NotMeasured(reason)


def close_gate(lack: Unsupported) -> None:
    """Raise it, unless `verify` wants to see what happens beyond the gate."""
    __tracebackhide__ = True
    current = journal.current.get()
    if not current.attack.gates_off:
        raise lack
    current.lacks = current.lacks or lack.item
    current.trace.gates.append(journal.normalise(str(lack)))


def observe(**values: Observation) -> None:
    """Store values with the result. The site plots numbers over releases."""
    observed = journal.current.get().observed
    for name, value in values.items():
        if not isinstance(value, str) and not (isinstance(value, int | float) and math.isfinite(value)):
            raise TypeError(f"observe({name}=...) takes a finite number, a bool or a string")
        observed[name] = journal.normalise(value) if isinstance(value, str) else value
    if len(observed) > MAX_OBSERVATIONS:
        raise ValueError(f"a probe may observe at most {MAX_OBSERVATIONS} values")
