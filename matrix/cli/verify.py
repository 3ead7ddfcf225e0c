import argparse

from matrix.cli import _arguments, _running
from matrix.cli._output import Output
from matrix.errors import Exit
from matrix.report.answers import VerifiedClaim, VerifyAnswer
from matrix.report.progress import note
from matrix.report.verify_report import show_claims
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
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    probes = _running.chosen_probes(arguments)
    if arguments.changed:
        probes = changed_since(results_to_read(arguments.results).matrix().probes.values(), probes)
    wanted = [claim for probe in probes for claim in claims(probe)]
    note(f"Checking {counted(len(wanted), 'claim')} of {counted(len(probes), 'probe')}")
    with _running.runner(arguments) as (runner, progress), progress.bar("Verifying", len(wanted)) as advance:
        results = verify(runner, wanted, advance)

    checked = [
        VerifiedClaim(claim.probe.id, claim.version, claim.variant, claim.expected, result.status, result.message)
        for claim, result in results.items()
    ]
    output.emit(lambda: show_claims(checked), lambda: VerifyAnswer(checked))
    wrong = [claim for claim in checked if claim.status is not claim.expected]
    if any(claim.status is not Status.ERROR for claim in wrong):
        return Exit.FAILED
    return Exit.FAULT if wrong else Exit.OK
