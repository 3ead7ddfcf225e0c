"""Schema 1, which codex-matrix 1.0.0 stored. Its files are migrated as they are read."""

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
        return CurrentSurfaceFile(schema=3, releases=releases, items=self.items)


def _dated(cell: Cell, day: str) -> Cell:
    return replace(cell, measured=day, retry=cell.retry and replace(cell.retry, measured=day))
