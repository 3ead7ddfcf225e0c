"""Geometry for plotting a probe's numbers over releases."""

from collections.abc import Iterator
from dataclasses import dataclass

from matrix.report.site.view import View
from matrix.versions import Version

WIDTH, HEIGHT = 720, 120


@dataclass(frozen=True)
class Point:
    version: Version
    value: float
    x: float
    y: float


@dataclass(frozen=True)
class Plot:
    name: str
    low: float
    high: float
    points: list[Point]


def plots(view: View, probe_id: str) -> Iterator[Plot]:
    series: dict[str, dict[int, float]] = {}
    for index, version in enumerate(view.line):
        cell = view.matrix.cell(version, probe_id)
        for name, value in cell.observed.items() if cell and cell.status.is_verdict else ():
            if isinstance(value, int | float) and not isinstance(value, bool):
                series.setdefault(name, {})[index] = value
    for name, values in series.items():
        low, high = min(0, *values.values()), max(0, *values.values())
        points = [
            Point(
                view.line[index],
                value,
                round((index + 0.5) * WIDTH / len(view.line), 1),
                round((high - value) * HEIGHT / (high - low or 1), 1),
            )
            for index, value in values.items()
        ]
        yield Plot(name, low, high, points)
