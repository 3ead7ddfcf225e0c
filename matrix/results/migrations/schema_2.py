"""The surface file as codex-matrix 1.1.0 stored it, in which every span names its last release."""

from typing import Literal

from matrix.results import items


class SurfaceFile(items.SurfaceFile, frozen=True, kw_only=True):
    schema: Literal[2]  # type: ignore[assignment]

    def migrated(self) -> items.SurfaceFile:
        return items.SurfaceFile(schema=3, releases=self.releases, items=self.items)
