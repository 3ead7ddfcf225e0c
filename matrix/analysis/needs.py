"""Which releases meet what a project relies on."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from matrix.analysis.judge import Judgement, Reason, judge, release_obstacle
from matrix.analysis.need_names import resolve_use
from matrix.errors import UsageError
from matrix.facts.names import PROBE
from matrix.results.matrix import Matrix, select_probes
from matrix.results.surface import Surfaces
from matrix.versions import Spec, Version
from matrix.versions.ranges import npm_range


@dataclass(frozen=True)
class Excluded:
    """Neighbouring releases that the same needs rule out."""

    versions: list[Version]
    reasons: list[Reason]


@dataclass(frozen=True)
class Needs:
    """What a project relies on, beside the results. Each need is an item, perhaps with `=VALUE`, or `probe:ID`."""

    matrix: Matrix
    surfaces: Surfaces
    names: list[str]
    _judged: dict[Version, list[Reason]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @staticmethod
    def resolve(matrix: Matrix, surfaces: Surfaces, uses: Sequence[str], probes: Sequence[str]) -> "Needs":
        # A retired probe has no results on new releases, so a glob that caught it could never pass again.
        live = [probe for probe in matrix.probes.values() if not probe.retired or probe.id in probes]
        names, mistakes = [], []
        for typed in uses:
            try:
                names += resolve_use(typed, surfaces)
            except UsageError as error:
                mistakes.append(str(error))
        try:
            names += [PROBE + name for name in select_probes(probes, live)] if probes else []
        except UsageError as error:
            mistakes.append(str(error))
        if mistakes:
            raise UsageError("\n".join(mistakes))
        return Needs(matrix, surfaces, list(dict.fromkeys(names)))

    def judge(self, need: str, version: Version) -> Reason:
        return judge(self.matrix, self.surfaces, need, version)

    def open_to_change(self, *versions: Version) -> list[str]:
        """All but those that name a value, and are met on each of these releases: other values do not matter."""
        return [
            need
            for need in self.names
            if "=" not in need or any(self.judge(need, version).answer is not Judgement.MET for version in versions)
        ]

    def unmeasured(self, *versions: Version) -> list[str]:
        return [
            need for need in self.names if any(self.judge(need, at).answer is Judgement.UNMEASURED for at in versions)
        ]

    def lost(self, old: Version, new: Version) -> list[Reason]:
        """The needs that `old` meets and `new` is known not to."""
        return [reason for reason in self._unmet(new) if self.judge(reason.need, old).answer is Judgement.MET]

    def never_met(self, old: Version, new: Version) -> list[str]:
        return [reason.need for reason in self._unmet(new) if self.judge(reason.need, old).answer is Judgement.UNMET]

    def obstacles(self, version: Version) -> list[Reason]:
        if finding := release_obstacle(self.matrix, version):
            return [Reason("release", *finding)]
        return self._not_met(version)

    def passing(self) -> list[Version]:
        return [version for version in self.matrix.stable if not self.obstacles(version)]

    def range(self, versions: Iterable[Version]) -> str:
        return npm_range(self.matrix.stable, set(versions))

    def excluded(self) -> list[Excluded]:
        """Runs of releases that the same needs rule out, with the reasons of the newest in each."""
        obstacles = {version: self.obstacles(version) for version in self.matrix.stable}
        grouped = itertools.groupby(obstacles, lambda version: [(why.need, why.answer) for why in obstacles[version]])
        runs = [list(versions) for key, versions in grouped if key]
        return [Excluded(versions, obstacles[versions[-1]]) for versions in runs]

    def conflict(self) -> dict[str, list[Version]]:
        """Needs that no release meets together, none of them superfluous, each with the releases that meet it."""
        line = self.matrix.stable
        against = {version: {reason.need for reason in self._not_met(version)} for version in line}
        kept = list(self.names)
        for need in self.names:
            others_rule_out_all = not any(map({need}.issuperset, against.values()))
            if len(kept) > 1 and others_rule_out_all:
                kept.remove(need)
                for needs in against.values():
                    needs.discard(need)
        return {need: [version for version in line if need not in against[version]] for need in kept}

    def _unmet(self, version: Version) -> list[Reason]:
        return [reason for reason in self._not_met(version) if reason.answer is Judgement.UNMET]

    def _not_met(self, version: Version) -> list[Reason]:
        if version not in self._judged:
            reasons = (self.judge(need, version) for need in self.names)
            self._judged[version] = [reason for reason in reasons if reason.answer is not Judgement.MET]
        return self._judged[version]


def has_gaps(
    matrix: Matrix, surfaces: Surfaces, typed: Sequence[str], uses: Sequence[str], probes: Sequence[str]
) -> bool:
    """Whether the results lack anything for the releases typed. Only the registry knows what a range means."""
    if not all(version in matrix.releases for version in _exact(typed)):
        return True
    try:
        needs = Needs.resolve(matrix, surfaces, uses, probes)
    except UsageError:  # measuring may yet bring the name to light
        return bool(uses)
    return any(reason.answer is Judgement.UNMEASURED for at in named_releases(typed) for reason in needs.obstacles(at))


def gated_releases(matrix: Matrix, typed: Sequence[str]) -> list[Version]:
    """The releases to gate. An exact version that the results have never heard of is no typo: it is unmeasured."""
    named = named_releases(typed)
    return named if all(_exact(typed)) else matrix.select_versions(typed, also=named)


def named_releases(typed: Sequence[str]) -> list[Version]:
    return sorted({version for version in _exact(typed) if version})


def _exact(typed: Sequence[str]) -> list[Version | None]:
    return [spec.exact for text in typed for spec in Spec.parse(text)]
