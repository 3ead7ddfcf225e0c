import argparse

from matrix.analysis.diff import diff
from matrix.cli import _arguments, _results
from matrix.cli._output import Output, note
from matrix.errors import Exit, UsageError
from matrix.report import markdown, terminal
from matrix.report.rows import diff_json
from matrix.results.matrix import Matrix
from matrix.versions import Version


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="A", help="the release that you are on")
    parser.add_argument("new", metavar="B", help="the release that you would move to")
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    source = _results.readable(arguments)
    matrix = source.matrix()
    changes = diff(matrix, source.surfaces(), _one(matrix, arguments.old), _one(matrix, arguments.new))
    output.emit(
        lambda: terminal.show_diff(changes),
        lambda: diff_json(changes) | {"measured": matrix.measured},
        lambda: markdown.diff_report(changes, _results.age(matrix)),
    )
    note(_results.age(matrix))
    return Exit.OK


def _one(matrix: Matrix, typed: str) -> Version:
    version, *others = matrix.select_versions([typed])
    if others:
        raise UsageError(f"{typed!r} names several releases. Give one on each side.")
    if version not in matrix.releases or matrix.unavailable(version):
        raise UsageError(
            f"{version} has no results ({matrix.unavailable(version) or 'not run'}). Choose a neighbouring release."
        )
    return version
