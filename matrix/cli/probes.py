import argparse

import msgspec

from matrix.catalogue import choose_probes, load_own_or_catalogue
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.report.formats import terminal
from matrix.report.formats.answers import ListedProbe, ProbesAnswer


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    _arguments.json_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    probes = [probe.info for probe in choose_probes(load_own_or_catalogue(arguments.probes), arguments.probe)]
    rows = [[probe.id, probe.area, probe.kind, probe.setup, probe.behaviour] for probe in probes]
    Output(arguments).emit(
        lambda: terminal.table(["probe", "area", "kind", "set-up", "correct behaviour"], rows),
        lambda: ProbesAnswer(msgspec.convert(probes, list[ListedProbe], from_attributes=True)),
    )
    return Exit.OK
