import argparse
import sys
from pathlib import Path

from matrix.analysis.judge import Answer
from matrix.analysis.needs import Needs, gated_releases, has_gaps, named_releases
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit, FaultError, UsageError
from matrix.project.needs_file import NEEDS_FILE, read_needs_file
from matrix.report import needs_report
from matrix.report.progress import note
from matrix.report.rows import age
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import Matrix, matching_probes
from matrix.results.source import results_to_read
from matrix.results.surface import Surfaces


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--needs",
        type=Path,
        metavar="FILE",
        help=f"what the project relies on (default: {NEEDS_FILE}, unless --uses or --probe is given)",
    )
    parser.add_argument(
        "--uses", action="append", default=[], metavar="ITEM", help='such as "flag:exec --json"; may repeat'
    )
    _arguments.probe_ids(parser)
    parser.add_argument(
        "--version",
        action="append",
        default=[],
        type=_arguments.version,
        help="be a gate: exit 1 unless this release meets every need; `pinned` is what your project would install",
    )
    parser.add_argument(
        "--measure",
        action="store_true",
        help="first measure what the results lack for that release (needs Linux)",
    )
    parser.add_argument("--all", action="store_true", help="list every excluded range, with every reason")
    _arguments.results(parser)
    _arguments.json_output(parser)
    _arguments.markdown_output(parser)
    _arguments.running(parser)


def run(arguments: argparse.Namespace) -> Exit:
    output = Output(arguments)
    uses, probes = arguments.uses, arguments.probe
    if arguments.needs or not (uses or probes):
        listed_uses, listed_probes = read_needs_file(arguments.needs or Path(NEEDS_FILE))
        uses, probes = listed_uses + uses, listed_probes + probes
    source = results_to_read(arguments.results)
    excerpt = Excerpt(source)
    how_old = age(excerpt.outline)
    typed = arguments.version
    if arguments.measure and not typed:
        raise UsageError("--measure needs a release to measure. Pass --version.")
    gated = named_releases(typed) if arguments.measure else gated_releases(excerpt.outline, typed)
    # A pattern that matches nothing is reported later, together with the mistakes in the other needs.
    probe_ids = matching_probes(probes, excerpt.outline.probes.values())
    matrix = excerpt.with_cells([*excerpt.outline.stable, *gated], probe_ids, evidence=False)
    surfaces = source.surfaces() if uses else Surfaces()
    afresh = arguments.measure and not _is_for_this_machine(matrix)
    if afresh:
        note(f"The results are for {', '.join(matrix.platforms)}, so everything is measured afresh on this machine.")
        matrix, surfaces = Matrix(matrix.probes), Surfaces()
    if arguments.measure and has_gaps(matrix, surfaces, typed, uses, probes):
        # Imported here, as the only part of `check` that needs Linux.
        from matrix.catalogue import choose_probes, load_catalogue
        from matrix.cli import _running
        from matrix.runs.measure import measure

        with _running.runner(arguments) as (runner, _):
            releases = runner.supply.resolve(typed)
            gated = [release.version for release in releases]
            stored = matrix if afresh else excerpt.with_cells(gated)
            chosen = choose_probes(load_catalogue(), probes) if probes else []
            measured = measure(runner, stored, surfaces if uses else None, releases, chosen)
        if measured.tally.faults:
            raise FaultError(f"The measurement failed: {'; '.join(measured.tally.faults)}")
        matrix, surfaces = measured.matrix, measured.surfaces

    needs = Needs.resolve(matrix, surfaces.without(matrix.overtaken.difference(gated)), uses, probes)
    answer = needs_report.Assessment.of(needs, gated)
    output.emit(lambda: answer.show(everything=arguments.all), answer.json, lambda: answer.markdown(how_old))
    if (
        any(reason.answer is Answer.UNMEASURED for reasons in answer.gate.values() for reason in reasons)
        and not arguments.measure
    ):
        note("What was not measured never passes. On Linux, --measure measures it now.")
    note(how_old)
    return Exit.OK if answer.ok else Exit.FAILED


def _is_for_this_machine(matrix: Matrix) -> bool:
    """Where nothing can be measured, the stored results are all there is."""
    if sys.platform != "linux":
        return True
    from matrix.releases.layout import Platform

    return matrix.platforms <= {Platform.here().name}
