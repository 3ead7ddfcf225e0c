import argparse

import msgspec

from matrix.catalogue import load_catalogue, load_probes
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.report import terminal
from matrix.results.matrix import select_probes
from matrix.results.model import SCHEMA


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    _arguments.json_output(parser)


def run(arguments: argparse.Namespace) -> Exit:
    known = {
        probe.id: probe.info for probe in (load_probes(arguments.probes) if arguments.probes else load_catalogue())
    }
    probes = [known[name] for name in select_probes(arguments.probe, known.values())]
    Output(arguments).emit(
        lambda: terminal.table(
            ["probe", "area", "kind", "correct behaviour"],
            ([p.id, p.area, p.kind, p.behaviour] for p in probes),
        ),
        lambda: {"schema": SCHEMA, "probes": [msgspec.structs.asdict(probe) for probe in probes]},
    )
    return Exit.OK
