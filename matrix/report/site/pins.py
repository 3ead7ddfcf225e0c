"""What a probe's page tells someone who wants to pin a release."""

import itertools
from dataclasses import dataclass

from matrix.analysis.history import History
from matrix.report.site.view import View
from matrix.results.model import ProbeInfo, Status
from matrix.versions import Version
from matrix.versions.ranges import npm_range, runs


@dataclass(frozen=True)
class Advice:
    """`avoid` is an npm range of the failing releases and of the `unjudged` ones beside them.

    `gaps` are the skipped numbers at its edges. `pin` is the nearest passing release, which fails the `related` probes.
    """

    avoid: str
    unjudged: list[Version]
    gaps: list[tuple[Version, Version]]
    pin: Version | None
    related: list[ProbeInfo]


def advice(view: View, probe: ProbeInfo) -> Advice | None:
    """None if no release fails."""
    history, matrix = view.histories[probe.id], view.matrix
    failing = history.versions(Status.FAIL)
    if not failing:
        return None
    cleared = {*history.versions(Status.PASS), *history.versions(Status.UNSUPPORTED)}
    doubtful = [run for run in runs(history.line, set(history.line) - cleared) if not set(run).isdisjoint(failing)]
    avoid = {version for run in doubtful for version in run}
    gaps = [
        (older, newer)
        for older, newer in itertools.pairwise(history.line)
        if (older in avoid) != (newer in avoid) and not newer.follows(older)
    ]
    pin = _nearest_passing(history)
    related = [
        other
        for other in matrix.probes.values()
        if pin
        and other.kind != "proposal"
        and _are_related(probe, other)
        and matrix.verdict(pin, other.id) is Status.FAIL
    ]
    related.sort(key=lambda other: -_shared_words(probe, other))
    return Advice(npm_range(history.line, avoid), sorted(avoid.difference(failing)), gaps, pin, related)


def _nearest_passing(history: History) -> Version | None:
    """The release to move to from the latest failing range: its fix, or else the last one before it."""
    failing, passing = history.versions(Status.FAIL), history.versions(Status.PASS)
    return next((version for version in passing if version > failing[-1]), passing[-1]) if passing else None


def _are_related(probe: ProbeInfo, other: ProbeInfo) -> bool:
    return probe.area == other.area or not set(probe.upstream).isdisjoint(other.upstream)


def _shared_words(probe: ProbeInfo, other: ProbeInfo) -> int:
    return len(set(probe.id.split("-")).intersection(other.id.split("-")))
