"""The rows that `probe` and `show` print."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Protocol

from msgspec.structs import replace

from matrix.analysis.bisection import Boundary, Trial, boundaries
from matrix.report.formats.answers import Row
from matrix.results.matrix import Matrix
from matrix.results.model import Observation, ProbeInfo, Status
from matrix.text import counted
from matrix.versions import Version

SYMBOLS = {"pass": "✓", "fail": "✗", "unsupported": "∅", "not measured": "?", "flaky": "~", "error": "!"}


class _Result(Protocol):
    """What a stored cell and a fresh result have in common."""

    @property
    def status(self) -> Status: ...
    @property
    def message(self) -> str: ...
    @property
    def observed(self) -> dict[str, Observation]: ...
    @property
    def evidence(self) -> list[str]: ...
    @property
    def tried(self) -> list[str]: ...


def report_url(report: str) -> str:
    return report if report.startswith("https://") else "https://github.com/" + report.replace("#", "/issues/")


def row_of(probe: ProbeInfo, version: str, result: _Result, seconds: float | None = None) -> Row:
    return Row(
        version=version,
        probe=probe.id,
        status=result.status,
        message=result.message,
        seconds=seconds,
        area=probe.area,
        kind=probe.kind,
        upstream=list(map(report_url, probe.upstream)),
        observed=result.observed,
        evidence=result.evidence,
        setup=probe.setup,
        tried=result.tried,
    )


def stored_rows(matrix: Matrix, versions: Iterable[Version], probe_ids: Sequence[str]) -> Iterator[Row]:
    for version, name in itertools.product(versions, probe_ids):
        if cell := matrix.cell(version, name):
            probe = matrix.probes[name]
            workaround = probe.workaround if matrix.workaround_passed(version, name) else None
            yield replace(
                row_of(probe, version.name, cell), workaround=workaround, stale=matrix.is_stale(version, name)
            )


def beside_published(row: Row, probe: ProbeInfo, published: Matrix) -> Row:
    """A fresh row, with the stored verdict if that differs, and the workaround if it was shown to work there."""
    if probe.id not in published.probes or published.probes[probe.id].setup != probe.setup:
        return row
    version = Version.parse(row.version)
    stored = published.verdict(version, probe.id)
    if row.status.is_verdict and stored is not row.status:
        row = replace(row, published=stored)
    same_code = published.probes[probe.id].code == probe.code
    if row.status is Status.FAIL and same_code and published.workaround_passed(version, probe.id):
        row = replace(row, workaround=probe.workaround)
    return row


def boundaries_by_probe(rows: Sequence[Row], listed: Sequence[Version]) -> dict[str, list[Boundary]]:
    """The changes of verdict among the releases that `rows` cover."""
    trials: dict[str, list[Trial]] = {row.probe: [] for row in rows}
    for row in rows:
        if row.status.is_verdict:
            trials[row.probe].append(
                Trial(Version.parse(row.version), row.status, row.message, row.evidence, status=row.status)
            )
    return {name: boundaries(own, listed) for name, own in trials.items()}


def folded(rows: Sequence[Row], known: Collection[Version]) -> Iterator[tuple[Row, str]]:
    """For each probe, each run of neighbouring releases with one result: its last row, and a name for the run.

    "A to B" speaks for every `known` release between the two. If none are known, nothing is folded.
    """
    names = {row.version for row in rows}
    line = [version.name for version in sorted(known) if version.stable or version.name in names]
    neighbours = set(itertools.pairwise(line))

    def continues(last: Row, row: Row) -> bool:
        alike = (last.status, last.message, last.stale) == (row.status, row.message, row.stale)
        return alike and (last.version, row.version) in neighbours

    runs_by_probe: dict[str, list[list[Row]]] = {}
    for row in rows:
        runs = runs_by_probe.setdefault(row.probe, [])
        if runs and continues(runs[-1][-1], row):
            runs[-1].append(row)
        else:
            runs.append([row])
    for run in itertools.chain.from_iterable(runs_by_probe.values()):
        yield run[-1], f"{run[0].version} to {run[-1].version}" if len(run) > 1 else run[0].version


def tally(statuses: Iterable[Status]) -> str:
    """Such as "40 pass, 2 fail"."""
    counts = Counter(statuses)
    return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])


def age(matrix: Matrix) -> str:
    """A sentence on whose the results are, how far they reach, and how old they are."""
    if not matrix.measured:
        return "There are no results yet."
    days = (datetime.now(UTC).date() - date.fromisoformat(matrix.measured)).days
    ago = f"{counted(days, 'day')} ago" if days > 0 else "today"
    platforms = ", ".join(sorted(matrix.platforms))
    return (
        f"The results are for {platforms}, reach {matrix.newest}, and were last measured on {matrix.measured} ({ago})."
    )
