"""Run jobs in the sandbox, and hand back their outcomes as they finish."""

import contextlib
import os
import select
import shlex
import subprocess
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec

from matrix.errors import FaultError, Stopped
from matrix.harness.tasks import PLAN_FILE, Failure, Outcome, Report, deadline_of
from matrix.runs.engine.jobs import Job, Options, ProbeJob, TaskJob
from matrix.runs.engine.staging import Staged, stage
from matrix.sandbox import bwrap
from matrix.sandbox import run as sandbox
from matrix.text import last_line, one_line, printable

_MAX_REPORT = 256 << 20
_STARTUP_SECONDS = 60
_STOP_POLL_SECONDS = 0.2
_WORKERS_A_QUICK_JOB = 0.4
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


def launch(jobs: Sequence[Job], options: Options) -> Generator[tuple[Job, Outcome], None, None]:
    """Every job gets exactly one outcome. Raises FaultError only if the sandbox cannot start at all."""
    batches = [list(jobs)]
    while batches:
        pending = batches.pop(0)
        if not pending:
            continue
        workers = _workers(pending, options)
        try:
            with contextlib.closing(_one_run(pending.copy(), options, workers)) as outcomes:
                for job, outcome in outcomes:
                    pending.remove(job)
                    yield job, outcome
        except _RunDied as death:
            by_file = _by_probe_file(pending)
            if len(by_file) > 1 and not options.pdb:  # one file may be to blame, and must not cost the others
                batches += by_file
                continue
            # Without workers cells run in order, so the first one left is what brought the run down.
            lost = pending if workers or options.pdb else pending[:1]
            batches.append(pending[len(lost) :])
            yield from ((job, failed(f"the pytest run ended early: {death}")) for job in lost)


def failed(why: object, *, is_probes_fault: bool = False) -> Outcome:
    """The outcome of a job that could not be run."""
    return Outcome(Failure(one_line(str(why)), is_probes_fault))


class _RunDied(Exception):
    pass


def _by_probe_file(jobs: Sequence[Job]) -> list[list[Job]]:
    groups: dict[Path | None, list[Job]] = {}
    for job in jobs:
        groups.setdefault(job.probe.path if isinstance(job, ProbeJob) else None, []).append(job)
    return list(groups.values())


def _workers(jobs: Sequence[Job], options: Options) -> int:
    """How many xdist workers are worth their start-up. With 0, pytest runs the tasks itself."""
    worthwhile = round(sum(1 if job.slow else _WORKERS_A_QUICK_JOB for job in jobs))
    count = min(options.workers or min(options.most_workers, worthwhile), len(jobs))
    return 0 if options.pdb or count < 2 else count


def _one_run(jobs: Sequence[Job], options: Options, workers: int) -> Generator[tuple[Job, Outcome], None, None]:
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(sandbox.stage())
        staged = stage(jobs, options, folder)
        reports, their_reports = (stack.enter_context(end) for end in _pipe())
        their_lifeline, lifeline = (stack.enter_context(end) for end in _pipe())
        theirs = [their_reports.fileno(), their_lifeline.fileno()]
        arguments = [
            "-m",
            "matrix.harness.plugin.entry",
            *map(str, theirs),
            *_pytest_arguments(jobs, staged, options, workers),
        ]
        process = subprocess.Popen(
            sandbox.command(folder, staged.mounts, arguments),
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
        deadlines = [deadline_of(job.task, options.seconds) for job in jobs if isinstance(job, TaskJob)]
        patience = max([options.seconds, *deadlines]) + _STARTUP_SECONDS
        for line in _lines(reports, process.stdout, output, options, patience):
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


def _lines(
    reports: IO[bytes], console: IO[bytes] | None, tail: bytearray, options: Options, patience: float
) -> Iterator[bytes]:
    """Lines from `reports` until both pipes close. The end of `console` is kept in `tail`."""
    pipes = [reports, *filter(None, [console])]
    buffer = bytearray()
    heard = time.monotonic()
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


def _pytest_arguments(jobs: Sequence[Job], staged: Staged, options: Options, workers: int) -> list[str]:
    arguments = ["-c", str(bwrap.STAGE / "pytest.ini"), "-p", "matrix.harness.plugin", "-q"]
    arguments += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    arguments += ["--import-mode=importlib", "--continue-on-collection-errors"]
    arguments += ["-o", f"pythonpath={shlex.join(map(str, staged.import_folders))}"]
    arguments += ["--pdb"] if options.pdb else ["--tb=native", "--no-summary", "--show-capture=no"]
    if workers:
        arguments += ["-pxdist.plugin", f"-n{workers}", "--maxschedchunk=1", f"--max-worker-restart={len(jobs)}"]
    return [*arguments, str(bwrap.STAGE / PLAN_FILE), *map(str, staged.probe_files)]
