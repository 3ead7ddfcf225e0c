"""Measure what the results lack for some releases or local builds, and store nothing."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from matrix.catalogue import Probe
from matrix.errors import FaultError
from matrix.facts.scenarios import PACKAGE, PLATFORMS
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.ledger import Ledger
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.runs.engine.runner import Runner
from matrix.runs.engine.wrappers import check_wrapper
from matrix.runs.sweep.run import Sweep, Tally
from matrix.runs.sweep.work import Work, as_published, plan
from matrix.text import counted
from matrix.versions import Version

# The readers of the npm package, which a local build does not have, with what each would read.
_PACKAGE_READERS = {"files": "file", PACKAGE: f"@{PACKAGE}", PLATFORMS: f"@{PLATFORMS}"}


@dataclass(frozen=True)
class Measured:
    """The results, with what was measured laid over them. `versions` are those of the sides, in their order.

    `skipped` are the kinds and scenarios that do not apply to these sides.
    """

    matrix: Matrix
    surfaces: Surfaces
    versions: list[Version]
    skipped: tuple[str, ...]
    tally: Tally


def measure(
    runner: Runner, stored: Matrix, surfaces: Surfaces | None, sides: Sequence[Release | Build], probes: Sequence[Probe]
) -> Measured:
    """Run the probes, and if given `surfaces` the readers, wherever a side has no fresh result.

    Where the verdicts of neighbouring sides differ, both run again. What fails is unknown, and is in the tally.
    """
    builds = [side for side in sides if isinstance(side, Build)]
    for build in builds:
        check_wrapper(runner, build)
    asked = [_as_release(runner, side, len(builds), with_manifest=bool(surfaces and not builds)) for side in sides]
    releases = {release.version: release for release in sorted(asked, key=lambda release: release.version)}
    probes = as_published(probes, stored)
    matrix = _sides_alone(stored, releases, probes, runner) if builds else _with_sides(stored, releases, probes)
    ledger = Ledger(matrix, surfaces or Surfaces())
    sweep = Sweep(runner, ledger, releases, quotes_codex=bool(builds))
    # The second round tries each side with the flags and keys that only the other one showed.
    for wanted in (probes, None):
        for release in releases.values():
            planned = plan(matrix, surfaces, [release], wanted or [])
            planned = _without_package(planned) if builds else planned
            if planned and wanted is not None:
                runner.supply.note(f"Measuring {release.version}: {_size(planned[0])}")
            if wanted is not None or (surfaces and release.version in surfaces.untried()):
                sweep.run(planned)
    skipped = tuple(_PACKAGE_READERS.values()) if builds else ()
    return Measured(matrix, ledger.surfaces, [release.version for release in asked], skipped, sweep.tally)


def _as_release(runner: Runner, side: Release | Build, builds: int, *, with_manifest: bool) -> Release:
    if isinstance(side, Build):
        return runner.supply.adopt(side, side.name if builds == 1 else str(side.root / side.binary))
    if with_manifest:  # only the registry has it
        with contextlib.suppress(FaultError):
            return runner.supply.registry.listing.releases.get(side.version, side)
    return side


def _with_sides(stored: Matrix, releases: Mapping[Version, Release], probes: Sequence[Probe]) -> Matrix:
    dates = {version: release.date for version, release in releases.items()} | stored.dates
    infos = stored.probes | {probe.id: probe.info for probe in probes}
    return Matrix(infos, dict(stored.releases), dict(sorted(dates.items())), stored.described)


def _sides_alone(
    stored: Matrix, releases: Mapping[Version, Release], probes: Sequence[Probe], runner: Runner
) -> Matrix:
    """With nothing between them, the sides are each other's neighbours."""
    infos = {probe.id: probe.info for probe in probes}
    same_platform = stored.platforms <= {runner.supply.store.platform.name}
    kept = {
        version: replace(results, cells={name: cell for name, cell in results.cells.items() if name in infos})
        for version, results in stored.releases.items()
        if version in releases and same_platform
    }
    return Matrix(infos, kept, {version: release.date for version, release in releases.items()})


def _without_package(planned: Sequence[Work]) -> list[Work]:
    trimmed = [
        dataclasses.replace(work, readers=[name for name in work.readers if name not in _PACKAGE_READERS])
        for work in planned
    ]
    return [work for work in trimmed if work.cells or work.release.unavailable]


def _size(work: Work) -> str:
    return counted(len(work.probes), "probe") + (", and what it declares and does" if work.readers else "")
