"""What one release changes from another, graded, with one entry for each cause."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.deltas import Delta, deltas
from matrix.analysis.diff import Diff
from matrix.analysis.grading import Audience, Level, audience_of, audience_of_kind, audience_of_probe, level_of
from matrix.analysis.judge import PROBE, Reason
from matrix.analysis.wording import listed, summary
from matrix.results.items import kind_of, split_scenario
from matrix.results.matrix import Matrix
from matrix.results.model import Status
from matrix.results.surface import Surfaces

# Among these, what comes as something goes is seldom the same thing renamed.
_LONG_LISTS = ("command", "flag", "method", "notification", "feature", "config", "warning")
_METHOD = re.compile(r"(?:field|reply|call|message):(\S+)")


@dataclass(frozen=True)
class GradedChange:
    """One cause. `name` is the first of the `items` that it touches."""

    name: str
    level: Level
    audience: Audience
    summary: str
    items: list[str]


def graded_changes(matrix: Matrix, surfaces: Surfaces, compared: Diff) -> list[GradedChange]:
    """The gravest first; within a level, what does not start, then probes, and then the rest by audience."""
    if compared.start_failures:
        return [
            GradedChange(
                f"release:{version}", Level.BREAKING, Audience.SCRIPTS, f"Codex {version} does not start: {why}", []
            )
            for version, why in compared.start_failures.items()
        ]
    found = _without_echoes(deltas(surfaces, compared.old, compared.new))
    of_items = [_change(group, surfaces, compared) for group in _causes(found)]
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


def is_about_starting(change: GradedChange) -> bool:
    return kind_of(change.name) in ("release", "start")


def touches(change: GradedChange, needs: Iterable[str]) -> bool:
    """Whether it is about a need, a part of one, or something that one is part of."""
    names = [split_scenario(need)[0].partition("=")[0].rstrip() for need in needs]
    return not change.items or any(_related(name, item, change) for name in names for item in change.items)


def _of_lost_need(reason: Reason, matrix: Matrix) -> GradedChange:
    need = reason.need
    probe = matrix.probes.get(need.removeprefix(PROBE))
    audience = audience_of_probe(probe) if probe else audience_of_kind(kind_of(need))
    text = f"Your need {listed([need])} is no longer met: {reason.why.rstrip('.')}."
    return GradedChange(need, Level.BREAKING, audience, text, [need])


def _related(need: str, item: str, change: GradedChange) -> bool:
    kind, _, name = need.partition(":")
    if kind == "field" and f"method:{name.partition(' ')[0]}" == item:
        return kind_of(change.name) == "method" or any(_last_word(other) == _last_word(need) for other in change.items)
    if kind in ("flag", "command") and kind_of(item) == "command":
        return f"{name} ".startswith(f"{item.partition(':')[2]} ")
    if kind == "config" and kind_of(item) == "setting":
        item = item.replace("setting:", "config:", 1)
    shorter, longer = sorted((need, item), key=len)
    return longer == shorter or (
        kind not in ("command", "flag") and longer.startswith(tuple(shorter + mark for mark in " .["))
    )


def _of_probes(matrix: Matrix, compared: Diff) -> Iterator[GradedChange]:
    for section in ("breaks", "fixes", "other_verdicts"):
        for entry in compared.sections[section]:
            probe, cell = matrix.probes[entry.name], matrix.releases[compared.new].cells[entry.name]
            lead = "No longer so" if section == "breaks" else "Now so" if cell.status is Status.PASS else "Not so"
            cause = f" On {compared.new}: {cell.message}." if cell.message else ""
            level, name = Level.BREAKING if section == "breaks" else Level.INFO, f"probe:{probe.id}"
            yield GradedChange(
                name, level, audience_of_probe(probe), f"{lead}: {probe.behaviour or probe.id}{cause}", [name]
            )


def _without_echoes(found: list[Delta]) -> list[Delta]:
    """Where several sources show one change, keep the one that says it best."""
    by_kind: dict[str, list[Delta]] = defaultdict(list)
    for delta in found:
        by_kind[delta.kind].append(delta)
    declared = {mark for delta in by_kind["schema"] for mark in _marks(delta)}
    declared_words = {word for what, word in declared if what != "added"}
    declared_by_method = {mark for delta in by_kind["field"] for mark in _marks(delta)}
    whole_methods = {delta.leaf for delta in (*by_kind["method"], *by_kind["notification"]) if delta.what != "marks"}
    refused = {delta.leaf.partition(" =")[0] for delta in by_kind["setting"] if delta.after.values == ("refused",)}
    keys = {delta.fact.partition(":")[2] for delta in by_kind["config"] if delta.what in ("removed", "added")} - refused
    offered = {(delta.what, delta.leaf) for delta in by_kind["offered"]}

    requested = {value for delta in by_kind["request"] if delta.what == "values" for value in delta.come} - {
        "true",
        "false",
    }

    def is_echo(delta: Delta) -> bool:
        name = delta.fact.partition(":")[2]
        if (method := _METHOD.match(delta.fact)) and method[1] in whole_methods:
            return True
        match delta.kind:
            case "schema":  # a type that comes or goes shows in whatever uses it
                return not delta.owner and delta.what != "values"
            case "field" | "reply" | "message":
                known = declared if delta.kind == "field" else declared | declared_by_method
                is_retold = delta.kind == "field" and delta.what != "values" and _last_word(name) in declared_words
                return bool(delta.owner) and (is_retold or _marks(delta) <= known)
            case "config":
                return name in refused and delta.what != "default"
            case "setting":
                key = name.partition(" =")[0]
                return delta.what != "values" or key in keys or key.partition(".")[0] in keys
            case "rollout" | "mcp" | "hook" | "event" if delta.what == "values":  # such as a new default model
                return bool(delta.come) and requested.issuperset(delta.come)
            case "start":  # a front end that comes or goes shows as a command
                return delta.what != "values" and not delta.after.note
            case "tool":
                return (delta.what, delta.leaf) in offered
        return delta.kind in ("call", "effect", "exit") and delta.what != "values"

    return [delta for delta in found if not is_echo(delta)]


def _marks(delta: Delta) -> set[tuple[str, str]]:
    """The words that came, went or changed. A variant and an enum's value count as the same."""
    if delta.what == "values":
        return {*(("removed", value) for value in delta.gone), *(("added", value) for value in delta.come)}
    what = "added" if delta.what == "required" and not delta.before.usable else delta.what
    return {(what, _last_word(delta.fact))}


