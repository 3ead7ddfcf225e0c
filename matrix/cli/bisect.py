import argparse
import contextlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from matrix import redaction
from matrix.analysis.bisection import Bisection, Trial
from matrix.analysis.used_needs import used_needs
from matrix.catalogue import Probe
from matrix.cli import _arguments, _command, _running
from matrix.cli._output import Output, check_writable
from matrix.errors import Exit, UsageError
from matrix.harness.tasks import Outcome
from matrix.project.needs_file import check_extendable, write_needs_file
from matrix.releases.registry import Release
from matrix.report.commands.bisect_report import bisection_json, bisection_markdown, show_bisections
from matrix.report.formats.answers import SeveralBisections
from matrix.report.formats.progress import note
from matrix.results.source import results_to_read
from matrix.results.surface import Surfaces
from matrix.runs.bisect.run import Bisect, select_releases
from matrix.runs.bisect.search import GRID, REPEAT
from matrix.runs.command.reproducer import Reproducer
from matrix.runs.engine.environment import environment
from matrix.runs.engine.jobs import Options, cores
from matrix.runs.engine.keep import keep
from matrix.runs.engine.runner import Runner
from matrix.text import counted
from matrix.versions import Version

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
    parser.add_argument("--strict", action="store_true", help="exit 1 unless it succeeds on every release that is run")
    _arguments.includes(parser)
    _arguments.setup(parser)
    _arguments.keep(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.results(parser)
    _arguments.running(parser)
    _command.configure(parser)


def run(arguments: argparse.Namespace) -> Exit:
    redaction.learn_command(arguments.command)
    output = Output(arguments)
    if arguments.strict and arguments.match:
        raise UsageError("--strict needs to know success from failure, which --match does not say. Drop one of them.")
    if arguments.save_needs:
        check_writable(arguments.save_needs)
        check_extendable(arguments.save_needs)
    surfaces = results_to_read(arguments.results).surfaces() if arguments.save_needs else Surfaces()
    probes = [] if arguments.command else _probes(arguments)
    if arguments.command:  # its own timeouts were not written for an overloaded machine
        arguments.jobs = arguments.jobs or cores()
    options = Options(
        seconds=arguments.timeout + (_COPYING_SECONDS if arguments.command else 0), keep=bool(arguments.keep)
    )

    with contextlib.ExitStack() as stack:
        runner, _ = stack.enter_context(_running.runner(arguments, options))
        subjects: Sequence[Probe | Reproducer] = probes or [stack.enter_context(_command.reproducer(arguments))]
        also = runner.supply.resolve(arguments.also) if arguments.also else []
        named = [*_running.named_alone(runner, _range(arguments)), *(release.version for release in also)]
        searches = [
            _search(arguments, runner, subject, also, named, is_alone=len(subjects) == 1) for subject in subjects
        ]
    found = [bisection for _, bisection in searches]
    output.emit(
        lambda: show_bisections(found),
        lambda: bisection_json(found[0]) if len(found) == 1 else SeveralBisections(list(map(bisection_json, found))),
        lambda: "\n".join(map(bisection_markdown, found)),
    )
    if arguments.keep:
        note(f"Commands, output and requests are in {arguments.keep}")
    is_unsaved = arguments.save_needs and not _save_needs(arguments.save_needs, searches[0][0], surfaces)
    exits = [_exit(bisection, named, strict=arguments.strict) for bisection in found]
    return max(*exits, Exit.FAILED if is_unsaved else Exit.OK)


def _range(arguments: argparse.Namespace) -> list[str]:
    return arguments.version or ["0.20..latest"]


def _search(
    arguments: argparse.Namespace,
    runner: Runner,
    subject: Probe | Reproducer,
    also: list[Release],
    named: list[Version],
    *,
    is_alone: bool,
) -> tuple[Bisect, Bisection]:
    name = subject.id if isinstance(subject, Probe) else shlex.join(arguments.command)
    label = "" if is_alone else name

    def announce(trial: Trial, outcome: Outcome) -> None:
        note(": ".join(filter(None, [label, str(trial.version), trial.outcome or "cannot be judged", trial.summary])))
        if arguments.keep:
            ending = (trial.outcome or "not judged").replace(" ", "-")
            keep(outcome, arguments.keep / label, trial.version.name, ending)

    releases = select_releases(runner.supply, _range(arguments), also, subject)
    bisect = Bisect(runner, subject, releases, announce)
    trials = bisect.run(
        everything=arguments.all,
        grid=max(arguments.grid, 2),
        repeat=arguments.repeat,
        also=[release.version for release in also],
        named=named,
    )
    return bisect, Bisection(
        subject=name,
        setup=subject.info.setup if isinstance(subject, Probe) else subject.task.setup,
        command=shlex.join(arguments.invocation),
        dates={release.version: release.date for release in releases},
        listed=runner.supply.listed(),
        trials=trials,
        unavailable=bisect.unavailable,
        downloads=bisect.downloads,
        environment=environment(),
        tests=bisect.trials_by_test(),
    )


def _exit(found: Bisection, named: list[Version], *, strict: bool) -> Exit:
    if not found.ranges() or (strict and not all(trial.outcome for trial in found.trials)):
        return Exit.FAULT
    if not strict:
        return Exit.OK
    obstacles = found.obstacles(named)
    for obstacle in obstacles:
        note(f"--strict: {obstacle}.")
    succeeds = not obstacles and all(part.holds_throughout() for part in (found, *found.by_test()))
    return Exit.OK if succeeds else Exit.FAILED


def _save_needs(path: Path, bisect: Bisect, surfaces: Surfaces) -> bool:
    """Whether there was anything to save."""
    used = None
    if working := bisect.usage_where_it_works():
        version, usage = working
        used = used_needs(surfaces, version, usage)
    if not used or not used.needs:
        note(f"{path} was not written: no run both succeeded and used a command, a flag or a method of Codex.")
        return False
    write_needs_file(path, used)
    note(f"Wrote {counted(len(used.needs), 'need')} to {path}, as the command used them on {used.version}.")
    return True


def _probes(arguments: argparse.Namespace) -> list[Probe]:
    _command.refuse_without_command(arguments)
    if not (arguments.probe or arguments.probes):
        raise UsageError("Say what to bisect: --probe ID, --probes FILE, or a command after `--`.")
    return _running.in_chosen_setup(arguments, _running.chosen_probes(arguments))
