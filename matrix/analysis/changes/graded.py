"""What one release changes from another, graded, with one entry for each cause."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from matrix.analysis.changes import new_values, ranking, wording
from matrix.analysis.changes.causes import METHOD, gathered, last_word, without_echoes
from matrix.analysis.changes.conditions import is_forced_on
from matrix.analysis.changes.consequences import consequence_of
from matrix.analysis.changes.deltas import Delta, Given, deltas
from matrix.analysis.changes.entries import ChangedFact, GradedChange
from matrix.analysis.changes.grading import ALL_USERS, Level, audiences_of, audiences_of_probe
from matrix.analysis.changes.joins import Group, joined, saw_the_same, shows_all_of
from matrix.analysis.changes.phrases import Lists, capitalised, codex_says, listed, uncapitalised, without_our_values
from matrix.analysis.changes.remedies import Step
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.changes.switches import Cause, is_still_in_effect, known_causes
from matrix.analysis.diff import Diff
from matrix.analysis.judge import Judgement, Reason
from matrix.facts.audiences import Audience, Share
from matrix.facts.kinds import KINDS
from matrix.facts.names import PROBE, in_scenario, kind_of, name_of, split_scenario
from matrix.facts.scenarios import CIRCUMSTANCES, CUSTOM_MODEL, DEFAULTS
from matrix.results.front_ends import STARTS, does_not_start
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

_MAY_NEED_A_SETTING = ("request", "header", "rollout", "event", "hook")
# What these rules grade may still happen in other turns, so it is not told as the result of a switch.
_MAY_ONLY_BE_UNSEEN = ("read-value-removed", "not-met-in-a-walk")
_STILL_IN_EFFECT = " What it was seen to bring is still there, so whoever had turned it off now has it on."
_UNTRACED = (
    " No recorded change was traced to that, so it is not known whom it affects."
    " Suspect it if you meet a change that no other entry explains."
)
_WHOLE, _FOLDED = Lists(), Lists(most=5)
_EFFECTS_IN_BRIEF, _MOST_BREAKS_IN_BRIEF = 2, 4


@dataclass
class _Draft:
    """An entry that is still gathering its `groups`. Probes or a switch lead it, if there are any."""

    groups: list[Group]
    probes: list[Delta] = field(default_factory=list)
    cause: Cause | None = None
    is_only_declared: bool = False

    @property
    def deltas(self) -> list[Delta]:
        leads = [self.cause.trigger] if self.cause else self.probes
        return [*leads, *(delta for group in self.groups for delta in group)]


def graded_changes(matrix: Matrix, surfaces: Surfaces, compared: Diff) -> list[GradedChange]:
    """What does not start, and then the rest by weight. The first few grave ones are the headlines."""
    if compared.start_failures:
        return with_headlines([_of_dead_release(version, why) for version, why in compared.start_failures.items()])
    step = Step(matrix, surfaces, compared.old, compared.new)
    changes = [_finished(draft, step) for draft in _drafts(step, list(_probe_deltas(matrix, compared)))]
    changes.sort(key=lambda change: (not _has_stopped(change), -change.weight, -len(change.audiences), change.name))
    return with_headlines(changes)


def with_headlines(changes: Sequence[GradedChange]) -> list[GradedChange]:
    """For changes that are in order, as they still are after any filter."""
    return [
        dataclasses.replace(
            change, is_headline=index < ranking.MOST_HEADLINES and change.weight >= ranking.LEAST_FOR_A_HEADLINE
        )
        for index, change in enumerate(changes)
    ]


def _drafts(step: Step, probes: Sequence[Delta]) -> list[_Draft]:
    found = deltas(step.surfaces, step.old, step.new)
    told = set(without_echoes(found))
    known = known_causes(found, step.surfaces, step.old, step.new)
    causes = [cause for cause in known if cause.trigger.kind != "feature" or told.intersection(cause.effects)]
    drafts = [_Draft(gathered([one for one in cause.effects if one in told]), cause=cause) for cause in causes]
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
            drafts.append(_Draft(groups))
    return [*of_probes, *drafts, *(_Draft(groups, is_only_declared=True) for groups in declared.values())]


def _of_probes(step: Step, probes: Sequence[Delta]) -> list[_Draft]:
    drafts: list[_Draft] = []
    for probe in sorted(probes, key=lambda probe: rule_for(probe).level.rank):
        if host := next((draft for draft in drafts if _broke_together(step, draft.probes[0], probe)), None):
            host.probes.append(probe)
        else:
            drafts.append(_Draft([], [probe]))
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


def _finished(draft: _Draft, step: Step) -> GradedChange:
    own = draft.deltas
    items = [delta.fact for delta in own] + [item for delta in own for item in _methods_that_use(delta, step)]
    parts = [] if draft.cause else [group[0] for group in draft.groups if rule_for(group[0]).level is Level.BREAKING]
    release = step.first_release_of([own[0], *parts])
    facts = own[len(draft.probes) :]
    grave = [delta for delta in facts if rule_for(delta).level is not Level.INFO] or facts
    concerning = sorted(facts if draft.cause else grave, key=lambda delta: -ranking.weight([delta]))
    audiences = [*_audiences_of_probes(draft, step), *(one for delta in concerning for one in audiences_of(delta))]
    if _is_an_untraced_default(draft):
        audiences += [audience for audience in Audience if audience is not Audience.PACKAGERS]
    if rule_for(own[0]).share is Share.EVERYONE and own[0].kind != "start":
        audiences.sort(key=list(Audience).index)
    change = _entry(own, audiences, "", items)
    return dataclasses.replace(
        change,
        summary=_text(draft, step, _WHOLE),
        brief=_text(draft, step, _FOLDED),
        release=release.name if release else None,
        remedy=None if change.level is Level.INFO else _remedy(draft, step, release),
    )


def _remedy(draft: _Draft, step: Step, release: Version | None) -> str | None:
    if draft.is_only_declared:
        return new_values.REMEDY
    return step.remedy(draft.deltas[0], draft.groups, draft.cause, release)


def _audiences_of_probes(draft: _Draft, step: Step) -> list[Audience]:
    return [one for probe in draft.probes for one in audiences_of_probe(step.matrix.probes[name_of(probe.fact)])]


def _is_an_untraced_default(draft: _Draft) -> bool:
    lead = draft.deltas[0]
    return not draft.cause and lead.kind == "feature" and (rule_for(lead).id == "default-changed" or is_forced_on(lead))


def _text(draft: _Draft, step: Step, lists: Lists) -> str:
    groups = sorted(draft.groups, key=lambda group: -ranking.weight(group))
    if draft.probes:
        facts = (wording.sentence(group, lists).replace(wording.TOOL_MAY_RETURN, "") for group in groups)
        text = " ".join([*facts, *(_of_a_probe(probe, step) for probe in draft.probes)])
        return text + _other_front_ends(draft.probes[0], _audiences_of_probes(draft, step))
    if draft.cause:
        return _of_a_cause(draft.cause.trigger, groups, lists) + _surviving_key(draft.cause.trigger, step)
    if draft.is_only_declared:
        return " ".join([new_values.LEAD, *(new_values.sentence(one, _users(one, step), lists) for one in groups)])
    first, *others = groups
    text = wording.sentence(first, lists)
    if wording.FATE_UNKNOWN in text and all(
        is_still_in_effect(one, step.surfaces, step.old, step.new) for one in first
    ):
        text = text.replace(wording.FATE_UNKNOWN, _STILL_IN_EFFECT)
    if _is_an_untraced_default(draft):
        text += _UNTRACED
    if first[0].kind == "permission":
        text += _other_front_ends(first[0], audiences_of(first[0]))
    if kept := _kept_with_another_model(first, step):
        text += f" A custom provider and model still get {lists(kept)}."
    if users := _users(first, step):
        subject = "They are" if len({delta.owner for delta in first}) > 1 else "It is"
        text += f" {subject} used by {Lists(lists.most and 3)(users)}."
    if first[0].what != "marks" and all(map(_is_experimental, first)):
        text += " This is part of the experimental API."
    if rule_for(first[0]).share is Share.EVERYONE:  # a default shows wherever Codex reports its settings
        return text
    new_errors = (delta for group in others for delta in group if (delta.kind, delta.what) == ("warning", "added"))
    errors = [without_our_values(codex_says(delta.leaf)) for delta in new_errors]
    for group in (group for group in others if first[0].kind == group[0].kind == "offered"):
        more = wording.sentence(group, lists)
        text = f"{text.removesuffix(wording.TOOL_MAY_RETURN) if wording.TOOL_MAY_RETURN in more else text} {more}"
    text += "".join(errors) + _where_else_it_shows(first, others, lists) + consequence_of(first)
    scenarios = {delta.scenarios for group in groups for delta in group}
    if circumstance := next((words for name, words in CIRCUMSTANCES.items() if scenarios == {(name,)}), None):
        return f"{text} {circumstance}"
    if not kept and first[0].kind in _MAY_NEED_A_SETTING and any(delta.what == "removed" for delta in first):
        moved = ", or its content may have moved" if first[0].kind == "request" else ""
        text += f" A setting that we do not try may bring it back{moved}."
    return text


def _other_front_ends(lead: Delta, audiences: Sequence[Audience]) -> str:
    is_for_all = rule_for(lead).level is not Level.INFO and {*ALL_USERS} <= {*audiences}
    return " Other front ends may be hit too." if is_for_all else ""


def _of_a_probe(delta: Delta, step: Step) -> str:
    before, after = (Status(facts.values[0]) for facts in (delta.before, delta.after))
    return probe_summary(step.matrix.probes[name_of(delta.fact)], before, after, delta.after.note)


def _is_experimental(delta: Delta) -> bool:
    return {facts.experimental for facts in (delta.before, delta.after) if facts.usable} == {True}


def _where_else_it_shows(first: Group, others: Sequence[Group], lists: Lists) -> str:
    """A sentence that names the places of the `others`, or nothing if they add none."""
    places = wording.other_places(first, [group for group in others if group[0].kind != "warning"], lists)
    if not places:
        return ""
    is_mixed = {"removed", "added"} <= {delta.what for delta in first}
    subject = "The same loss" if is_mixed else "The same"  # only what went has joined them
    if not shows_all_of(first, others):
        subject = "Part of the loss" if is_mixed else "Part of this"
    spellings = wording.other_spellings(first, others)
    spelled = f", where it is spelled {lists(spellings, word='or')}" if spellings else ""
    return f" {subject} shows in {places}{spelled}."


def _kept_with_another_model(group: Group, step: Step) -> list[str]:
    """The names that went with the default model only."""
    gone = (delta for delta in group if delta.what == "removed" and DEFAULTS in delta.scenarios)
    custom = {delta.leaf: step.surfaces.stored(in_scenario(delta.fact, CUSTOM_MODEL), step.new) for delta in gone}
    return [name for name, facts in custom.items() if facts and facts.usable and without_our_values(name) == name]


def _of_a_cause(trigger: Delta, groups: Sequence[Group], lists: Lists) -> str:
    """Where the new default only shows again, that is no effect of it."""
    again = [delta for group in groups for delta in group if (delta.fact, delta.what) == (trigger.fact, trigger.what)]
    by_facts: dict[frozenset[tuple[str, str]], Group] = {}
    for group in groups:  # of one fact that changed a little differently in each set-up, the first will do
        by_facts.setdefault(frozenset((delta.fact, delta.what) for delta in group), group)
    news = (group for group in by_facts.values() if not _repeats(group[0], trigger))
    told = [group for group in news if rule_for(group[0]).id not in _MAY_ONLY_BE_UNSEEN]
    effects = [wording.sentence(group, lists) for group in told if group[0].kind != "shows"]
    if labels := [delta for group in told for delta in group if delta.kind == "shows"]:
        effects.append(wording.of_slash_screens(labels, lists))
    breaks = sum(rule_for(group[0]).level is Level.BREAKING for group in told)
    shown = max(_EFFECTS_IN_BRIEF, min(breaks, _MOST_BREAKS_IN_BRIEF))
    if lists.most and len(effects) > shown + 1:
        effects[shown:] = [f"It brings {len(effects) - shown} smaller changes too."]
    because = (
        [f"As a result, in the turns that we record, {uncapitalised(effects[0])}", *effects[1:]] if effects else []
    )
    return " ".join([wording.sentence([trigger, *again], lists).replace(wording.FATE_UNKNOWN, ""), *because])


def _surviving_key(trigger: Delta, step: Step) -> str:
    """A retired feature can share its name with a key of config.toml."""
    key = step.surfaces.stored(f"config:{trigger.leaf}", step.new)
    if (trigger.kind, trigger.what) == ("feature", "removed") and key and key.usable:
        return f" That is without the key `{trigger.leaf}`, which config.toml still takes outside `[features]`."
    return ""


def _repeats(delta: Delta, trigger: Delta) -> bool:
    return delta.fact == trigger.fact or (bool(delta.come) and delta.come == trigger.come)


def with_lost_needs(changes: Sequence[GradedChange], lost: Sequence[Reason], matrix: Matrix) -> list[GradedChange]:
    """Each lost need is breaking and is named in full, however the change behind it is graded for other people."""
    told = {change.name for change in changes if change.level is Level.BREAKING and change.name.startswith(PROBE)}
    entries = [_of_lost_need(reason, matrix) for reason in lost if reason.need not in told]
    names = {entry.name for entry in entries}
    stopped = list(filter(_has_stopped, changes))
    rest = [change for change in changes if change not in stopped and not names.issuperset(change.items or [""])]
    return [*stopped, *entries, *rest]


def probe_summary(probe: ProbeInfo, before: Status, after: Status, message: str | None = None) -> str:
    """The probe's sentence comes first, since it says who is hit, and a failure's message leans on it."""
    should = probe.behaviour or probe.id
    if after is Status.PASS:
        return should
    what = (message or "").rstrip(".") or ("Its feature is gone" if after is Status.UNSUPPORTED else "It fails")
    wanted = f"{'What used to work' if before is Status.PASS else 'What should work'}: {should}"
    return f"{wanted} Now {what}." if what.startswith("it ") else f"{wanted} What happens now: {capitalised(what)}."


def _has_stopped(change: GradedChange) -> bool:
    return is_about_starting(change) and change.level is Level.BREAKING


def is_about_starting(change: GradedChange) -> bool:
    return kind_of(change.name) in ("release", "start")


def touches(change: GradedChange, needs: Iterable[str]) -> bool:
    """Whether it is about a need, a part of one, or something that one is part of."""
    return not change.items or any(_touches(change, need) for need in needs)


def _touches(change: GradedChange, need: str) -> bool:
    name, scenario = split_scenario(need)
    scenario = scenario.partition("=")[0]
    here = {fact.item for fact in change.facts if not (scenario and fact.scenarios) or scenario in fact.scenarios}
    elsewhere = {fact.item for fact in change.facts} - here
    return any(_related(name.partition("=")[0].rstrip(), item, change) for item in {*change.items} - elsewhere)


def _related(need: str, item: str, change: GradedChange) -> bool:
    kind, _, name = need.partition(":")
    if kind == "field" and f"method:{name.partition(' ')[0]}" == item:
        return kind_of(change.name) == "method" or any(last_word(other) == last_word(need) for other in change.items)
    if kind in ("flag", "command") and kind_of(item) == "command":
        return f"{name} ".startswith(f"{item.partition(':')[2]} ")
    if kind == "config" and kind_of(item) == "setting":
        item = item.replace("setting:", "config:", 1)
    shorter, longer = sorted((need, item), key=len)
    return longer == shorter or (
        kind not in ("command", "flag") and longer.startswith(tuple(shorter + mark for mark in " .["))
    )


def _entry(group: Sequence[Delta], audiences: Sequence[Audience], text: str, items: list[str]) -> GradedChange:
    rules = [rule_for(delta) for delta in group]
    gravest = min(rules, key=lambda rule: rule.level.rank)
    facts = [
        ChangedFact(
            item=delta.fact.removeprefix("need:"),
            change=delta.what,
            old=None if delta.before.rejected else delta.before,
            new=None if delta.after.rejected else delta.after,
            when_tried=delta.after.note if delta.after.rejected else None,
            scenarios=delta.scenarios,
            rule=rule.id,
        )
        for delta, rule in zip(group, rules, strict=True)
    ]
    return GradedChange(
        name=facts[0].item,
        level=gravest.level,
        audience=audiences[0],
        audiences=list(dict.fromkeys(audiences)),
        summary=text,
        brief=text,
        remedy=None,
        release=None,
        is_fix=gravest.level is Level.INFO and rules[0].is_a_fix,
        is_headline=False,
        weight=ranking.weight(group),
        items=list(dict.fromkeys(items)),
        rule=gravest.id,
        facts=facts,
    )


def _of_dead_release(version: Version, why: str) -> GradedChange:
    delta = Delta(f"release:{version}", "", "values", STARTS, does_not_start(why))
    audiences = [Audience.SCRIPTS, *Audience]
    return _entry([delta], audiences, f"Codex {version} does not start: {why}", [])


def _of_lost_need(reason: Reason, matrix: Matrix) -> GradedChange:
    need = reason.need
    probe = matrix.probes.get(need.removeprefix(PROBE))
    audiences = audiences_of_probe(probe) if probe else [KINDS[kind_of(need)].audience]
    before, after = Facts(values=(Judgement.MET,)), Facts(values=(reason.answer,), note=reason.why)
    text = f"Your need {listed([need])} is no longer met: {reason.why.rstrip('.')}."
    return _entry([Delta(f"need:{need}", "", "values", before, after)], audiences, text, [need])


def _probe_deltas(matrix: Matrix, compared: Diff) -> Iterator[Delta]:
    for entry in (*compared.breaks, *compared.fixes, *compared.other_verdicts):
        cells = (matrix.releases[side].cells[entry.name] for side in (compared.old, compared.new))
        before, after = (Facts(values=(cell.status,), note=cell.message or None) for cell in cells)
        given = Given.STOPS_NOTHING if matrix.probes[entry.name].level == Level.RISKY else Given.NOTHING
        yield Delta(PROBE + entry.name, "", "values", before, after, given=given)


def _users(group: Group, step: Step) -> list[str]:
    """The methods that a change in one of app-server's types reaches."""
    items = (item for delta in group if delta.kind == "schema" for item in _methods_that_use(delta, step))
    return list(dict.fromkeys(map(name_of, items)))


def _methods_that_use(delta: Delta, step: Step) -> list[str]:
    """The items of the methods and notifications that a part of app-server's protocol belongs to."""
    methods = METHOD.findall(delta.fact)
    if delta.kind == "schema":
        whole_type = step.surfaces.facts(re.split(r"[.\[]", delta.fact)[0], step.new)
        methods = (whole_type.note or "").split() if whole_type else []
    names = (f"{kind}:{method}" for method in methods for kind in ("method", "notification"))
    return [name for name in names if name in step.surfaces.items]
