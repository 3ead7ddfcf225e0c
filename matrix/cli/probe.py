import argparse
import shlex

from matrix.cli import _against, _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit, FaultError, UsageError
from matrix.releases.local import LOCAL, local_build
from matrix.report.commands.rows_report import rows_markdown, show_rows
from matrix.report.formats.answers import ProbeAnswer, Row, problems
from matrix.report.formats.progress import note
from matrix.report.formats.rows import beside_published, row_of
from matrix.results.excerpt import Excerpt, Source
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.source import results_to_read
from matrix.runs.engine.environment import environment
from matrix.runs.engine.jobs import Options
from matrix.runs.engine.keep import keep, make_private_folder
from matrix.runs.engine.wrappers import check_wrapper
from matrix.runs.probing import probe_build, probe_releases
from matrix.text import counted
from matrix.versions import Version

_DEBUGGING_SECONDS = 24 * 3600
_SUPPORTED = (Status.PASS, Status.FAIL)


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "latest")
    parser.add_argument("--binary", metavar="PATH", help="probe a local build or an npm-installed codex instead")
    parser.add_argument(
        "--against", type=_arguments.version, metavar="VERSION", help="report only where --binary differs from this"
    )
    _arguments.includes(parser)
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    _arguments.setup(parser)
    _arguments.all_rows(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    parser.add_argument(
        "--strict", action="store_true", help="exit 1 if a probe fails or has lost its feature, or a release cannot run"
    )
    _arguments.keep(parser)
    parser.add_argument("--pdb", action="store_true", help="run one cell at a time, and debug any that does not pass")
    _arguments.results(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    if arguments.binary and arguments.version:
        raise UsageError("--binary takes the place of --version. Give one or the other.")
    if (arguments.against or arguments.include) and not arguments.binary:
        raise UsageError("--against and --include are for a local build. Give its path with --binary.")
    output = Output(arguments)
    chosen = _running.without_unasked_clients(arguments, _running.chosen_probes(arguments))
    probes = _running.in_chosen_setup(arguments, chosen)
    if arguments.against:
        return _against.run(arguments, probes, output)
    source = results_to_read(arguments.results)
    if arguments.keep:
        make_private_folder(arguments.keep)
    seconds = _DEBUGGING_SECONDS if arguments.pdb else arguments.timeout
    options = Options(seconds=seconds, keep=bool(arguments.keep), pdb=arguments.pdb)
    with _running.runner(arguments, options) as (runner, progress):
        releases = [] if arguments.binary else runner.supply.resolve(arguments.version or ["latest"])
        with progress.bar("Probing", max(len(releases), 1) * len(probes)) as advance:
            if arguments.binary:
                build = local_build(arguments.binary, runner.supply.store.platform, arguments.include)
                check_wrapper(runner, build)
                note(f"Running {counted(len(probes), 'probe')} on {build.root / build.binary}")
                probed = probe_build(runner, probes, build, advance)
            else:
                target = counted(len(releases), "release") if len(releases) > 1 else releases[0].version
                note(f"Running {counted(len(probes), 'probe')} on {target}")
                probed = probe_releases(runner, probes, releases, advance)
        listed = runner.supply.listed() if releases else []
        named = _running.named_alone(runner, arguments.version or ["latest"]) if releases else []

    is_comparable = arguments.results or not arguments.probes
    published = _published(source, [release.version for release in releases]) if is_comparable else Matrix()
    rows = []
    for job, outcome in probed.outcomes.items():
        row = row_of(job.probe.info, job.build.name, outcome.result_quoting_codex, outcome.seconds)
        rows.append(row if arguments.binary else beside_published(row, job.probe.info, published))
    dates = {release.version: release.date for release in releases}
    output.emit(
        lambda: show_rows(rows, listed, everything=arguments.all),
        lambda: ProbeAnswer(rows, problems(probed.unavailable), environment()),
        lambda: rows_markdown(rows, listed, dates, environment(), shlex.join(arguments.invocation)),
    )
    if arguments.keep:
        for job, outcome in probed.outcomes.items():
            keep(outcome, arguments.keep, job.build.name, job.probe.id)
        note(f"Commands, output and requests are in {arguments.keep}")
    for version, why in probed.unavailable.items():
        note(f"{version} is unavailable: {why}.")
    for fault in probed.faults:
        note(fault)
    statuses = {row.status for row in rows}
    if Status.ERROR in statuses and arguments.binary:
        note("An `error` is no verdict. The build may be the cause: --against VERSION shows whether a release has it.")
    elif Status.ERROR in statuses:
        note(
            "An `error` is no verdict on Codex. See why with --keep, or check this machine with `codex-matrix doctor`."
        )
    if probed.faults or Status.ERROR in statuses or not rows:
        return Exit.FAULT
    if not arguments.strict:
        return Exit.OK
    lost = _lost_features(rows, Excerpt(source) if is_comparable else None)
    for row in lost:
        note(f"--strict: {row.probe} is unsupported on {row.version}, and nothing shows that it predates the feature.")
    unmeasured = [row for row in rows if row.status is Status.NOT_MEASURED]
    for row in unmeasured:
        note(f"--strict: {row.probe} was not measured on {row.version}: {row.message}.")
    is_unrun = unmeasured or any(version.name in probed.unavailable for version in named)
    return Exit.FAILED if Status.FAIL in statuses or lost or is_unrun else Exit.OK


def _lost_features(rows: list[Row], published: Excerpt | None) -> list[Row]:
    """The `unsupported` rows, except those from before the first release that is known to have the feature."""
    unsupported = [row for row in rows if row.status is Status.UNSUPPORTED]
    had_it = [(row.probe, row.version) for row in rows if row.status in _SUPPORTED]
    if published and unsupported:
        matrix = published.with_cells(published.outline.stable, {row.probe for row in unsupported}, evidence=False)
        had_it += [
            (row.probe, version.name)
            for row in unsupported
            for version in matrix.stable
            if matrix.verdict(version, row.probe) in _SUPPORTED
        ]

    def predates_it(row: Row) -> bool:
        versions = [_version(name) for probe, name in had_it if probe == row.probe]
        return bool(versions) and _version(row.version) < min(versions)

    return [row for row in unsupported if not predates_it(row)]


def _version(name: str) -> Version:
    return Version.of_local_build(name) if name == LOCAL else Version.parse(name)


def _published(source: Source, versions: list[Version]) -> Matrix:
    try:
        return Excerpt(source).with_cells(versions, evidence=False)
    except FaultError as error:
        note(f"Not comparing with the published results: {error}")
        return Matrix()
