"""What `sweep` and `plan` have in common, so that they always agree on what is due."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from matrix.catalogue import choose_probes, load_own_or_catalogue
from matrix.harness.readers import choose_readers
from matrix.releases.supply import Supply
from matrix.results.model import ProbeInfo
from matrix.results.writer import ResultsWriter
from matrix.runs.engine.runner import Runner
from matrix.runs.sweep.experiments import READER, Experiment, experiments_due
from matrix.runs.sweep.work import Work, as_published, default_releases, plan, shards
from matrix.versions import select


@dataclass(frozen=True)
class Selection:
    """What a sweep was asked to cover, as typed. An empty list means the default."""

    versions: Sequence[str]
    patterns: Sequence[str]
    own_probes: Sequence[Path]
    force: bool
    readings: Sequence[str] = ()


class Planner:
    """Holds a selection against the registry and the stored results."""

    def __init__(self, selection: Selection, supply: Supply, writer: ResultsWriter) -> None:
        self._writer = writer
        self._force = selection.force
        self._catalogue = as_published(load_own_or_catalogue(selection.own_probes), writer.matrix)
        self._chosen = {probe.id for probe in choose_probes(self._catalogue, selection.patterns)}
        self._with_readers = bool(selection.readings) or not (selection.patterns or selection.own_probes)
        self._with_experiments = READER in selection.readings if selection.readings else self._with_readers
        self._readers = choose_readers([name for name in selection.readings or ["*"] if name != READER])
        self._only_readers = bool(selection.readings) and not (selection.patterns or selection.own_probes)
        writer.check_platform(supply.store.platform.name)
        listing = supply.registry.listing
        self.listed = listing.releases
        self._releases = default_releases(listing)
        self._dates = {release.version: release.date for release in self._releases}
        if selection.versions:
            self._releases = [self.listed[version] for version in select(selection.versions, self.listed, listing.tags)]
            self._dates |= {release.version: release.date for release in self._releases}
        writer.read(release.version for release in self._releases)

    def due(self) -> list[Work]:
        surfaces = self._writer.surfaces if self._with_readers else None
        probes = [probe for probe in self._catalogue if probe.id in self._chosen and not self._only_readers]
        return plan(self._writer.matrix, surfaces, self._releases, probes, force=self._force, readers=self._readers)

    def install_clients(self, runner: Runner) -> None:
        """Those with a cell that is due. What they resolve to is part of the basis, so more may be due afterwards."""
        due = {probe.id for work in self.due() for probe in work.probes}
        probes = [probe for probe in self._catalogue if probe.id in due and probe.info.has_client]
        with ThreadPoolExecutor() as pool:  # each mostly waits for a registry
            clients = dict(zip((probe.id for probe in probes), pool.map(runner.client_of, probes), strict=True))
        self._catalogue = [
            probe.with_resolved(client.resolved) if (client := clients.get(probe.id)) else probe
            for probe in self._catalogue
        ]

    def due_in_shards(self, most: int) -> list[list[Work]]:
        planned = self.due()
        waiting = {experiment.release.version: experiment.release for experiment in self.experiments()}
        planned += [Work(waiting[version]) for version in waiting.keys() - {work.release.version for work in planned}]
        if not planned and not self._index_is_current():  # an empty shard still carries a probe's new wording
            planned = [Work(self._releases[-1])]
        return shards(planned, most)

    def readings_to_repeat(self) -> list[Work]:
        """An older release can reveal a flag that the newer ones, read before it, were never tried with."""
        untried = self._writer.surfaces.untried() if self._with_readers else {}
        releases = [release for release in self._releases if release.version in untried]
        return plan(self._writer.matrix, self._writer.surfaces, releases, [], readers=self._readers)

    def experiments(self) -> list[Experiment]:
        """They rest on the readings of both a release and the one before it, so they are planned after those."""
        releases = [release for release in self._releases if not release.unavailable]
        return experiments_due(self._writer.surfaces, releases, force=self._force) if self._with_experiments else []

    def update_index(self) -> None:
        self._writer.describe(self._described(), self._dates)

    def _index_is_current(self) -> bool:
        return self._writer.with_index(self._described(), self._dates) == self._writer.matrix

    def _described(self) -> list[ProbeInfo]:
        """A changed probe that this sweep does not run stays as it is stored, so that its cells do not turn stale."""
        stored = self._writer.matrix.probes
        if self._only_readers:
            return list(stored.values())
        return [
            stored[probe.id] if probe.id not in self._chosen and _has_changed(probe.info, stored) else probe.info
            for probe in self._catalogue
        ]


def _has_changed(probe: ProbeInfo, stored: Mapping[str, ProbeInfo]) -> bool:
    return probe.id in stored and stored[probe.id].fingerprint != probe.fingerprint
