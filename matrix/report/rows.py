"""The results that `probe` and `show` print, and their JSON."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from matrix.analysis.bisection import Bisection
from matrix.analysis.diff import Diff
from matrix.results.matrix import Matrix
from matrix.results.model import SCHEMA, Kind, Observation, ProbeInfo, Status
from matrix.versions import Version

SYMBOLS = {"pass": "✓", "fail": "✗", "unsupported": "∅", "flaky": "~", "error": "!"}


class Row(msgspec.Struct, frozen=True):
    """`published` is the stored verdict, where a fresh run disagrees with it."""

    version: str
    probe: str
    status: Status
    message: str
    seconds: float | None
    area: str
    kind: Kind
    upstream: list[str]
    observed: dict[str, Observation]
    evidence: list[str]
    workaround: str | None = None
    stale: bool = False
    published: Status | None = None


def report_url(report: str) -> str:
    return report if report.startswith("https://") else "https://github.com/" + report.replace("#", "/issues/")


def describe(probe: ProbeInfo) -> dict[str, Any]:
    return {
        "probe": probe.id,
        "area": probe.area,
        "kind": probe.kind,
        "upstream": [report_url(one) for one in probe.upstream],
    }


def stored_rows(matrix: Matrix, versions: Iterable[Version], probe_ids: Sequence[str]) -> Iterator[Row]:
    for version, name in itertools.product(versions, probe_ids):
        if cell := matrix.cell(version, name):
            yield Row(
                version=version.name,
                status=cell.status,
                message=cell.message,
                seconds=None,
                observed=cell.observed,
                evidence=cell.evidence,
                workaround=matrix.probes[name].workaround if matrix.workaround_passed(version, name) else None,
                stale=matrix.is_stale(version, name),
                **describe(matrix.probes[name]),
            )


def folded(rows: Sequence[Row], known: Collection[Version]) -> Iterator[tuple[Row, str]]:
    """For each probe, each run of neighbouring releases with one result: its last row, and a name for the run.

    "A to B" speaks for every `known` release between the two. If none are known, nothing is folded.
    """
    names = {row.version for row in rows}
    line = [version.name for version in sorted(known) if version.stable or version.name in names]
    position = {name: index for index, name in enumerate(line)}
    by_probe: dict[str, list[Row]] = {}
    for row in rows:
        by_probe.setdefault(row.probe, []).append(row)
    for own in by_probe.values():
        # Along a run of neighbours, `position` and `index` advance together.
        offsets = [
            position[row.version] - index if row.version in position else row.version for index, row in enumerate(own)
        ]
        keyed = [((row.status, row.message, row.stale, offset), row) for offset, row in zip(offsets, own, strict=True)]
        for _, group in itertools.groupby(keyed, lambda pair: pair[0]):
            run = [row for _, row in group]
            yield run[-1], f"{run[0].version} to {run[-1].version}" if run[1:] else run[0].version


def rows_json(rows: Sequence[Row], unavailable: Mapping[str, str], **more: object) -> dict[str, object]:
    missing = [{"version": version, "reason": reason} for version, reason in unavailable.items()]
    return {"schema": SCHEMA, "results": rows, "unavailable": missing, **more}


def diff_json(changes: Diff) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "from": changes.old.name,
        "to": changes.new.name,
        **changes.sections,
        "unknown": changes.unknown,
    }


def bisection_json(found: Bisection) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "subject": found.subject,
        "ranges": [
            {
                "first": one.ends[0].name,
                "last": one.ends[1].name,
                "outcome": one.outcome,
                "summary": one.ran[-1].summary,
                "run": [trial.version.name for trial in one.ran],
                "inferred": [version.name for version in one.inferred],
            }
            for one in found.ranges()
        ],
        "boundaries": [
            {
                "before": one.before.version.name,
                "after": one.after.version.name,
                "exact": one.exact,
                "turn": one.turn,
            }
            for one in found.boundaries()
        ],
        "results": [
            {
                "version": trial.version.name,
                "outcome": trial.outcome,
                "message": trial.summary,
                "seconds": trial.seconds,
                "runs": trial.runs,
            }
            | (
                {"probe": found.subject, "status": trial.status, "evidence": trial.evidence}
                if trial.output is None
                else {"exit_code": trial.exit_code, "output": trial.output}
            )
            for trial in found.trials
        ],
        "unjudged": [{"version": version.name, "reason": reason} for version, reason in found.unjudged().items()],
        "downloads": found.downloads,
        "environment": found.environment,
    }
