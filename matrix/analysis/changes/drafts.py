"""Which changes share an entry: those of one switch, of probes that broke together, or of one name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from matrix.analysis.changes import new_values
from matrix.analysis.changes.causes import gathered, without_echoes
from matrix.analysis.changes.conditions import is_forced_on
from matrix.analysis.changes.deltas import Delta, deltas
from matrix.analysis.changes.grading import Level, audiences_of_probe
from matrix.analysis.changes.joins import Group, joined, saw_the_same
from matrix.analysis.changes.remedies import Step
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.changes.switches import Cause, known_causes
from matrix.facts.audiences import Audience
from matrix.facts.names import name_of
from matrix.versions import Version


@dataclass
class Draft:
    """An entry that is still gathering its `groups`. Probes or a switch lead it, if there are any."""

    groups: list[Group]
    probes: list[Delta] = field(default_factory=list)
    cause: Cause | None = None
    is_only_declared: bool = False

    @property
    def deltas(self) -> list[Delta]:
        leads = [self.cause.trigger] if self.cause else self.probes
        return [*leads, *(delta for group in self.groups for delta in group)]


def drafts_of(step: Step, probes: Sequence[Delta]) -> list[Draft]:
    found = deltas(step.surfaces, step.old, step.new)
    told = set(without_echoes(found))
    known = known_causes(found, step.surfaces, step.old, step.new)
    causes = [cause for cause in known if cause.trigger.kind != "feature" or told.intersection(cause.effects)]
    drafts = [Draft(gathered([one for one in cause.effects if one in told]), cause=cause) for cause in causes]
    told -= {delta for cause in causes for delta in (cause.trigger, *cause.effects)}
    of_probes = _of_probes(step, probes)
    alike = gathered([delta for delta in found if delta in told])
    by_name = joined([part for group in alike for part in step.by_release(group)])
    declared: dict[Version | None, list[Group]] = defaultdict(list)
    for groups in (part for entry in by_name for part in step.apart(entry)):
        hosts = (draft for draft in of_probes for probe in draft.probes if _saw(step, probe, groups[0]))
        if host := next(hosts, None):
            host.groups += groups
        elif new_values.are_only_declared([delta for group in groups for delta in group], found):
            declared[step.release_of(groups[0][0])] += groups
        else:
            drafts.append(Draft(groups))
    return [*of_probes, *drafts, *(Draft(groups, is_only_declared=True) for groups in declared.values())]


def _of_probes(step: Step, probes: Sequence[Delta]) -> list[Draft]:
    drafts: list[Draft] = []
    for probe in sorted(probes, key=lambda probe: rule_for(probe).level.rank):
        if host := next((draft for draft in drafts if _broke_together(step, draft.probes[0], probe)), None):
            host.probes.append(probe)
        else:
            drafts.append(Draft([], [probe]))
    return drafts


def _broke_together(step: Step, one: Delta, other: Delta) -> bool:
    """Whether both broke in one release, and cite the same report or error. A workaround keeps its probe apart."""
    ours, theirs = (step.matrix.probes[name_of(probe.fact)] for probe in (one, other))
    error, other_error = ((probe.after.note or "").partition(": ")[2] for probe in (one, other))
    share_a_cause = bool({*ours.upstream} & {*theirs.upstream} or (error and error == other_error))
    are_kin = share_a_cause and not (ours.workaround or theirs.workaround)
    have_broken = Level.INFO not in (rule_for(one).level, rule_for(other).level)
    return are_kin and have_broken and step.release_of(one) == step.release_of(other)


def _saw(step: Step, probe: Delta, group: Group) -> bool:
    """A break goes only with a break, a fix only with a fix, and either only with what came in the same release."""
    ours, theirs = rule_for(probe), rule_for(group[0])
    goes_with = ours.is_a_fix == theirs.is_a_fix and (ours.level is Level.INFO) == (theirs.level is Level.INFO)
    info = step.matrix.probes[name_of(probe.fact)]
    words = f"{info.behaviour} {probe.after.note or ''} {probe.before.note or ''}"
    same = (delta for delta in group if delta.fact in info.about or saw_the_same(words, [delta]))
    return goes_with and any(step.release_of(delta) == step.release_of(probe) for delta in same)


def audiences_of_probes(draft: Draft, step: Step) -> list[Audience]:
    return [one for probe in draft.probes for one in audiences_of_probe(step.matrix.probes[name_of(probe.fact)])]


def is_an_untraced_default(draft: Draft) -> bool:
    lead = draft.deltas[0]
    return not draft.cause and lead.kind == "feature" and (rule_for(lead).id == "default-changed" or is_forced_on(lead))
