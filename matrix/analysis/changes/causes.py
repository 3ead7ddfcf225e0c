"""Drop the deltas that only repeat another, and gather those that one sentence can tell."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from matrix.analysis.changes.conditions import (
    is_a_label,
    is_a_variant,
    is_forced_on,
    is_only_in_walks,
    is_read,
    loses_a_value,
    may_be_about_our_values,
)
from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import audiences_of
from matrix.analysis.changes.ranking import weight
from matrix.analysis.changes.rules import rule_for
from matrix.facts.kinds import Trait, Use, kinds_used, kinds_with
from matrix.facts.names import name_of
from matrix.facts.scenarios import PACKAGE

# The method that a fact of app-server's belongs to.
METHOD = re.compile(r"(?:field|reply|call|message|follows):(\S+)")
_GIVEN_BY_A_CALL = ("reply", "follows", "printed", "writes", "result", "shows")
_NEED_A_CALLED_TOOL = ("an MCP result's text reaches the model", "tools/call")
_OUTCOMES = kinds_used(Use.OUTCOME)
_LONG_LISTS = kinds_with(Trait.LONG_LIST)


def without_echoes(found: list[Delta]) -> list[Delta]:
    """Where several sources show one change, keep the one that says it best."""
    by_kind: dict[str, list[Delta]] = defaultdict(list)
    for delta in found:
        by_kind[delta.kind].append(delta)
    declared = {mark for delta in by_kind["schema"] for mark in marks(delta)}
    declared_words = {word for what, word in declared if what != "added"}
    declared_by_method = {mark for delta in by_kind["field"] for mark in marks(delta)}
    whole_methods = {delta.leaf for delta in (*by_kind["method"], *by_kind["notification"]) if delta.what != "marks"}
    refused = {delta.leaf.partition(" =")[0] for delta in by_kind["setting"] if delta.after.values == ("refused",)}
    keys = {name_of(delta.fact) for delta in by_kind["config"] if delta.what in ("removed", "added")} - refused
    is_about_our_tool = any(delta.leaf == "an MCP tool is called" for delta in by_kind["effect"])
    sent = {(delta.what, delta.leaf) for delta in by_kind["message"] if not (delta.owner or is_only_in_walks(delta))}
    offered = {(delta.what, delta.leaf) for delta in by_kind["offered"]}

    requested = {value for delta in by_kind["request"] if delta.what == "values" for value in delta.come} - {
        "true",
        "false",
    }

    # What a call, a command or a tool gives can be seen only while it works.
    outcomes = {_called(delta) for kind in ("call", "run", "use") for delta in by_kind[kind]}
    outcomes |= {_called(delta) for delta in (*by_kind["slash"], *by_kind["command"]) if delta.what != "marks"}
    sessions = {name_of(delta.fact) for delta in by_kind["permission"] if ": " not in delta.fact}
    lost_a_field = {_called(delta) for delta in by_kind["field"] if delta.what == "removed"}
    lost_a_variant = {delta.owner for delta in by_kind["field"] if delta.leaf == "type" and loses_a_value(delta)}
    of_another_variant = {_called(one) for one in by_kind["printed"] if one.what == "removed" and is_a_variant(one)}

    def is_echo(delta: Delta) -> bool:
        name = name_of(delta.fact)
        if (
            delta.kind in _GIVEN_BY_A_CALL
            and _called(delta) in outcomes
            and not (delta.owner and delta.kind != "shows")
        ):
            return True
        if (method := METHOD.match(delta.fact)) and method[1] in whole_methods:
            return True
        match delta.kind:
            case "call" if _called(delta) in lost_a_field and _is_a_walks_refusal(delta):
                return True  # the walk no longer sends that field
            case "field" if delta.what in ("removed", "opened") and delta.owner in lost_a_variant:
                return True  # it went with its variant
            case "field" if delta.what == "opened" and not is_read(delta):
                return True  # whatever was sent is still taken
            case "printed" if is_a_label(delta) and _called(delta) in of_another_variant:
                return True  # the walk gave it another kind of thing to show
            case "schema":  # a type that comes or goes shows in whatever uses it
                return not delta.owner and delta.what != "values"
            case "field" | "reply" | "message":
                known = declared if delta.kind == "field" else declared | declared_by_method
                is_retold = delta.kind == "field" and delta.what != "values" and last_word(name) in declared_words
                return bool(delta.owner) and (is_retold or marks(delta) <= known)
            case "config":
                return name in refused and delta.what != "default"
            case "setting":
                key = name.partition(" =")[0]
                return delta.what != "values" or key in keys or key.partition(".")[0] in keys
            case "rollout" | "mcp" | "hook" | "event" if delta.what == "values":  # such as a new default model
                return bool(delta.come) and requested.issuperset(delta.come)
            case "start":  # a front end that comes or goes shows as a command
                return delta.what != "values" and not delta.after.note
            case "effect" | "mcp" if is_about_our_tool and name in _NEED_A_CALLED_TOOL:
                return True
            case "follows":
                return (delta.what, delta.leaf) in sent
            case "context":
                return any((one.what, name_of(one.fact)) == (delta.what, name) for one in by_kind["request"])
            case "tool":
                return (delta.what, delta.leaf) in offered
            case "permission" if name.partition(": ")[0] in sessions - {name}:
                return True
            case "request" if name.startswith("(") and not delta.owner:  # its route shows as an endpoint
                return True
            case "screen" if not delta.owner:  # that the screen was not reached says nothing of its words
                return True
        return delta.kind in _OUTCOMES and delta.what != "values" and not name.startswith("the project has")

    return [delta for delta in found if not is_echo(delta)]


def _is_a_walks_refusal(delta: Delta) -> bool:
    return delta.what == "values" and delta.before.values == ("ok",) and may_be_about_our_values(delta)


def is_an_error(delta: Delta) -> bool:
    return delta.kind == "warning" and delta.leaf.lower().startswith("error")


def _called(delta: Delta) -> str:
    """The method, subcommand, tool or slash command that a fact is about."""
    name = name_of(delta.fact)
    if name.startswith("("):
        return re.split(r"[,)]", name[1:])[0].removesuffix(" --json")
    if delta.kind in ("run", "command", "writes"):
        return name.partition(" → ")[0].removesuffix(" --json")
    return name.partition(" ")[0]


def marks(delta: Delta) -> set[tuple[str, str]]:
    """The words that came, went or changed. A variant and an enum's value count as the same."""
    if delta.what == "values":
        changed = {"removed": delta.gone, "added": delta.come}
        return {(what, value.rpartition("/")[2]) for what, values in changed.items() for value in values}
    what = "added" if delta.what == "required" and not delta.before.usable else delta.what
    return {(what, last_word(delta.fact))}


