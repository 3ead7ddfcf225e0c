"""From the places that use Codex to what an upgrade does to them. Each need goes to the one judge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from msgspec import structs

from matrix.analysis.changes import wording
from matrix.analysis.changes.deltas import Delta, deltas, turns_refused
from matrix.analysis.changes.entries import GradedChange
from matrix.analysis.changes.entry_text import probe_summary
from matrix.analysis.changes.graded import graded_changes
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.joins import saw_the_same
from matrix.analysis.changes.phrases import Lists, codex_says
from matrix.analysis.changes.remedies import Step
from matrix.analysis.changes.renames import renames
from matrix.analysis.diff import diff
from matrix.analysis.impact.uses import FEATURE_FLAGS, Place, Use
from matrix.analysis.judge import PROFILES, Judgement, as_setting, judge, name_and_value
from matrix.facts.names import PROBE, kind_of, name_of
from matrix.facts.outcomes import REFUSED_AS_A_FLAG
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

# What a reader loses of these mostly has one cause.
_TOLD_TOGETHER = ("rollout", "event", "notification", "screen", "shows")
_UNKNOWN_OVERRIDE = "exit:a turn with an unknown -c key @failures"


class Certainty(StrEnum):
    CERTAIN = "certain"
    POSSIBLE = "possible"


@dataclass(frozen=True)
class Finding:
    """One thing that the upgrade does. `release` is the first that does it, and `needs` are what it takes away."""

    certainty: Certainty
    level: Level
    summary: str
    release: str | None
    remedy: str | None
    places: list[Place]
    needs: list[str]


@dataclass
class Upgrade:
    """The way from `old` to `new`, and what it does to a use."""

    matrix: Matrix
    surfaces: Surfaces
    old: Version
    new: Version

    @cached_property
    def deltas(self) -> list[Delta]:
        return deltas(self.surfaces, self.old, self.new)

    @cached_property
    def changes(self) -> list[GradedChange]:
        return graded_changes(self.matrix, self.surfaces, diff(self.matrix, self.surfaces, self.old, self.new))

    @cached_property
    def line(self) -> list[Version]:
        """From `old` to `new`, in the order of the way, without the releases that cannot be run."""
        low, high = sorted((self.old, self.new))
        between = [at for at in self.matrix.stable if low < at < high and not self.matrix.unavailable(at)]
        return [self.old, *(between if self.old < self.new else reversed(between)), self.new]

    def findings(self, uses: Sequence[Use]) -> list[Finding]:
        """The certain ones first, and then the gravest. A subcommand that is gone stands for its flags too."""
        lost = [use for use in uses if self.breaks(use, self.new)]
        commands = {f"{name_of(use.need)} " for use in lost if kind_of(use.need) in ("command", "method")}
        by_need: dict[tuple[str, bool, bool], list[Use]] = defaultdict(list)
        for use in lost:
            if kind_of(use.need) not in ("flag", "command", "field") or not name_of(use.need).startswith(
                tuple(commands)
            ):
                is_read = kind_of(use.need) in _TOLD_TOGETHER
                is_fatal = self._is_fatal(use.need, use.by_flag, self.new)
                by_need[kind_of(use.need) if is_read else use.need, is_fatal, self._is_certain(use)].append(use)
        found = joined(self._finding(own, is_certain) for (*_, is_certain), own in by_need.items())
        switched = (self._of_a_switch(use, probe) for use in uses for probe in self._newly_failing(use, self.new))
        return in_order([*found, *joined(self._of_unlisted_keys(uses)), *joined(switched)])

    def breaks(self, use: Use, version: Version) -> bool:
        """Where its command is not known, it is enough that one of the likely ones loses it."""
        return any(self._is_lost(need, version, by_flag=use.by_flag) for need in (use.need, *use.others)) and (
            kind_of(use.need) == "flag" or all(self._is_unmet(need, version) for need in use.others)
        )

    def is_unknown(self, use: Use, version: Version) -> bool:
        needs = (use.need, *(PROBE + probe.id for probe in self._probes_of(use)))
        once_met = (need for need in needs if self._answer(need, self.old) is Judgement.MET)
        return any(self._answer(need, version) is Judgement.UNMEASURED for need in once_met)

    def last_without_a_certain_finding(self, uses: Sequence[Use]) -> Version:
        """Of the releases on the way, the furthest that is known to meet each sure need which the first met."""
        sure = list({(use.need, use.others, use.by_flag, use.turned): use for use in uses if use.is_sure}.values())
        clear = (
            version
            for version in reversed(self.line)
            if not any(
                self.is_unknown(use, version)
                or self._newly_failing(use, version)
                or (self.breaks(use, version) and self._is_certain(use, version))
                for use in sure
            )
        )
        return next(clear, self.old)

    def of_an_enum(self, delta: Delta, place: Place) -> Finding:
        release = Step(self.matrix, self.surfaces, self.old, self.new).release_of(delta)
        summary = (
            f"{wording.sentence([delta], Lists())} This closed list of values would refuse a message that has one."
        )
        remedy = f"Add {Lists()(delta.come)}, or take any string."
        return Finding(
            Certainty.POSSIBLE, Level.RISKY, summary, release.name if release else None, remedy, [place], [delta.fact]
        )

    def _probes_of(self, use: Use) -> list[ProbeInfo]:
        """Those that try a feature in the very state that this use gives it."""
        return [probe for probe in self.matrix.probes.values() if use.turned in probe.about] if use.turned else []

    def _newly_failing(self, use: Use, version: Version) -> list[ProbeInfo]:
        def fails(probe: ProbeInfo, at: Version) -> bool:
            return self.matrix.verdict(at, probe.id) is Status.FAIL

        return [probe for probe in self._probes_of(use) if fails(probe, version) and not fails(probe, self.old)]

    def _of_a_switch(self, use: Use, probe: ProbeInfo) -> Finding:
        """A feature can stay listed, and yet stop Codex from working for whoever sets it."""
        last_fine = next(at for at in reversed(self.line) if probe not in self._newly_failing(use, at))
        release = self.line[self.line.index(last_fine) + 1]
        before = self.matrix.verdict(self.old, probe.id) or Status.UNSUPPORTED
        summary = probe_summary(probe, before, Status.FAIL, self.matrix.releases[self.new].cells[probe.id].message)
        remedy = f"Do without it, or stay on {last_fine}."
        if probe.workaround and self.matrix.workaround_passed(self.new, probe.id):
            remedy = f"{probe.workaround.rstrip('.')} (tested on {self.new})."
        certainty = Certainty.CERTAIN if use.is_sure else Certainty.POSSIBLE
        return Finding(certainty, Level(probe.level), summary, release.name, remedy, [use.place], [PROBE + probe.id])

    def _is_certain(self, use: Use, version: Version | None = None) -> bool:
        return use.is_sure and all(self._is_unmet(need, version or self.new) for need in (use.need, *use.others))

    def _is_unmet(self, need: str, version: Version) -> bool:
        return self._answer(need, version) is Judgement.UNMET

    def _answer(self, need: str, version: Version) -> Judgement:
        item, _ = name_and_value(self.surfaces, need)
        is_known = need.startswith(PROBE) or item in self.surfaces.items or item in self.surfaces.recorded
        return judge(self.matrix, self.surfaces, need, version).answer if is_known else Judgement.UNMEASURED

    def _is_lost(self, need: str, version: Version, *, by_flag: str) -> bool:
        """A line that Codex passed over was not met either, and yet it did no harm until it was refused."""
        if not self._is_unmet(need, version):
            return False
        if kind_of(need) == "setting":
            return self._outcome(need, version) == "refused" and self._outcome(need, self.old) in (
                "accepted",
                "ignored",
            )
        before, after = (self.surfaces.facts(need, at) for at in (self.old, version))
        if kind_of(need) == "field" and before and after and turns_refused(before, after):
            return True
        if kind_of(need) == "method" and before and after and before.usable and not after.usable:
            return True  # where our calls were refused already, this project's may still have worked
        turns_fatal = self._is_fatal(need, by_flag, version) and not self._is_fatal(need, by_flag, self.old)
        return self._answer(need, self.old) is Judgement.MET or turns_fatal

    def _outcome(self, item: str, version: Version) -> str:
        facts = self.surfaces.facts(item, version)
        return facts.values[0] if facts and facts.values else ""

    def _is_fatal(self, need: str, flag: str, version: Version) -> bool:
        """Whether Codex stops when this flag gives it the setting, where config.toml could name it unharmed."""
        facts = self.surfaces.facts(need.partition("=")[0], version)
        if not (flag and facts and facts.rejected):
            return False
        return (flag in FEATURE_FLAGS and facts.note == REFUSED_AS_A_FLAG) or self._refuses_unknown_keys(version)

    def _refuses_unknown_keys(self, version: Version) -> bool:
        return self._outcome(_UNKNOWN_OVERRIDE, version) not in ("", "exit 0")

    def _of_unlisted_keys(self, uses: Iterable[Use]) -> Iterator[Finding]:
        """Only possible, since Codex also takes keys that it does not list."""
        if self._refuses_unknown_keys(self.new) and not self._refuses_unknown_keys(self.old):
            release = next(filter(self._refuses_unknown_keys, self.line))
            for use in uses:
                if kind_of(use.need) == "config" and use.need.partition("=")[0] not in self.surfaces.items:
                    summary = f"No measured release lists `{name_of(use.need)}`, and an unknown `-c` key stops Codex."
                    remedy = "Correct the key, or take it out."
                    yield Finding(Certainty.POSSIBLE, Level.BREAKING, summary, release.name, remedy, [use.place], [])

    def _finding(self, uses: Sequence[Use], is_certain: bool) -> Finding:
        use = uses[0]
        need = next(need for need in (use.need, *use.others) if self._is_lost(need, self.new, by_flag=use.by_flag))
        fatal = use.by_flag if self._is_fatal(need, use.by_flag, self.new) else ""
        summary, level = self._what_happens(need, fatal_flag=fatal)
        needs = sorted({one.need for one in uses}) if kind_of(need) in _TOLD_TOGETHER else [need]
        gone = [delta for delta in self.deltas if delta.fact in needs and delta.what == "removed"]
        if kind_of(need) == "shows":
            summary = " ".join(wording.of_slash_screens(gone, Lists()))
        elif needs[1:]:
            owners = dict.fromkeys(delta.owner for delta in gone)
            groups = ([delta for delta in gone if delta.owner == owner] for owner in owners)
            summary = " ".join(wording.sentence(group, Lists()) for group in groups)
        still_fine = [at for at in self.line if not self._is_lost(need, at, by_flag=use.by_flag)]
        release = self.line[self.line.index(still_fine[-1]) + 1]
        return Finding(
            Certainty.CERTAIN if is_certain else Certainty.POSSIBLE,
            level,
            summary,
            release.name,
            self._remedy(need, still_fine[-1], release),
            sorted({one.place for one in uses}),
            needs,
        )

    def _what_happens(self, need: str, *, fatal_flag: str) -> tuple[str, Level]:
        item, value = name_and_value(self.surfaces, need)
        setting = need if kind_of(need) == "setting" else as_setting(need)
        refused = self.surfaces.facts(setting, self.new) if setting else None
        if refused and refused.values == ("refused",):
            line = f'{name_of(item)} = "{value}"' if value else name_of(setting).partition(" = {")[0]
            return f"`{line}` is refused, so Codex does not start.{codex_says(refused.note)}", Level.BREAKING
        if fatal_flag in FEATURE_FLAGS:
            return f"`{name_of(item)}` is no longer a feature, and `{fatal_flag}` with it stops Codex.", Level.BREAKING
        if fatal_flag:
            return f"`{name_of(item)}` is no longer known, and an unknown `-c` key stops Codex.", Level.BREAKING
        own = [delta for delta in self.deltas if delta.fact == item and delta.what in ("removed", "values")]
        if value:
            own = [replace(delta, before=Facts(values=(*delta.after.values, value))) for delta in own]
        why = judge(self.matrix, self.surfaces, need, self.new).why
        if kind_of(item) == "config" and why.startswith("refused"):
            return (
                f"`{name_of(item)}` is refused, so Codex does not start.{codex_says(why.partition(': ')[2])}",
                Level.BREAKING,
            )
        if item == PROFILES:
            return "A profile that is a table of config.toml can no longer be chosen.", Level.BREAKING
        if kind_of(item) == "config" and not value:
            return f"`{name_of(item)}` is no longer read.", Level.RISKY
        if kind_of(item) == "feature":  # its note is about the flags, which were answered above
            own = [replace(delta, after=structs.replace(delta.after, note=None)) for delta in own]
        summary = wording.sentence(own[:1], Lists()) if own else f"`{need}` is no longer met: {why}."
        return summary, Level.RISKY if kind_of(item) in ("feature", "screen", "shows", "model") else Level.BREAKING

    def _remedy(self, need: str, last_fine: Version, release: Version) -> str:
        item, _ = name_and_value(self.surfaces, need)
        own = [delta for delta in self.deltas if delta.fact in (item, as_setting(need))]
        for change in self.changes:
            is_tested = change.remedy and "(tested on" in change.remedy and change.release in (release.name, None)
            if is_tested and self._is_about(change, need, own):
                return str(change.remedy)
        for gone in (delta for delta in self.deltas if delta.fact == item and delta.what == "removed"):
            come = [one for one in self.deltas if (one.kind, one.owner, one.what) == (gone.kind, gone.owner, "added")]
            if renamed := renames([gone, *come]).get(gone.leaf):
                return f"Use `{renamed}`."
        return f"Do without it, or stay on {last_fine}."

    def _is_about(self, change: GradedChange, need: str, own: list[Delta]) -> bool:
        """A probe's workaround is for what the probe names, and not for all that its entry has gathered."""
        if kind_of(change.name) != "probe":
            return any(delta.fact in change.items for delta in own)
        message = change.facts[0].new and change.facts[0].new.note
        probe = self.matrix.probes[name_of(change.name)]
        return need in probe.about or saw_the_same(f"{probe.behaviour} {message or ''}", own)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: (one.certainty is not Certainty.CERTAIN, one.level.rank, one.places))


def joined(findings: Iterable[Finding]) -> Iterator[Finding]:
    """One for each thing that happens. A place that is certain is not also listed as possible."""
    alike: dict[tuple[str, Certainty], list[Finding]] = defaultdict(list)
    for finding in findings:
        alike[finding.summary, finding.certainty].append(finding)
    for (summary, certainty), own in alike.items():
        certain = alike.get((summary, Certainty.CERTAIN), []) if certainty is Certainty.POSSIBLE else []
        places = {place for one in own for place in one.places} - {place for one in certain for place in one.places}
        if places:
            yield replace(own[0], places=sorted(places), needs=[need for one in own for need in one.needs])
