"""What the commands that run probes have in common."""

import argparse
import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from matrix.catalogue import Probe, load_catalogue, load_probes
from matrix.cli._progress import Progress
from matrix.releases.supply import Supply
from matrix.results.matrix import select_probes
from matrix.runs.jobs import Options
from matrix.runs.runner import Runner
from matrix.sandbox import bwrap


def all_probes(own: Sequence[Path]) -> list[Probe]:
    return load_probes(own) if own else load_catalogue()


def chosen(probes: Sequence[Probe], patterns: Sequence[str]) -> list[Probe]:
    wanted = set(select_probes(patterns, (probe.info for probe in probes)))
    return [probe for probe in probes if probe.id in wanted]


@contextlib.contextmanager
def session(arguments: argparse.Namespace, options: Options | None = None) -> Iterator[tuple[Runner, Progress]]:
    bwrap.find()  # before any download
    options = dataclasses.replace(options or Options(seconds=arguments.timeout), workers=arguments.jobs)
    with (
        Progress(plain=options.pdb) as progress,
        Runner(Supply(progress, arguments.registry), options) as runner,
    ):
        yield runner, progress
