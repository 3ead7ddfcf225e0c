"""What `sweep` and `plan` have in common, so that they always agree on what is due."""

import argparse
from dataclasses import dataclass

from matrix.cli import _arguments, _running
from matrix.releases.registry import Release
from matrix.releases.supply import Supply
from matrix.runs.plan import Work, default_releases, plan
from matrix.runs.writer import ResultsWriter
from matrix.versions import Version, select


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.versions(parser, "stable releases, and alphas newer than those")
    _arguments.probe_ids(parser)
    _arguments.probe_paths(parser)
    _arguments.results(parser, url=False)
    parser.add_argument(
        "--force", action="store_true", help="run cells even if they are up to date or were given up on"
    )


@dataclass
class Planner:
    arguments: argparse.Namespace
    supply: Supply
    writer: ResultsWriter

    def __post_init__(self) -> None:
        # A workflow passes its empty inputs along as they are.
        typed, patterns = (
            [word for word in words if word.strip()] for words in (self.arguments.version, self.arguments.probe)
        )
        self.catalogue = _running.all_probes(self.arguments.probes)
        self.probes = _running.chosen(self.catalogue, patterns)
        self.with_surface = not patterns and not self.arguments.probes
        self.writer.check_platform(self.supply.store.platform.name)
        listing = self.supply.registry.listing
        self.listed: dict[Version, Release] = listing.releases
        self.releases = default_releases(listing)
        self.dates = {release.version: release.date for release in self.releases}
        if typed:
            self.releases = [listing.releases[version] for version in select(typed, listing.releases, listing.tags)]
            self.dates |= {release.version: release.date for release in self.releases}

    def due(self) -> list[Work]:
        surfaces = self.writer.surfaces if self.with_surface else None
        return plan(self.writer.matrix, surfaces, self.releases, self.probes, force=self.arguments.force)

    def surfaces_to_revisit(self) -> list[Work]:
        """An older release can reveal a flag that the newer ones, read before it, were never tried with."""
        untried = self.writer.surfaces.untried() if self.with_surface else set()
        return plan(
            self.writer.matrix,
            self.writer.surfaces,
            [one for one in self.releases if one.version in untried],
            [],
        )

    def index_is_current(self) -> bool:
        described = self.writer.described((probe.info for probe in self.catalogue), self.dates)
        return (described.probes, described.dates) == (self.writer.matrix.probes, self.writer.matrix.dates)

    def update_index(self) -> None:
        self.writer.describe((probe.info for probe in self.catalogue), self.dates)
