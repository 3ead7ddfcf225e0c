"""What the grading rules ask about a change. Each has a namesake in site/diff/conditions.js."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from matrix.analysis.changes.deltas import Delta, Given, What
from matrix.facts.kinds import KINDS, Trait, Use
from matrix.facts.names import name_of
from matrix.facts.outcomes import DEAD_ENDS, IGNORED, has_a_wanted_state, is_final, is_wanted
from matrix.facts.scenarios import CUSTOM_MODEL, WALKS

Condition = Callable[[Delta], object]

_IS_HARMLESS = ("accepted", "ignored", "ok")
_OUR_SAMPLE = re.compile(r' = ("/etc/hosts"|100)$')
_OUR_VALUE_IS_MISSING = re.compile(r"made-up\S* not found|session not found: (made-up|<id>)")
_FREE_TEXT = re.compile(r"(?i)(id|name|model|description|title|preview|slug|upgrade|message|label|version|\*)(\[\])?$")
_DEFAULTS = ("request:model", "request:reasoning.effort", "request:service_tier")
_POLICY = re.compile(r"rollout:turn_context (approval_policy|approvals_reviewer|sandbox_policy(\.mode|\[[\w-]+\]))$")
_UNFINISHED_STAGES = ("under development", "deprecated")


@dataclass(frozen=True)
class Composed:
    """A condition that remembers which function made it, and from what, so that the site can make it again."""

    maker: str
    parts: tuple[object, ...]
    holds: Condition

    def __call__(self, delta: Delta) -> object:
        return self.holds(delta)


def it_is(what: What, *conditions: Condition) -> Condition:
    """This sort of change, of which all the conditions hold."""
    return Composed(
        "it_is", (what, *conditions), lambda delta: delta.what == what and all(holds(delta) for holds in conditions)
    )


def unless(condition: Condition) -> Condition:
    return Composed("unless", (condition,), lambda delta: not condition(delta))


def given(circumstance: Given) -> Condition:
    return Composed("given", (circumstance.name,), lambda delta: circumstance in delta.given)


def goes_from(before: str | None, to: str | None = None) -> Condition:
    """For a fact whose one value is an outcome. None stands for any."""

    def holds(delta: Delta) -> bool:
        wanted = zip((before, to), (delta.before, delta.after), strict=True)
        return delta.what == "values" and all(word is None or facts.values == (word,) for word, facts in wanted)

    return Composed("goes_from", (before, to), holds)


def always(_: Delta) -> bool:
    return True


def has_an_owner(delta: Delta) -> bool:
    return bool(delta.owner)


def is_sent(delta: Delta) -> bool:
    """Whether people give it to Codex. A part of app-server's protocol can be both sent and read."""
    if flow := delta.after.flow or delta.before.flow:
        return flow != "received"
    return " result" not in delta.fact if delta.kind == "field" else KINDS[delta.kind].use is Use.SENT


def is_read(delta: Delta) -> bool:
    flow = delta.after.flow or delta.before.flow
    return flow != "sent" if flow else not is_sent(delta)


def stops_working(delta: Delta) -> bool:
    before, after = delta.before.values[0], delta.after.values[0]
    is_a_new_dead_end = after in DEAD_ENDS and before not in DEAD_ENDS and delta.kind in ("setting", "loads", "exit")
    return (is_wanted(delta.fact, before) and not is_wanted(delta.fact, after)) or is_a_new_dead_end


def starts_working(delta: Delta) -> bool:
    return is_wanted(delta.fact, delta.after.values[0])


def never_worked(delta: Delta) -> bool:
    """On neither side."""
    return has_a_wanted_state(delta.fact) and not any(
        is_wanted(delta.fact, facts.values[0]) for facts in (delta.before, delta.after)
    )


def is_only_in_walks(delta: Delta) -> bool:
    return bool(delta.scenarios) and WALKS.issuperset(delta.scenarios)


def is_missed_by_a_walk(delta: Delta) -> bool:
    """Of what a subcommand prints, only the variants depend on the walk's earlier calls."""
    if delta.kind == "printed" and not is_a_variant(delta):
        return False
    if delta.kind == "warning":  # but what is deprecated is so for every caller
        return is_only_in_walks(delta) and not (delta.what == "added" and "deprecated" in delta.fact)
    return is_only_in_walks(delta) and loses_something(delta)


def is_the_form_of_stdout(delta: Delta) -> bool:
    """Whether a subcommand prints JSON, text or nothing there."""
    return delta.kind == "printed" and not delta.owner and not delta.fact.endswith(", stderr)")


def is_about_asking(delta: Delta) -> bool:
    return "asked" in (*delta.come, *delta.gone)


def may_be_about_our_values(delta: Delta) -> bool:
    """Of a walk's call that failed, unless Codex hung, died or said that the thing is withdrawn."""
    return is_only_in_walks(delta) and not is_final(delta.after.values[0], delta.after.note)


def misses_our_value(delta: Delta) -> bool:
    return bool(_OUR_VALUE_IS_MISSING.search(delta.after.note or ""))


def is_now_only_null(delta: Delta) -> bool:
    return delta.after.types == ("null",)


def is_a_diagnosis(delta: Delta) -> bool:
    """Whether `codex doctor` went between exit 0 and 1, which only says what it thinks of our sandbox."""
    return delta.fact.startswith("run:doctor") and sorted([*delta.gone, *delta.come]) == ["exit 0", "exit 1"]


