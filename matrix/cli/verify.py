import argparse

from matrix.analysis.audit import audit, is_auditable
from matrix.catalogue import Probe
from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.report.commands.verify_report import show_verification
from matrix.report.formats.answers import VerifiedClaim, VerifyAnswer
from matrix.report.formats.progress import note
from matrix.results.model import Status
from matrix.results.source import results_to_read
from matrix.runs.verify import changed_since, claims, verify
from matrix.text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    parser.add_argument(
        "--changed",
        action="store_true",
        help="only probes whose code or claims differ from the results' index",
    )
    parser.add_argument("--history", action="store_true", help="only audit the stored history, and run nothing")
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    probes = _running.chosen_probes(arguments)
    source = results_to_read(arguments.results)
    matrix = source.matrix()
    described = [probe.info for probe in probes]
    doubts = audit(matrix, source.surfaces(), described)
    not_audited = [probe.id for probe in described if not is_auditable(matrix, probe)]
    if arguments.changed:
        probes = changed_since(matrix.probes.values(), probes)
    checked = [] if arguments.history else _check_claims(arguments, probes)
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


def _check_claims(arguments: argparse.Namespace, probes: list[Probe]) -> list[VerifiedClaim]:
    wanted = [claim for probe in probes for claim in claims(probe)]
    note(f"Checking {counted(len(wanted), 'claim')} of {counted(len(probes), 'probe')}")
    with _running.runner(arguments) as (runner, progress), progress.bar("Verifying", len(wanted)) as advance:
        results = verify(runner, wanted, advance)
    return [
        VerifiedClaim(claim.probe.id, claim.version, claim.variant, claim.expected, result.status, result.message)
        for claim, result in results.items()
    ]
