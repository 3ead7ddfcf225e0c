import argparse

from matrix.cli import _arguments, _results, _running
from matrix.cli._output import Output, note
from matrix.errors import Exit
from matrix.report import terminal
from matrix.results.model import SCHEMA, ProbeInfo, Status
from matrix.runs.verify import claims, verify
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
    probes = _running.chosen(_running.all_probes(arguments.probes), arguments.probe)
    if arguments.changed:
        published = {_essence(probe) for probe in _results.readable(arguments).matrix().probes.values()}
        probes = [probe for probe in probes if _essence(probe.info) not in published]
    wanted = [claim for probe in probes for claim in claims(probe)]
    note(f"Checking {counted(len(wanted), 'claim')} of {counted(len(probes), 'probe')}")
    with _running.session(arguments) as (runner, progress), progress.bar("Verifying", len(wanted)) as advance:
        outcomes = verify(runner, wanted, advance)

    rows = [
        {
            "probe": claim.probe.id,
            "version": claim.version,
            "variant": claim.variant.value,
            "expected": claim.expected.value,
            "status": outcome.status.value,
            "message": outcome.message,
        }
        for claim, outcome in outcomes.items()
    ]
    wrong = [row for row in rows if row["status"] != row["expected"]]

    def show() -> None:
        if rows:
            terminal.table(["", *rows[0]], (["✗" if row in wrong else "✓", *row.values()] for row in rows))
        terminal.say(f"{len(rows) - len(wrong)} of {counted(len(rows), 'claim')} hold", "bold")

    output.emit(show, lambda: {"schema": SCHEMA, "results": rows})
    if any(row["status"] != Status.ERROR for row in wrong):
        return Exit.FAILED
    return Exit.FAULT if wrong else Exit.OK


def _essence(probe: ProbeInfo) -> tuple[str | None, ...]:
    return probe.id, probe.fingerprint, probe.fails_on, probe.passes_on
