"""The HTML pages."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from matrix.analysis.notes import CLIENTS_AREA
from matrix.facts.kinds import KINDS, Trait, kinds_with
from matrix.facts.names import kind_of
from matrix.report.commands.explain_report import commands_that_repeat
from matrix.report.site import plot, templates
from matrix.report.site.pins import advice, working_client
from matrix.report.site.support import Support
from matrix.report.site.view import CellLabel, View, grouped
from matrix.results.model import Status
from matrix.versions import Version


@dataclass(frozen=True)
class Bar:
    """Neighbouring columns of one row that read the same. `turned` marks a change of verdict at its older end."""

    label: CellLabel
    columns: int
    versions: list[Version]
    turned: bool


def render(view: View) -> Iterator[tuple[str, str]]:
    matrix = view.matrix

    def page(template: str, path: str, seen: View = view, /, **context: object) -> tuple[str, str]:
        return templates.render(template, path, view=seen, matrix=seen.matrix, measured=measured, **context)

    measured, alphas = view.whole.matrix.measured, view.whole.matrix.overtaken
    if view.newest_that_starts:
        columns = view.columns()
        bars = {name: _bars(view, name, columns) for name in matrix.probes}
        yield page("home.html", "index.html", columns=columns, bars=bars)
    else:
        yield page("empty.html", "index.html")
    for name in ("compare", "search", "method", "versions", "caniuse", "install"):
        yield page(f"{name}.html", f"{name}/index.html")
    yield page("sizes.html", "sizes/index.html", plots=list(plot.size_plots(view)), missing=plot.unrecorded_sizes(view))
    tables = view.permissions.tables
    yield page("permissions.html", "permissions/index.html", table=tables[0] if tables else None)
    yield from (page("permissions.html", table.path, table=table) for table in tables)

    each_release = [[version] for version in reversed(view.line)]
    strips = {name: _bars(view, name, each_release) for name in matrix.probes}
    instead = {name: working_client(view, probe) for name, probe in matrix.probes.items()}
    clients = view.areas.get(CLIENTS_AREA, [])
    yield page("clients.html", "clients/index.html", clients=clients, strips=strips, instead=instead)
    for probe in matrix.probes.values():
        yield page(
            "probe.html",
            f"probes/{probe.id}/index.html",
            probe=probe,
            history=view.histories[probe.id],
            bars=strips[probe.id],
            advice=advice(view, probe),
            instead=instead[probe.id],
            plots=list(plot.observed_plots(view, probe.id)),
        )

    for seen, versions in ((view, matrix.dates), (view.whole, alphas)):
        known = list(seen.matrix.dates)
        for older, version, newer in zip([None, *known], known, [*known[1:], None], strict=False):
            if version in versions:
                path, release = f"versions/{version}/index.html", seen.matrix.releases.get(version)
                yield page("version.html", path, seen, version=version, release=release, older=older, newer=newer)
                for path, change in seen.releases.change_pages.get(version, {}).items():
                    step = seen.releases.notes[version].compared
                    commands = commands_that_repeat(change, step, seen.surfaces)
                    yield page("change.html", path, seen, change=change, step=step, commands=commands)
    if alphas:
        yield page("alphas.html", "versions/alphas/index.html", view.whole, alphas=sorted(alphas, reverse=True))
        yield page("compare.html", "compare/alphas/index.html", view.whole, data="data/alphas")

    for kind in (kind for kind in KINDS if kind not in kinds_with(Trait.NO_CHANGE)):
        items = {name: _stretches(view, name) for name in view.listed_needs if kind_of(name) == kind}
        yield page("items.html", f"caniuse/{kind}/index.html", kind=kind, items=items)


def _stretches(view: View, name: str) -> list[tuple[Support, list[Version]]]:
    """Newest first, over the releases that strips show."""
    parts = view.support_by_name[name]
    shown = [pair for pair in zip(parts, view.stretches_from([part.start for part in parts]), strict=True) if pair[1]]
    runs = grouped(shown, lambda pair: (pair[0].answer, pair[0].why))
    return [(run[0][0], [version for _, versions in run for version in versions]) for run in reversed(runs)]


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
