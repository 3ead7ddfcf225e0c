"""Check that this machine can run probes, and that the sandboxes hold."""

import contextlib
import os
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from matrix.catalogue import load_catalogue
from matrix.errors import FaultError, MatrixError
from matrix.harness.tasks import Failure, IsolationResult, IsolationTask
from matrix.releases.supply import Build, Supply
from matrix.results.model import Status
from matrix.runs.engine.jobs import Options, ProbeJob, TaskJob
from matrix.runs.engine.launch import launch
from matrix.sandbox import bwrap, canary

_SANDBOX_PROBE = "containment-writes-stay-in-workspace"


@dataclass(frozen=True)
class Finding:
    """The answer of one check."""

    name: str
    ok: bool
    detail: str


def examine(supply: Supply, typed_version: str | None) -> Iterator[Finding]:
    """Each of the first checks needs the one before it, so a failure among them ends the list."""
    for name, check in (("bubblewrap", _bubblewrap), ("isolation", check_isolation)):
        yield (finding := _attempt(name, check))
        if not finding.ok:
            return
    yield _attempt("git", _git)
    yield _attempt("cache", lambda: _cache(supply))
    yield _attempt("registry", lambda: f"lists {len(supply.registry.listing.releases)} releases")
    yield _attempt("Codex's sandbox", lambda: _codex_sandbox(supply, typed_version))


def check_isolation() -> str:
    """Plant a file, a variable and a listener on the host, and raise FaultError unless both sandboxes hide them."""
    with (
        tempfile.NamedTemporaryFile(prefix="codex-matrix-canary-") as file,
        socket.create_server(("127.0.0.1", 0)) as listener,
        _canary_variable(),
    ):
        task = IsolationTask(file.name, listener.getsockname()[1])
        if missed := {canary.FILE, canary.ENVIRONMENT, canary.NETWORK} - set(canary.visible(task.file, task.port)):
            raise FaultError(f"The check cannot see {', '.join(sorted(missed))} even outside the sandbox.")
        shell = Path("/bin/sh").resolve()
        stand_in = Build("none", shell.parent, shell.name, (shell.name,))
        ((_, outcome),) = launch([TaskJob(task, stand_in)], Options(seconds=30))
    seen = outcome.expect(IsolationResult)
    if isinstance(seen, Failure):
        raise FaultError(seen.message)
    leaks = [f"probe code can reach {leak}" for leak in seen.run] + [f"Codex can reach {leak}" for leak in seen.cell]
    if leaks:
        raise FaultError(f"The sandbox leaks: {'; '.join(leaks)}. Run no probes here, and report this.")
    if seen.nesting_error:
        raise FaultError(
            f"Codex's own sandbox could not start in a cell: {seen.nesting_error} {bwrap.explain(seen.nesting_error)}"
        )
    return "probes and cells reach no host file, variable or listener, and have no capabilities; a third sandbox nests"


@contextlib.contextmanager
def _canary_variable() -> Iterator[None]:
    """It has to be in this process's own environment, since that is what a sandbox could inherit by mistake."""
    os.environ[canary.VARIABLE] = "1"
    try:
        yield
    finally:
        del os.environ[canary.VARIABLE]


def _attempt(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, check())
    except MatrixError as error:
        return Finding(name, False, str(error))


def _bubblewrap() -> str:
    lost = "" if bwrap.can_limit_size() else "; it has no --size, so a cell's files are not limited in size"
    return f"{bwrap.version()} at {bwrap.find()}{lost}"


def _git() -> str:
    if found := shutil.which("git", path=bwrap.SYSTEM_PATH):
        return found
    raise FaultError(f"Some probes need git in {bwrap.SYSTEM_PATH}. Install it with the system's package manager.")


def _cache(supply: Supply) -> str:
    root = supply.store.root
    existing = next(folder for folder in (root, *root.parents) if os.access(folder, os.F_OK))
    if not os.access(existing, os.W_OK):
        raise FaultError(f"{existing} is not writable. Point CODEX_MATRIX_CACHE at a folder that is.")
    return str(root)


def _codex_sandbox(supply: Supply, typed_version: str | None) -> str:
    cached = [entry.version.name for entry in supply.store.entries() if entry.receipt.binary]
    if not typed_version and not cached:
        return "not tried, as no release is cached; pass --version to try one"
    release = supply.resolve([typed_version or cached[-1]])[-1]
    (probe,) = (probe for probe in load_catalogue() if probe.id == _SANDBOX_PROBE)
    with supply.hold(release) as build:
        ((_, outcome),) = launch([ProbeJob(probe, build)], Options())
    result = outcome.probe_result
    # A `fail` is the release's own doing: its sandbox did start.
    if result.status is Status.ERROR:
        raise FaultError(f"On {release.version}: {result.message}. Run `probe --probe {probe.id} --keep` to see why.")
    return f"{probe.id} gives {result.status} on {release.version}"
