import argparse
from collections.abc import Collection

from matrix.analysis.audit import audit, is_auditable
from matrix.analysis.history import histories
from matrix.catalogue import Probe, choose_probes, load_own_or_catalogue
from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.harness.tasks import ProbeResult
from matrix.report.commands.verify_report import show_verification
from matrix.report.formats.answers import VerifiedClaim, VerifyAnswer
from matrix.report.formats.progress import note
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.source import results_to_read
from matrix.runs.verify.doubts import Examination
from matrix.runs.verify.experiments import Experiment, attacks, carry_out, changed_since, claims
from matrix.text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    parser.add_argument(
        "--changed",
        action="store_true",
        help="only probes whose source differs from the results' index",
    )
    parser.add_argument("--history", action="store_true", help="only audit the stored history, and run nothing")
    parser.add_argument("--claims", action="store_true", help="only run what the probes claim, and attack no history")
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    everyone = load_own_or_catalogue(arguments.probes)
    probes = choose_probes(everyone, arguments.probe)
    source = results_to_read(arguments.results)
    matrix, surfaces = source.matrix(), source.surfaces()
    described = [probe.info for probe in probes]
    doubts = audit(matrix, surfaces, described)
    not_audited = [probe.id for probe in described if not is_auditable(matrix, probe)]
    if arguments.changed:
        probes = changed_since(matrix.probes.values(), probes)
    checked = []
    if not arguments.history:
        claimed = {experiment: status for probe in probes for experiment, status in claims(probe)}
        results = _experiments(arguments, probes, claimed, matrix)
        checked = [
            VerifiedClaim(one.probe.id, one.version, one.label, expected, results[one].status, results[one].message)
            for one, expected in claimed.items()
        ]
        examination = Examination(results, matrix, surfaces, everyone)
        doubts += [doubt for probe in probes for doubt in examination.doubts(probe)]
    answer = VerifyAnswer(checked, doubts, not_audited)
    output.emit(lambda: show_verification(answer, with_claims=not arguments.history), lambda: answer)
    wrong = [claim for claim in checked if claim.status is not claim.expected]
    # Doubts about a user's own probes are advice, unless the audit is what was asked for.
    doubts_count = arguments.history or not arguments.probes
    # A doubt that a sweep raised is in that sweep's summary, and is no fault of a change to something else.
    touched = {probe.id for probe in probes}
    if any(claim.status is not Status.ERROR for claim in wrong) or (
        doubts_count and any(doubt.probe in touched for doubt in doubts)
    ):
        return Exit.FAILED
    return Exit.FAULT if wrong else Exit.OK


def _experiments(
    arguments: argparse.Namespace, probes: list[Probe], claimed: Collection[Experiment], matrix: Matrix
) -> dict[Experiment, ProbeResult]:
    """The claims, and the attacks on releases that can still be had."""
    stored = histories(matrix)
    with _running.runner(arguments) as (runner, progress):
        planned = [] if arguments.claims else [one for probe in probes for one in attacks(probe, stored.get(probe.id))]
        offered = {version.name for version in runner.supply.registry.listing.releases} if planned else set()
        wanted = list(dict.fromkeys([*claimed, *(one for one in planned if one.version in offered)]))
        attacking = counted(len(wanted) - len(claimed), "attack")
        note(f"Checking {counted(len(claimed), 'claim')} of {counted(len(probes), 'probe')}, with {attacking}")
        with progress.bar("Verifying", len(wanted)) as advance:
            return carry_out(runner, wanted, advance)
