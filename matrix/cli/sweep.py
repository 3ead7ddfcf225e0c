import argparse
import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from matrix.analysis.news import News, Snapshot
from matrix.cli import _arguments, _running, _sweeping
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.report.commands.news_report import news_markdown, show_news
from matrix.report.formats import terminal
from matrix.report.formats.answers import DryRunAnswer, DueRelease, SweepAnswer
from matrix.report.formats.progress import Progress, SweepProgress, note
from matrix.results.folder import ResultsFolder
from matrix.results.source import results_to_update
from matrix.results.update import given_up
from matrix.results.writer import ResultsWriter
from matrix.runs.engine.jobs import cores
from matrix.runs.sweep.due import Planner
from matrix.runs.sweep.experiments import Experiment
from matrix.runs.sweep.run import Sweep
from matrix.runs.sweep.work import Work
from matrix.text import counted, duration
from matrix.versions import Version

_MOST_NAMED = 3


def configure(parser: argparse.ArgumentParser) -> None:
    _sweeping.selection_options(parser)
    parser.add_argument("--dry-run", action="store_true", help="print what would run, and change nothing")
    parser.add_argument(
        "--budget",
        type=_arguments.seconds,
        metavar="TIME",
        help="stop after the release in progress at this time, such as 45m",
    )
    parser.add_argument(
        "--shard-out",
        type=Path,
        metavar="DIR",
        help="write what is new to DIR, for `merge`, and only read the results",
    )
    parser.add_argument(
        "--expect-errors-before",
        type=_exact_version,
        metavar="VERSION",
        help="an `error` on an older release is stored, and does not change the exit code",
    )
    _sweeping.summary_option(parser)
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    in_place = not (arguments.dry_run or arguments.shard_out)
    folder = results_to_update(arguments.results, own_probes=bool(arguments.probes), in_place=in_place)
    selection = _sweeping.selection(arguments)
    if arguments.dry_run:
        planner = Planner(selection, Supply(Progress(plain=True), arguments.registry), ResultsWriter(folder))
        due = planner.due()
        releases = [
            DueRelease(work.release.version.name, [probe.id for probe in work.probes], bool(work.readers))
            for work in due
        ]
        output.emit(lambda: _show_plan(due, planner.experiments()), lambda: DryRunAnswer(releases))
        return Exit.OK

    started = time.monotonic()
    deadline = started + arguments.budget if arguments.budget else None
    shard = ResultsFolder(arguments.shard_out, strict=True) if arguments.shard_out else None
    with _running.runner(arguments) as (runner, progress), (shard or folder).writing(note):
        writer = ResultsWriter(folder, shard)
        planner = Planner(selection, runner.supply, writer)
        before = Snapshot.of(writer.snapshot(), writer.surfaces)
        planner.install_clients(runner)
        planner.update_index()
        sweep = Sweep(
            runner,
            writer,
            planner.listed,
            deadline,
            sharded=bool(shard),
            errors_expected_before=arguments.expect_errors_before,
        )
        due = planner.due()
        complete = _run(sweep, due, progress) and _run(sweep, planner.readings_to_repeat(), progress)
        experiments = planner.experiments() if complete else []
        complete = complete and sweep.experiment(experiments, note)
        with contextlib.suppress(OSError):
            runner.supply.store.prune()

    tally, seconds = sweep.tally, time.monotonic() - started
    if not complete:
        note("The time budget is spent. The next sweep goes on from here.")
    floor = tally.cpu_seconds / cores()
    if due:
        done = f"Ran {counted(tally.cells, 'cell')} on {counted(len(tally.releases), 'release')} in {duration(seconds)}"
        note(f"{done}; Codex's own CPU time a core was {duration(floor)}.")
    elif not experiments:
        note("Nothing is due.")
    retries = [cell.retry for release in writer.matrix.releases.values() for cell in release.cells.values()]
    if abandoned := [retry for retry in retries if retry and given_up(retry, retry.basis)]:
        note(f"Given up on after repeated errors: {counted(len(abandoned), 'cell')}. --force tries again.")
    news = News.between(before, Snapshot.of(writer.snapshot(), writer.surfaces))
    answer = SweepAnswer(complete, tally.faults, tally.cells, seconds, floor, tally.worker_bytes)
    output.emit(lambda: show_news(news), lambda: answer)
    return _sweeping.conclude(arguments, news_markdown(news, tally.faults), tally.faults)


def _exact_version(text: str) -> Version:
    try:
        return Version.parse(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole version, such as 0.36.0") from None


def _run(sweep: Sweep, planned: Sequence[Work], progress: Progress) -> bool:
    if not planned:
        return True
    cells = sum(work.cells for work in planned)
    note(f"Sweeping {counted(cells, 'cell')} on {counted(len(planned), 'release')}, newest first")
    tasks = sum(work.tasks for work in planned)
    with progress.bar("Sweeping", tasks) as advance:
        shown = SweepProgress(tasks, len(planned), advance)
        return sweep.run(planned, shown.on_task, shown.on_release)


def _show_plan(planned: Sequence[Work], experiments: Sequence[Experiment]) -> None:
    for work in planned:
        what = counted(len(work.probes), "probe")
        if 0 < len(work.probes) <= _MOST_NAMED:
            what = ", ".join(probe.id for probe in work.probes)
        if work.readers:
            what += " and the surface"
        terminal.say(f"{work.release.version}: {what if work.cells else f'unavailable: {work.release.unavailable}'}")
    for experiment in experiments:
        terminal.say(f"{experiment.release.version}: an experiment with {counted(len(experiment.switches), 'default')}")
    also = f" and {counted(len(experiments), 'experiment')}" if experiments else ""
    terminal.say(f"Would run {counted(sum(work.cells for work in planned), 'cell')}{also}.")
