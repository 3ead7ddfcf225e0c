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
    given,
    goes_from,
    grows,
    has_an_owner,
    is_a_declared_variant,
    is_a_default_of_the_model,
    is_a_default_policy,
    is_a_label,
    is_a_request_of_the_server,
    is_a_variant,
    is_about_an_amount,
    is_about_asking,
    is_always_on,
    is_an_error_item,
    is_between_codex_and_openai,
    is_data,
    is_in_a_copy,
    is_missed_by_a_walk,
    is_new_to_a_strict_reader,
    is_now_closed,
    is_now_hidden,
    is_now_required,
    is_only_in_walks,
    is_our_sample,
    is_read,
    is_sent,
    is_the_form_of_stdout,
    it_is,
    loses_a_type,
    loses_a_value,
    loses_something,
    may_be_about_our_values,
    never_worked,
    starts_working,
    states_both_defaults,
    stops_working,
    turns_experimental,
    turns_stable,
    unless,
    was_extensible,
    was_on_offer,
    was_required,
)
from matrix.analysis.changes.deltas import Delta, Given
from matrix.analysis.changes.grading import Level
from matrix.facts.audiences import Share
from matrix.facts.kinds import KINDS, Use, kinds_used
from matrix.results.items import ABSENT, Facts


@dataclass(frozen=True)
class Example:
    """A fact on an older and a newer release. `owner` is the fact that it is part of."""

    fact: str
    before: Facts
    after: Facts
    owner: str = ""
    scenario: str = ""
    given: Given = Given.NOTHING


@dataclass(frozen=True, kw_only=True)
class Rule:
    """`mirror` is the id of the rule that grades the example backwards. A rule without one says why in `no_mirror`.

    Beside the kinds of fact, `kinds` can name `release`, `need` and `probe`. `share` is how many people such a
    change meets, where that is not the share of the fact's kind. A rule that `is_a_fix` marks good news.
    """

    id: str
    level: Level
    kinds: Collection[str]
    when: Condition
    why: str
    example: Example
    mirror: str = ""
    no_mirror: str = ""
    share: Share | None = None
    is_a_fix: bool = False


@functools.lru_cache(maxsize=10_000)
def rule_for(delta: Delta) -> Rule:
    return next(rule for rule in _rules_of(delta.kind) if rule.when(delta))


@functools.cache
def _rules_of(kind: str) -> list[Rule]:
    return [rule for rule in RULES if kind in rule.kinds]


