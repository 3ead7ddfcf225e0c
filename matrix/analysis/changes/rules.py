"""The one table of grading rules. A change is graded by the first rule that holds of it.

`./nox -s schemas` writes docs/rules.md from this table, and a test runs each example, forwards and backwards.
"""

import functools
from collections.abc import Collection
from dataclasses import dataclass

from matrix.analysis.changes.conditions import (
    Condition,
    always,
    ends_harmlessly,
    gains_a_type,
    gains_a_value,
    goes_from,
    is_a_declared_variant,
    is_a_variant,
    is_data,
    is_new_to_a_strict_reader,
    is_now_required,
    is_read,
    is_sent,
    it_is,
    loses_a_type,
    loses_a_value,
    loses_something,
    states_both_defaults,
    stops_working,
    turns_experimental,
    turns_stable,
    was_on_offer,
    was_required,
)
from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import Level
from matrix.facts.kinds import KINDS, Use, kinds_used
from matrix.results.items import ABSENT, Facts


@dataclass(frozen=True)
class Example:
    """A fact on an older and a newer release. `owner` is the fact that it is part of."""

    fact: str
    before: Facts
    after: Facts
    owner: str = ""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """`mirror` is the id of the rule that grades the example backwards. A rule without one says why in `no_mirror`.

    Beside the kinds of fact, `kinds` can name `release`, `need` and `probe`.
    """

    id: str
    level: Level
    kinds: Collection[str]
    when: Condition
    why: str
    example: Example
    mirror: str = ""
    no_mirror: str = ""


def rule_for(delta: Delta) -> Rule:
    return next(rule for rule in _rules_of(delta.kind) if rule.when(delta))


@functools.cache
def _rules_of(kind: str) -> list[Rule]:
    return [rule for rule in RULES if kind in rule.kinds]


def _would_break(delta: Delta) -> bool:
    return any(rule.when(delta) for rule in _rules_of(delta.kind) if rule.level is _BREAKING)


def _says(*values: str) -> Facts:
    return Facts(values=values)


def _typed(*types: str) -> Facts:
    return Facts(types=types)


_BREAKING, _RISKY, _INFO = Level.BREAKING, Level.RISKY, Level.INFO
_OUTCOMES = kinds_used(Use.OUTCOME)
_DETAILS = kinds_used(Use.DETAIL)
_TRAVELLING = kinds_used(Use.SENT, Use.READ, Use.EITHER)

