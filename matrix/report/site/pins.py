"""What a probe's page tells someone who has its bug."""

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

    `gaps` are the skipped numbers at its edges. If the newest release passes, the bug was `fixed_in` one. Otherwise
    `pin` is the nearest release that passes, and its `cost` is the probes that it fails and the newest passes.
    """

    avoid: str
    unjudged: list[Version]
    gaps: list[tuple[Version, Version]]
    fixed_in: Version | None
    pin: Version | None
    cost: list[ProbeInfo]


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
    nearest = _nearest_passing(history)
    fixed_in, pin = (nearest, None) if _passes_now(view, probe) else (None, nearest)
    cost = [matrix.probes[name] for name in view.fixed_since(pin)] if pin else []
    cost.sort(key=lambda other: (other.area != probe.area, -_shared_words(probe, other)))
    return Advice(npm_range(history.line, avoid), sorted(avoid.difference(failing)), gaps, fixed_in, pin, cost)


def working_client(view: View, probe: ProbeInfo) -> ProbeInfo | None:
    """Another version of the same client, which passes on the newest release where this one does not."""
    others = (other for other in view.matrix.probes.values() if _package(other) == _package(probe))
    is_broken = probe.has_client and view.newest and view.matrix.verdict(view.newest, probe.id) is Status.FAIL
    return next((other for other in others if _passes_now(view, other)), None) if is_broken else None


def _passes_now(view: View, probe: ProbeInfo) -> bool:
    return bool(view.newest) and view.newest in view.histories[probe.id].versions(Status.PASS)


def _package(probe: ProbeInfo) -> list[str]:
    return [*(name.rpartition("@")[0] for name in probe.npm), *(name.partition("==")[0] for name in probe.pypi)][:1]


def _nearest_passing(history: History) -> Version | None:
    """The release to move to from the latest failing range: its fix, or else the last one before it."""
    failing, passing = history.versions(Status.FAIL), history.versions(Status.PASS)
    return next((version for version in passing if version > failing[-1]), passing[-1]) if passing else None


def _shared_words(probe: ProbeInfo, other: ProbeInfo) -> int:
    return len(set(probe.id.split("-")).intersection(other.id.split("-")))
