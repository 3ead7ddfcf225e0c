"""What a probe must show for its ending to be a `pass`."""

import inspect
import threading
from collections.abc import Generator

import pytest

from matrix.harness.plugin.attempt import ATTEMPT
from matrix.harness.verdict import ControlFailed

_SECONDS_FOR_THREADS = 5


def judged(verdict: str, test: str, values: str) -> str:
    """An assert as a line of evidence: its source, then the same with the values that it met."""
    test, values = " ".join(test.split()), values.partition("\n")[0]
    return f"{verdict}: {test}  [{values}]" if values and values != test else f"{verdict}: {test}"


def pytest_assertion_pass(item: pytest.Item, orig: str, expl: str) -> None:
    attempt = item.stash[ATTEMPT]
    attempt.asserts_held += 1
    attempt.journal.note(judged("holds", orig, expl))


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool:
    """Call the probe ourselves, because pytest would drop what it returns and what its threads raise."""
    __tracebackhide__ = True
    fixtures = pyfuncitem.funcargs
    raised: list[threading.ExceptHookArgs] = []
    threading.excepthook = raised.append
    wanted = inspect.signature(pyfuncitem.obj).parameters
    returned = pyfuncitem.obj(**{name: fixtures[name] for name in wanted if name in fixtures})
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join(_SECONDS_FOR_THREADS)
    if raised:
        raise ControlFailed(f"a thread of the probe raised {raised[0].exc_value!r}. Assert in the probe itself")
    if returned is not None and not returned:
        raise ControlFailed(f"the probe returned {returned!r}, which is no verdict. Use `assert`")
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if not isinstance(item, pytest.Function):
        return (yield)
    attempt = item.stash[ATTEMPT]
    try:
        yield
    finally:
        attempt.used_codex = bool(attempt.launcher and attempt.launcher.was_started())
    if not attempt.used_codex:
        attempt.is_probes_fault = True
        raise ControlFailed("the probe never started the release under test, so it says nothing about it")
    if attempt.needs_assert and not attempt.asserts_held:
        raise ControlFailed("the probe ended without reaching an assert, so nothing was judged")
    return None
