"""The order of changes: how many people each is likely to meet, times how badly."""

import re
from collections.abc import Iterable

from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.rules import rule_for
from matrix.facts.audiences import Share
from matrix.facts.kinds import KINDS
from matrix.facts.names import name_of

HARM = {Level.BREAKING: 4.0, Level.RISKY: 2.0, Level.INFO: 0.01}
MOST_HEADLINES = 5
# Less than a risky change for some people is never a headline.
LEAST_FOR_A_HEADLINE = HARM[Level.RISKY] * Share.SOME


def weight(deltas: Iterable[Delta]) -> float:
    """That of its heaviest fact."""
    return max(HARM[rule_for(delta).level] * _share(delta) for delta in deltas)


def _share(delta: Delta) -> Share:
    """The rule's, or else the kind's. What lies deep within something, or is not in the help, meets fewer."""
    if share := rule_for(delta).share:
        return share
    usual = KINDS[delta.kind].share
    depth = len(re.findall(r"[.\[]", name_of(delta.fact).partition(" ")[2])) if delta.owner else 0
    is_remote = depth > 0 or delta.before.hidden or (delta.kind in ("flag", "command") and delta.fact.count(" ") > 1)
    return Share(max(usual // 3, 1)) if is_remote and delta.kind not in ("screen", "event") else usual
