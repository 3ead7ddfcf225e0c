"""What the commands that run probes have in common."""

import argparse
import contextlib
import dataclasses
from collections.abc import Iterator, Sequence

from matrix.catalogue import Probe, choose_probes, load_own_or_catalogue
from matrix.errors import UsageError
from matrix.releases.registry import Release
from matrix.releases.supply import Supply
from matrix.report.formats.progress import Progress, note
from matrix.results.model import Setup
from matrix.runs.engine.jobs import Options
from matrix.runs.engine.runner import Runner
from matrix.sandbox import bwrap
from matrix.versions import Spec, Version


def chosen_probes(arguments: argparse.Namespace) -> list[Probe]:
    return choose_probes(load_own_or_catalogue(arguments.probes), arguments.probe)


def only_release(runner: Runner, typed: str) -> Release:
    first, *others = runner.supply.resolve([typed])
    if others:
        raise UsageError(f"{typed!r} names several releases. Give one.")
    return first


def named_alone(runner: Runner, typed: Sequence[str]) -> list[Version]:
    """The releases that were named one by one, and not as part of a range."""
    specs = (spec for text in typed for spec in Spec.parse(text) if spec.form == "single")
    return [release.version for spec in specs if not spec.alternative for release in runner.supply.resolve([spec.text])]


def without_unasked_clients(arguments: argparse.Namespace, probes: list[Probe]) -> list[Probe]:
    """Clients have to be installed first, so they run only when selected."""
    return probes if arguments.probe or arguments.probes else [probe for probe in probes if not probe.info.has_client]


def in_chosen_setup(arguments: argparse.Namespace, probes: list[Probe]) -> list[Probe]:
    """The probes under `--setup`, without those that make no sense there."""
    if not arguments.setup:
        return probes
    setup = Setup(arguments.setup)
    fitting = [probe.in_setup(setup) for probe in probes if probe.makes_sense_in(setup)]
    others = [probe for probe in probes if not probe.makes_sense_in(setup)]
    if not fitting:
        raise UsageError(f"{others[0].id} makes sense only in {' or '.join(others[0].info.only_in)}. Drop --setup.")
    if others:
        note(f"Left out, as they make no sense in {setup}: {', '.join(probe.id for probe in others)}")
    return fitting


@contextlib.contextmanager
def runner(arguments: argparse.Namespace, options: Options | None = None) -> Iterator[tuple[Runner, Progress]]:
    bwrap.find()  # before any download
    options = dataclasses.replace(options or Options(seconds=arguments.timeout), workers=arguments.jobs)
    with (
        Progress(plain=options.pdb) as progress,
        Runner(Supply(progress, arguments.registry), options) as runner,
    ):
        yield runner, progress
