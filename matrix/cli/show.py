import argparse

from matrix.analysis.history import history_of
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.report.commands.rows_report import show_rows
from matrix.report.formats import terminal
from matrix.report.formats.answers import ShowAnswer, problems
from matrix.report.formats.progress import note
from matrix.report.formats.rows import age, stored_rows
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import select_probes
from matrix.results.source import results_to_read
from matrix.text import counted

_MOST_HISTORIES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "latest; with --probe, all but the alphas that a stable release has overtaken")
    _arguments.probe_ids(parser)
    _arguments.all_rows(parser)
    _arguments.results(parser)
    _arguments.json_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    excerpt = Excerpt(results_to_read(arguments.results))
    outline = excerpt.outline
    versions = outline.select_versions(arguments.version or ["all" if arguments.probe else "latest"])
    if not arguments.version:
        versions = [version for version in versions if version not in outline.overtaken]
    probe_ids = select_probes(arguments.probe, outline.probes.values())
    with_histories = len(versions) > 1 and len(probe_ids) <= _MOST_HISTORIES
    needed = [*versions, *outline.stable] if with_histories else versions
    matrix = excerpt.with_cells(needed, probe_ids if arguments.probe else None, evidence=bool(arguments.json))
    probe_ids = select_probes(arguments.probe, matrix.probes.values())
    rows = list(stored_rows(matrix, versions, probe_ids))
    unavailable = {version.name: why for version in versions if (why := matrix.unavailable(version))}

    def show() -> None:
        show_rows(rows, matrix.dates, everything=arguments.all)
        for name in probe_ids if with_histories else ():
            for change in history_of(matrix, name).changes:
                terminal.say(f"{name}: {change.turn.worded(matrix.probes[name].kind)} {change.when}")

    output.emit(show, lambda: ShowAnswer(rows, problems(unavailable), matrix.measured))
    for version, why in unavailable.items():
        note(f"{version} is unavailable: {why}.")
    if not_run := (len(versions) - len(unavailable)) * len(probe_ids) - len(rows):
        note(f"Not run: {counted(not_run, 'cell')} of this selection. `codex-matrix probe` can measure them.")
    note(age(matrix))
    return Exit.OK
