"""An entry's whole text: its sentences in order, with who is hit and what is not known."""

import re
from collections.abc import Sequence

from matrix.analysis.changes import new_values, ranking, wording
from matrix.analysis.changes.causes import METHOD
from matrix.analysis.changes.conditions import is_only_in_walks
from matrix.analysis.changes.consequences import consequence_of
from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.drafts import Draft, audiences_of_probes, is_an_untraced_default
from matrix.analysis.changes.grading import ALL_USERS, Level, audiences_of
from matrix.analysis.changes.joins import Group, shows_all_of
from matrix.analysis.changes.phrases import Lists, capitalised, codex_says, uncapitalised, without_our_values
from matrix.analysis.changes.remedies import Step
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.changes.switches import is_still_in_effect
from matrix.facts.audiences import Audience, Share
from matrix.facts.names import in_scenario, name_of
from matrix.facts.scenarios import CIRCUMSTANCES, CUSTOM_MODEL, DEFAULTS
from matrix.results.model import ProbeInfo, Status

_MAY_NEED_A_SETTING = ("request", "header", "rollout", "event", "hook")
# What these rules grade may still happen in other turns, so it is not told as the result of a switch.
_PARTS_OF_A_TURN = ("request", "header", "context", "rollout", "hook", "mcp", "notify", "variable")
_MAY_ONLY_BE_UNSEEN = ("read-value-removed", "not-met-in-a-walk", "now-also")
_STILL_IN_EFFECT = " What it was seen to bring is still there, so whoever had turned it off now has it on."
_UNTRACED = (
    " No recorded change was traced to that, so it is not known whom it affects."
    " Suspect it if you meet a change that no other entry explains."
)
_EFFECTS_IN_BRIEF, _MOST_BREAKS_IN_BRIEF = 2, 4


def entry_text(draft: Draft, step: Step, lists: Lists) -> str:
    groups = sorted(draft.groups, key=lambda group: -ranking.weight(group))
    if draft.probes:
        facts = (wording.sentence(group, lists).replace(wording.TOOL_MAY_RETURN, "") for group in groups)
        text = " ".join([*facts, *(_of_a_probe(probe, step) for probe in draft.probes)])
        return text + _other_front_ends(draft.probes[0], audiences_of_probes(draft, step))
    if draft.cause:
        return _of_a_cause(draft.cause.trigger, groups, step, lists) + _surviving_key(draft.cause.trigger, step)
    if draft.is_only_declared:
        return " ".join([new_values.LEAD, *(new_values.sentence(one, _users(one, step), lists) for one in groups)])
    first, *others = groups
    text = wording.sentence(first, lists)
    if wording.FATE_UNKNOWN in text and all(
        is_still_in_effect(one, step.surfaces, step.old, step.new) for one in first
    ):
        text = text.replace(wording.FATE_UNKNOWN, _STILL_IN_EFFECT)
    if is_an_untraced_default(draft):
        text += _UNTRACED
    if first[0].kind == "permission":
        text += _other_front_ends(first[0], audiences_of(first[0]))
    if kept := _kept_with_another_model(first, step):
        text += f" A model that Codex does not know still gets {lists(kept)}."
    else:
        text += _still_in_other_turns(first, step, lists)
    if users := _users(first, step):
        holders = {delta.leaf if delta.what == "opened" else delta.owner for delta in first}
        subject = "They are" if len(holders) > 1 else "It is"
        text += f" {subject} used by {Lists(lists.most and 3)(users)}."
    if first[0].what != "marks" and all(map(_is_experimental, first)):
        text += " This is part of the experimental API."
    if rule_for(first[0]).share is Share.EVERYONE:  # a default shows wherever Codex reports its settings
        return text
    new_errors = (delta for group in others for delta in group if (delta.kind, delta.what) == ("warning", "added"))
    errors = dict.fromkeys(without_our_values(codex_says(delta.leaf)) for delta in new_errors)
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


def probe_summary(probe: ProbeInfo, before: Status, after: Status, message: str | None = None) -> str:
    """The probe's sentence comes first, since it says who is hit, and a failure's message leans on it."""
    should = probe.behaviour or probe.id
    if after is Status.PASS:
        return should
    what = (message or "").rstrip(".") or ("Its feature is gone" if after is Status.UNSUPPORTED else "It fails")
    wanted = f"{'What used to work' if before is Status.PASS else 'What should work'}: {should}"
    return f"{wanted} Now {what}." if what.startswith("it ") else f"{wanted} What happens now: {capitalised(what)}."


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


