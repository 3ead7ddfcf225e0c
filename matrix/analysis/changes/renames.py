"""Which of the things that came stand in for things that went."""

import difflib
import re
from collections.abc import Sequence

from matrix.analysis.changes.conditions import is_only_in_walks
from matrix.analysis.changes.deltas import Delta

_NAMED_BY_PROSE = ("screen", "shows", "warning", "endpoint", "context")
_LEAST_LIKENESS = 0.75


def renames(group: Sequence[Delta]) -> dict[str, str]:
    """The new name by the old, where a name has only moved or been respelled, or alone gave way to one much like it."""
    named = [delta for delta in group if delta.kind not in _NAMED_BY_PROSE and not delta.leaf.startswith(("[", "“"))]
    gone, come = ([delta for delta in named if delta.what == what] for what in ("removed", "added"))
    pairs = {}
    for old in gone:
        beside = [new for new in come if _is_beside(new, old)]
        fitting = {new.leaf for new in beside if new.after.types == old.before.types}
        same = {leaf for leaf in fitting if _end(leaf) == _end(old.leaf)}
        if len({delta.leaf for delta in (*gone, *come)}) == 2:
            same |= {leaf for leaf in fitting if _likeness(_end(leaf), _end(old.leaf)) >= _LEAST_LIKENESS}
        if len(same) == 1:
            pairs[old.leaf] = same.pop()
    return pairs


def _is_beside(new: Delta, old: Delta) -> bool:
    """What only a walk shows is not where the readers of an ordinary run would find it."""
    shares_a_scenario = not old.scenarios or bool({*old.scenarios} & {*new.scenarios})
    return shares_a_scenario and (is_only_in_walks(old) or not is_only_in_walks(new))


def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()


def _end(name: str) -> str:
    return re.sub(r"[-_]", "", re.split(r"[./]", name)[-1]).lower()
