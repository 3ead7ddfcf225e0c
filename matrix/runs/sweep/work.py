"""Which cells a sweep has to run, and how to split them into shards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from matrix.catalogue import Probe
from matrix.harness.readers import Reader, all_readers
from matrix.releases.registry import Listing, Release
from matrix.results.items import Reading
from matrix.results.matrix import Matrix
from matrix.results.model import basis
from matrix.results.surface import Surfaces
from matrix.results.update import given_up, needs_run

_CELLS_A_DOWNLOAD_COSTS = 5


@dataclass(frozen=True)
class Work:
    """What is due on one release. With no probes and no readers, all there is to record is that it is unavailable."""

    release: Release
    probes: list[Probe] = field(default_factory=list)
    readers: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> int:
        return len(self.probes) + sum(all_readers()[name].runs for name in self.readers)

    @property
    def cells(self) -> int:
        """Its size. The readers together count as one cell."""
        return len(self.probes) + bool(self.readers)


def default_releases(listing: Listing) -> list[Release]:
    """Stable releases, and the prereleases that are newer than all of them."""
    newest = max((version for version in listing.releases if version.stable), default=None)
    return [
        release for version, release in listing.releases.items() if version.stable or not newest or version > newest
    ]


def as_published(probes: Iterable[Probe], matrix: Matrix) -> list[Probe]:
    """Each client held to the dependencies that the results were measured with, so that the results are its lock."""

    def held(probe: Probe) -> Probe:
        stored = matrix.probes.get(probe.id)
        is_same_client = stored and (stored.npm, stored.pypi) == (probe.info.npm, probe.info.pypi)
        return probe.with_resolved(stored.resolved) if stored and is_same_client else probe

    return list(map(held, probes))


def plan(
    matrix: Matrix,
    surfaces: Surfaces | None,
    releases: Iterable[Release],
    probes: Sequence[Probe],
    *,
    force: bool = False,
    readers: Mapping[str, Reader] | None = None,
) -> list[Work]:
    """The work that is due, newest first. Readers are planned only if `surfaces` is given, and by default all."""
    untried = surfaces.untried() if surfaces else {}
    planned = []
    for release in sorted(releases, key=lambda release: release.version, reverse=True):
        version = release.version
        stored = matrix.releases.get(version)
        if release.unavailable:
            if not stored or (not stored.cells and stored.unavailable != release.unavailable):
                planned.append(Work(release))
            continue
        if stored and stored.unavailable and stored.integrity == release.integrity:
            continue
        work = Work(release)
        for probe in probes:
            if force or needs_run(matrix.cell(version, probe.id), basis(release.integrity, probe.info.fingerprint)):
                work.probes.append(probe)
        if surfaces:
            readings = surfaces.readings.get(version, {})
            for name, reader in (all_readers() if readers is None else readers).items():
                if force or _needs_reading(reader, readings.get(name), release, untried.get(version, set())):
                    work.readers.append(name)
        if work.cells:
            planned.append(work)
    return planned


def _needs_reading(reader: Reader, last: Reading | None, release: Release, untried_kinds: set[str]) -> bool:
    if not last:
        return True
    current = reader.basis(release.integrity)
    if given_up(last.retry, current):
        return False
    # Older formats did not store the revision, and without it a reading cannot be compared with a new one.
    is_current = (last.basis, last.revision) == (current, str(reader.revision))
    return not is_current or last.retry is not None or not untried_kinds.isdisjoint(reader.kinds)


def shards(planned: Sequence[Work], most: int) -> list[list[Work]]:
    """Runs of neighbouring releases, so that most boundaries lie within a shard, of about equal cost."""
    costs = [work.cells + _CELLS_A_DOWNLOAD_COSTS if work.cells else 0 for work in planned]
    count = max(1, min(most, len([cost for cost in costs if cost])))
    cost_a_shard = (sum(costs) or 1) / count
    split: list[list[Work]] = [[] for _ in range(count)]
    spent = 0
    for work, cost in zip(planned, costs, strict=True):
        midpoint = spent + cost / 2
        split[min(int(midpoint / cost_a_shard), count - 1)].append(work)
        spent += cost
    return [shard for shard in split if shard]
