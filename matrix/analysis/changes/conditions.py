"""What the grading rules ask about a change."""

import re
from collections.abc import Callable

from matrix.analysis.changes.deltas import Delta, What
from matrix.facts.kinds import KINDS, Trait, Use
from matrix.facts.names import name_of

Condition = Callable[[Delta], object]

_WORKED = ("accepted", "ok", "exit 0", "yes")
_IS_A_DEAD_END = ("refused", "never exits")
_IS_HARMLESS = ("accepted", "ignored", "ok")
_UNFINISHED_STAGES = ("under development", "deprecated")


def always(_: Delta) -> bool:
    return True


def it_is(what: What, *conditions: Condition) -> Condition:
    """This sort of change, of which all the conditions hold."""
    return lambda delta: delta.what == what and all(condition(delta) for condition in conditions)


def goes_from(before: str | None, to: str | None = None) -> Condition:
    """For a fact whose one value is an outcome. None stands for any."""

    def holds(delta: Delta) -> bool:
        wanted = zip((before, to), (delta.before, delta.after), strict=True)
        return delta.what == "values" and all(word is None or facts.values == (word,) for word, facts in wanted)

    return holds


def is_sent(delta: Delta) -> bool:
    """Whether people give it to Codex. A part of app-server's protocol can be both sent and read."""
    if flow := delta.after.flow or delta.before.flow:
        return flow != "received"
    return " result" not in delta.fact if delta.kind == "field" else KINDS[delta.kind].use is Use.SENT


def is_read(delta: Delta) -> bool:
    flow = delta.after.flow or delta.before.flow
    return flow != "sent" if flow else not is_sent(delta)


def stops_working(delta: Delta) -> bool:
    return delta.before.values[0] in _WORKED or delta.after.values[0] in _IS_A_DEAD_END


def ends_harmlessly(delta: Delta) -> bool:
    return delta.after.values[0] in _IS_HARMLESS


def states_both_defaults(delta: Delta) -> bool:
    return all(facts.default is not None or facts.default_value for facts in (delta.before, delta.after))


def turns_experimental(delta: Delta) -> bool:
    return delta.after.experimental and not delta.before.experimental


def turns_stable(delta: Delta) -> bool:
    return delta.before.experimental and not delta.after.experimental


def was_on_offer(delta: Delta) -> bool:
    """Of a feature: it was on, or people were invited to turn it on."""
    return bool(delta.before.default) or delta.before.stage not in _UNFINISHED_STAGES


def loses_a_value(delta: Delta) -> bool:
    """A hash that differs stands for a text that was reworded, and not for a value that has gone."""
    return delta.what == "values" and bool(delta.gone) and "sha256" not in delta.gone[0]


def loses_something(delta: Delta) -> bool:
    return delta.what == "removed" or loses_a_value(delta)


def gains_a_value(delta: Delta) -> bool:
    return bool(delta.come)


def loses_a_type(delta: Delta) -> bool:
    return not {*delta.before.types} <= {*delta.after.types}


def gains_a_type(delta: Delta) -> bool:
    """What was only ever null showed nothing of its type, so its first real one is no surprise."""
    return not {*delta.after.types} <= {*delta.before.types} and delta.before.types != ("null",)


def is_now_required(delta: Delta) -> bool:
    return delta.after.required


def was_required(delta: Delta) -> bool:
    return delta.before.required


def is_a_declared_variant(delta: Delta) -> bool:
    """One of the alternatives in a schema, or in one of a request's lists."""
    return delta.leaf.startswith("[") and delta.kind in ("schema", "field", "request")


def is_a_variant(delta: Delta) -> bool:
    return delta.leaf.startswith("[") and delta.leaf != "[]"


def is_data(delta: Delta) -> bool:
    """Values that are no enum. What app-server really sends is mostly data, since its enums are in its schema."""
    is_number = delta.kind != "request" and "".join(delta.come).isdigit()
    return delta.kind in ("reply", "message") or is_number or "metadata" in delta.fact


def is_new_to_a_strict_reader(delta: Delta) -> bool:
    name = name_of(delta.fact)
    if delta.leaf == "[]" or is_a_variant(delta):
        return False
    if delta.kind == "header":
        return "encoding" in name or "upgrade" in name
    if delta.kind in ("endpoint", "rollout", "manifest"):
        return not delta.owner or name.startswith("every record")
    if delta.kind == "request":  # a provider checks the whole body, except its free-form metadata
        return not re.match(r"\w*metadata\.", name)
    if delta.kind == "mcp" and "capabilities" in name:
        return True
    is_at_the_top = "." not in name.partition(" ")[2]
    return is_at_the_top and (Trait.STRICT in KINDS[delta.kind].traits or name.startswith("every message"))
