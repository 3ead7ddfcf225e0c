"""Which releases meet what a project relies on."""

import fnmatch
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

from matrix.analysis.history import worded
from matrix.errors import UsageError, did_you_mean
from matrix.results.items import ALL_KINDS, HIDDEN_ALIASES, RECORDED_KINDS, SCENARIOS, Facts, kind_of, split_scenario
from matrix.results.matrix import Matrix, select_probes
from matrix.results.model import Status
from matrix.results.surface import Surfaces
from matrix.versions import Spec, Version
from matrix.versions.ranges import npm_range

PROBE = "probe:"


class Answer(StrEnum):
    MET = "met"
    UNMET = "unmet"
    UNMEASURED = "unmeasured"


class Reason(msgspec.Struct, frozen=True):
    """Whether one release meets one need, and why."""

    need: str
    answer: Answer
    why: str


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
                names += _resolve_use(typed, surfaces)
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
        return Reason(need, *(self._judge_probe if need.startswith(PROBE) else self._judge_use)(need, version))

    def open_to_change(self, *versions: Version) -> list[str]:
        """All but those that name a value, and are met on each of these releases: other values do not matter."""
        return [
            need
            for need in self.names
            if "=" not in need or any(self.judge(need, version).answer is not Answer.MET for version in versions)
        ]

    def unmeasured(self, *versions: Version) -> list[str]:
        return [need for need in self.names if any(self.judge(need, at).answer is Answer.UNMEASURED for at in versions)]

    def obstacles(self, version: Version) -> list[Reason]:
        if why := self.matrix.unavailable(version):
            return [Reason("release", Answer.UNMEASURED, f"unavailable: {why}")]
        if why := self.matrix.start_failure(version):
            return [Reason("release", Answer.UNMET, f"it does not start: {why}")]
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

    def _not_met(self, version: Version) -> list[Reason]:
        if version not in self._judged:
            reasons = (self.judge(need, version) for need in self.names)
            self._judged[version] = [reason for reason in reasons if reason.answer is not Answer.MET]
        return self._judged[version]

    def _judge_probe(self, need: str, version: Version) -> tuple[Answer, str]:
        name = need.removeprefix(PROBE)
        if not (cell := self.matrix.cell(version, name)):
            return Answer.UNMEASURED, self.matrix.state(version, name)
        state = str(cell.status)
        if not cell.status.is_verdict:
            return Answer.UNMEASURED, state
        if self.matrix.is_stale(version, name):
            return Answer.UNMEASURED, f"its result ({state}) is stale"
        if cell.status is Status.PASS:
            return Answer.MET, state
        return Answer.UNMET, f"{worded(state, self.matrix.probes[name].kind)}: {cell.message}"

    def _judge_use(self, need: str, version: Version) -> tuple[Answer, str]:
        if kind_of(need) in RECORDED_KINDS:
            return self._judge_recorded(need, version)
        item, _, value = (need, "", "") if need in self.surfaces.items else need.partition("=")
        facts = self.surfaces.facts(item, version)
        if facts and facts.usable and not facts.values and (setting := as_setting(need)) in self.surfaces.items:
            return self._judge_use(setting, version)
        if facts and kind_of(item) == "setting":
            if not facts.usable:
                return Answer.UNMEASURED, "not tried"
            return (Answer.MET if facts.values == ("accepted",) else Answer.UNMET), ": ".join(
                filter(None, (*facts.values, facts.note))
            )
        if facts is None:
            return Answer.UNMEASURED, "never listed, so not known" if item in HIDDEN_ALIASES else "not measured"
        if not facts.usable:
            return Answer.UNMET, "not in this release" if facts.rejected else "listed as removed"
        if value and not facts.values and kind_of(item) == "field":
            return Answer.MET, "its schema does not limit its values"
        if value and not facts.values:
            return Answer.UNMEASURED, "its values are not listed"
        if value and value not in facts.values:
            return Answer.UNMET, f"{value} is not among its values"
        return Answer.MET, str(facts)

    def _judge_recorded(self, need: str, version: Version) -> tuple[Answer, str]:
        """Met if a scenario shows it, and none that showed it on an earlier release has stopped."""
        fact, value = _fact_and_value(need, self.surfaces)
        shown, lost, unknown = [], [], []
        for item in self.surfaces.recorded.get(fact) or [fact]:
            facts, scenario = self.surfaces.facts(item, version), split_scenario(item)[1]
            earlier = (span for span in self.surfaces.items[item] if Version.parse(span.first) < version)
            showed_it = any(_shows(span.facts, value) for span in earlier)
            if facts and _shows(facts, value):
                shown.append(scenario)
            elif not facts:
                unknown.append(scenario)
            elif showed_it:
                lost.append(scenario)
        if lost:
            return Answer.UNMET, f"no longer seen in: {', '.join(lost)}"
        if shown:
            return Answer.MET, f"seen in: {', '.join(shown)}"
        return (Answer.UNMEASURED, "not recorded") if unknown else (Answer.UNMET, "not seen in this release")


