"""`check --measure`: fill the gaps for a release in a scratch copy of the results."""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

from matrix.catalogue import load_catalogue
from matrix.cli import _running
from matrix.cli._output import note
from matrix.errors import FaultError
from matrix.results.folder import ResultsFolder
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.runs.plan import plan
from matrix.runs.sweep import Sweep
from matrix.runs.writer import ResultsWriter
from matrix.versions import Version


def measure_gaps(
    arguments: argparse.Namespace,
    matrix: Matrix,
    surfaces: Surfaces,
    typed: Sequence[str],
    uses: Sequence[str],
    patterns: Sequence[str],
) -> tuple[Matrix, Surfaces, list[Version]]:
    """The results with those gaps filled, and the releases that `typed` names in the registry."""
    catalogue = load_catalogue()
    probes = _running.chosen(catalogue, patterns) if patterns else []
    with (
        _running.session(arguments) as (runner, _),
        tempfile.TemporaryDirectory(prefix="codex-matrix-") as scratch,
    ):
        releases = runner.supply.resolve(typed)
        writer = ResultsWriter(ResultsFolder(Path(scratch)))
        writer.matrix, writer.surfaces = matrix, surfaces
        if planned := plan(matrix, surfaces if uses else None, releases, probes):
            note(f"Measuring {', '.join(str(work.release.version) for work in planned)}, which the results lack")
            writer.describe(
                (probe.info for probe in catalogue), {release.version: release.date for release in releases}
            )
            # With no neighbours to fetch, a verdict that differs from theirs is confirmed on this side alone.
            sweep = Sweep(runner, writer, {release.version: release for release in releases})
            sweep.run(planned)
            if sweep.tally.faults:
                raise FaultError(f"The measurement failed: {'; '.join(sweep.tally.faults)}")
        return writer.matrix, writer.surfaces, [release.version for release in releases]