RULES = (
    # Whole releases, front ends, needs and probes
    Rule(
        id="release-does-not-start",
        level=_BREAKING,
        kinds={"release"},
        when=always,
        why="Nothing at all works on a release that does not start.",
        example=Example("release:0.1.0", _says("yes"), _says("no")),
        no_mirror="Nothing can be compared with such a release, in either direction.",
    ),
    Rule(
        id="front-end-stopped",
        level=_BREAKING,
        kinds={"start"},
        when=goes_from("yes"),
        why="`exec`, app-server or the terminal started on the older release, and does not on the newer.",
        example=Example("start:app-server", _says("yes"), _says("no")),
        mirror="front-end-started",
    ),
    Rule(
        id="front-end-started",
        level=_INFO,
        kinds={"start"},
        when=always,
        why="A front end starts again, or is new and has never started.",
        example=Example("start:app-server", _says("no"), _says("yes")),
        mirror="front-end-stopped",
    ),
    Rule(
        id="need-lost",
        level=_BREAKING,
        kinds={"need"},
        when=always,
        why="You said that you rely on it, so its loss is breaking for you, even if it is experimental.",
        example=Example("need:tool:shell", _says("met"), _says("unmet")),
        no_mirror="A need that comes to be met is not reported, since the older release was of no use to you.",
    ),
    Rule(
        id="probe-broke",
        level=_BREAKING,
        kinds={"probe"},
        when=goes_from("pass"),
        why="A behaviour that a probe saw working now fails, or its feature is gone.",
        example=Example("probe:exec-completes-a-turn", _says("pass"), _says("fail")),
        mirror="probe-fixed",
    ),
    Rule(
        id="probe-fixed",
        level=_INFO,
        kinds={"probe"},
        when=goes_from("fail", to="pass"),
        why="A bug is fixed.",
        example=Example("probe:exec-completes-a-turn", _says("fail"), _says("pass")),
        mirror="probe-broke",
    ),
    Rule(
        id="probe-changed",
        level=_INFO,
        kinds={"probe"},
        when=always,
        why="A feature came or went, and nothing that worked is lost.",
        example=Example("probe:exec-completes-a-turn", _says("unsupported"), _says("fail")),
        mirror="probe-changed",
    ),
    # Labels, sizes and defaults, of any kind
    Rule(
        id="method-now-experimental",
        level=_RISKY,
        kinds={"method"},
        when=it_is("marks", turns_experimental),
        why="A client now has to ask for the experimental API before it can call this.",
        example=Example("method:thread/read", Facts(), Facts(experimental=True)),
        mirror="method-now-stable",
    ),
    Rule(
        id="method-now-stable",
        level=_INFO,
        kinds={"method"},
        when=it_is("marks", turns_stable),
        why="A client no longer has to ask for the experimental API.",
        example=Example("method:thread/read", Facts(experimental=True), Facts()),
        mirror="method-now-experimental",
    ),
    Rule(
        id="label-changed",
        level=_INFO,
        kinds=KINDS,
        when=it_is("marks"),
        why="Its stage changed, or whether it is hidden or experimental. It works as before.",
        example=Example("flag:exec --json", Facts(), Facts(hidden=True)),
        mirror="label-changed",
    ),
    Rule(
        id="size-changed",
        level=_INFO,
        kinds=KINDS,
        when=it_is("size"),
        why="It grew or shrank by at least 1%.",
        example=Example("size:the package", Facts(size=100), Facts(size=120)),
        mirror="size-changed",
    ),
    Rule(
        id="default-changed",
        level=_RISKY,
        kinds=KINDS,
        when=it_is("default", states_both_defaults),
        why="Everyone who has not chosen a value gets another one.",
        example=Example("feature:hooks", Facts(default=False), Facts(default=True)),
        mirror="default-changed",
    ),
    Rule(
        id="default-stated",
        level=_INFO,
        kinds=KINDS,
        when=it_is("default"),
        why="A release can begin or cease to state a default that it always had.",
        example=Example("config:model", Facts(), Facts(default_value="a")),
        mirror="default-stated",
    ),
    # What was tried: a setting, a call, a command, or something that should take effect
    Rule(
        id="outcome-lost",
        level=_BREAKING,
        kinds=_OUTCOMES,
        when=it_is("values", stops_working),
        why="Something that worked no longer does, or is now refused, or never ends.",
        example=Example("setting:a = 1", _says("accepted"), _says("refused")),
        mirror="outcome-gained",
    ),
    Rule(
        id="outcome-gained",
        level=_INFO,
        kinds=_OUTCOMES,
        when=it_is("values", ends_harmlessly),
        why="Something that did not work is now accepted, or passed over.",
        example=Example("setting:a = 1", _says("refused"), _says("accepted")),
        mirror="outcome-lost",
    ),
    Rule(
        id="outcome-changed",
        level=_RISKY,
        kinds=_OUTCOMES,
        when=it_is("values"),
        why="It ends in another way, which a program may tell apart.",
        example=Example("exit:a turn outside git", _says("exit 1"), _says("exit 2")),
        mirror="outcome-changed",
    ),
    # Features, warnings, tools and details
    Rule(
        id="feature-removed",
        level=_RISKY,
        kinds={"feature"},
        when=it_is("removed", was_on_offer),
        why="A switch that people were offered no longer does anything.",
        example=Example("feature:hooks", Facts(stage="stable"), ABSENT),
        mirror="feature-added",
    ),
    Rule(
        id="feature-added",
        level=_INFO,
        kinds={"feature"},
        when=it_is("added"),
        why="There is a new switch.",
        example=Example("feature:hooks", ABSENT, Facts(stage="stable")),
        mirror="feature-removed",
    ),
    Rule(
        id="unfinished-feature-removed",
        level=_INFO,
        kinds={"feature"},
        when=it_is("removed"),
        why="It was off, and was under development or deprecated.",
        example=Example("feature:hooks", Facts(stage="deprecated"), ABSENT),
        no_mirror="A new feature is graded alike at every stage.",
    ),
    Rule(
        id="warning-added",
        level=_RISKY,
        kinds={"warning"},
        when=it_is("added"),
        why="A script that watches for warnings will see a new one.",
        example=Example("warning:a is deprecated", ABSENT, Facts()),
        mirror="warning-removed",
    ),
    Rule(
        id="warning-removed",
        level=_INFO,
        kinds={"warning"},
        when=it_is("removed"),
        why="Codex no longer prints this warning.",
        example=Example("warning:a is deprecated", Facts(), ABSENT),
        mirror="warning-added",
    ),
    Rule(
        id="tool-removed",
        level=_RISKY,
        kinds={"tool", "offered"},
        when=it_is("removed"),
        why="The model can no longer call it, and a gateway that looks for it will not find it.",
        example=Example("offered:shell", Facts(), ABSENT),
        mirror="tool-added",
    ),
    Rule(
        id="tool-added",
        level=_INFO,
        kinds={"tool", "offered"},
        when=it_is("added"),
        why="The model is offered another tool.",
        example=Example("offered:shell", ABSENT, Facts()),
        mirror="tool-removed",
    ),
    Rule(
        id="detail-lost",
        level=_RISKY,
        kinds=_DETAILS,
        when=loses_something,
        why=(
            "Nothing promises a tool's parameters, the model's context or a database's columns, but some rely on them."
        ),
        example=Example("database:state.sqlite threads.cwd", Facts(), ABSENT),
        mirror="detail-changed",
    ),
    Rule(
        id="detail-changed",
        level=_INFO,
        kinds=_DETAILS,
        when=always,
        why="Such a detail is new or differs, and none is gone.",
        example=Example("database:state.sqlite threads.cwd", ABSENT, Facts()),
        mirror="detail-lost",
    ),
    # What people send or read. Something that is both takes its gravest rule, so the gravest come first.
    Rule(
        id="experimental-broke",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=lambda delta: delta.before.experimental and _would_break(delta),
        why="It would be breaking, but Codex promises nothing about what it marks as experimental.",
        example=Example("method:thread/read", Facts(experimental=True), ABSENT),
        no_mirror="Something new is graded alike whether or not it is experimental.",
    ),
    Rule(
        id="sent-removed",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("removed", is_sent),
        why="Whoever still sends it is refused, or is no longer heard.",
        example=Example("flag:exec --full-auto", Facts(), ABSENT),
        mirror="sent-added",
    ),
    Rule(
        id="sent-value-removed",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("values", is_sent, loses_a_value),
        why="Whoever still sends that value is refused.",
        example=Example("flag:--sandbox", _says("a", "b"), _says("a")),
        mirror="sent-value-added",
    ),
    Rule(
        id="sent-type-narrowed",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("types", is_sent, loses_a_type),
        why="Whoever still sends that type is refused.",
        example=Example("config:notify", _typed("array", "string"), _typed("array")),
        mirror="sent-type-widened",
    ),
    Rule(
        id="sent-now-required",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("required", is_sent, is_now_required),
        why="Whoever leaves it out is refused.",
        example=Example("field:turn/start cwd", Facts(), Facts(required=True)),
        mirror="sent-now-optional",
    ),
    Rule(
        id="read-removed",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("removed", is_read, lambda delta: not is_a_declared_variant(delta)),
        why="Whoever reads it finds nothing. A rename is this, and something new.",
        example=Example("reply:thread/start thread.id", Facts(), ABSENT),
        mirror="read-added",
    ),
    Rule(
        id="read-retyped",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("types", is_read, gains_a_type, loses_a_type),
        why="Whoever reads it finds another type.",
        example=Example("hook:Stop cwd", _typed("string"), _typed("object")),
        mirror="read-retyped",
    ),
    Rule(
        id="read-type-widened",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=it_is("types", is_read, gains_a_type),
        why="It can now have a type that a reader may not expect, such as null.",
        example=Example("hook:Stop cwd", _typed("string"), _typed("null", "string")),
        mirror="read-type-narrowed",
    ),
    Rule(
        id="read-now-optional",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=it_is("required", is_read, was_required),
        why="A reader can no longer count on its being there.",
        example=Example("schema:Thread.cwd", Facts(required=True), Facts()),
        mirror="read-now-required",
    ),
    Rule(
        id="read-value-added",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=it_is("values", is_read, gains_a_value, lambda delta: not is_data(delta)),
        why="A reader with a closed enum refuses the new value.",
        example=Example("schema:Status", _says("a"), _says("a", "b")),
        mirror="read-value-removed",
    ),
    Rule(
        id="read-variant-added",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=it_is("added", is_read, is_a_variant),
        why="A reader with a closed list of variants refuses the new one.",
        example=Example("schema:Item[plan]", ABSENT, Facts(), owner="schema:Item"),
        mirror="read-variant-removed",
    ),
    Rule(
        id="read-added-where-strict",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=it_is("added", is_read, is_new_to_a_strict_reader),
        why=(
            "Strict readers refuse a new record, top-level field, field of a request, capability, encoding, "
            "endpoint or key of the manifest."
        ),
        example=Example("request:stream_options", ABSENT, Facts()),
        no_mirror="What is removed troubles every reader, strict or not, so that is `read-removed`.",
    ),
    Rule(
        id="sent-added",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("added", is_sent),
        why="There is something new that people may send.",
        example=Example("flag:exec --full-auto", ABSENT, Facts()),
        mirror="sent-removed",
    ),
    Rule(
        id="sent-value-added",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("values", is_sent),
        why="It takes another value.",
        example=Example("flag:--sandbox", _says("a"), _says("a", "b")),
        mirror="sent-value-removed",
    ),
    Rule(
        id="sent-type-widened",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("types", is_sent),
        why="It takes another type.",
        example=Example("config:notify", _typed("array"), _typed("array", "string")),
        mirror="sent-type-narrowed",
    ),
    Rule(
        id="sent-now-optional",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("required", is_sent),
        why="It may now be left out.",
        example=Example("field:turn/start cwd", Facts(required=True), Facts()),
        mirror="sent-now-required",
    ),
    Rule(
        id="read-added",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("added"),
        why="There is something new to read, where readers usually pass over what they do not know.",
        example=Example("reply:thread/start thread.id", ABSENT, Facts()),
        mirror="read-removed",
    ),
    Rule(
        id="read-variant-removed",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("removed"),
        why="One variant fewer troubles no reader.",
        example=Example("schema:Item[plan]", Facts(), ABSENT, owner="schema:Item"),
        mirror="read-variant-added",
    ),
    Rule(
        id="read-type-narrowed",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("types"),
        why="It has fewer types than it had, or a first one after being null.",
        example=Example("hook:Stop cwd", _typed("null", "string"), _typed("string")),
        mirror="read-type-widened",
    ),
    Rule(
        id="read-now-required",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("required"),
        why="It is now always there.",
        example=Example("schema:Thread.cwd", Facts(), Facts(required=True)),
        mirror="read-now-optional",
    ),
    Rule(
        id="read-data-changed",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("values", is_data),
        why="A number, a piece of metadata or another value that is no enum differs.",
        example=Example("message:turn/completed model", _says("a"), _says("b")),
        mirror="read-data-changed",
    ),
    Rule(
        id="read-value-removed",
        level=_INFO,
        kinds=_TRAVELLING,
        when=it_is("values"),
        why="One value fewer troubles no reader.",
        example=Example("schema:Status", _says("a", "b"), _says("a")),
        mirror="read-value-added",
    ),
    # The rest
    Rule(
        id="other",
        level=_INFO,
        kinds=KINDS,
        when=always,
        why="No other rule applies. Mostly, something was tried on one side only.",
        example=Example("effect:a patch applies", ABSENT, _says("yes")),
        mirror="other",
    ),
)