def is_our_sample(delta: Delta) -> bool:
    return bool(_OUR_SAMPLE.search(delta.fact))


def is_a_list_for_a_table(delta: Delta) -> bool:
    return delta.fact.endswith("]") and "expected struct" in (delta.after.note or "")


def is_a_default_of_the_model(delta: Delta) -> bool:
    is_replaced = delta.what == "values" and bool(delta.come and delta.gone)
    return delta.fact in _DEFAULTS and is_replaced and Given.FOR_A_TITLE not in delta.given


def is_a_default_policy(delta: Delta) -> bool:
    return bool(_POLICY.match(delta.fact)) and delta.what == "values" and bool(delta.come and delta.gone)


def is_about_an_amount(delta: Delta) -> bool:
    return delta.what in ("size", "values")


def grows(delta: Delta) -> bool:
    if delta.what == "size":
        return (delta.after.size or 0) > (delta.before.size or 0)
    return delta.what == "values" and int(delta.after.values[0]) > int(delta.before.values[0])


def is_always_on(delta: Delta) -> bool:
    """Of a feature: the list still has it, as removed and on."""
    return delta.after.stage == "removed" and bool(delta.after.default)


def is_forced_on(delta: Delta) -> bool:
    """Whether a feature that was off by default is now listed as removed, and on."""
    return delta.what == "removed" and is_always_on(delta) and not delta.before.default


def is_refused(delta: Delta) -> bool:
    """Of a name that is no longer listed: it was tried, and Codex did not just pass over it."""
    return delta.after.rejected and delta.after.note not in (None, IGNORED)


def was_ignored(delta: Delta) -> bool:
    return not delta.before.usable and delta.before.note == IGNORED


def was_stable(delta: Delta) -> bool:
    return delta.before.stage == "stable"


def is_a_catch_all(delta: Delta) -> bool:
    return delta.leaf == "[other]"


def is_a_request_of_the_server(delta: Delta) -> bool:
    return "received" in (delta.before.flow, delta.after.flow)


def ends_harmlessly(delta: Delta) -> bool:
    return delta.after.values[0] in _IS_HARMLESS


def states_both_defaults(delta: Delta) -> bool:
    return all(facts.default is not None or facts.default_value for facts in (delta.before, delta.after))


def is_now_hidden(delta: Delta) -> bool:
    return delta.after.hidden


def is_now_closed(delta: Delta) -> bool:
    return delta.after.closed


def was_extensible(delta: Delta) -> bool:
    return delta.before.extensible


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


def is_an_error_item(delta: Delta) -> bool:
    return delta.leaf == "[error]"


def offers_no_upgrade(delta: Delta) -> bool:
    return delta.after.values == ("has no upgrade on offer",)


def is_a_label(delta: Delta) -> bool:
    return delta.kind == "screen" or "“" in delta.leaf


def is_between_codex_and_openai(delta: Delta) -> bool:
    """A route of the account service, or a part of the free-form metadata in a request."""
    return delta.leaf.startswith("account, ") or bool(re.match(r"request:\w*metadata\.", delta.fact))


def is_data(delta: Delta) -> bool:
    """Values that are no enum: numbers, truth values, names, and whatever lies in metadata."""
    is_plain = bool(delta.come) and all(value.isdigit() or value in ("true", "false") for value in delta.come)
    if Given.FOR_A_TITLE in delta.given:  # a gateway has to serve that request's model, at whatever effort
        return delta.fact != "request:model"
    if delta.kind == "request":
        return "metadata" in delta.fact or delta.fact.endswith(("_call].name", "_call].namespace"))
    return (
        is_plain
        or "metadata" in delta.fact
        or bool(delta.kind not in ("schema", "field") and _FREE_TEXT.search(delta.fact))
    )


def is_in_a_copy(delta: Delta) -> bool:
    """A session file repeats what the model was sent, and keeps Codex's own notes. Readers pass over both.

    The `debug` subcommands dump such things too.
    """
    if delta.kind == "home":
        return delta.fact.endswith("_migration")  # its mark that one is done
    return delta.kind in ("rollout", "printed") and bool(
        re.search(r"world_state|tools\[|metadata|_history|turn_context summary|^printed:\(debug ", delta.fact)
    )


def is_new_for_a_custom_model(delta: Delta) -> bool:
    """A request for a model that Codex does not know now has an option that it lacked, or that was null or empty."""
    is_an_option = CUSTOM_MODEL in delta.scenarios and not re.match(r"request:(input|\w*metadata)", delta.fact)
    was_for_others = delta.what == "added" and (delta.leaf == "[]" or Given.SHOWN_ELSEWHERE in delta.given)
    return is_an_option and (was_for_others or (delta.what == "types" and delta.before.types == ("null",)))


def is_a_mark_of_the_idle_screen(delta: Delta) -> bool:
    return delta.fact.startswith("screen:(idle) (the mark ")


def is_new_to_a_strict_reader(delta: Delta) -> bool:
    name = name_of(delta.fact)
    if delta.leaf == "[]" or is_a_variant(delta):
        return False
    if delta.kind == "hook" and not delta.owner:  # only a hook that names the new event is run for it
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
