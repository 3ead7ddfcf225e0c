"""JSON for other programs, and the data that the site's own scripts load."""

import json
from collections.abc import Iterator

import msgspec
from msgspec.structs import asdict

from matrix import paths
from matrix.analysis.diff import SECTIONS
from matrix.analysis.history import compare_url
from matrix.report.rows import report_url, stored_rows
from matrix.report.schemas import json_schemas
from matrix.report.site import answers
from matrix.report.site.pages import Availability, availability
from matrix.report.site.view import STATES, View, grouped
from matrix.results import schema_1
from matrix.results.codec import encode_surface
from matrix.results.folder import CATALOGUE_FILE, KNOWN_FILE, SURFACE_FILE
from matrix.results.items import KINDS, Facts, kind_of
from matrix.results.model import ProbeInfo, Status
from matrix.results.published import CONTENTS_FILE, RESULTS_PATH, Contents
from matrix.versions import Version
from matrix.versions.ranges import npm_range


def render(view: View) -> Iterator[tuple[str, bytes]]:
    for name, answer in _answers(view):
        yield f"api/v1/{name}.json", _compact(answer)
    yield from _results_in_schema_1(view)
    for name, record in _results_folder(view):
        yield f"{RESULTS_PATH}/{name}", _compact(record)
    yield from ((f"api/v2/schema/{name}", text) for name, text in json_schemas().items())
    # As scripts, because a page opened from file:// may not fetch.
    yield "data/matrix.js", _script("MATRIX", _matrix_data(view))
    yield "data/surface.js", _script("SURFACE", _surface_data(view))


def _results_in_schema_1(view: View) -> Iterator[tuple[str, bytes]]:
    bundle = {
        "schema": 1,
        "catalogue": schema_1.catalogue_document(view.matrix.catalogue_file()),
        "known": schema_1.known_document(view.matrix.known_file()),
        "releases": [schema_1.release_document(release) for release in view.matrix.releases.values()],
    }
    yield "api/v1/results.json", _compact(bundle)
    yield "api/v1/surface.json", encode_surface(schema_1.surface_document(view.surfaces.as_file()))
    for path in sorted((paths.SITE / "schema-1").iterdir()):
        yield f"api/v1/schema/{path.name}", path.read_bytes()


def _results_folder(view: View) -> Iterator[tuple[str, object]]:
    matrix = view.matrix
    yield CONTENTS_FILE, Contents(schema=2, releases=[version.name for version in matrix.releases])
    yield CATALOGUE_FILE, matrix.catalogue_file()
    yield KNOWN_FILE, matrix.known_file()
    yield SURFACE_FILE, view.surfaces.as_file()
    yield from ((f"{version}.json", release) for version, release in matrix.releases.items())


def _answers(view: View) -> Iterator[tuple[str, object]]:
    matrix = view.matrix
    measured, newest = matrix.measured, view.newest.name if view.newest else None
    histories = [_history(view, probe) for probe in matrix.probes.values()]
    for history in histories:
        yield f"probes/{history.probe}", answers.ProbeFile(**asdict(history), measured=measured, newest=newest)
    releases = []
    for version, date in matrix.dates.items():
        releases.append(
            answers.KnownRelease(version.name, date, matrix.unavailable(version), matrix.start_failure(version))
        )
        stored = matrix.releases.get(version)
        column = answers.VersionFile(
            **asdict(releases[-1]),
            measured=stored.day if stored else None,
            environment=stored.environment if stored else None,
            results=list(stored_rows(matrix, [version], list(matrix.probes))),
        )
        yield f"versions/{version}", column
    yield "matrix", answers.MatrixFile(releases, histories, measured=measured, newest=newest)
    items = {item: list(map(_item_range, availability(view, item))) for item in view.timelines}
    yield "caniuse", answers.CaniuseFile(items, measured=measured, newest=newest)


def _history(view: View, probe: ProbeInfo) -> answers.ProbeHistory:
    history, matrix = view.histories[probe.id], view.matrix
    helped = npm_range(history.line, set(view.workaround_works_on(probe.id)))
    return answers.ProbeHistory(
        probe=probe.id,
        area=probe.area,
        kind=probe.kind,
        setup=probe.setup,
        upstream=list(map(report_url, probe.upstream)),
        behaviour=probe.behaviour,
        symptoms=probe.symptoms,
        workaround=answers.TestedWorkaround(probe.workaround, helped) if helped else None,
        ranges={status.value: history.range(status) or None for status in Status if status.is_verdict},
        changes=[
            answers.VerdictChange(
                change.turn,
                change.before.name,
                change.after.name,
                change.exact,
                compare_url(change.before, change.after),
            )
            for change in history.changes
        ],
        statuses={version.name: matrix.state(version, probe.id) for version in matrix.dates},
        stale=[version.name for version, label in view.labels[probe.id].items() if label.stale],
    )


def _item_range(stretch: Availability) -> answers.ItemRange:
    facts = stretch.facts
    return answers.ItemRange(
        **asdict(facts) if facts and not facts.rejected else {},
        first=stretch.versions[0].name,
        last=stretch.versions[-1].name,
        available=facts.usable if facts else None,
    )


def _compact(document: object) -> bytes:
    return msgspec.json.encode(document) + b"\n"


def _matrix_data(view: View) -> dict[str, object]:
    matrix, shown = view.matrix, set(view.line)

    def results(name: str) -> list[list[object]]:
        def key(version: Version) -> tuple[str, str, str, str]:
            label = view.labels[name][version]
            return (
                matrix.state(version, name),
                label.word,
                matrix.former_code(version, name),
                view.message(version, name),
            )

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
                "startFailure": matrix.start_failure(version),
                "measured": version in matrix.releases and not matrix.unavailable(version),
            }
            for version in view.everything
        ],
        "probes": [
            {
                "id": probe.id,
                "area": probe.area,
                "kind": probe.kind,
                "behaviour": probe.behaviour,
                "symptoms": probe.symptoms,
                "upstream": probe.upstream,
                "results": results(probe.id),
            }
            for probe in matrix.probes.values()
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
        "read": {
            version.name: sorted(view.surfaces.kinds_read(version).intersection(KINDS))
            for version in view.surfaces.readings
        },
        "unknown": {
            version.name: sorted(name for name in view.surfaces.unknown(version) if kind_of(name) in KINDS)
            for version in view.surfaces.readings
        },
    }


def _script(name: str, data: object) -> bytes:
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"const {name} = {text};\n".encode()
