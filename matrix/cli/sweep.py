import argparse
import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from matrix.cli import _arguments, _news, _planning, _results, _running
from matrix.cli._output import Output, note
from matrix.cli._progress import Progress
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.report import terminal
from matrix.results.folder import ResultsFolder
from matrix.results.merge import MAX_ATTEMPTS
from matrix.results.model import SCHEMA, Cell, Status
from matrix.runs.launch import cores
from matrix.runs.plan import Work
from matrix.runs.sweep import Sweep
from matrix.runs.writer import ResultsWriter
from matrix.text import counted, duration
from matrix.versions import Version


def configure(parser: argparse.ArgumentParser) -> None:
    _planning.configure(parser)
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
    _news.configure(parser)
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    folder = _results.writable(arguments, only_read=arguments.dry_run or bool(arguments.shard_out))
    if arguments.dry_run:
        planner = _planning.Planner(arguments, Supply(Progress(plain=True), arguments.registry), ResultsWriter(folder))
        return _show_plan(planner.due(), output)

    started = time.monotonic()
    shard = ResultsFolder(arguments.shard_out) if arguments.shard_out else None
    with _running.session(arguments) as (runner, progress), (shard or folder).writing(note):
        writer = ResultsWriter(folder, shard)
        planner = _planning.Planner(arguments, runner.supply, writer)
        planner.update_index()
        sweep = Sweep(
            runner,
            writer,
            planner.listed,
            deadline=arguments.budget and started + arguments.budget,
            sharded=bool(shard),
        )
        due = planner.due()
        complete = _run(sweep, due, progress) and _run(sweep, planner.surfaces_to_revisit(), progress)
        with contextlib.suppress(OSError):
            runner.supply.store.prune()

    tally, seconds = sweep.tally, time.monotonic() - started
    if not complete:
        note("The time budget is spent. The next sweep goes on from here.")
    floor = tally.cpu_seconds / cores()
    if due:
        done = f"Ran {counted(tally.cells, 'cell')} on {counted(len(tally.releases), 'release')} in {duration(seconds)}"
        note(f"{done}; Codex's own CPU time a core was {duration(floor)}.")
    else:
        note("Nothing is due.")
    cells = (cell for release in writer.matrix.releases.values() for cell in release.cells.values())
    if given_up := sum(bool(cell.retry and cell.retry.attempts >= MAX_ATTEMPTS) for cell in cells):
        note(f"Given up on after repeated errors: {counted(given_up, 'cell')}. --force tries again.")
    figures = {
        "cells": tally.cells,
        "seconds": seconds,
        "floor_seconds": floor,
        "worker_bytes": tally.worker_bytes,
    }
    output.emit(
        lambda: _news.show(writer),
        lambda: {"schema": SCHEMA, "complete": complete, "faults": tally.faults, **figures},
    )
    return _news.conclude(arguments, writer, tally.faults)


def _run(sweep: Sweep, planned: Sequence[Work], progress: Progress) -> bool:
    if not planned:
        return True
    total = sum(work.cells for work in planned)
    note(f"Sweeping {counted(total, 'cell')} on {counted(len(planned), 'release')}, newest first")
    started = time.monotonic()
    cells_run = releases_done = 0

    def on_cell() -> None:
        nonlocal cells_run
        cells_run += 1
        advance()

    def on_release(version: Version, cells: Sequence[Cell], problem: str | None) -> None:
        nonlocal releases_done
        releases_done += 1
        counts = Counter(cell.status for cell in cells)
        gist = problem or ", ".join(f"{counts[one]} {one}" for one in Status if counts[one]) or "surface read"
        if 0 < cells_run < total and releases_done < len(planned):
            gist += f"; about {duration((time.monotonic() - started) * (total - cells_run) / cells_run)} left"
        note(f"[{releases_done}/{len(planned)}] {version}: {gist}")

    with progress.bar("Sweeping", total) as advance:
        return sweep.run(planned, on_cell, on_release)


def _show_plan(planned: Sequence[Work], output: Output) -> Exit:
    def show() -> None:
        for work in planned:
            names = (
                ", ".join(probe.id for probe in work.probes)
                if 0 < len(work.probes) < 4
                else counted(len(work.probes), "probe")
            )
            what = f"{names}{' and the surface' if work.surface else ''}"
            terminal.say(
                f"{work.release.version}: {what if work.cells else f'unavailable: {work.release.unavailable}'}"
            )
        terminal.say(f"Would run {counted(sum(work.cells for work in planned), 'cell')}.")

    releases = [
        {"version": w.release.version.name, "probes": [p.id for p in w.probes], "surface": w.surface} for w in planned
    ]
    output.emit(show, lambda: {"schema": SCHEMA, "releases": releases})
    return Exit.OK
