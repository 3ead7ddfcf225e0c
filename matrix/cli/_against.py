"""`probe --binary PATH --against VERSION`."""

import argparse
import dataclasses

from matrix.analysis.changes.grading import Level
from matrix.analysis.comparison import Comparison
from matrix.catalogue import Probe
from matrix.cli import _running
from matrix.cli._output import Output
from matrix.errors import Exit, FaultError, UsageError
from matrix.facts.names import kind_of
from matrix.releases.local import local_build
from matrix.report.commands.against_report import AgainstReport
from matrix.report.commands.diff_report import DiffReport
from matrix.report.formats.answers import Against, ProbeAnswer
from matrix.report.formats.progress import note
from matrix.report.formats.rows import row_of
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.source import results_to_read
from matrix.runs.engine.environment import environment
from matrix.runs.sweep.measure import measure


def run(arguments: argparse.Namespace, probes: list[Probe], output: Output) -> Exit:
    if arguments.keep or arguments.pdb:
        raise UsageError("--keep and --pdb look at one side. Drop --against, and name the probe with --probe.")
    source = results_to_read(arguments.results)
    with _running.runner(arguments) as (runner, _):
        build = local_build(arguments.binary, runner.supply.store.platform, arguments.include)
        release = _running.only_release(runner, arguments.against)
        stored = Matrix() if arguments.setup else Excerpt(source).with_cells([release.version])
        measured = measure(runner, stored, source.surfaces(), [release, build], probes)
    matrix, (old, new) = measured.matrix, measured.versions
    if why := matrix.unavailable(old) or matrix.start_failure(old):
        raise FaultError(f"Codex {old} cannot be run, so nothing was compared: {why}")
    if not matrix.releases.keys() >= {old, new}:
        raise FaultError(f"Nothing was compared: {'; '.join(measured.tally.faults)}")

    rows = [
        [row_of(probe, side.name, matrix.releases[side].cells[name]) for side in (old, new)]
        for name, probe in matrix.probes.items()
    ]
    pairs = [(released, local) for released, local in rows if released.status is not local.status]
    whole = Comparison.of(matrix, measured.surfaces, old, new, skipped=measured.skipped)
    # Verdicts have a table of their own. An entry in which a probe and a recording saw the same thing is a fact too.
    in_facts = [change for change in whole.changes if any(kind_of(fact.item) != "probe" for fact in change.facts)]
    facts = dataclasses.replace(whole, changes=in_facts)
    report = AgainstReport(pairs, len(probes), DiffReport(facts))
    against = Against(old.name, [released for released, _ in pairs], facts.changes)
    output.emit(
        lambda: report.show(everything=arguments.all),
        lambda: ProbeAnswer([local for _, local in pairs], [], environment(), against),
        report.markdown,
    )
    for fault in measured.tally.unread:
        note(fault)
    if arguments.strict and whole.stopped:  # a finding, which explains the errors that follow from it
        return Exit.FAILED
    if measured.tally.unread or any(row.status is Status.ERROR for pair in rows for row in pair):
        return Exit.FAULT
    is_worse = any(local.status is Status.FAIL or released.status is Status.PASS for released, local in pairs)
    return Exit.FAILED if arguments.strict and (is_worse or not facts.passes(Level.RISKY)) else Exit.OK
