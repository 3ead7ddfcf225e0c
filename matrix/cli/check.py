import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from matrix.analysis.judge import Judgement
from matrix.analysis.needs import Needs, gated_releases, has_gaps, named_releases
from matrix.cli import _arguments
from matrix.cli._output import Output
from matrix.errors import Exit, FaultError, UsageError
from matrix.project.needs_file import NEEDS_FILE, read_needs_file
from matrix.report.commands import needs_report
from matrix.report.formats.progress import note
from matrix.report.formats.rows import age
from matrix.results.excerpt import Excerpt
from matrix.results.matrix import Matrix, matching_probes
from matrix.results.source import results_to_read
from matrix.results.surface import Surfaces
from matrix.versions import Version

if TYPE_CHECKING:
    from matrix.runs.sweep.measure import Measured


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
    parser.add_argument("--binary", metavar="PATH", help="gate a local build, or a release that npm does not have")
    _arguments.includes(parser)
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
    if arguments.binary and typed:
        raise UsageError("--binary takes the place of --version. Give one or the other.")
    if arguments.measure and not (typed or arguments.binary):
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
    if arguments.binary or (arguments.measure and has_gaps(matrix, surfaces, typed, uses, probes)):
        measured = _measure(arguments, matrix if afresh else excerpt, surfaces if uses else None, probes)
        gated, surfaces = measured.versions, measured.surfaces
        matrix = Matrix(
            matrix.probes | measured.matrix.probes,
            matrix.releases | measured.matrix.releases,
            dict(sorted((matrix.dates | measured.matrix.dates).items())),
        )

    needs = Needs.resolve(matrix, surfaces.without(matrix.overtaken.difference(gated)), uses, probes)
    answer = needs_report.Assessment.of(needs, gated)
    output.emit(lambda: answer.show(everything=arguments.all), answer.json, lambda: answer.markdown(how_old))
    unknown = [at for at, reasons in answer.gate.items() if any(why.answer is Judgement.UNMEASURED for why in reasons)]
    if unknown and not (arguments.measure or arguments.binary):
        note(f"What was not measured never passes. On Linux, {_how_to_measure(matrix, unknown[0])}")
    note(how_old)
    return Exit.OK if answer.ok else Exit.FAILED


def _measure(
    arguments: argparse.Namespace, stored: Matrix | Excerpt, surfaces: Surfaces | None, patterns: list[str]
) -> "Measured":
    # Imported here, as the only part of `check` that needs Linux.
    from matrix.catalogue import choose_probes, load_catalogue
    from matrix.cli import _running
    from matrix.releases.local import local_build
    from matrix.runs.sweep.measure import measure

    probes = choose_probes(load_catalogue(), patterns) if patterns else []
    with _running.runner(arguments) as (runner, _):
        releases = runner.supply.resolve(arguments.version) if arguments.version else []
        builds = [] if releases else [local_build(arguments.binary, runner.supply.store.platform, arguments.include)]
        matrix = stored if isinstance(stored, Matrix) else stored.with_cells(release.version for release in releases)
        measured = measure(runner, matrix, surfaces, [*releases, *builds], probes)
    if measured.tally.faults:
        raise FaultError(f"The measurement failed: {'; '.join(measured.tally.faults)}")
    return measured


def _how_to_measure(matrix: Matrix, version: Version) -> str:
    if version not in matrix.dates and matrix.newest and version < matrix.newest:
        return (
            f"--binary PATH measures a copy of {version} from elsewhere, such as a Python package: "
            "the npm registry behind these results does not list it."
        )
    return "--measure measures it now."


def _is_for_this_machine(matrix: Matrix) -> bool:
    """Where nothing can be measured, the stored results are all there is."""
    if sys.platform != "linux":
        return True
    from matrix.releases.layout import Platform

    return matrix.platforms <= {Platform.here().name}