def _last_word(name: str) -> str:
    return str(re.findall(r"[\w-]+", name)[-1])


def _causes(found: Sequence[Delta]) -> list[list[Delta]]:
    """First what happened within one owner, such as a rename; then the same thing happening in several."""
    within: dict[Hashable, list[Delta]] = defaultdict(list)
    losing = {(delta.kind, delta.owner) for delta in found if delta.what == "removed" and delta.kind not in _LONG_LISTS}
    for delta in found:
        if delta.kind == "start":
            within[delta.fact].append(delta)
        elif delta.what in ("removed", "added") and (delta.kind, delta.owner) in losing:
            within[delta.kind, delta.owner, audience_of(delta)].append(delta)
        elif delta.what in ("removed", "added") or delta.kind == "feature":
            within[delta.kind, delta.owner, delta.what, level_of(delta), audience_of(delta), _values(delta)].append(
                delta
            )
        else:
            within[delta.kind, delta.what, _subject(delta), _values(delta)].append(delta)
    across: dict[Hashable, list[Delta]] = defaultdict(list)
    for group in within.values():
        group.sort(key=lambda delta: delta.what != "removed")
        leaves = frozenset((delta.what, delta.leaf, _values(delta)) for delta in group)
        across[group[0].kind, level_of(group[0]), leaves] += group
    return list(across.values())


def _subject(delta: Delta) -> str:
    """A flag's spellings change together, and so do calls or settings that are refused with one message."""
    if delta.kind == "flag":
        return ""
    if delta.kind == "setting" and delta.before.values == ("ignored",):  # Codex has begun to read that table
        return re.split(r"[. ]", delta.leaf)[0]
    return delta.after.note or delta.leaf if delta.kind in ("call", "setting") else delta.leaf


def _values(delta: Delta) -> Hashable:
    before, after = delta.before, delta.after
    return {
        "values": (tuple(delta.gone), tuple(delta.come)),
        "types": (before.types, after.types),
        "required": after.required,
        "default": (after.default, before.default_value, after.default_value),
        "marks": (before.stage, after.stage, after.hidden, after.experimental),
        "size": (before.size, after.size),
    }.get(delta.what)


def _change(group: list[Delta], surfaces: Surfaces, compared: Diff) -> GradedChange:
    items = [delta.fact for delta in group]
    for delta in group:
        methods = _METHOD.findall(delta.fact)
        if delta.kind == "schema":
            whole_type = surfaces.facts(re.split(r"[.\[]", delta.fact)[0], compared.new)
            methods = (whole_type.note or "").split() if whole_type else []
        items += [
            name
            for method in methods
            for name in (f"method:{method}", f"notification:{method}")
            if name in surfaces.items
        ]
    level = min(map(level_of, group), key=lambda level: level.rank)
    text = summary(group)
    if group[0].kind == "schema" and (
        users := [name.partition(":")[2] for name in dict.fromkeys(items) if kind_of(name) != "schema"]
    ):
        text += f" It is used by {listed(users, 3)}."
    return GradedChange(group[0].fact, level, audience_of(group[0]), text, list(dict.fromkeys(items)))
