"""The data that the site's own scripts load. It is no promise to other programs."""

import json
import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from matrix import paths
from matrix.analysis.changes.grading import Level, audiences_of_probe
from matrix.analysis.diff import Section
from matrix.analysis.history import predates_tags
from matrix.analysis.judge import release_obstacle
from matrix.facts.audiences import Audience
from matrix.facts.kinds import DECLARED_KINDS
from matrix.facts.names import PROBE, kind_of, name_of, split_scenario
from matrix.facts.scenarios import GOING_WRONG
from matrix.report.site import browser_diff
from matrix.report.site.support import Support
from matrix.report.site.view import CellLabel, View, grouped
from matrix.results.model import ProbeInfo, Status
from matrix.versions import Version

# Codex prints this whenever stdin is not a terminal, so it says something only as the last line of a log.
_ALWAYS_PRINTED = ["Reading additional input from stdin..."]
_STRING = re.compile(r'"([^"\n]{4,})"')
_VERDICTS = (None, *(status for status in Status if status.is_verdict))


class _Reason(NamedTuple):
    answer: str
    why: str
    css: str
    required: bool

    @staticmethod
    def of(support: Support) -> "_Reason":
        return _Reason(support.answer, support.why, support.css, support.facts.required)


class _Look(NamedTuple):
    state: str
    label: CellLabel
    former_code: str
    workaround_passed: bool


def render(view: View) -> Iterator[tuple[str, bytes]]:
    """As scripts, because a page opened from file:// may not fetch."""
    parts = {"matrix": _matrix, "surface": browser_diff.data, "needs": _needs, "search": _search}
    for name, data in parts.items():
        yield f"data/{name}.js", _script(name, data(view))
    if view.whole.matrix.overtaken:
        yield "data/alphas/matrix.js", _script("matrix", _matrix(view.whole))


def _script(name: str, data: object) -> bytes:
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"const {name.upper()} = {text};\n".encode()


def _matrix(view: View) -> dict[str, object]:
    matrix, shown = view.matrix, set(view.line)

    looks: dict[_Look, int] = {}

    def results(name: str) -> Iterator[dict[str, object]]:
        """Runs of equal cells. How a cell looks is said once, in `looks`."""

        def key(version: Version) -> tuple[_Look, str]:
            code, is_helped = matrix.former_code(version, name), matrix.workaround_passed(version, name)
            look = _Look(matrix.state(version, name), view.labels[name][version], code, is_helped)
            return look, view.message(version, name)

        for run in grouped(view.everything, key):
            look, message = key(run[0])
            yield {"count": len(run), "look": looks.setdefault(look, len(looks)), "message": message}

    return {
        "newest": view.newest and view.newest.name,
        "target": view.newest_that_starts and view.newest_that_starts.name,
        "pastAlphas": [version.name for version in view.whole.matrix.dates if version not in matrix.dates],
        "sections": {
            before or "none": {after or "none": Section.of(before, after) for after in _VERDICTS}
            for before in _VERDICTS
        },
        "audiences": {audience.value: audience.who for audience in Audience},
        "releases": [
            {
                "name": version.name,
                "stable": version.stable,
                "tagged": not predates_tags(version),
                "shown": version in shown,
                "unavailable": matrix.unavailable(version),
                "startFailure": matrix.start_failure(version),
                "obstacle": _obstacle(view, version),
                "measured": version in matrix.releases and not matrix.unavailable(version),
            }
            for version in view.everything
        ],
        "probes": [
            {
                "id": probe.id,
                "area": probe.area,
                "kind": probe.kind,
                "audiences": audiences_of_probe(probe),
                "level": probe.level,
                "about": probe.about,
                "behaviour": probe.behaviour,
                "keywords": probe.keywords,
                "symptoms": probe.symptoms,
                "upstream": probe.upstream,
                "workaround": probe.workaround if view.workaround_works_on(probe.id) else "",
                "results": list(results(probe.id)),
            }
            for probe in matrix.probes.values()
        ],
        "looks": [_look(*look) for look in looks],
    }


def _look(state: str, label: CellLabel, former_code: str, workaround_passed: bool) -> dict[str, object]:
    return {
        "state": state,
        "verdict": state if state in _VERDICTS else None,
        "word": label.word,
        "label": str(label),
        "symbol": label.symbol,
        "css": label.css,
        "stale": label.stale,
        "formerCode": former_code,
        "workaroundPassed": workaround_passed,
    }


def _obstacle(view: View, version: Version) -> dict[str, str] | None:
    finding = release_obstacle(view.matrix, version)
    return {"need": "release", "answer": finding[0], "why": finding[1]} if finding else None


def _needs(view: View) -> dict[str, object]:
    """Each need's answers. Most needs share theirs with others, so they are numbered."""
    reasons: dict[_Reason, int] = {}
    timelines: dict[Hashable, int] = {}

    def number(name: str, variant: str = "") -> int:
        parts = view.support.of(name, variant) if variant or name.startswith(PROBE) else view.support_by_name[name]
        steps = ((part.start, reasons.setdefault(_Reason.of(part), len(reasons))) for part in parts)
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
        "unlisted": sorted(view.support_by_name.keys() - view.listed_needs.keys()),
        "declaredKinds": DECLARED_KINDS,
        "variants": variants,
        "timelines": list(timelines),
        "reasons": [reason._asdict() for reason in reasons],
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
        "waiting": _ALWAYS_PRINTED,
        "synonyms": [line.split(", ") for line in lines if line and not line.startswith("#")],
        "probes": {probe.id: _background(view, probe) for probe in view.matrix.probes.values()},
        "changes": [
            {"release": version.name, "level": change.level, "summary": change.brief, "page": page}
            for version, pages in reversed(view.releases.change_pages.items())
            for page, change in pages.items()
            if change.level is not Level.INFO and kind_of(change.name) not in ("probe", "release")
        ],
    }


def _background(view: View, probe: ProbeInfo) -> str:
    """What else is said of a probe: its notes, its workaround, and the strings in its source."""
    workaround = probe.workaround if view.workaround_works_on(probe.id) else ""
    return " ".join([probe.notes, workaround, *_STRING.findall(probe.source.partition("def test_")[2])])
