"""JSON for other programs, and the data that the site's own scripts load."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from matrix.analysis.diff import SECTIONS
from matrix.analysis.history import compare_url
from matrix.report.rows import describe, rows_json, stored_rows
from matrix.report.site.pages import availability
from matrix.report.site.view import STATES, View, grouped
from matrix.results.model import SCHEMA, CatalogueFile, KnownReleases, ProbeInfo, ReleaseResults, Status
from matrix.results.surface import Facts, SurfaceFile
from matrix.versions import Version
from matrix.versions.ranges import npm_range

FORMATS = {
    "release": ReleaseResults,
    "probes": CatalogueFile,
    "releases": KnownReleases,
    "surface": SurfaceFile,
}


def json_schema(kind: type) -> bytes:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)}
    return json.dumps(schema, indent=2).encode() + b"\n"


def render(view: View) -> Iterator[tuple[str, bytes]]:
    for name, document in _documents(view):
        yield f"api/v1/{name}.json", msgspec.json.encode(document) + b"\n"
    for name, kind in FORMATS.items():
        yield f"api/v1/schema/{name}.json", json_schema(kind)
    yield "api/v1/surface.json", view.surfaces.encode()
    # As scripts, because a page opened from file:// may not fetch.
    yield "data/matrix.js", _script("MATRIX", _matrix_data(view))
    yield "data/surface.js", _script("SURFACE", _surface_data(view))


def _documents(view: View) -> Iterator[tuple[str, object]]:
    matrix = view.matrix
    header = {"schema": SCHEMA, "measured": matrix.measured, "newest": view.newest and view.newest.name}
    yield "results", matrix.bundle()
    releases = [
        {"version": v.name, "date": date, "unavailable": matrix.unavailable(v)} for v, date in matrix.dates.items()
    ]
    probes = []
    for probe in matrix.probes.values():
        probes.append(_probe(view, probe))
        yield f"probes/{probe.id}", header | probes[-1]
    yield "matrix", header | {"releases": releases, "probes": probes}
    for version, about in zip(matrix.dates, releases, strict=True):
        release = matrix.releases.get(version)
        rows = list(stored_rows(matrix, [version], list(matrix.probes)))
        yield (
            f"versions/{version}",
            rows_json(rows, {})
            | about
            | {"measured": release and release.measured, "environment": release and release.environment},
        )
    yield "caniuse", header | {"items": {item: _item(view, item) for item in view.timelines}}


def _probe(view: View, probe: ProbeInfo) -> dict[str, Any]:
    history, matrix = view.histories[probe.id], view.matrix
    helped = npm_range(history.line, set(view.workaround_works_on(probe.id)))
    return describe(probe) | {
        "behaviour": probe.behaviour,
        "symptoms": probe.symptoms,
        "workaround": {"text": probe.workaround, "tested_on": helped} if helped else None,
        "ranges": {status.value: history.range(status) or None for status in Status if status.is_verdict},
        "changes": [
            {
                "turn": one.turn,
                "before": one.before.name,
                "after": one.after.name,
                "exact": one.exact,
                "compare": compare_url(one.before, one.after),
            }
            for one in history.changes
        ],
        "statuses": {version.name: matrix.state(version, probe.id) for version in matrix.dates},
        "stale": [version.name for version, label in view.labels[probe.id].items() if label.stale],
    }


def _item(view: View, item: str) -> list[dict[str, object]]:
    return [
        {
            "first": one.versions[0].name,
            "last": one.versions[-1].name,
            "available": one.facts and one.facts.usable,
        }
        | (msgspec.to_builtins(one.facts) if one.facts and not one.facts.rejected else {})
        for one in availability(view, item)
    ]


def _matrix_data(view: View) -> dict[str, object]:
    matrix, shown = view.matrix, set(view.line)

    def results(name: str) -> list[list[object]]:
        def key(version: Version) -> tuple[str, str, bool, str]:
            label = view.labels[name][version]
            return matrix.state(version, name), label.word, label.stale, view.message(version, name)

        return [[len(run), *key(run[0])] for run in grouped(view.everything, key)]

    return {
        "newest": view.newest and view.newest.name,
        "symbols": {word: symbol for word, (symbol, _) in STATES.items()},
        "sections": SECTIONS,
        "releases": [
            {
                "name": version.name,
                "stable": version.stable,
                "shown": version in shown,
                "unavailable": matrix.unavailable(version),
                "measured": version in matrix.releases and not matrix.unavailable(version),
            }
            for version in view.everything
        ],
        "probes": [
            {
                "id": p.id,
                "area": p.area,
                "kind": p.kind,
                "behaviour": p.behaviour,
                "symptoms": p.symptoms,
                "upstream": p.upstream,
                "results": results(p.id),
            }
            for p in matrix.probes.values()
        ],
    }


def _surface_data(view: View) -> dict[str, object]:
    numbers: dict[Facts | None, int] = {}
    items = {
        item: [[start, numbers.setdefault(facts, len(numbers))] for start, facts in timeline]
        for item, timeline in view.timelines.items()
    }
    return {
        "facts": [
            facts and msgspec.to_builtins(facts) | {"usable": facts.usable, "text": str(facts)} for facts in numbers
        ],
        "items": items,
        "unknown": {version.name: recorded.unknown for version, recorded in view.surfaces.recorded.items()},
    }


def _script(name: str, data: object) -> bytes:
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"const {name} = {text};\n".encode()
