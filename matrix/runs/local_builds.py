"""Compare a local build with a release, or with another build. Nothing is stored."""

import dataclasses
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from matrix.analysis.changes import GradedChange, graded_changes
from matrix.analysis.diff import Diff, diff
from matrix.catalogue import Probe
from matrix.errors import FaultError, UsageError
from matrix.releases.registry import Release
from matrix.releases.supply import Build
from matrix.results.excerpt import Excerpt
from matrix.results.folder import ResultsFolder
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.results.writer import ResultsWriter
from matrix.runs.plan import Work, as_published, plan
from matrix.runs.runner import Runner
from matrix.runs.sweep import Sweep, Tally
from matrix.text import counted
from matrix.versions import Version

# These read the npm package, which a local build does not have.
_PACKAGE_READERS = ("files", "package")
_MISSING_FILE = re.compile(r"exited 12[67]|No such file|Cannot find module|ENOENT")


@dataclass(frozen=True)
class Comparison:
    """Two sides, measured. A local build goes by a made-up version, which `names` maps to what people should read."""

    matrix: Matrix
    surfaces: Surfaces
    old: Version
    new: Version
    names: dict[Version, str]
    tally: Tally

    def diff(self) -> tuple[Diff, list[GradedChange]]:
        compared = diff(self.matrix, self.surfaces, self.old, self.new)
        changes = [
            dataclasses.replace(change, summary=self.readable(change.summary))
            for change in graded_changes(self.matrix, self.surfaces, compared)
        ]
        old, new = (replace(side, name=self.name(side)) for side in (self.old, self.new))
        unknown = [kind for kind in compared.unknown if kind != "file"]
        return dataclasses.replace(compared, old=old, new=new, unknown=unknown), changes

    def unrecorded(self) -> list[str]:
        scenarios = [*self.surfaces.unrecorded(self.old), *self.surfaces.unrecorded(self.new)]
        return [name for name in dict.fromkeys(scenarios) if name not in _PACKAGE_READERS]

    def differing_probes(self) -> list[str]:
        return [name for name in self.matrix.probes if len({*self.states(name)}) > 1]

    def states(self, probe_id: str) -> tuple[str, str]:
        return self.matrix.state(self.old, probe_id), self.matrix.state(self.new, probe_id)

    def unjudged(self) -> list[str]:
        """The probes that ended in `error` on a side, and so may hide a difference."""
        return [name for name in self.matrix.probes if Status.ERROR in self.states(name)]

    def unread(self) -> list[str]:
        """What went wrong in reading or recording a side."""
        return [self.readable(fault) for fault in self.tally.unread]

    def name(self, side: Version) -> str:
        return self.names.get(side, side.name)

    def readable(self, text: str) -> str:
        for version, name in self.names.items():
            text = text.replace(version.name, name)
        return text


def check_wrapper(runner: Runner, build: Build) -> None:
    """A wrapper that cannot reach what it wraps would end every probe in the same `error`."""
    if build.is_wrapper and (why := runner.start_failure(build)) and _MISSING_FILE.search(why):
        raise UsageError(
            f"{build.root / build.binary} is a wrapper, and does not start in the sandbox: {why}\n"
            "The sandbox shows nothing else of yours. Add --include for each folder that it needs, "
            "or give the path of the binary that it runs."
        )


def compare(
    runner: Runner,
    sides: Sequence[Release | Build],
    probes: Sequence[Probe],
    stored: Excerpt | None,
    surfaces: Surfaces,
) -> Comparison:
    """Stored results that are up to date stand in for a release. Where a verdict differs, both sides run again."""
    old, new = (runner.supply.adopt(side) if isinstance(side, Build) else side for side in sides)
    builds = {release.version: side for release, side in zip((old, new), sides, strict=True) if isinstance(side, Build)}
    releases = {release.version: release for release in sorted((old, new), key=lambda release: release.version)}
    names = {
        version: "local" if len(builds) == 1 else str(build.root / build.binary) for version, build in builds.items()
    }
    matrix = stored.with_cells(releases) if stored else Matrix()
    probes = as_published(probes, matrix)
    for build in builds.values():
        check_wrapper(runner, build)
    with tempfile.TemporaryDirectory(prefix="codex-matrix-") as scratch:
        writer = ResultsWriter(ResultsFolder(Path(scratch)))
        writer.matrix, writer.surfaces = _only(matrix, releases, probes, runner), surfaces
        sweep = Sweep(runner, writer, releases, quotes_codex=True)
        # The second round tries each side with the flags and keys that only the other one showed.
        for wanted in (probes, []):
            for release in releases.values():
                planned = _without_package(plan(writer.matrix, writer.surfaces, [release], wanted))
                if planned and wanted:
                    name = names.get(release.version, release.version)
                    runner.supply.note(f"Measuring {name}: {counted(len(planned[0].probes), 'probe')}")
                sweep.run(planned)
    comparison = Comparison(writer.matrix, writer.surfaces, old.version, new.version, names, sweep.tally)
    for version in releases:
        if why := comparison.matrix.unavailable(version) or comparison.matrix.start_failure(version):
            raise FaultError(f"Codex {comparison.name(version)} cannot be run, so nothing was compared: {why}")
        if version not in comparison.matrix.releases:
            raise FaultError(comparison.readable(f"Nothing was compared: {'; '.join(sweep.tally.faults)}"))
    return comparison


def _only(matrix: Matrix, releases: dict[Version, Release], probes: Sequence[Probe], runner: Runner) -> Matrix:
    """The stored results of the two sides alone, so that they are each other's neighbours."""
    infos = {probe.id: probe.info for probe in probes}
    same_platform = matrix.platforms <= {runner.supply.store.platform.name}
    kept = {
        version: replace(results, cells={name: cell for name, cell in results.cells.items() if name in infos})
        for version, results in matrix.releases.items()
        if version in releases and same_platform
    }
    return Matrix(infos, kept, {version: release.date for version, release in releases.items()})


def _without_package(planned: Sequence[Work]) -> list[Work]:
    trimmed = [
        dataclasses.replace(work, readers=[name for name in work.readers if name not in _PACKAGE_READERS])
        for work in planned
    ]
    return [work for work in trimmed if work.cells or work.release.unavailable]
