"""The HTML pages."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from matrix.analysis.diff import diff
from matrix.analysis.history import History
from matrix.report.site import plot, templates
from matrix.report.site.view import CellLabel, View, grouped
from matrix.results.items import KINDS, Facts, kind_of
from matrix.results.model import Status
from matrix.versions import Version


@dataclass(frozen=True)
class Bar:
    """Neighbouring columns of one row that read the same. `turned` marks a change of verdict at its older end."""

    label: CellLabel
    columns: int
    versions: list[Version]
    turned: bool


@dataclass(frozen=True)
class Availability:
    """Neighbouring releases in which a surface item is the same. `facts` is None where it is unknown."""

    facts: Facts | None
    versions: list[Version]

    @property
    def css(self) -> str:
        if self.facts is None:
            return "not-run"
        if not self.facts.usable:
            return "unsupported"
        return "changed" if self.facts.hidden or self.facts.experimental else "pass"


def render(view: View) -> Iterator[tuple[str, str]]:
    matrix, newest = view.matrix, view.newest

    def page(template: str, path: str, **context: object) -> tuple[str, str]:
        return templates.render(template, path, view=view, matrix=matrix, measured=measured, **context)

    measured = matrix.measured
    if judged := view.newest_that_starts:
        columns, before = view.columns(), view.previous[judged]
        bars = {name: _bars(view, name, columns) for name in matrix.probes}
        yield page(
            "home.html",
            "index.html",
            columns=columns,
            bars=bars,
            changes=before and diff(matrix, None, before, judged),
        )
    else:
        yield page("empty.html", "index.html")
    for name in ("compare", "search", "method", "versions", "caniuse"):
        yield page(f"{name}.html", f"{name}/index.html", kinds=KINDS)

    for probe in matrix.probes.values():
        history = view.histories[probe.id]
        yield page(
            "probe.html",
            f"probes/{probe.id}/index.html",
            probe=probe,
            history=history,
            bars=_bars(view, probe.id, [[version] for version in reversed(view.line)])[::-1],
            passing=_nearest_passing(history),
            plots=list(plot.plots(view, probe.id)),
        )

    for older, version, newer in zip(
        [None, *matrix.dates], matrix.dates, [*list(matrix.dates)[1:], None], strict=False
    ):
        before = view.previous[version]
        has_results = version in matrix.releases and matrix.releases[version].cells
        yield page(
            "version.html",
            f"versions/{version}/index.html",
            version=version,
            release=matrix.releases.get(version),
            older=older,
            newer=newer,
            changes=has_results and before and diff(matrix, view.surfaces, before, version),
            upgrade=has_results and newest and version < newest and diff(matrix, None, version, newest),
        )

    for kind in KINDS:
        items = {item: availability(view, item) for item in view.timelines if kind_of(item) == kind}
        yield page("items.html", f"caniuse/{kind}/index.html", kind=kind, items=items)


def availability(view: View, item: str) -> list[Availability]:
    """Oldest first, over the releases that strips show."""
    timeline = view.timelines[item]
    ends = [start for start, _ in timeline[1:]] + [len(view.everything)]
    parts = [(facts, view.shown(start, end)) for (start, facts), end in zip(timeline, ends, strict=True)]
    return [
        Availability(same[0][0], [version for _, versions in same for version in versions])
        for same in grouped((part for part in parts if part[1]), lambda part: part[0])
    ]


def _bars(view: View, probe_id: str, columns: list[list[Version]]) -> list[Bar]:
    """`columns` and the bars are newest first."""
    labels = view.labels[probe_id]
    runs = grouped(columns, lambda column: labels[column[0]])
    bars = []
    for run, older in itertools.zip_longest(runs, runs[1:]):
        verdicts = {view.matrix.verdict(side[0][0], probe_id) for side in (run, older) if side}
        versions = [version for column in run for version in column][::-1]
        bars.append(Bar(labels[versions[0]], len(run), versions, verdicts == {Status.PASS, Status.FAIL}))
    return bars


def _nearest_passing(history: History) -> Version | None:
    """The release to move to from the latest failing range: its fix, or else the last one before it."""
    failing, passing = history.versions(Status.FAIL), history.versions(Status.PASS)
    if not failing or not passing:
        return None
    return next((version for version in passing if version > failing[-1]), passing[-1])
