"""`probe --binary PATH --against VERSION`."""

import argparse
import dataclasses

from matrix.analysis.grading import Level
from matrix.catalogue import Probe
from matrix.cli import _running
from matrix.cli._output import Output
from matrix.errors import Exit, UsageError
from matrix.releases.local import local_build
from matrix.report.against_report import AgainstReport
from matrix.report.answers import Against, ProbeAnswer
from matrix.report.diff_report import DiffReport
from matrix.report.progress import note
from matrix.report.rows import row_of
from matrix.results.excerpt import Excerpt
from matrix.results.model import Status
from matrix.results.source import results_to_read
from matrix.runs.environment import environment
from matrix.runs.local_builds import compare
from matrix.text import counted


def run(arguments: argparse.Namespace, probes: list[Probe], output: Output) -> Exit:
    if arguments.keep or arguments.pdb:
        raise UsageError("--keep and --pdb look at one side. Drop --against, and name the probe with --probe.")
    source = results_to_read(arguments.results)
    stored, surfaces = None if arguments.setup else Excerpt(source), source.surfaces()
    with _running.runner(arguments) as (runner, _):
        build = local_build(arguments.binary, runner.supply.store.platform, arguments.include)
        release = _running.only_release(runner, arguments.against)
        found = compare(runner, [release, build], probes, stored, surfaces)

    pairs = []
    for name in found.differing_probes():
        released, local = (
            row_of(found.matrix.probes[name], found.name(side), found.matrix.releases[side].cells[name])
            for side in (found.old, found.new)
        )
        pairs.append((released, local))
    compared, changes = found.diff()
    facts = [change for change in changes if not change.name.startswith("probe:")]
    without_probes = dataclasses.replace(compared, sections=compared.sections | {"not_compared": []})
    report = AgainstReport(pairs, len(probes), DiffReport(without_probes, facts, found.unrecorded()))
    against = Against(release.version.name, [released for released, _ in pairs], facts)
    output.emit(
        lambda: report.show(everything=arguments.all),
        lambda: ProbeAnswer([local for _, local in pairs], [], environment(), against),
        report.markdown,
    )
    if unjudged := found.unjudged():
        note(f"No verdict on one side or both: {counted(len(unjudged), 'probe')}, such as {unjudged[0]}.")
    for fault in found.unread():
        note(fault)
    if unjudged or found.unread():
        return Exit.FAULT
    is_worse = any(local.status is Status.FAIL or released.status is Status.PASS for released, local in pairs)
    is_grave = any(change.level is not Level.INFO for change in facts)
    return Exit.FAILED if arguments.strict and (is_worse or is_grave) else Exit.OK
