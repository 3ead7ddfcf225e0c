"""The data that the site's own scripts load. It is no promise to other programs."""

import dataclasses
import json
import re
from collections.abc import Hashable, Iterator

from matrix import paths
from matrix.analysis.changes.grading import Level, audience_of_probe
from matrix.analysis.history import predates_tags
from matrix.analysis.notes import CLIENTS_AREA
from matrix.facts.audiences import Audience
from matrix.facts.names import PROBE, kind_of, name_of, split_scenario
from matrix.facts.scenarios import GOING_WRONG
from matrix.report.site.view import STATES, View, grouped
from matrix.results.model import ProbeInfo
from matrix.versions import Version

# Codex prints this whenever stdin is not a terminal, so in a log it says nothing.
_ALWAYS_PRINTED = ["Reading additional input from stdin..."]
_STRING = re.compile(r'"([^"\n]{4,})"')


def render(view: View) -> Iterator[tuple[str, bytes]]:
    """As scripts, because a page opened from file:// may not fetch."""
    for name, data in (("matrix", _matrix), ("changes", _changes), ("needs", _needs), ("search", _search)):
        yield f"data/{name}.js", _script(name, data(view))
    if view.whole.matrix.overtaken:
        yield "data/alphas/matrix.js", _script("matrix", _matrix(view.whole))
        yield "data/alphas/changes.js", _script("changes", _changes(view.whole))


def _script(name: str, data: object) -> bytes:
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"const {name.upper()} = {text};\n".encode()


def _matrix(view: View) -> dict[str, object]:
    matrix, shown = view.matrix, set(view.line)

    def results(name: str) -> list[list[object]]:
        def key(version: Version) -> tuple[str, str, str, str]:
            word = view.labels[name][version].word
            return matrix.state(version, name), word, matrix.former_code(version, name), view.message(version, name)

        return [[len(run), *key(run[0])] for run in grouped(view.everything, key)]

    return {
        "newest": view.newest and view.newest.name,
        "target": view.newest_that_starts and view.newest_that_starts.name,
        "pastAlphas": [version.name for version in view.whole.matrix.dates if version not in matrix.dates],
        "symbols": {word: symbol for word, (symbol, _) in STATES.items()},
        "audiences": {audience.value: audience.who for audience in Audience},
        "releases": [
            {
                "name": version.name,
                "stable": version.stable,
                "tagged": not predates_tags(version),
                "shown": version in shown,
                "unavailable": matrix.unavailable(version),
                "startFailure": matrix.start_failure(version),
                "measured": version in matrix.releases and not matrix.unavailable(version),
                "upgrade": dataclasses.asdict(view.upgrades[version]) if version in view.upgrades else None,
            }
            for version in view.everything
        ],
        "probes": [
            {
                "id": probe.id,
                "area": probe.area,
                "kind": probe.kind,
                "audience": None if probe.area == CLIENTS_AREA else audience_of_probe(probe),
                "behaviour": probe.behaviour,
                "keywords": probe.keywords,
                "symptoms": probe.symptoms,
                "upstream": probe.upstream,
                "results": results(probe.id),
            }
            for probe in matrix.probes.values()
        ],
    }


def _changes(view: View) -> list[dict[str, object]]:
    """Each release's step, without its probes: a script compares those between any two releases by their cells."""
    releases = view.releases
    return [
        {
            "release": version.name,
            "recorded": releases.notes[version].scenarios_compared,
            "changes": [
                [change.level, change.audience, change.summary, change.name, states] for change, states in changes
            ],
        }
        for version, changes in releases.item_changes.items()
    ]


def _needs(view: View) -> dict[str, object]:
    """Each need's answers. Most needs share theirs with others, so they are numbered."""
    reasons: dict[Hashable, int] = {}
    timelines: dict[Hashable, int] = {}

    def number(name: str, variant: str = "") -> int:
        parts = view.support.of(name, variant) if variant or name.startswith(PROBE) else view.support_by_name[name]
        steps = ((part.start, reasons.setdefault((part.answer, part.why, part.css), len(reasons))) for part in parts)
        return timelines.setdefault(tuple(steps), len(timelines))

    names = {name: number(name) for name in (*view.support_by_name, *(PROBE + name for name in view.matrix.probes))}
    variants = {
        name: own
        for name in view.support_by_name
        if (own := {variant: number(name, variant) for variant in view.support.variants(name)})
    }
    return {
        "retired": [probe.id for probe in view.matrix.probes.values() if probe.retired],
        "names": names,
        "variants": variants,
        "timelines": list(timelines),
        "reasons": list(reasons),
    }


def _search(view: View) -> dict[str, object]:
    surfaces = view.surfaces
    warnings = {fact: items for fact, items in surfaces.recorded.items() if kind_of(fact) == "warning"}
    healthy = [
        name_of(fact)
        for fact, items in warnings.items()
        if any(split_scenario(item)[1] not in GOING_WRONG for item in items)
    ]
    lines = (paths.SITE / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    return {
        "healthy": [*_ALWAYS_PRINTED, *healthy],
        "synonyms": [line.split(", ") for line in lines if line and not line.startswith("#")],
        "probes": {probe.id: _background(view, probe) for probe in view.matrix.probes.values()},
        "changes": [
            [version.name, change.level, change.summary]
            for version, changes in reversed(view.releases.item_changes.items())
            for change, _ in changes
            if change.level is not Level.INFO
        ],
    }


def _background(view: View, probe: ProbeInfo) -> str:
    """What else is said of a probe: its notes, its workaround, and the strings in its source."""
    workaround = probe.workaround if view.workaround_works_on(probe.id) else ""
    return " ".join([probe.notes, workaround, *_STRING.findall(probe.source.partition("def test_")[2])])