def last_word(name: str) -> str:
    return str(re.findall(r"[\w-]+", name)[-1])


def gathered(found: Sequence[Delta]) -> list[list[Delta]]:
    """First what happened within one owner, such as a rename; then the same thing happening in several."""
    within: dict[Hashable, list[Delta]] = defaultdict(list)
    losing = {(delta.kind, delta.owner) for delta in found if _may_be_renamed(delta)}
    loosened = {delta.owner for delta in found if _is_loosened(delta)} - {owner for _, owner in losing}
    for delta in found:
        if delta.owner in loosened and (_is_loosened(delta) or delta.what == "added"):
            within[delta.owner].append(delta)
        elif delta.kind in ("start", "cost"):
            within[delta.fact if delta.kind == "start" else rule_for(delta).id].append(delta)
        elif (_may_be_renamed(delta) or delta.what == "added") and (delta.kind, delta.owner) in losing:
            within[delta.kind, delta.owner, audiences_of(delta)[0]].append(delta)
        elif delta.what in ("removed", "added") or delta.kind == "feature":
            within[
                delta.kind, delta.owner, delta.what, rule_for(delta).level, audiences_of(delta)[0], _values(delta)
            ].append(delta)
        else:
            within[delta.kind, delta.what, _subject(delta), _values(delta)].append(delta)
    across: dict[Hashable, list[Delta]] = defaultdict(list)
    for group in within.values():
        group.sort(key=lambda delta: (delta.what != "removed", -weight([delta])))
        leaves = frozenset((delta.what, delta.leaf, _values(delta)) for delta in group)
        across[group[0].kind, rule_for(group[0]).level, leaves] += group
    return list(across.values())


def _is_loosened(delta: Delta) -> bool:
    """A field that readers counted on may now be left out, often because a new one can stand in its place."""
    return (delta.kind, delta.what) == ("schema", "required") and delta.before.required and is_read(delta)


def _may_be_renamed(delta: Delta) -> bool:
    if delta.what != "removed" or delta.kind in _LONG_LISTS or delta.given:
        return False
    return rule_for(delta).id != "not-met-in-a-walk"


def _subject(delta: Delta) -> str:
    """A flag's spellings change together, and so do calls or settings that are refused with one message."""
    if delta.kind in ("flag", "output") or delta.what == "opened":
        return ""
    if delta.kind == "permission":
        return audiences_of(delta)[0]
    if delta.kind == "handling":
        return " ".join(delta.scenarios)
    if delta.kind == "effect":  # such as the same for each effort, or for each hook event
        return re.sub(r"`[^`]*`", "", delta.leaf) if delta.scenarios != (PACKAGE,) else PACKAGE
    if delta.kind == "loads":
        return delta.leaf.partition(" with ")[0]
    if delta.kind == "setting" and delta.before.values == ("ignored",):  # Codex has begun to read that table
        return re.split(r"[. ]", delta.leaf)[0]
    return delta.after.note or delta.leaf if delta.kind in ("call", "setting", "run") else delta.leaf


def _values(delta: Delta) -> Hashable:
    before, after = delta.before, delta.after
    return {
        "values": (tuple(delta.gone), tuple(delta.come)),
        "types": (before.types, after.types),
        "opened": before.values,
        "required": after.required,
        "default": (after.default, before.default_value, after.default_value),
        "marks": (before.stage, after.stage, after.hidden, after.experimental, delta.kind == "feature" and after.note),
        "size": (before.size, after.size),
        "removed": (rule_for(delta).id, is_forced_on(delta)) if delta.kind == "feature" else delta.given,
        "added": is_an_error(delta) or delta.given,
    }.get(delta.what)
