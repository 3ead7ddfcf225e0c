"""The words for how something that was tried ended, and which of them people want."""

import re

from matrix.facts.kinds import KINDS, Use
from matrix.facts.names import kind_of

# The note on a name that a release takes without complaint, and does nothing with.
IGNORED = "it is ignored"
# The note on a feature that config.toml may still name, and that the flags may not.
REFUSED_AS_A_FLAG = "`--enable` and `--disable` refuse it"
# JSON-RPC's answer for a method that the server does not have.
NOT_IMPLEMENTED = "error -32601"
_WORKS = ("accepted", "ok", "exit 0", "yes", "ran", "loaded", "has its effect")
DEAD_ENDS = ("refused", "never exits", "no answer", "ends the server", "no session")
# Codex's own word that a thing is withdrawn, as against a complaint about the values that a walk made up.
_WITHDRAWN = re.compile(r"no longer|not supported|do(es)? not support|unsupported|not implemented|does not know it")
# Of most effects people want a yes. These they would rather not see.
_UNWANTED = re.compile(r"outlives|keeps drawing")
# And of these, some people rely on each answer.
_NEITHER = re.compile(
    r"can write to (?!the workspace)|asks (about|before)|is retried|is on stderr|^effect:the times"
    r"|a hook (runs in|has its)|sets the default"
)


def has_a_wanted_state(fact: str) -> bool:
    kind = kind_of(fact)
    return kind != "handling" and not (kind == "effect" and _NEITHER.search(fact))


def is_wanted(fact: str, outcome: str) -> bool:
    if kind_of(fact) == "effect" and _UNWANTED.search(fact):
        return outcome == "no"
    return has_a_wanted_state(fact) and outcome in _WORKS


def went_well(fact: str, value: str) -> bool:
    """Whether this value lets a need for the fact be met."""
    kind = kind_of(fact)
    if kind == "effect":
        return value != "no"
    return kind == "handling" or KINDS[kind].use is not Use.OUTCOME or value in _WORKS


def is_final(outcome: str, said: str | None) -> bool:
    """Whether Codex hung, died or said that the thing is withdrawn, so that other arguments would hardly help."""
    return outcome in DEAD_ENDS or bool(_WITHDRAWN.search(said or ""))
