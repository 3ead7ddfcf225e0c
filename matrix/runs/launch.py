"""Run jobs in the sandbox, and hand back their outcomes as they finish."""

import contextlib
import os
import select
import subprocess
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec

from matrix import paths
from matrix.errors import FaultError, Stopped
from matrix.harness.tasks import Outcome, Plan, Report
from matrix.results.model import Status
from matrix.runs.jobs import Job, Options
from matrix.runs.staging import stage
from matrix.sandbox import bwrap
from matrix.sandbox import run as sandbox
from matrix.text import last_line, one_line, printable

_MAX_REPORT = 256 << 20
_STARTUP_SECONDS = 60
_STOP_POLL_SECONDS = 0.2
_UNUSED_PLUGINS = (
    "cacheprovider",
    "doctest",
    "faulthandler",
    "junitxml",
    "legacypath",
    "pastebin",
    "stepwise",
    "unittest",
    "unraisableexception",
    "threadexception",
)


def cores() -> int:
    return len(os.sched_getaffinity(0))


def launch(jobs: Sequence[Job], options: Options) -> Generator[tuple[Job, Outcome], None, None]:
    """Every job gets exactly one outcome. Raises FaultError only if the sandbox cannot start at all."""
    batches = [list(jobs)]
    while batches:
        pending = batches.pop(0)
        workers = _workers(pending, options)
        try:
            with contextlib.closing(_one_run(pending.copy(), options, workers)) as outcomes:
                for job, outcome in outcomes if pending else ():
                    pending.remove(job)
                    yield job, outcome
        except _RunDied as death:
            files = dict.fromkeys(job.probe.path for job in pending)
            if len(files) > 1 and not options.pdb:  # one file may be to blame, and must not cost the others
                batches += ([job for job in pending if job.probe.path == file] for file in files)
                continue
            # Without workers cells run in order, so the first one left is what brought the run down.
            lost = pending if workers or options.pdb else pending[:1]
            batches.append(pending[len(lost) :])
            yield from ((job, Outcome(Status.ERROR, one_line(f"the pytest run ended early: {death}"))) for job in lost)


class _RunDied(Exception):
    pass


def _workers(jobs: Sequence[Job], options: Options) -> int:
    """More than one a core, because many probes only wait; but each costs a start-up. 0 is no xdist."""
    worthwhile = sum(1 if job.probe.info.slow else 0.4 for job in jobs)
    count = min(options.workers or min(4 * cores(), 32, round(worthwhile)), len(jobs))
    return 0 if options.pdb or count < 2 else count


def _one_run(jobs: Sequence[Job], options: Options, workers: int) -> Generator[tuple[Job, Outcome], None, None]:
    with contextlib.ExitStack() as stack:
        staged = stack.enter_context(sandbox.stage())
        plan, mounts = stage(jobs, options, staged)
        reports, their_reports = (stack.enter_context(end) for end in _pipe())
        their_lifeline, lifeline = (stack.enter_context(end) for end in _pipe())
        theirs = [their_reports.fileno(), their_lifeline.fileno()]
        arguments = [
            "-m",
            "matrix.harness.plugin.entry",
            *map(str, theirs),
            *_pytest_arguments(jobs, plan, options, workers),
        ]
        process = subprocess.Popen(
            sandbox.command(staged, mounts, arguments),
            env=sandbox.environment(),
            pass_fds=theirs,
            stdin=None if options.pdb else subprocess.DEVNULL,
            stdout=2 if options.pdb else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        stack.callback(_end, process, lifeline)
        their_reports.close()

        waiting = dict(enumerate(jobs))
        output = bytearray()
        started = False
        for line in _lines(reports, process.stdout, output, options):
            started = True
            try:
                report = msgspec.json.decode(line, type=Report) if line else None
            except msgspec.DecodeError as error:
                raise _RunDied(f"it sent a malformed report ({error})") from None
            if report and (job := waiting.pop(report.index, None)):
                yield job, report.outcome
            if not waiting and not options.pdb:
                return
        said = printable(output.decode(errors="replace")).strip()
        if not started:
            remedy = bwrap.explain(said) or "Run `codex-matrix doctor`."
            raise FaultError(f"The sandbox did not start, so nothing was run.\n{said[-2000:]}\n{remedy}")
        if waiting:
            raise _RunDied(last_line(said) or "it gave no reason")


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb", buffering=0), os.fdopen(writing, "wb", buffering=0)


def _lines(reports: IO[bytes], console: IO[bytes] | None, tail: bytearray, options: Options) -> Iterator[bytes]:
    """Lines from `reports` until both pipes close. The end of `console` is kept in `tail`."""
    pipes = [reports, *filter(None, [console])]
    buffer = bytearray()
    heard = time.monotonic()
    patience = options.seconds + _STARTUP_SECONDS
    while pipes:
        ready, _, _ = select.select(pipes, [], [], _STOP_POLL_SECONDS)
        if options.stop.is_set():
            raise Stopped
        if not options.pdb and reports not in ready and time.monotonic() > heard + patience:
            raise _RunDied(f"it reported nothing for {patience:g} s")
        for pipe in ready:
            chunk = os.read(pipe.fileno(), 1 << 20)
            if not chunk:
                pipes.remove(pipe)
            elif pipe is console:
                tail[:] = (tail + chunk)[-8192:]
            elif len(buffer) > _MAX_REPORT:
                raise _RunDied("it sent an oversized report")
            else:
                buffer += chunk
                if b"\n" in chunk:
                    *lines, buffer = buffer.split(b"\n")
                    yield from map(bytes, lines)
                    heard = time.monotonic()


def _end(process: subprocess.Popen[bytes], lifeline: IO[bytes]) -> None:
    lifeline.close()
    with process:
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()


def _pytest_arguments(jobs: Sequence[Job], plan: Plan, options: Options, workers: int) -> list[str]:
    files = list(dict.fromkeys(cell.file for cell in plan.cells))
    importable = dict.fromkeys(f"'{parent}'" for file in files for parent in Path(file).parents[:-5])
    # Our own asserts all carry a message, so rewriting them would only slow every worker's start.
    ours = all(job.probe.root == paths.PROBES or job.probe.root.is_relative_to(paths.PACKAGE) for job in jobs)
    return [
        f"--assert={'plain' if ours and not options.pdb else 'rewrite'}",
        *("-c", str(sandbox.STAGE / "pytest.ini"), "-p", "matrix.harness.plugin.hooks", "-q"),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
        *(
            "--import-mode=importlib",
            "-o",
            f"pythonpath={' '.join(importable)}",
            "--continue-on-collection-errors",
        ),
        *(["--pdb"] if options.pdb else ["--tb=native", "--no-summary", "--show-capture=no"]),
        *(
            ["-pxdist.plugin", f"-n{workers}", "--maxschedchunk=1", f"--max-worker-restart={len(plan.cells)}"]
            if workers
            else []
        ),
        *files,
    ]