def as_setting(need: str) -> str:
    """The line of config.toml that a need such as `config:KEY=VALUE` stands for, or nothing."""
    key, _, value = need.removeprefix("config:").partition("=")
    return f'setting:{key} = "{value}"' if kind_of(need) == "config" and value else ""


def _shows(facts: Facts, value: str) -> bool:
    """An effect or a call counts only if it went well, unless another outcome is asked for."""
    went_badly = facts.values[:1] == ("no",) or facts.note or facts.values[:1] == ("no answer",)
    return facts.usable and (value in facts.values if value else not went_badly)


def _fact_and_value(need: str, surfaces: Surfaces) -> tuple[str, str]:
    """Either may hold an equals sign of its own."""
    cuts = [len(need), *(found.start() for found in re.finditer("=", need))]
    end = next((cut for cut in cuts if need[:cut] in surfaces.items or need[:cut] in surfaces.recorded), len(need))
    return need[:end], need[end + 1 :]


def _resolve_use(typed: str, surfaces: Surfaces) -> list[str]:
    kind, colon, rest = typed.partition(":")
    name = f"{kind.strip().lower()}:{rest.strip()}" if colon else typed
    name = re.sub(r"^(command|flag):codex ", r"\1:", " ".join(name.split()))
    if kind_of(name) == "setting" and name not in surfaces.items:
        name = re.sub(" ?= ?", " = ", name, count=1)
    if name in surfaces.items or name in HIDDEN_ALIASES:
        return [name]
    if kind_of(name) in RECORDED_KINDS:
        return _resolve_recorded(name, surfaces)
    is_glob = not set(name).isdisjoint("*?[")
    if is_glob and (matched := [item for item in surfaces.items if fnmatch.fnmatchcase(item, name)]):
        return sorted(matched)
    item, _, value = name.partition("=")
    if item in surfaces.items:
        values = {listed for span in surfaces.items[item] for listed in span.facts.values}
        if value in values:
            return [name]
        raise UsageError(f"No release lists {value!r} as a value of {item!r}.{did_you_mean(value, values)}")
    if not surfaces.items:
        raise UsageError(f"Cannot look up {typed!r}: these results record no surface. Run `codex-matrix sweep`.")
    if kind_of(name) in ALL_KINDS:
        hint = did_you_mean(name, (known for known in surfaces.items if kind_of(known) == kind_of(name)))
    else:
        hint = did_you_mean(name, (known for known in surfaces.listed() if kind_of(known) != "field"))
        hint += f" A name starts with one of {', '.join(f'{prefix}:' for prefix in ALL_KINDS)}"
    if kind_of(name) in ("command", "flag") and not is_glob:  # Codex also takes some that its help leaves out
        raise UsageError(f"{typed!r} was never listed in a release's help, so it is not known where it works.{hint}")
    raise UsageError(f"No measured release has {typed!r}.{hint}")


def _resolve_recorded(name: str, surfaces: Surfaces) -> list[str]:
    scenario = split_scenario(name.partition("=")[0])[1] or split_scenario(name)[1]
    if scenario and scenario not in SCENARIOS:
        raise UsageError(f"No scenario is called {scenario!r}.{did_you_mean(scenario, SCENARIOS)}")
    if name not in surfaces.items:
        name = re.sub(r"(=[^=]*)( @\S+)$", r"\2\1", name)  # the scenario is part of the item's name
    fact, _ = _fact_and_value(name, surfaces)
    if fact in surfaces.items or fact in surfaces.recorded:
        return [name]
    if matched := fnmatch.filter(surfaces.recorded, name):
        return sorted(matched)
    hint = did_you_mean(name, (known for known in surfaces.recorded if kind_of(known) == kind_of(name)))
    raise UsageError(f"No recording shows {name!r}.{hint}")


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
    return any(reason.answer is Answer.UNMEASURED for at in named_releases(typed) for reason in needs.obstacles(at))


def gated_releases(matrix: Matrix, typed: Sequence[str]) -> list[Version]:
    """The releases to gate. An exact version that the results have never heard of is no typo: it is unmeasured."""
    named = named_releases(typed)
    return named if all(_exact(typed)) else matrix.select_versions(typed, also=named)


def named_releases(typed: Sequence[str]) -> list[Version]:
    return sorted({version for version in _exact(typed) if version})


def _exact(typed: Sequence[str]) -> list[Version | None]:
    return [spec.exact for text in typed for spec in Spec.parse(text)]
