import argparse

from matrix.cli import _arguments
from matrix.errors import Exit, FaultError
from matrix.releases.layout import Unavailable
from matrix.releases.supply import Supply
from matrix.report.formats.progress import Progress, note


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("versions", nargs="*", type=_arguments.version, metavar="VERSION", help="the same as --version")
    _arguments.versions(parser, "latest")
    _arguments.registry(parser)


def run(arguments: argparse.Namespace) -> Exit:
    fetched = faults = 0
    with Progress() as progress:
        supply = Supply(progress, arguments.registry)
        for release in supply.resolve(arguments.versions + arguments.version or ["latest"]):
            try:
                with supply.hold(release) as build:
                    print(build.root / build.binary, flush=True)
                fetched += 1
            except Unavailable as why:
                note(f"{release.version} is unavailable: {why}.")
            except FaultError as error:
                note(f"codex-matrix: {error}")
                faults += 1
    return Exit.OK if fetched and not faults else Exit.FAULT