def _breaks_an_experiment(delta: Delta) -> bool:
    breaking = (rule for rule in _rules_of(delta.kind) if rule.level is _BREAKING)
    is_experimental = (delta.before if delta.before.usable else delta.after).experimental
    return is_experimental and any(rule.when(delta) for rule in breaking)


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
        share=Share.EVERYONE,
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
        is_a_fix=True,
    ),
    Rule(
        id="need-lost",
        level=_BREAKING,
        kinds={"need"},
        when=always,
        why="You said that you rely on it, so its loss is breaking for you, even if it is experimental.",
        example=Example("need:tool:shell", _says("met"), _says("unmet")),
        no_mirror="A need that comes to be met is not reported, since the older release was of no use to you.",
        share=Share.EVERYONE,
    ),
    Rule(
        id="probe-broke",
        level=_BREAKING,
        kinds={"probe"},
        when=goes_from("pass"),
        why="A behaviour that a probe saw working now fails, or its feature is gone.",
        example=Example("probe:exec-completes-a-turn", _says("pass"), _says("fail")),
        mirror="probe-fixed",
        share=Share.MANY,
    ),
    Rule(
        id="probe-fixed",
        level=_INFO,
        kinds={"probe"},
        when=goes_from("fail", to="pass"),
        why="A bug is fixed.",
        example=Example("probe:exec-completes-a-turn", _says("fail"), _says("pass")),
        mirror="probe-broke",
        share=Share.MANY,
        is_a_fix=True,
    ),
    Rule(
        id="probe-changed",
        level=_INFO,
        kinds={"probe"},
        when=always,
        why="A feature came or went, and nothing that worked is lost.",
        example=Example("probe:exec-completes-a-turn", _says("unsupported"), _says("fail")),
        mirror="probe-changed",
        share=Share.FEW,
    ),
    # What everyone gets without asking
    Rule(
        id="default-model-changed",
        level=_RISKY,
        kinds={"request"},
        when=is_a_default_of_the_model,
        why="Everyone who has not chosen a model, an effort or a tier gets another one.",
        example=Example("request:model", _says("a"), _says("b")),
        mirror="default-model-changed",
        share=Share.EVERYONE,
    ),
    Rule(
        id="default-policy-changed",
        level=_RISKY,
        kinds={"rollout"},
        when=is_a_default_policy,
        why="Everyone who has not chosen a policy has their commands run, asked about or refused by another.",
        example=Example("rollout:turn_context approval_policy", _says("never"), _says("on-request")),
        mirror="default-policy-changed",
        share=Share.EVERYONE,
    ),
    Rule(
        id="cost-rose",
        level=_RISKY,
        kinds={"cost"},
        when=grows,
        why="Codex takes at least two fifths more memory, a quarter more disk, or more processes.",
        example=Example("cost:the peak memory of app-server", Facts(size=100), Facts(size=150)),
        mirror="cost-fell",
    ),
    Rule(
        id="cost-fell",
        level=_INFO,
        kinds={"cost"},
        when=is_about_an_amount,
        why="Codex takes less memory or disk, or fewer processes.",
        example=Example("cost:the peak memory of app-server", Facts(size=150), Facts(size=100)),
        mirror="cost-rose",
        is_a_fix=True,
    ),
    # What says little by itself
    Rule(
        id="now-also",
        level=_INFO,
        kinds=KINDS.keys() - _OUTCOMES - {"logged"},
        when=given(Given.SHOWN_ELSEWHERE),
        why="The older release showed or declared the same elsewhere, so readers have met it.",
        example=Example(
            "request:input[message].role", _says("user"), _says("developer", "user"), given=Given.SHOWN_ELSEWHERE
        ),
        no_mirror="What goes from one scenario troubles those who use Codex in that way.",
    ),
    Rule(
        id="declared-field-not-seen",
        level=_INFO,
        kinds={"reply", "message"},
        when=it_is("removed", given(Given.STILL_DECLARED), has_an_owner),
        why="The schema still has the field, so it is optional, and this run had nothing to put in it.",
        example=Example("reply:skills/list a", Facts(), ABSENT, owner="reply:skills/list", given=Given.STILL_DECLARED),
        mirror="read-added",
    ),
    Rule(
        id="declared-message-not-sent",
        level=_RISKY,
        kinds={"message"},
        when=it_is("removed", given(Given.STILL_DECLARED), unless(is_only_in_walks)),
        why="app-server still lists it, but no longer sends it where it did.",
        example=Example("message:turn/started", Facts(), ABSENT, given=Given.STILL_DECLARED),
        mirror="read-added",
    ),
    Rule(
        id="foretold-value-added",
        level=_INFO,
        kinds={"schema"},
        when=it_is("values", was_extensible, unless(loses_a_value)),
        why="The older schema already allowed any string here, so a client that follows it takes the new value.",
        example=Example("schema:Error", Facts(values=("a",), extensible=True), Facts(values=("a", "b"))),
        no_mirror="The loss of a value is graded alike whether or not the enum is open.",
    ),
    Rule(
        id="asked-for-variant-added",
        level=_INFO,
        kinds={"schema"},
        when=given(Given.ANSWERS_A_NEW_VARIANT),
        why="The call's params have gained a variant of the same name, so only a client that sends that one gets it.",
        example=Example("schema:LoginResponse[key]", ABSENT, Facts(), given=Given.ANSWERS_A_NEW_VARIANT),
        no_mirror="A variant that goes from the params has an entry of its own.",
    ),
    Rule(
        id="stub-removed",
        level=_INFO,
        kinds={"method", "field"},
        when=given(Given.ONLY_A_STUB),
        why="The older release listed the method but did not implement it, so no client can have relied on it.",
        example=Example("method:thread/read", Facts(), ABSENT, given=Given.ONLY_A_STUB),
        no_mirror="A new method is graded alike whether or not it works yet.",
    ),
    Rule(
        id="error-item-gone",
        level=_INFO,
        kinds={"event"},
        when=it_is("removed", is_an_error_item),
        why="Such an item carries a warning, so this only says that Codex no longer warns.",
        example=Example("event:item.completed item[error]", Facts(), ABSENT, owner="event:item.completed item"),
        mirror="read-variant-added",
    ),
    Rule(
        id="copy-changed",
        level=_INFO,
        kinds={"rollout", "printed", "home"},
        when=is_in_a_copy,
        why="It lies in Codex's own notes, a dump for debugging, or a copy of a request, which has its own entry.",
        example=Example("rollout:world_state state.a", Facts(), ABSENT),
        mirror="copy-changed",
    ),
    Rule(
        id="not-met-in-a-walk",
        level=_INFO,
        kinds={"message", "event", "rollout", "request", "header", "endpoint", "warning"},
        when=is_missed_by_a_walk,
        why="A walk makes its calls from what each release declares, so it may only have asked for something else.",
        example=Example("message:thread/closed", Facts(), ABSENT, scenario="app-server-methods"),
        no_mirror="What a walk meets for the first time is new, whatever it asked for.",
    ),
    Rule(
        id="value-in-a-walk",
        level=_INFO,
        kinds={"reply", "printed"},
        when=it_is("values", is_only_in_walks, unless(is_the_form_of_stdout)),
        why="The value depends on how the walk's earlier calls ended. One that the schema gains has its own entry.",
        example=Example("reply:thread/read status", _says("idle"), _says("active"), scenario="app-server-methods"),
        mirror="value-in-a-walk",
    ),
    Rule(
        id="own-traffic-gone",
        level=_INFO,
        kinds={"endpoint", "request"},
        when=it_is("removed", is_between_codex_and_openai),
        why="Codex calls its account service less, or sends less free-form metadata. No provider depends on either.",
        example=Example("request:client_metadata.origin", Facts(), ABSENT, owner="request:client_metadata"),
        mirror="read-added",
    ),
    # Labels, sizes and defaults, of any kind
    Rule(
        id="feature-renamed",
        level=_RISKY,
        kinds={"feature"},
        when=it_is("marks", is_now_hidden),
        why="The old name still sets the feature, but the list has only the new one.",
        example=Example("feature:collab", Facts(stage="stable"), Facts(hidden=True)),
        no_mirror="A name that comes back into the list troubles nobody.",
    ),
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
        id="declared-default-changed",
        level=_INFO,
        kinds={"schema"},
        when=it_is("default", unless(is_sent)),
        why="The default of something that Codex sends is of use only to generated code.",
        example=Example(
            "schema:Model.hidden",
            Facts(default_value="true", flow="received"),
            Facts(default_value="false", flow="received"),
        ),
        mirror="declared-default-changed",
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
        id="command-now-asked",
        level=_RISKY,
        kinds={"permission"},
        when=goes_from("ran", to="asked"),
        why="A command that ran by itself now waits for approval.",
        example=Example("permission:app-server: rm a", _says("ran"), _says("asked")),
        mirror="command-now-runs",
    ),
    Rule(
        id="command-now-runs",
        level=_RISKY,
        kinds={"permission"},
        when=goes_from(None, to="ran"),
        why="The model can now do something that it could not, or not without asking.",
        example=Example("permission:exec: rm a", _says("denied"), _says("ran")),
        mirror="outcome-lost",
    ),
    Rule(
        id="nuisance-began",
        level=_RISKY,
        kinds={"effect"},
        when=it_is("values", stops_working, goes_from("no", to="yes")),
        why="Codex now does something that people would rather it did not.",
        example=Example("effect:a process outlives the terminal interface", _says("no"), _says("yes")),
        mirror="outcome-mended",
    ),
    Rule(
        id="sample-now-refused",
        level=_INFO,
        kinds={"setting"},
        when=it_is("values", is_our_sample, goes_from("ignored")),
        why="The value is one of ours, and the older release did not read the key, so nobody had it.",
        example=Example("setting:a = 100", _says("ignored"), _says("refused")),
        mirror="outcome-gained",
    ),
    Rule(
        id="walk-call-failed",
        level=_RISKY,
        kinds=_OUTCOMES,
        when=it_is("values", stops_working, may_be_about_our_values),
        why="A call that a walk made up is now refused. Real ones may be too, or it may be about the made-up values.",
        example=Example("call:thread/read", _says("ok"), _says("error -32600"), scenario="app-server-methods"),
        mirror="outcome-mended",
        share=Share.FEW,
    ),
    Rule(
        id="outcome-lost",
        level=_BREAKING,
        kinds=_OUTCOMES,
        when=it_is("values", stops_working),
        why="Something that worked no longer does, or is now refused, or never ends.",
        example=Example("effect:a patch applies", _says("yes"), _says("no")),
        mirror="outcome-mended",
    ),
    Rule(
        id="outcome-mended",
        level=_INFO,
        kinds=_OUTCOMES - {"setting"},
        when=it_is("values", starts_working),
        why="Something that did not work now does.",
        example=Example("effect:a patch applies", _says("no"), _says("yes")),
        mirror="outcome-lost",
        is_a_fix=True,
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
        id="failure-changed",
        level=_INFO,
        kinds=_OUTCOMES - {"exit"},
        when=it_is("values", never_worked, unless(is_about_asking)),
        why="It worked on neither release, and now fails in another way.",
        example=Example("call:thread/read", _says("error -32600"), _says("error -32602")),
        mirror="failure-changed",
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
        id="feature-always-on",
        level=_RISKY,
        kinds={"feature"},
        when=it_is("removed", is_always_on),
        why="Whoever had turned it off now has it on, unless the entry says only that it is listed as removed.",
        example=Example("feature:worktrees", Facts(stage="stable"), Facts(stage="removed", default=True)),
        mirror="feature-added",
    ),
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
        id="new-key-refuses-a-known-type",
        level=_RISKY,
        kinds={"config"},
        when=given(Given.NAMESAKE_OF_ANOTHER_TYPE),
        why="A key that was written outside its table did no harm, and now stops Codex, since its type differs.",
        example=Example("config:web_search", ABSENT, _typed("string"), given=Given.NAMESAKE_OF_ANOTHER_TYPE),
        no_mirror="Once the key has gone, such a line does no harm again.",
    ),
    Rule(
        id="request-added",
        level=_RISKY,
        kinds={"method"},
        when=it_is("added", is_a_request_of_the_server),
        why="app-server may now ask this of its client, and a turn waits until it has an answer.",
        example=Example("method:item/tool/call", ABSENT, Facts(flow="received")),
        mirror="request-removed",
        share=Share.MANY,
    ),
    Rule(
        id="request-removed",
        level=_RISKY,
        kinds={"method"},
        when=it_is("removed", is_a_request_of_the_server),
        why="A client that counts on being asked no longer is.",
        example=Example("method:item/tool/call", Facts(flow="received"), ABSENT),
        mirror="request-added",
    ),
    Rule(
        id="host-asked-for-more",
        level=_RISKY,
        kinds={"helper", "control"},
        when=it_is("added"),
        why="The host or the terminal emulator has to know a program, an option or a mode that it may lack.",
        example=Example("helper:bwrap --perms", ABSENT, Facts()),
        mirror="host-asked-for-less",
    ),
    Rule(
        id="host-asked-for-less",
        level=_INFO,
        kinds={"helper", "control"},
        when=it_is("removed"),
        why="Codex no longer uses it.",
        example=Example("helper:bwrap --perms", Facts(), ABSENT),
        mirror="host-asked-for-more",
    ),
    Rule(
        id="label-gone",
        level=_RISKY,
        kinds={"screen", "printed"},
        when=it_is("removed", is_a_label),
        why="A tool that waits for these words waits for ever, or takes them for missing.",
        example=Example("screen:(trust) Yes, continue", Facts(), ABSENT, owner="screen:(trust)"),
        mirror="read-added",
    ),
    Rule(
        id="slash-command-unlisted",
        level=_RISKY,
        kinds={"slash"},
        when=it_is("removed"),
        why="The menu no longer lists it. It was not typed in full, and a hidden command can still work.",
        example=Example("slash:/undo", Facts(), ABSENT),
        mirror="sent-added",
    ),
    Rule(
        id="printed-field-not-seen",
        level=_RISKY,
        kinds={"printed"},
        when=it_is("removed", has_an_owner),
        why="A subcommand left out a field in our run. It may only have had nothing to put there.",
        example=Example("printed:(mcp list --json) [].name", Facts(), ABSENT, owner="printed:(mcp list --json) []"),
        mirror="read-added",
    ),
    Rule(
        id="warning-added",
        level=_RISKY,
        kinds={"warning", "logged"},
        when=it_is("added"),
        why="A script that watches for warnings will see a new one.",
        example=Example("warning:a is deprecated", ABSENT, Facts()),
        mirror="warning-removed",
    ),
    Rule(
        id="warning-removed",
        level=_INFO,
        kinds={"warning", "logged"},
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
        when=_breaks_an_experiment,
        why="It would be breaking, but Codex promises nothing about what it marks as experimental.",
        example=Example("method:thread/read", Facts(experimental=True), ABSENT),
        no_mirror="Something new is graded alike whether or not it is experimental.",
        share=Share.FEW,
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
        id="sent-now-closed",
        level=_RISKY,
        kinds=_TRAVELLING,
        when=it_is("closed", is_sent, is_now_closed),
        why="A field that it does not know, and used to ignore, is now refused.",
        example=Example("schema:TurnParams", Facts(flow="sent"), Facts(flow="sent", closed=True)),
        mirror="other",
    ),
    Rule(
        id="read-removed",
        level=_BREAKING,
        kinds=_TRAVELLING,
        when=it_is("removed", is_read, unless(is_a_declared_variant)),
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
        when=it_is("values", is_read, gains_a_value, unless(is_data)),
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
