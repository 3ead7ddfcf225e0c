"""What one release changes from another, graded, with one entry for each cause."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.changes.causes import METHOD, causes, last_word, without_echoes
from matrix.analysis.changes.deltas import Delta, What, deltas
from matrix.analysis.changes.grading import Level, audience_of, audience_of_probe
from matrix.analysis.changes.rules import rule_for
from matrix.analysis.changes.wording import listed, summary
from matrix.analysis.diff import Diff
from matrix.analysis.judge import Judgement, Reason
from matrix.facts.audiences import Audience
from matrix.facts.kinds import KINDS
from matrix.facts.names import PROBE, kind_of, name_of, split_scenario
from matrix.results.front_ends import STARTS, does_not_start
from matrix.results.items import Facts
from matrix.results.matrix import Matrix
from matrix.results.model import ProbeInfo, Status
from matrix.results.surface import Surfaces
from matrix.versions import Version

_LEADS = {Status.PASS: "Now so", Status.FAIL: "Not so", Status.UNSUPPORTED: "Not so"}


@dataclass(frozen=True)
class ChangedFact:
    """What happened to one item, for programs. `old` or `new` is null where the release lacks it."""

    item: str
    change: What
    old: Facts | None
    new: Facts | None
    scenarios: tuple[str, ...]
    rule: str


@dataclass(frozen=True)
class GradedChange:
    """One cause. `name` is the first of the `items` that it touches, and `rule` the gravest of its facts' rules."""

    name: str
    level: Level
    audience: Audience
    summary: str
    items: list[str]
    rule: str
    facts: list[ChangedFact]


def graded_changes(matrix: Matrix, surfaces: Surfaces, compared: Diff) -> list[GradedChange]:
    """The gravest first; within a level, what does not start, then probes, and then the rest by audience."""
    if compared.start_failures:
        return [_of_dead_release(version, why) for version, why in compared.start_failures.items()]
    found = without_echoes(deltas(surfaces, compared.old, compared.new))
    of_items = [_of_items(group, surfaces, compared.new) for group in causes(found)]
    of_items.sort(key=lambda change: (list(Audience).index(change.audience), change.name))
    changes = [*_of_probes(matrix, compared), *of_items]
    return sorted(changes, key=lambda change: (change.level.rank, kind_of(change.name) != "start"))


def with_lost_needs(changes: Sequence[GradedChange], lost: Sequence[Reason], matrix: Matrix) -> list[GradedChange]:
    """Each lost need is breaking and is named in full, however the change behind it is graded for other people."""
    told = {change.name for change in changes if change.level is Level.BREAKING and change.name.startswith(PROBE)}
    entries = [_of_lost_need(reason, matrix) for reason in lost if reason.need not in told]
    names = {entry.name for entry in entries}
    headlines = [change for change in changes if is_about_starting(change) and change.level is Level.BREAKING]
    rest = [change for change in changes if change not in headlines and not names.issuperset(change.items or [""])]
    return [*headlines, *entries, *rest]


def probe_summary(probe: ProbeInfo, before: Status, after: Status) -> str:
    lead = "No longer so" if before is Status.PASS else _LEADS[after]
    return f"{lead}: {probe.behaviour or probe.id}"


def is_about_starting(change: GradedChange) -> bool:
    return kind_of(change.name) in ("release", "start")


def touches(change: GradedChange, needs: Iterable[str]) -> bool:
    """Whether it is about a need, a part of one, or something that one is part of."""
    names = [split_scenario(need)[0].partition("=")[0].rstrip() for need in needs]
    return not change.items or any(_related(name, item, change) for name in names for item in change.items)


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


def _entry(group: Sequence[Delta], audience: Audience, text: str, items: list[str]) -> GradedChange:
    rules = [rule_for(delta) for delta in group]
    gravest = min(rules, key=lambda rule: rule.level.rank)
    facts = [
        ChangedFact(
            item=delta.fact.removeprefix("need:"),
            change=delta.what,
            old=None if delta.before.rejected else delta.before,
            new=None if delta.after.rejected else delta.after,
            scenarios=delta.scenarios,
            rule=rule.id,
        )
        for delta, rule in zip(group, rules, strict=True)
    ]
    return GradedChange(facts[0].item, gravest.level, audience, text, items, gravest.id, facts)


def _of_dead_release(version: Version, why: str) -> GradedChange:
    delta = Delta(f"release:{version}", "", "values", STARTS, does_not_start(why))
    return _entry([delta], Audience.SCRIPTS, f"Codex {version} does not start: {why}", [])


def _of_lost_need(reason: Reason, matrix: Matrix) -> GradedChange:
    need = reason.need
    probe = matrix.probes.get(need.removeprefix(PROBE))
    audience = audience_of_probe(probe) if probe else KINDS[kind_of(need)].audience
    before, after = Facts(values=(Judgement.MET,)), Facts(values=(reason.answer,), note=reason.why)
    text = f"Your need {listed([need])} is no longer met: {reason.why.rstrip('.')}."
    return _entry([Delta(f"need:{need}", "", "values", before, after)], audience, text, [need])


def _of_probes(matrix: Matrix, compared: Diff) -> Iterator[GradedChange]:
    for entry in (*compared.breaks, *compared.fixes, *compared.other_verdicts):
        probe = matrix.probes[entry.name]
        was, now = (matrix.releases[side].cells[entry.name] for side in (compared.old, compared.new))
        before, after = (Facts(values=(cell.status,), note=cell.message or None) for cell in (was, now))
        cause = f" On {compared.new}: {now.message}." if now.message else ""
        delta = Delta(PROBE + probe.id, "", "values", before, after)
        yield _entry(
            [delta], audience_of_probe(probe), probe_summary(probe, was.status, now.status) + cause, [delta.fact]
        )


def _of_items(group: list[Delta], surfaces: Surfaces, new: Version) -> GradedChange:
    items = [delta.fact for delta in group]
    items += [item for delta in group for item in _methods_that_use(delta, surfaces, new)]
    items = list(dict.fromkeys(items))
    text = summary(group)
    if group[0].kind == "schema" and (users := [name_of(name) for name in items if kind_of(name) != "schema"]):
        text += f" It is used by {listed(users, 3)}."
    return _entry(group, audience_of(group[0]), text, items)


def _methods_that_use(delta: Delta, surfaces: Surfaces, new: Version) -> list[str]:
    """The items of the methods and notifications that a part of app-server's protocol belongs to."""
    methods = METHOD.findall(delta.fact)
    if delta.kind == "schema":
        whole_type = surfaces.facts(re.split(r"[.\[]", delta.fact)[0], new)
        methods = (whole_type.note or "").split() if whole_type else []
    names = (f"{kind}:{method}" for method in methods for kind in ("method", "notification"))
    return [name for name in names if name in surfaces.items]
