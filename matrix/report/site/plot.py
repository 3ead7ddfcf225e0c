"""Geometry for plotting numbers over releases. Positions are percentages, so text keeps its size on any screen."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from matrix.report.site.view import CellLabel, View, grouped
from matrix.results.items import Facts
from matrix.versions import Version

# The recorded item, its title, what it was measured with, and its unit.
_SIZES = (
    ("size:the first request @exec-signed-in", "The first request, signed in", "On the default model.", "kB"),
    (
        "size:the first request @exec",
        "The first request, on a custom provider",
        "On a model that Codex does not know.",
        "kB",
    ),
    ("size:the package @package", "The package", "Unpacked, for this platform alone.", "MB"),
    (
        "cost:the peak memory of app-server @app-server",
        "app-server's memory",
        "At its peak in one turn, with the mapped pages of the binary. Two runs can differ by a third.",
        "MB",
    ),
    ("cost:the peak memory of the terminal @terminal", "The terminal's memory", "Summed over its processes.", "MB"),
    (
        "cost:the size of CODEX_HOME after a session in the terminal @terminal",
        "CODEX_HOME after one session",
        "In the terminal. Anything under 20 MB is shown as 20.",
        "MB",
    ),
    ("cost:the processes of the terminal @terminal", "The terminal's processes", "Codex's own, in a session.", ""),
    ("cost:the processes left after `/quit` @terminal", "Processes left behind", "Codex's own, after /quit.", ""),
)
_UNITS = {"kB": 1e3, "MB": 1e6}
_RELEASE_TICKS = 5
_MOST_STEPS = 5
_LARGE_STEP = 0.06  # of the axis
_ROOM_FOR_A_LABEL = (22, 9)  # percent, across and down


@dataclass(frozen=True)
class Point:
    version: Version
    value: float
    x: float
    y: float
    label: CellLabel | None


@dataclass(frozen=True)
class Step:
    """A large change between neighbouring points. It is `labelled` on the plot if there is room, and it is exact."""

    before: Point
    after: Point
    labelled: bool

    @property
    def is_exact(self) -> bool:
        """False if it may have happened in a release between the two, which was not measured."""
        return self.after.version.follows(self.before.version)


@dataclass(frozen=True)
class Plot:
    """`values` and `releases` are the ticks of the two axes, each with its position."""

    name: str
    about: str
    unit: str
    points: list[Point]
    values: list[tuple[float, float]]
    releases: list[tuple[Version, float]]
    steps: list[Step]

    @property
    def has_labels(self) -> bool:
        """Whether its points are a probe's, and have that probe's results."""
        return bool(self.points[0].label)

    @property
    def runs(self) -> list[list[Point]]:
        """Neighbouring points with one value."""
        return grouped(self.points, lambda point: point.value)


def observed_plots(view: View, probe_id: str) -> Iterator[Plot]:
    series: dict[str, dict[Version, float]] = {}
    for version in view.line:
        cell = view.matrix.cell(version, probe_id)
        for name, value in cell.observed.items() if cell and cell.status.is_verdict else ():
            if isinstance(value, int | float) and not isinstance(value, bool):
                series.setdefault(name, {})[version] = value
    for name, values in series.items():
        # Newest first, as in the strip above it.
        yield _plot(name.replace("_", " ").capitalize(), "", "", values, view.line[::-1], view.labels[probe_id])


def unrecorded_sizes(view: View) -> list[str]:
    return [name for item, name, _, _ in _SIZES if item not in view.surfaces.items]


def size_plots(view: View) -> Iterator[Plot]:
    for item, name, about, unit in _SIZES:
        recorded = {version: view.surfaces.stored(item, version) for version in view.line}
        sizes = {version: _amount(facts, unit) for version, facts in recorded.items() if facts}
        if sizes:
            yield _plot(name, about, unit, sizes, [version for version in view.line if version >= min(sizes)], {})


def _amount(facts: Facts, unit: str) -> float:
    return round((facts.size or 0) / _UNITS[unit], 1) if unit else int(facts.values[-1])


def _plot(
    name: str,
    about: str,
    unit: str,
    values: Mapping[Version, float],
    line: Sequence[Version],
    labels: Mapping[Version, CellLabel],
) -> Plot:
    ticks = _round_ticks(min(0, *values.values()), max(0, *values.values()))
    across = {version: round(100 * (index + 0.5) / len(line), 2) for index, version in enumerate(line)}

    def down(value: float) -> float:
        return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)

    points = [Point(at, value, across[at], down(value), labels.get(at)) for at, value in values.items()]
    named = sorted({round(tick * (len(line) - 1) / (_RELEASE_TICKS - 1)) for tick in range(_RELEASE_TICKS)})
    releases = [(line[index], across[line[index]]) for index in named]
    return Plot(name, about, unit, points, [(tick, down(tick)) for tick in ticks], releases, _large_steps(points))


def _round_ticks(low: float, high: float) -> list[float]:
    """About four intervals of 1, 2 or 5 times a power of ten."""
    rough = (high / 4 - low / 4) or 1
    power = 10 ** math.floor(math.log10(rough))
    interval = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(low / interval)
    return [index * interval for index in range(first, max(math.ceil(high / interval), first + 1) + 1)]


def _large_steps(points: Sequence[Point]) -> list[Step]:
    pairs = [
        (before, after) for before, after in itertools.pairwise(points) if abs(after.y - before.y) >= 100 * _LARGE_STEP
    ]
    steps: list[Step] = []
    wide, tall = _ROOM_FOR_A_LABEL
    for before, after in sorted(pairs, key=lambda pair: -abs(pair[1].y - pair[0].y))[:_MOST_STEPS]:
        taken = (step.after for step in steps if step.labelled)
        has_room = all(abs(at.x - after.x) > wide or abs(at.y - after.y) > tall for at in taken)
        steps.append(Step(before, after, has_room and after.version.follows(before.version)))
    return steps
