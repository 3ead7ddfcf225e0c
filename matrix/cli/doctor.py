import argparse

from matrix.cli import _arguments
from matrix.errors import Exit
from matrix.releases.supply import Supply
from matrix.report.formats import terminal
from matrix.report.formats.progress import Progress
from matrix.runs.doctor import examine


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--version",
        type=_arguments.version,
        help="the release whose own sandbox to try (default: the newest in the cache)",
    )
    _arguments.registry(parser)


def run(arguments: argparse.Namespace) -> Exit:
    status = Exit.OK
    for finding in examine(Supply(Progress(plain=True), arguments.registry), arguments.version):
        terminal.say(f"{'✓' if finding.ok else '✗'} {finding.name}: {finding.detail}", "" if finding.ok else "red")
        if not finding.ok:
            status = Exit.FAULT
    return status
