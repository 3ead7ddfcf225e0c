import argparse
import re

from matrix.analysis.diff import diff
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit, UsageError
from matrix.report.diff_report import diff_json, diff_markdown, show_diff
from matrix.report.progress import note
from matrix.report.rows import age
from matrix.results.matrix import Matrix
from matrix.results.source import results_to_read
from matrix.versions import Version

_LOOKS_LIKE_A_VERSION = re.compile(r"(.*[ @v])?\d+\.\d+(\.\d+(-[\w.]+)?)?|latest|pinned|alpha")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", nargs="?", metavar="A", help="the release that you are on")
    parser.add_argument("new", nargs="?", metavar="B", help="the release that you would move to")
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    old, new = _sides(arguments)
    output = Output(arguments)
    source = results_to_read(arguments.results)
    matrix = source.matrix()
    changes = diff(matrix, source.surfaces(), _measured_release(matrix, old), _measured_release(matrix, new))
    output.emit(
        lambda: show_diff(changes),
        lambda: diff_json(changes, matrix.measured),
        lambda: diff_markdown(changes, age(matrix)),
    )
    note(age(matrix))
    return Exit.OK


def _sides(arguments: argparse.Namespace) -> list[str]:
    """Both are optional to argparse only so that `--json A B` can give A back."""
    sides = [side for side in (arguments.old, arguments.new) if side]
    if len(sides) == 1:
        taken = _arguments.take_back(arguments, _LOOKS_LIKE_A_VERSION.fullmatch)
        sides = sorted([*taken, *sides], key=lambda side: _place(side, arguments.invocation))
    if len(sides) != 2:
        raise UsageError("Give two releases, as in `codex-matrix diff 0.146 0.147`.")
    return [_arguments.version(side) for side in sides]


def _place(word: str, invocation: list[str]) -> int:
    return next(index for index, typed in enumerate(invocation) if typed.endswith(word))


def _measured_release(matrix: Matrix, typed: str) -> Version:
    version, *others = matrix.select_versions([typed])
    if others:
        raise UsageError(f"{typed!r} names several releases. Give one on each side.")
    if version not in matrix.releases or matrix.unavailable(version):
        raise UsageError(
            f"{version} has no results ({matrix.unavailable(version) or 'not run'}). Choose a neighbouring release."
        )
    return version
