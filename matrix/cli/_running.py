"""What the commands that run probes have in common."""

import argparse
import contextlib
import dataclasses
from collections.abc import Iterator

from matrix.catalogue import Probe, choose_probes, load_own_or_catalogue
from matrix.releases.supply import Supply
from matrix.report.progress import Progress
from matrix.runs.jobs import Options
from matrix.runs.runner import Runner
from matrix.sandbox import bwrap


def chosen_probes(arguments: argparse.Namespace) -> list[Probe]:
    return choose_probes(load_own_or_catalogue(arguments.probes), arguments.probe)


@contextlib.contextmanager
def runner(arguments: argparse.Namespace, options: Options | None = None) -> Iterator[tuple[Runner, Progress]]:
    bwrap.find()  # before any download
    options = dataclasses.replace(options or Options(seconds=arguments.timeout), workers=arguments.jobs)
    with (
        Progress(plain=options.pdb) as progress,
        Runner(Supply(progress, arguments.registry), options) as runner,
    ):
        yield runner, progress
