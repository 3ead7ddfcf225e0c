"""What one release changes from another, graded, with one entry for each cause."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from matrix.analysis.changes import new_values, ranking
from matrix.analysis.changes.causes import last_word
from matrix.analysis.changes.deltas import Delta, Given
from matrix.analysis.changes.drafts import Draft, audiences_of_probes, drafts_of, is_an_untraced_default
from matrix.analysis.changes.entries import ChangedFact, GradedChange
from matrix.analysis.changes.entry_text import entry_text, methods_that_use
from matrix.analysis.changes.grading import Level, audiences_of, audiences_of_probe
from matrix.analysis.changes.phrases import Lists, listed
from matrix.analysis.changes.remedies import Step
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.diff import Diff
from matrix.analysis.judge import Judgement, Reason
from matrix.facts.audiences import Audience, Share
from matrix.facts.kinds import KINDS
from matrix.facts.names import PROBE, kind_of, split_scenario
from matrix.results.front_ends import STARTS, does_not_start
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.surface import Surfaces
from matrix.versions import Version

_WHOLE, _FOLDED = Lists(), Lists(most=5)


def graded_changes(matrix: Matrix, surfaces: Surfaces, compared: Diff) -> list[GradedChange]:
    """What does not start, and then the rest by weight. The first few grave ones are the headlines."""
    if compared.start_failures:
        return with_headlines([_of_dead_release(version, why) for version, why in compared.start_failures.items()])
    step = Step(matrix, surfaces, compared.old, compared.new)
    changes = [_finished(draft, step) for draft in drafts_of(step, list(_probe_deltas(matrix, compared)))]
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


def _finished(draft: Draft, step: Step) -> GradedChange:
    own = draft.deltas
    items = [delta.fact for delta in own] + [item for delta in own for item in methods_that_use(delta, step)]
    parts = [] if draft.cause else [group[0] for group in draft.groups if rule_for(group[0]).level is Level.BREAKING]
    release = step.first_release_of([own[0], *parts])
    facts = own[len(draft.probes) :]
    grave = [delta for delta in facts if rule_for(delta).level is not Level.INFO] or facts
    concerning = sorted(facts if draft.cause else grave, key=lambda delta: -ranking.weight([delta]))
    audiences = [*audiences_of_probes(draft, step), *(one for delta in concerning for one in audiences_of(delta))]
    if is_an_untraced_default(draft):
        audiences += [audience for audience in Audience if audience is not Audience.PACKAGERS]
    if rule_for(own[0]).share is Share.EVERYONE and own[0].kind != "start":
        audiences.sort(key=list(Audience).index)
    change = _entry(own, audiences, "", items)
    return dataclasses.replace(
        change,
        summary=entry_text(draft, step, _WHOLE),
        brief=entry_text(draft, step, _FOLDED),
        release=release.name if release else None,
        remedy=None if change.level is Level.INFO else _remedy(draft, step, release),
    )


def _remedy(draft: Draft, step: Step, release: Version | None) -> str | None:
    if draft.is_only_declared:
        return new_values.REMEDY
    return step.remedy(draft.deltas[0], draft.groups, draft.cause, release)


def with_lost_needs(changes: Sequence[GradedChange], lost: Sequence[Reason], matrix: Matrix) -> list[GradedChange]:
    """Each lost need is breaking and is named in full, however the change behind it is graded for other people."""
    told = {change.name for change in changes if change.level is Level.BREAKING and change.name.startswith(PROBE)}
    entries = [_of_lost_need(reason, matrix) for reason in lost if reason.need not in told]
    names = {entry.name for entry in entries}
    stopped = list(filter(_has_stopped, changes))
    rest = [change for change in changes if change not in stopped and not names.issuperset(change.items or [""])]
    return [*stopped, *entries, *rest]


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
