"""The values and variants that a release only declares. They all ask the same of a client, so they are one entry."""

from collections.abc import Sequence

from matrix.analysis.changes.causes import marks
from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.phrases import Lists
from matrix.analysis.changes.rules import rule_for
from matrix.facts.names import name_of

LEAD = (
    "app-server's schema has new values, which Codex may send rarely or never. "
    "A client that takes only the older ones would refuse a message that has one."
)
REMEDY = "Let your client take these values, or any that it does not know."
_RULES = ("read-value-added", "read-variant-added")
_MOST_USERS_IN_BRIEF = 2


def are_only_declared(own: Sequence[Delta], found: Sequence[Delta]) -> bool:
    """Whether an entry has nothing but new values in the schema, none of which is new in a recorded message too."""
    grave = {rule_for(delta).id for delta in own if rule_for(delta).level is not Level.INFO}
    if not (grave and grave.issubset(_RULES) and all(map(_is_declared_anew, own))):
        return False
    sent = {mark for delta in found if delta.kind in ("reply", "message") for mark in marks(delta)}
    return all(sent.isdisjoint(marks(delta)) for delta in own)


def sentence(group: Sequence[Delta], users: Sequence[str], lists: Lists) -> str:
    """What one type gains, and the methods that use it."""
    holders = list(dict.fromkeys(name_of(delta.fact if delta.come else delta.owner) for delta in group))
    values = list(dict.fromkeys(value for delta in group for value in delta.come or [delta.leaf]))
    remarks = ["experimental"] if all(delta.after.experimental for delta in group) else []
    remarks += [f"in {Lists(lists.most and _MOST_USERS_IN_BRIEF)(users)}"] if users else []
    where = f" ({', '.join(remarks)})" if remarks else ""
    noun = f"the variant{'s' if values[1:] else ''} " if all(value.startswith("[") for value in values) else ""
    return f"{lists(holders)} {'gain' if holders[1:] else 'gains'} {noun}{lists(values)}{where}."


def _is_declared_anew(delta: Delta) -> bool:
    return delta.kind in ("schema", "field") and delta.what in ("added", "values") and not delta.gone
