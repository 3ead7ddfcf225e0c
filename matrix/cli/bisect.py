import argparse
import re
import shlex
from pathlib import Path

from matrix.analysis.bisection import Bisection, Trial
from matrix.catalogue import Probe
from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit, UsageError
from matrix.report.bisect_report import bisection_json, bisection_markdown, show_bisection
from matrix.report.progress import note
from matrix.runs.bisect import Bisect
from matrix.runs.environment import environment
from matrix.runs.jobs import Options, cores
from matrix.runs.reproducer import Reproducer, prepare
from matrix.runs.search import GRID

_COPYING_SECONDS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "command",
        nargs="*",
        metavar="-- COMMAND",
        help="your reproducer; {codex} stands for the binary's path",
    )
    _arguments.versions(parser, "0.20..latest")
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="copy this file or folder in too; may repeat",
    )
    parser.add_argument(
        "--fake-model", action="store_true", help="configure Codex with a model that answers every turn"
    )
    parser.add_argument("--match", metavar="REGEX", help="judge by whether the output matches, not by the exit status")
    parser.add_argument("--all", action="store_true", help="run every release in the range")
    parser.add_argument(
        "--grid",
        type=_arguments.count,
        default=GRID,
        metavar="N",
        help=f"releases to sample before narrowing (default: {GRID})",
    )
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    subject = _reproducer(arguments) if arguments.command else _probe(arguments)
    options = Options(seconds=arguments.timeout + (_COPYING_SECONDS if arguments.command else 0))

    with _running.runner(arguments, options) as (runner, _):
        releases = runner.supply.resolve(arguments.version or ["0.20..latest"])
        bisect = Bisect(runner, subject, releases, _announce)
        trials = bisect.run(everything=arguments.all, grid=max(arguments.grid, 2))
        listed = runner.supply.listed()
    found = Bisection(
        subject=subject.id if isinstance(subject, Probe) else shlex.join(arguments.command),
        command=shlex.join(arguments.invocation),
        dates={release.version: release.date for release in releases},
        listed=listed,
        trials=trials,
        unavailable=bisect.unavailable,
        downloads=bisect.downloads,
        environment=environment(),
    )
    output.emit(
        lambda: show_bisection(found),
        lambda: bisection_json(found),
        lambda: bisection_markdown(found),
    )
    return Exit.OK if found.ranges() else Exit.FAULT


def _reproducer(arguments: argparse.Namespace) -> Reproducer:
    if arguments.probe or arguments.probes:
        raise UsageError("Bisect either a probe or a command, not both.")
    try:
        re.compile(arguments.match or "")
    except re.error as error:
        raise UsageError(f"--match is not a regular expression: {error}. Escape what you mean literally.") from None
    reproducer = prepare(
        arguments.command,
        arguments.include,
        fake_model=arguments.fake_model,
        seconds=arguments.timeout,
        match=arguments.match,
    )
    # A reproducer's own timeouts were not written for an overloaded machine.
    arguments.jobs = arguments.jobs or cores()
    return reproducer


def _probe(arguments: argparse.Namespace) -> Probe:
    if arguments.match or arguments.include or arguments.fake_model:
        raise UsageError("--match, --include and --fake-model are for a command. Put one after `--`.")
    if not (arguments.probe or arguments.probes):
        raise UsageError("Say what to bisect: --probe ID, --probes FILE, or a command after `--`.")
    probe, *others = _running.chosen_probes(arguments)
    if others:
        raise UsageError(f"That selects {len(others) + 1} probes. Choose one with --probe, such as {probe.id}.")
    return probe


def _announce(trial: Trial) -> None:
    note(f"{trial.version}: {trial.outcome or 'cannot be judged'}" + (f": {trial.summary}" if trial.summary else ""))
