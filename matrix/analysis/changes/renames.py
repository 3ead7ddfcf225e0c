"""Which of the things that came stand in for things that went."""

import difflib
import re
from collections.abc import Sequence

from matrix.analysis.changes.deltas import Delta

_NAMED_BY_PROSE = ("screen", "shows", "warning", "endpoint", "context")
_LEAST_LIKENESS = 0.75


def renames(group: Sequence[Delta]) -> dict[str, str]:
    """The new name by the old, where the two have the same types and nearly the same spelling, or the same end."""
    gone, come = ([delta for delta in group if delta.what == what] for what in ("removed", "added"))
    pairs = {}
    for old in gone if group[0].kind not in _NAMED_BY_PROSE else ():
        alike = {new.leaf for new in come if new.after.types == old.before.types and _is_alike(old.leaf, new.leaf)}
        if len(alike) == 1:
            pairs[old.leaf] = alike.pop()
    taken = list(pairs.values())
    return {old: new for old, new in pairs.items() if taken.count(new) == 1 or _end(old) == _end(new)}


def _is_alike(old: str, new: str) -> bool:
    return _end(old) == _end(new) or difflib.SequenceMatcher(None, old, new).ratio() >= _LEAST_LIKENESS


def _end(name: str) -> str:
    return re.sub(r"[-_]", "", re.split(r"[./]", name)[-1]).lower()
