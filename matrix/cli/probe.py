import argparse
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matrix.analysis.bisection import Boundary, Trial, boundaries
from matrix.catalogue import Probe
from matrix.cli import _arguments, _results, _running
from matrix.cli._output import Output, note
from matrix.cli._progress import Progress
from matrix.errors import Exit, FaultError, UsageError
from matrix.harness.tasks import Outcome
from matrix.releases.local import local_build
from matrix.report import markdown, terminal
from matrix.report.rows import Row, describe, rows_json
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.runs.environment import environment
from matrix.runs.jobs import Job, Options
from matrix.runs.runner import Runner
from matrix.text import counted
from matrix.versions import Version

EVIDENCE = Path("codex-matrix-evidence")


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "latest")
    parser.add_argument("--binary", metavar="PATH", help="probe a local build or an npm-installed codex instead")
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 if a probe fails")
    parser.add_argument(
        "--keep",
        nargs="?",
        const=EVIDENCE,
        type=Path,
        metavar="DIR",
        help=f"save each cell's commands, output and requests (default: {EVIDENCE})",
    )
    parser.add_argument("--pdb", action="store_true", help="run one cell at a time, and debug any that does not pass")
    _arguments.results(parser)
    _arguments.running(parser)


@dataclass
class _Measured:
    outcomes: dict[Job, Outcome] = field(default_factory=dict)
    dates: dict[Version, str | None] = field(default_factory=dict)
    listed: list[Version] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def run(arguments: argparse.Namespace) -> Exit:
    if arguments.binary and arguments.version:
        raise UsageError("--binary takes the place of --version. Give one or the other.")
    output = Output(arguments)
    probes = _running.chosen(_running.all_probes(arguments.probes), arguments.probe)
    published = _published(arguments)
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    options = Options(
        seconds=24 * 3600 if arguments.pdb else arguments.timeout,
        keep=bool(arguments.keep),
        pdb=arguments.pdb,
    )
    with _running.session(arguments, options) as (runner, progress):
        if arguments.binary:
            measured = _probe_binary(runner, progress, probes, arguments.binary)
        else:
            measured = _probe_releases(runner, progress, probes, arguments.version or ["latest"])

    rows = [_row(job, outcome, published) for job, outcome in measured.outcomes.items()]
    output.emit(
        lambda: terminal.show_rows(rows, measured.listed),
        lambda: rows_json(rows, measured.unavailable, environment=environment()),
        lambda: markdown.rows_report(
            rows,
            measured.listed,
            {probe.id: _boundaries(rows, probe.id, measured) for probe in probes},
            measured.dates,
            environment(),
            shlex.join(arguments.invocation),
        ),
    )
    if arguments.keep:
        _keep(measured.outcomes, arguments.keep)
    for version, why in measured.unavailable.items():
        note(f"{version} is unavailable: {why}.")
    for fault in measured.faults:
        note(fault)
    statuses = {row.status for row in rows}
    if Status.ERROR in statuses:
        note(
            "An `error` is no verdict on Codex. See why with --keep, or check this machine with `codex-matrix doctor`."
        )
    if measured.faults or Status.ERROR in statuses or not rows:
        return Exit.FAULT
    return Exit.FAILED if arguments.strict and Status.FAIL in statuses else Exit.OK


def _probe_binary(runner: Runner, progress: Progress, probes: Sequence[Probe], path: str) -> _Measured:
    build = local_build(path, runner.supply.store.platform)
    note(f"Running {counted(len(probes), 'probe')} on {build.root / build.binary}")
    jobs = [runner.job(probe, build) for probe in probes]
    outcomes = {}
    with progress.bar("Probing", len(jobs)) as advance:
        for job, outcome in runner.run(sorted(jobs, key=lambda job: not job.probe.info.slow)):
            outcomes[job] = outcome
            advance()
    return _Measured({job: outcomes[job] for job in jobs})


def _probe_releases(runner: Runner, progress: Progress, probes: Sequence[Probe], typed: Sequence[str]) -> _Measured:
    releases = runner.supply.resolve(typed)
    measured = _Measured(dates={release.version: release.date for release in releases}, listed=runner.supply.listed())
    subject_name = counted(len(releases), "release") if releases[1:] else releases[0].version
    note(f"Running {counted(len(probes), 'probe')} on {subject_name}")
    with progress.bar("Probing", len(releases) * len(probes)) as advance:
        for subject in runner.each(releases, lambda _, build: [runner.job(probe, build) for probe in probes], advance):
            subject.lease.close()
            measured.outcomes |= sorted(subject.outcomes.items(), key=lambda pair: probes.index(pair[0].probe))
            if subject.unavailable:
                measured.unavailable[subject.release.version.name] = subject.unavailable
            elif subject.problem:
                measured.faults.append(f"{subject.release.version} was not run: {subject.problem}")
            elif releases[1:]:
                note(f"Probed {subject.release.version}")
    return measured


def _published(arguments: argparse.Namespace) -> Matrix:
    source = _results.readable(arguments)
    try:
        return source.matrix() if arguments.results or not arguments.probes else Matrix()
    except FaultError as error:
        note(f"Not comparing with the published results: {error}")
        return Matrix()


def _row(job: Job, outcome: Outcome, published: Matrix) -> Row:
    probe, stored, workaround = job.probe.info, None, None
    if job.build.integrity and probe.id in published.probes:
        version = Version.parse(job.build.name)
        stored = published.verdict(version, probe.id)
        if outcome.status is Status.FAIL and published.probes[probe.id].fingerprint == probe.fingerprint:
            workaround = probe.workaround if published.workaround_passed(version, probe.id) else None
    return Row(
        version=job.build.name,
        status=outcome.status,
        message=outcome.message,
        seconds=outcome.seconds,
        observed=outcome.observed,
        evidence=outcome.evidence,
        workaround=workaround,
        published=stored if outcome.status.is_verdict and stored is not outcome.status else None,
        **describe(probe),
    )


def _boundaries(rows: Sequence[Row], probe_id: str, measured: _Measured) -> list[Boundary]:
    own = [row for row in rows if row.probe == probe_id and row.status.is_verdict and measured.dates]
    trials = [
        Trial(Version.parse(row.version), row.status, row.message, row.evidence, status=row.status) for row in own
    ]
    return boundaries(trials, measured.listed)


def _keep(outcomes: dict[Job, Outcome], root: Path) -> None:
    for job, outcome in outcomes.items():
        folder = root / job.build.name / job.probe.id
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in outcome.files.items():
            (folder / name).write_text(text, encoding="utf-8")
    note(f"Commands, output and requests are in {root}")
