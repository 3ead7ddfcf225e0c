import argparse
import re
import shlex
from pathlib import Path

from matrix.analysis.bisection import Bisection, Trial
from matrix.catalogue import Probe
from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit, UsageError
from matrix.harness.tasks import Outcome
from matrix.report.bisect_report import bisection_json, bisection_markdown, show_bisection
from matrix.report.progress import note
from matrix.results.model import Setup
from matrix.runs.bisect import Bisect, select_releases
from matrix.runs.environment import environment
from matrix.runs.jobs import Options, cores
from matrix.runs.keep import keep
from matrix.runs.reproducer import Reproducer, prepare
from matrix.runs.search import GRID, REPEAT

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
    parser.add_argument("--config", type=Path, metavar="FILE", help="put FILE into CODEX_HOME as config.toml")
    parser.add_argument("--match", metavar="REGEX", help="judge by whether the output matches, not by the exit status")
    parser.add_argument("--all", action="store_true", help="run every release in the range")
    parser.add_argument(
        "--grid",
        type=_arguments.count,
        default=GRID,
        metavar="N",
        help=f"releases to sample before narrowing (default: {GRID})",
    )
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        type=_arguments.version,
        metavar="VERSION",
        help="always run this release, such as a reporter's",
    )
    parser.add_argument(
        "--repeat",
        type=_arguments.count,
        default=REPEAT,
        metavar="N",
        help=f"the least runs on each side of a boundary (default: {REPEAT})",
    )
    _arguments.setup(parser)
    _arguments.keep(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    subject = _reproducer(arguments) if arguments.command else _probe(arguments)
    options = Options(
        seconds=arguments.timeout + (_COPYING_SECONDS if arguments.command else 0), keep=bool(arguments.keep)
    )

    def announce(trial: Trial, outcome: Outcome) -> None:
        note(": ".join(filter(None, [str(trial.version), trial.outcome or "cannot be judged", trial.summary])))
        if arguments.keep:
            keep(outcome, arguments.keep, trial.version.name, (trial.outcome or "not judged").replace(" ", "-"))

    with _running.runner(arguments, options) as (runner, _):
        also = runner.supply.resolve(arguments.also) if arguments.also else []
        releases = select_releases(runner.supply, arguments.version or ["0.20..latest"], also, subject)
        bisect = Bisect(runner, subject, releases, announce)
        trials = bisect.run(
            everything=arguments.all,
            grid=max(arguments.grid, 2),
            repeat=arguments.repeat,
            also=[release.version for release in also],
        )
        listed = runner.supply.listed()
    found = Bisection(
        subject=subject.id if isinstance(subject, Probe) else shlex.join(arguments.command),
        setup=subject.info.setup if isinstance(subject, Probe) else subject.task.setup,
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
    if arguments.keep:
        note(f"Commands, output and requests are in {arguments.keep}")
    return Exit.OK if found.ranges() else Exit.FAULT


def _reproducer(arguments: argparse.Namespace) -> Reproducer:
    if arguments.probe or arguments.probes:
        raise UsageError("Bisect either a probe or a command, not both.")
    try:
        re.compile(arguments.match or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"--match is not a regular expression: {error}. Escape what you mean literally.") from None
    reproducer = prepare(
        arguments.command,
        arguments.include,
        setup=Setup(arguments.setup or Setup.CUSTOM) if arguments.setup or arguments.fake_model else None,
        seconds=arguments.timeout,
        match=arguments.match,
        config=arguments.config,
    )
    if "config.toml" in reproducer.files and not arguments.config:
        note("Codex does not read a config.toml in the scratch folder. To put it into CODEX_HOME, pass --config.")
    # A reproducer's own timeouts were not written for an overloaded machine.
    arguments.jobs = arguments.jobs or cores()
    return reproducer


def _probe(arguments: argparse.Namespace) -> Probe:
    if arguments.match or arguments.include or arguments.fake_model or arguments.config:
        raise UsageError("--match, --include, --config and --fake-model are for a command. Put one after `--`.")
    if not (arguments.probe or arguments.probes):
        raise UsageError("Say what to bisect: --probe ID, --probes FILE, or a command after `--`.")
    probe, *others = _running.chosen_probes(arguments)
    if others:
        raise UsageError(f"That selects {len(others) + 1} probes. Choose one with --probe, such as {probe.id}.")
    return _running.in_chosen_setup(arguments, [probe])[0]
