"""Measure what the results lack for some releases, in a scratch copy that is then thrown away."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from matrix.catalogue import choose_probes, load_catalogue
from matrix.errors import FaultError
from matrix.releases.registry import Release
from matrix.results.folder import ResultsFolder
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.results.writer import ResultsWriter
from matrix.runs.plan import as_published, plan
from matrix.runs.runner import Runner
from matrix.runs.sweep import Sweep


def fill_gaps(
    runner: Runner,
    matrix: Matrix,
    surfaces: Surfaces,
    asked: Sequence[Release],
    patterns: Sequence[str],
    *,
    read: bool,
    tolerant: bool = False,
) -> tuple[Matrix, Surfaces]:
    """Run the probes that match `patterns`, and if `read` the readers, where they have no fresh result.

    A fault ends it, unless it is to be `tolerant`: what failed is then unknown.
    """
    catalogue = as_published(load_catalogue(), matrix)
    probes = choose_probes(catalogue, patterns) if patterns else []
    releases = {release.version: release for release in asked}
    if read:  # only the registry has a release's manifest
        with contextlib.suppress(FaultError):
            listed = runner.supply.registry.listing.releases
            releases = {version: listed.get(version, release) for version, release in releases.items()}
    planned = plan(matrix, surfaces if read else None, releases.values(), probes)
    if not planned:
        return matrix, surfaces

    runner.supply.note(f"Measuring {', '.join(str(work.release.version) for work in planned)}, which the results lack")
    with tempfile.TemporaryDirectory(prefix="codex-matrix-") as scratch:
        writer = ResultsWriter(ResultsFolder(Path(scratch)))
        writer.matrix, writer.surfaces = matrix, surfaces
        writer.describe((probe.info for probe in catalogue), {version: releases[version].date for version in releases})
        # With no neighbours to fetch, a verdict that differs from theirs is confirmed on this side alone.
        sweep = Sweep(runner, writer, releases)
        sweep.run(planned)
        if read:  # one release can reveal what the other was not tried with
            untried = [releases[version] for version in writer.surfaces.untried() if version in releases]
            sweep.run(plan(writer.matrix, writer.surfaces, untried, []))
    for fault in sweep.tally.faults if tolerant else ():
        runner.supply.note(f"Not measured: {fault}")
    if sweep.tally.faults and not tolerant:
        raise FaultError(f"The measurement failed: {'; '.join(sweep.tally.faults)}")
    return writer.matrix, writer.surfaces
