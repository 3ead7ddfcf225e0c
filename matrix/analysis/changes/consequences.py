"""Who is hit by a change, where the change itself does not say so."""

from collections.abc import Sequence

from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import audiences_of
from matrix.analysis.changes.rules import rule_for
from matrix.facts.audiences import Audience

PROGRAMS = {
    Audience.SCRIPTS: "script",
    Audience.APP_SERVER: "client",
    Audience.SCREEN: "tool",
    Audience.SESSION_FILES: "reader",
    Audience.GATEWAYS: "provider or gateway",
    Audience.HOOKS_AND_MCP: "hook or server",
}
# The first that a rule's id, a space and the fact begin with. `{}` is the program of whoever the change concerns.
CONSEQUENCES = {
    "read-added-where-strict endpoint:model, a ": "A gateway sees one more request, on the same route as a turn's.",
    "read-added-where-strict endpoint": "A proxy that passes only the routes that it knows would refuse the call.",
    "read-added-where-strict header:accept-encoding": (
        "A gateway that passes this header on may get compressed replies, and has to be able to read them."
    ),
    "read-added-where-strict": "A {} that refuses what it does not know would fail on that.",
    "custom-model-asked-for-more": "A provider whose model lacks that may refuse every request.",
    "idle-mark-added": "A tool that finds the composer by the mark at the start of its line may not know it.",
    "read-retyped": "A {} that takes only the older type would fail on that.",
    "sent-removed config": "So a line that sets what has gone no longer has an effect.",
    "request-removed": "A client that counts on being asked has to change.",
    "request-now-sent": "That is a request, which a client has to answer. The older schema already had it.",
    "read-enum-opened": "A client that takes only those would fail on another. Whether one comes was not tried.",
    "model-unlisted": "Whoever names such a model may get other tools and settings, but that was not tried.",
    "handling-changed handling:the model `": (
        "Started with a model that has one, the terminal can ask about it in a dialog before it takes a prompt."
    ),
    "expected-error-changed": "A client that passes over the older error may not pass over this one.",
    "tool-removed": "That matters where a gateway or your instructions name the tool.",
    "warning-added": "That matters to a program that takes a warning for a failure, or shows it to its users.",
    "outcome-changed effect:a hook has its own process group": (
        "That decides whether a signal to Codex's process group also reaches the hook."
    ),
    "read-variant-added event:item.completed item[error]": "A script that takes such an item for a failure is misled.",
    "read-variant-added": "A {} that refuses what it does not know would fail on that.",
    "read-value-added reply": "A client with a fixed list of values would fail, even if the schema allows any text.",
    "read-value-added": "A {} that takes only what it got before would fail on that.",
    "read-type-widened": "A {} that takes only the older type would fail on that.",
    "read-now-optional": "A {} that requires the older field would fail where it is missing.",
    "optional-field-left-out request:reasoning.summary": "So the model is not asked for summaries of its reasoning.",
    "label-gone": "A {} that looks for the older text will not find it.",
    "detail-lost parameter": "That matters where a gateway or your instructions name the parameter.",
    "detail-lost database": "A query for what has gone will fail.",
    "host-asked-for-more control": "A terminal emulator, or a tool that reads the screen, has to know or skip that.",
}


def consequence_of(group: Sequence[Delta]) -> str:
    """A sentence about the gravest of these, with a space before it, or nothing."""
    delta = min(group, key=lambda delta: rule_for(delta).level.rank)
    graded = f"{rule_for(delta).id} {delta.fact}"
    words = next((words for start, words in CONSEQUENCES.items() if graded.startswith(start)), None)
    return f" {words.format(PROGRAMS.get(audiences_of(delta)[0], 'program'))}" if words else ""
