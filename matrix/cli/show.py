import argparse

from matrix.analysis.history import histories
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.report import terminal
from matrix.report.answers import ShowAnswer, problems
from matrix.report.progress import note
from matrix.report.rows import age, stored_rows
from matrix.report.rows_report import show_rows
from matrix.results.matrix import select_probes
from matrix.results.source import results_to_read
from matrix.text import counted

_MOST_HISTORIES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "latest; with --probe, all")
    _arguments.probe_ids(parser)
    _arguments.all_rows(parser)
    _arguments.results(parser)
    _arguments.json_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    matrix = results_to_read(arguments.results).matrix()
    versions = matrix.select_versions(arguments.version or ["all" if arguments.probe else "latest"])
    probe_ids = select_probes(arguments.probe, matrix.probes.values())
    rows = list(stored_rows(matrix, versions, probe_ids))
    unavailable = {version.name: why for version in versions if (why := matrix.unavailable(version))}

    def show() -> None:
        show_rows(rows, matrix.dates, everything=arguments.all)
        if len(versions) > 1 and len(probe_ids) <= _MOST_HISTORIES:
            for name, history in histories(matrix).items():
                for change in history.changes if name in probe_ids else ():
                    terminal.say(f"{name}: {change.turn.worded(matrix.probes[name].kind)} {change.when}")

    output.emit(show, lambda: ShowAnswer(rows, problems(unavailable), matrix.measured))
    for version, why in unavailable.items():
        note(f"{version} is unavailable: {why}.")
    if not_run := (len(versions) - len(unavailable)) * len(probe_ids) - len(rows):
        note(f"Not run: {counted(not_run, 'cell')} of this selection. `codex-matrix probe` can measure them.")
    note(age(matrix))
    return Exit.OK
