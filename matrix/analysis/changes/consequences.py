"""Who is hit by a change, where the change itself does not say so."""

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
# By a rule's id with a kind of fact, or else by the id alone. `{}` is the program of whoever the change concerns.
CONSEQUENCES = {
    "read-added-where-strict endpoint": "A proxy that passes only the routes that it knows would refuse the call.",
    "read-added-where-strict": "Only a {} that refuses what it does not know would fail on that.",
    "read-variant-added": "Only a {} that refuses what it does not know would fail on that.",
    "read-value-added": "A {} that takes only what it got before would fail on that.",
    "read-type-widened": "A {} that takes only the older type would fail on that.",
    "read-now-optional": "A {} that requires the older field would fail where it is missing.",
    "label-gone": "A {} that looks for the older text will not find it.",
    "detail-lost database": "A query that uses the older name will fail.",
    "host-asked-for-more control": "A terminal emulator, or a tool that reads the screen, has to know or skip that.",
}


def consequence_of(delta: Delta) -> str:
    """A sentence with a space before it, or nothing."""
    rule = rule_for(delta).id
    words = CONSEQUENCES.get(f"{rule} {delta.kind}") or CONSEQUENCES.get(rule)
    return f" {words.format(PROGRAMS.get(audiences_of(delta)[0], 'program'))}" if words else ""
