"""Schema 1, in both directions: stored results are migrated as they are read, and `api/v1/` is written in it.

Release 1.0.0 refuses any key or kind that it does not know, and people have pinned it. So the lists here never grow.
"""

from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from matrix.facts.names import kind_of
from matrix.results import model
from matrix.results.items import ItemName, Reading, Span
from matrix.results.items import SurfaceFile as CurrentSurfaceFile
from matrix.results.model import Cell, Line, Record, Retry

Document = dict[str, Any]

_READERS = {
    "command_line": ("command", "flag"),
    "protocol": ("method", "notification", "field"),
    "features": ("feature",),
    "tools": ("tool",),
    "files": ("file",),
}
_KINDS = {kind for kinds in _READERS.values() for kind in kinds}
_FACT_KEYS = {"hidden", "rejected", "required", "experimental", "values", "stage", "default"}
_RETRY_KEYS = {"basis", "attempts", "message"}
_CELL_KEYS = {"status", "message", "observed", "evidence", "workaround", "basis", "retry"}
_RELEASE_KEYS = {"schema", "version", "date", "integrity", "unavailable", "measured", "environment", "cells"}
_ENVIRONMENT_KEYS = {"platform", "kernel", "bubblewrap", "harness"}
_PROBE_KEYS = {
    *("id", "area", "kind", "behaviour", "notes", "upstream", "symptoms", "workaround", "mutation"),
    *("fails_on", "passes_on", "partner", "slow", "retired", "file", "source", "fingerprint"),
}


class ReleaseResults(model.ReleaseResults, frozen=True, kw_only=True):
    """A release's file, whose cells all count as measured by its last sweep."""

    schema: Literal[1]  # type: ignore[assignment]

    def migrated(self) -> model.ReleaseResults:
        cells = {name: _dated(cell, self.measured) for name, cell in self.cells.items()}
        fields: Document = msgspec.structs.asdict(self) | {"schema": 2, "cells": cells}
        return model.ReleaseResults(**fields)


class CatalogueFile(Record, frozen=True, kw_only=True):
    schema: Literal[1]
    probes: list[model.ProbeInfo]

    def migrated(self) -> model.CatalogueFile:
        return model.CatalogueFile(schema=2, probes=self.probes)


class KnownReleases(Record, frozen=True, kw_only=True):
    schema: Literal[1]
    dates: dict[Line, model.Day | None]

    def migrated(self) -> model.KnownReleases:
        return model.KnownReleases(schema=2, dates=self.dates)


class Recorded(Record, frozen=True, kw_only=True):
    """One release's surface, which five readers always read together."""

    basis: Line
    unknown: tuple[Line, ...] = ()
    failed_attempts: int = 0

    def reading(self, kinds: tuple[str, ...]) -> Reading:
        unknown = tuple(name for name in self.unknown if kind_of(name) in kinds)
        retry = Retry(basis=self.basis, attempts=self.failed_attempts, message="") if self.failed_attempts else None
        return Reading(kinds=kinds, basis=self.basis, unknown=unknown, retry=retry)


class SurfaceFile(Record, frozen=True, kw_only=True):
    schema: Literal[1]
    releases: dict[str, Recorded]
    items: dict[ItemName, list[Span]]

    def migrated(self) -> CurrentSurfaceFile:
        releases = {
            version: {reader: recorded.reading(kinds) for reader, kinds in _READERS.items()}
            for version, recorded in self.releases.items()
        }
        return CurrentSurfaceFile(schema=2, releases=releases, items=self.items)


class Bundle(Record, frozen=True, kw_only=True):
    """`api/v1/results.json`: a whole results folder but its surface."""

    schema: Literal[1]
    catalogue: CatalogueFile
    known: KnownReleases
    releases: list[ReleaseResults]


def release_document(release: model.ReleaseResults) -> Document:
    document = _only(_RELEASE_KEYS, release)
    document |= {"schema": 1, "measured": release.day, "environment": _only(_ENVIRONMENT_KEYS, release.environment)}
    for name, cell in release.cells.items():
        document["cells"][name] = _only(_CELL_KEYS, cell)
        if cell.retry:
            document["cells"][name]["retry"] = _only(_RETRY_KEYS, cell.retry)
    return document


def catalogue_document(catalogue: model.CatalogueFile) -> Document:
    return {"schema": 1, "probes": [_only(_PROBE_KEYS, probe) for probe in catalogue.probes]}


def known_document(known: model.KnownReleases) -> Document:
    return {"schema": 1, "dates": known.dates}


def surface_document(surface: CurrentSurfaceFile) -> Document:
    return {
        "schema": 1,
        "releases": {version: _recorded(by_reader) for version, by_reader in surface.releases.items()},
        "items": {
            item: [[span.first, span.last, _only(_FACT_KEYS, span.facts)] for span in spans]
            for item, spans in surface.items.items()
            if kind_of(item) in _KINDS
        },
    }


def _recorded(by_reader: dict[str, Reading]) -> Recorded:
    readings = [reading for reading in by_reader.values() if _KINDS.intersection(reading.kinds)]
    unknown = _KINDS.difference(*(reading.kinds for reading in readings))
    unknown.update(name for reading in readings for name in reading.unknown if kind_of(name) in _KINDS)
    return Recorded(
        basis=max((reading.basis for reading in readings), default=""),
        unknown=tuple(sorted(unknown)),
        failed_attempts=max((reading.retry.attempts for reading in readings if reading.retry), default=0),
    )


def _dated(cell: Cell, day: str) -> Cell:
    return replace(cell, measured=day, retry=cell.retry and replace(cell.retry, measured=day))


def _only(keys: set[str], record: Record) -> Document:
    return {key: value for key, value in msgspec.to_builtins(record).items() if key in keys}