def _of_a_cause(trigger: Delta, groups: Sequence[Group], step: Step, lists: Lists) -> str:
    """Where the new default only shows again, that is no effect of it."""
    again = [delta for group in groups for delta in group if (delta.fact, delta.what) == (trigger.fact, trigger.what)]
    by_facts: dict[frozenset[tuple[str, str]], Group] = {}
    for group in groups:  # of one fact that changed a little differently in each set-up, the first will do
        by_facts.setdefault(frozenset((delta.fact, delta.what) for delta in group), group)
    news = (group for group in by_facts.values() if not _repeats(group[0], trigger))
    told = [group for group in news if not _may_only_be_unseen(group)]
    plain = [group for group in told if group[0].kind != "shows"]
    effects = [wording.sentence(group, lists) + _still_in_other_turns(group, step, lists) for group in plain]
    effects += wording.of_slash_screens([delta for group in told for delta in group if delta.kind == "shows"], lists)
    chosen = _in_brief(plain)
    kept = [effect for index, effect in enumerate(effects) if index in chosen]
    if lists.most and len(effects) > len(kept) + 1:
        effects = [*kept, f"It brings {len(effects) - len(kept)} smaller changes too."]
    because = (
        [f"As a result, in the turns that we record, {uncapitalised(effects[0])}", *effects[1:]] if effects else []
    )
    return " ".join([wording.sentence([trigger, *again], lists).replace(wording.FATE_UNKNOWN, ""), *because])


def _in_brief(effects: Sequence[Group]) -> set[int]:
    """The places of the weightiest, and of each audience's first grave one, so that each reads why it is named."""
    levels = [rule_for(group[0]).level for group in effects]
    firsts: dict[Audience, int] = {}
    for index, group in enumerate(effects):
        if levels[index] is not Level.INFO:
            firsts.setdefault(audiences_of(group[0])[0], index)
    weightiest = max(_EFFECTS_IN_BRIEF, min(levels.count(Level.BREAKING), _MOST_BREAKS_IN_BRIEF))
    return {*range(weightiest), *firsts.values()}


def _may_only_be_unseen(group: Group) -> bool:
    """Whether the release that lacks it may still do the same in other turns."""
    rule = rule_for(group[0])
    return rule.id in _MAY_ONLY_BE_UNSEEN or (rule.id == "read-data-changed" and all(map(is_only_in_walks, group)))


def _still_in_other_turns(group: Group, step: Step, lists: Lists) -> str:
    """A reader must not drop its support for something that only some turns have lost."""
    gone = (delta for delta in group if delta.what == "removed" and delta.kind in _PARTS_OF_A_TURN)
    kept = [
        delta.leaf
        for delta in gone
        if any(
            (facts := step.surfaces.stored(item, step.new)) and facts.usable
            for item in step.surfaces.recorded[delta.fact]
        )
    ]
    return without_our_values(f" Some other turns still have {lists(list(dict.fromkeys(kept)))}.") if kept else ""


def _surviving_key(trigger: Delta, step: Step) -> str:
    """A retired feature can share its name with a key of config.toml."""
    key = step.surfaces.stored(f"config:{trigger.leaf}", step.new)
    if (trigger.kind, trigger.what) == ("feature", "removed") and key and key.usable:
        return f" That is without the key `{trigger.leaf}`, which config.toml still takes outside `[features]`."
    return ""


def _repeats(delta: Delta, trigger: Delta) -> bool:
    return delta.fact == trigger.fact or (bool(delta.come) and delta.come == trigger.come)


def _users(group: Group, step: Step) -> list[str]:
    """The methods that a change in one of app-server's types, or in a list of values, reaches."""
    shared = (delta for delta in group if delta.kind == "schema" or delta.what == "opened")
    items = (item for delta in shared for item in methods_that_use(delta, step))
    return list(dict.fromkeys(map(name_of, items)))


def methods_that_use(delta: Delta, step: Step) -> list[str]:
    """The items of the methods and notifications that a part of app-server's protocol belongs to."""
    methods = METHOD.findall(delta.fact)
    if delta.kind == "schema":
        whole_type = step.surfaces.facts(re.split(r"[.\[]", delta.fact)[0], step.new)
        methods = (whole_type.note or "").split() if whole_type else []
    names = (f"{kind}:{method}" for method in methods for kind in ("method", "notification"))
    return [name for name in names if name in step.surfaces.items]
