"""Which cells a sweep has to run, and how to split them into shards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from matrix.catalogue import Probe
from matrix.releases.registry import Listing, Release
from matrix.results.matrix import Matrix
from matrix.results.merge import MAX_ATTEMPTS, needs_run
from matrix.results.model import basis
from matrix.results.surface import Surfaces

# Raise this when a change to how surfaces are read would give other items.
SURFACE_REVISION = "surface 1"


@dataclass(frozen=True)
class Work:
    """With no probes and no surface, all there is to record is that the release is unavailable."""

    release: Release
    probes: list[Probe]
    surface: bool

    @property
    def cells(self) -> int:
        return len(self.probes) + self.surface


def default_releases(listing: Listing) -> list[Release]:
    """Stable releases, and the prereleases that are newer than all of them."""
    newest = max((version for version in listing.releases if version.stable), default=None)
    return [
        release for version, release in listing.releases.items() if version.stable or not newest or version > newest
    ]


def plan(
    matrix: Matrix,
    surfaces: Surfaces | None,
    releases: Iterable[Release],
    probes: Sequence[Probe],
    *,
    force: bool = False,
) -> list[Work]:
    """Newest first. Surfaces are planned only if `surfaces` is given."""
    untried = surfaces.untried() if surfaces else set()
    planned = []
    for release in sorted(releases, key=lambda release: release.version, reverse=True):
        stored = matrix.releases.get(release.version)
        if release.unavailable:
            if not stored or (not stored.cells and stored.unavailable != release.unavailable):
                planned.append(Work(release, [], surface=False))
            continue
        if stored and stored.unavailable and stored.integrity == release.integrity:
            continue
        due = [
            probe
            for probe in probes
            if force
            or needs_run(matrix.cell(release.version, probe.id), basis(release.integrity, probe.info.fingerprint))
        ]
        surface = surfaces is not None and (
            force or _surface_due(surfaces, release, untried=release.version in untried)
        )
        if due or surface:
            planned.append(Work(release, due, surface))
    return planned


def _surface_due(surfaces: Surfaces, release: Release, *, untried: bool) -> bool:
    recorded = surfaces.recorded.get(release.version)
    if not recorded or recorded.basis != basis(release.integrity, SURFACE_REVISION):
        return True
    return recorded.failed_attempts < MAX_ATTEMPTS and (untried or recorded.failed_attempts > 0)


def shards(planned: Sequence[Work], most: int) -> list[list[Work]]:
    """Runs of neighbouring releases, so that most boundaries lie within a shard, of about equal cost."""
    download = 5  # about what a download costs, in cells
    costs = [work.cells and work.cells + download for work in planned]
    count = max(1, min(most, sum(map(bool, costs))))
    split: list[list[Work]] = [[] for _ in range(count)]
    done = 0
    for work, cost in zip(planned, costs, strict=True):
        split[min(int((done + cost / 2) * count / (sum(costs) or 1)), count - 1)].append(work)
        done += cost
    return [shard for shard in split if shard]
