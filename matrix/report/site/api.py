"""JSON for other programs."""

import gzip
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec.structs import asdict, replace

from matrix.analysis.history import compare_url
from matrix.facts.kinds import LISTED_KINDS
from matrix.facts.names import kind_of
from matrix.report.formats.rows import report_url, stored_rows
from matrix.report.formats.schemas import json_schemas
from matrix.report.site import answers
from matrix.report.site.view import View, grouped
from matrix.results.folder import CATALOGUE_FILE, KNOWN_FILE, SURFACE_FILE
from matrix.results.model import ProbeInfo, ReleaseResults, Status
from matrix.results.published import (
    CONTENTS_FILE,
    VERDICTS_FILE,
    Contents,
    ProbeCells,
    Verdicts,
    probe_cells_file,
    published_path,
)
from matrix.versions.ranges import npm_range


def render(view: View) -> Iterator[tuple[str, bytes]]:
    for name, answer in _answers(view):
        yield f"api/v1/{name}.json", _compact(answer)
    for name, record in _results_folder(view):
        yield published_path(name), gzip.compress(_compact(record), compresslevel=6, mtime=0)
    yield from ((f"api/v2/schema/{name}", text) for name, text in json_schemas().items())


def _brief(release: ReleaseResults) -> ReleaseResults:
    cells = {
        name: replace(cell, observed={}, evidence=[], tried=[], disputed=[]) for name, cell in release.cells.items()
    }
    return replace(release, cells=cells)


def _results_folder(view: View) -> Iterator[tuple[str, object]]:
    matrix = view.matrix
    # Every reader starts here, so one that is too old for any release's file is told so at once.
    schema: Literal[2, 3] = max((release.schema for release in matrix.releases.values()), default=2)
    yield CONTENTS_FILE, Contents(schema=schema, releases=[replace(one, cells={}) for one in matrix.releases.values()])
    yield VERDICTS_FILE, Verdicts(schema=2, releases={one.version: _brief(one) for one in matrix.releases.values()})
    yield CATALOGUE_FILE, matrix.catalogue_file()
    yield KNOWN_FILE, matrix.known_file()
    yield SURFACE_FILE, view.surfaces.as_file()
    yield from ((f"{version}.json", release) for version, release in matrix.releases.items())
    for name in matrix.probes:
        cells = {version.name: cell for version in matrix.releases if (cell := matrix.cell(version, name))}
        yield probe_cells_file(name), ProbeCells(schema=2, cells=cells)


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
        rows = list(stored_rows(matrix, [version], list(matrix.probes)))
        column = answers.VersionFile(
            **asdict(releases[-1]),
            measured=stored.day if stored else None,
            environment=stored.environment if stored else None,
            results=rows if version in view.detailed else [replace(row, evidence=[]) for row in rows],
        )
        yield f"versions/{version}", column
    yield "matrix", answers.MatrixFile(releases, histories, measured=measured, newest=newest)
    listed = sorted(view.surfaces.listed(), key=lambda item: (LISTED_KINDS.index(kind_of(item)), item))
    items = {item: list(_item_ranges(view, item)) for item in listed}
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


def _item_ranges(view: View, item: str) -> Iterator[answers.ItemRange]:
    timeline = view.timelines.facts(item)
    parts = zip((facts for _, facts in timeline), view.stretches_from([start for start, _ in timeline]), strict=True)
    for same in grouped((part for part in parts if part[1]), lambda part: part[0]):
        facts = same[0][0]
        yield answers.ItemRange(
            **asdict(facts) if facts and not facts.rejected else {},
            first=same[0][1][0].name,
            last=same[-1][1][-1].name,
            available=facts.usable if facts else None,
        )


def _compact(document: object) -> bytes:
    return msgspec.json.encode(document) + b"\n"
