"""Stored results, in memory."""

import fnmatch
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from matrix.errors import UsageError, did_you_mean
from matrix.results.model import (
    PROBE_KINDS,
    CatalogueFile,
    Cell,
    KnownReleases,
    ProbeInfo,
    ReleaseResults,
    Status,
    basis,
)
from matrix.versions import Version, select

NOT_RUN = "not run"
UNAVAILABLE = "unavailable"


@dataclass
class Matrix:
    """Every probe's description, every release's cells, and the date of every known release.

    `described` dates the descriptions.
    """

    probes: dict[str, ProbeInfo] = field(default_factory=dict)
    releases: dict[Version, ReleaseResults] = field(default_factory=dict)
    dates: dict[Version, str | None] = field(default_factory=dict)
    described: str = ""

    @staticmethod
    def of(
        catalogue: CatalogueFile | None, known: KnownReleases | None, releases: Iterable[ReleaseResults]
    ) -> "Matrix":
        """Probes of an unknown kind are left out. Raises ValueError for a name that is not a version."""
        measured = {Version.parse(release.version): release for release in releases}
        dates = {Version.parse(name): date for name, date in (known.dates if known else {}).items()}
        dates |= {version: release.date for version, release in measured.items()}
        probes = {probe.id: probe for probe in catalogue.probes} if catalogue else {}
        for probe_id in sorted({name for release in measured.values() for name in release.cells} - set(probes)):
            probes[probe_id] = _undescribed(probe_id)
        return Matrix(
            {name: probe for name, probe in probes.items() if probe.kind in PROBE_KINDS},
            dict(sorted(measured.items())),
            dict(sorted(dates.items())),
            catalogue.described if catalogue else "",
        )

    def catalogue_file(self) -> CatalogueFile:
        described = [probe for probe in self.probes.values() if probe != _undescribed(probe.id)]
        return CatalogueFile(schema=2, described=self.described, probes=described)

    def known_file(self) -> KnownReleases:
        return KnownReleases(schema=2, dates={version.name: self.dates[version] for version in sorted(self.dates)})

    @cached_property
    def stable(self) -> list[Version]:
        """Every known stable release, measured or not. Histories and ranges run along this line."""
        return [version for version in self.dates if version.stable]

    @property
    def newest(self) -> Version | None:
        """The newest stable release that has results."""
        measured = [version for version, release in self.releases.items() if release.cells]
        return max(measured, key=lambda version: (version.stable, version), default=None)

    @cached_property
    def overtaken(self) -> set[Version]:
        """The prereleases that are older than the newest measured stable release. Nothing counts them unasked."""
        newest = self.newest
        return {at for at in self.dates if not at.stable and at < newest} if newest and newest.stable else set()

    def without(self, versions: Container[Version]) -> "Matrix":
        releases = {version: release for version, release in self.releases.items() if version not in versions}
        dates = {version: date for version, date in self.dates.items() if version not in versions}
        return Matrix(self.probes, releases, dates, self.described)

    @property
    def measured(self) -> str | None:
        """The day on which anything last changed."""
        return max((release.day for release in self.releases.values()), default=None)

    @property
    def platforms(self) -> set[str]:
        return {release.environment.platform for release in self.releases.values()}

    def cell(self, version: Version, probe_id: str) -> Cell | None:
        release = self.releases.get(version)
        return release.cells.get(probe_id) if release else None

    def verdict(self, version: Version, probe_id: str) -> Status | None:
        cell = self.cell(version, probe_id)
        return cell.status if cell and cell.status.is_verdict else None

    def state(self, version: Version, probe_id: str) -> str:
        """A status, or why there is none."""
        if cell := self.cell(version, probe_id):
            return cell.status.value
        return UNAVAILABLE if self.unavailable(version) else NOT_RUN

    def unavailable(self, version: Version) -> str | None:
        release = self.releases.get(version)
        return release.unavailable if release else None

    def has_verdicts(self, version: Version) -> bool:
        release = self.releases.get(version)
        return bool(release and any(cell.status.is_verdict for cell in release.cells.values()))

    def start_failure(self, version: Version) -> str | None:
        """Why the release does not start. One that has ever given a verdict does start."""
        why = self.releases[version].start_failure if version in self.releases else None
        return why if why and not self.has_verdicts(version) else None

    def former_code(self, version: Version, probe_id: str) -> str:
        """A name for the code behind a stale cell, or nothing. Two cells can be compared only if it is equal."""
        cell = self.cell(version, probe_id)
        return (cell.fingerprint or "unknown") if cell and self.is_stale(version, probe_id) else ""

    def is_stale(self, version: Version, probe_id: str) -> bool:
        """Whether the release's hash, the probe's code or the harness has changed since the cell was measured."""
        cell, fingerprint = self.cell(version, probe_id), self.probes[probe_id].fingerprint
        return bool(cell and fingerprint and cell.basis != basis(self.releases[version].integrity, fingerprint))

    def workaround_passed(self, version: Version, probe_id: str) -> bool:
        """A workaround is shown only for a release on which it was run, and passed."""
        cell = self.cell(version, probe_id)
        return bool(cell and cell.workaround is Status.PASS and not self.is_stale(version, probe_id))

    def select_versions(self, typed: Sequence[str], also: Iterable[Version] = ()) -> list[Version]:
        if not self.releases:
            raise UsageError("There are no results here yet. Run `codex-matrix sweep`, or pass --results.")
        latest = {"latest": self.newest} if self.newest else {}
        return select(typed, {*self.dates, *also}, latest, among="the results")


def select_probes(patterns: Sequence[str], probes: Iterable[ProbeInfo]) -> list[str]:
    """The ids that match an id, a glob or an area. No pattern means all; each must match something."""
    probes = list(probes)
    names = {name for probe in probes for name in (probe.id, probe.area)}
    mistakes = [
        f"No probe matches {typed!r}.{did_you_mean(_as_id(typed), names)}"
        for typed in _each_of(patterns)
        if not matching_probes([typed], probes)
    ]
    if mistakes:
        raise UsageError("\n".join(mistakes) + " `codex-matrix probes` lists them.")
    return matching_probes(patterns or ["*"], probes)


def matching_probes(patterns: Sequence[str], probes: Iterable[ProbeInfo]) -> list[str]:
    """The same without the checks, so no pattern means none."""
    wanted = [_as_id(typed) for typed in _each_of(patterns)]
    return [
        probe.id
        for probe in probes
        if any(probe.area == pattern or fnmatch.fnmatchcase(probe.id, pattern) for pattern in wanted)
    ]


def _each_of(patterns: Sequence[str]) -> list[str]:
    return [part for pattern in patterns for part in pattern.replace(",", " ").split() or [pattern]]


def _as_id(typed: str) -> str:
    return typed.lower().removeprefix("test_").replace("_", "-")


def _undescribed(probe_id: str) -> ProbeInfo:
    return ProbeInfo(id=probe_id, area="other", kind="bug", behaviour="", file="", source="", fingerprint="")
