"""A plain sentence for a group of differences that have one cause."""

from collections.abc import Sequence

from matrix.analysis.changes.deltas import Delta
from matrix.facts.front_ends import FrontEnd
from matrix.facts.kinds import KINDS
from matrix.facts.names import name_of
from matrix.facts.scenarios import EVERYWHERE
from matrix.results.items import Facts

_MOST_NAMES = 12
_MOST_OWNERS = 4


def summary(group: Sequence[Delta]) -> str:
    first = group[0]
    if first.kind == "start":
        return _start(first)
    scenarios = sorted({scenario for delta in group for scenario in delta.scenarios})
    everywhere = EVERYWHERE.issubset(scenarios)
    seen = f" (seen in: {', '.join(scenarios)})" if scenarios and first.kind != "manifest" and not everywhere else ""
    if first.what == "values" and first.kind in ("effect", "exit", "call", "setting"):
        return f"{_outcome(group)}{seen}."
    clauses = (
        _comings_and_goings(group) if first.what in ("removed", "added") else f"{_names(group)} {_predicate(group)}"
    )
    if first.kind == "command" and first.what in ("removed", "added"):
        return f"{clauses}."
    place = _place(group)
    # After a list of names, a comma would run into the next list.
    return f"In {place}{':' if '`' in place else ','} {clauses}{seen}."


def _start(delta: Delta) -> str:
    name = FrontEnd(delta.leaf).subject
    return f"{name} does not start: {delta.after.note.rstrip('.')}." if delta.after.note else f"{name} starts again."


def _place(group: Sequence[Delta]) -> str:
    kind = group[0].kind
    place = KINDS[kind].place
    owners = list(dict.fromkeys(name_of(delta.owner) for delta in group))
    if kind in ("command", "flag"):
        return f"{place} of {listed([f'codex {owner}'.strip() for owner in owners], _MOST_OWNERS)}"
    if not any(owners):
        return KINDS[kind].whole or place
    joint = " " if KINDS[kind].whole else ", under "
    return f"{place}{joint}{listed([owner for owner in owners if owner], _MOST_OWNERS)}"


def _comings_and_goings(group: Sequence[Delta]) -> str:
    clauses = []
    for what, word in (("removed", "gone"), ("added", "new")):
        if own := [delta for delta in group if delta.what == what]:
            clauses.append(f"{_names(own)} {_is(own)} {word}")
    return ", and ".join(clauses)


def _predicate(group: Sequence[Delta]) -> str:
    delta, verb = group[0], _is(group)
    before, after = delta.before, delta.after
    match delta.what:
        case "required":
            return f"{verb} now required" if after.required else f"{verb} no longer always there, or required"
        case "types":
            return f"{verb} now {' or '.join(after.types)}, in place of {' or '.join(before.types)}"
        case "values" if delta.gone and delta.come:
            return f"{verb} now {listed(delta.come)}, in place of {listed(delta.gone)}"
        case "values":
            return f"can {'now' if delta.come else 'no longer'} be {listed(delta.come or delta.gone, word='or')}"
        case "default":
            return f"{verb} now {_default(after)} by default, in place of {_default(before)}"
        case "size":
            return f"went from {before.size:,} to {after.size:,} bytes"
    return f"{verb} now {_marks(after)}, in place of {_marks(before)}"


def _outcome(group: Sequence[Delta]) -> str:
    delta = group[0]
    (before,), (after,) = delta.before.values, delta.after.values
    said = f": {delta.after.note.rstrip('.')}" if delta.after.note else ""
    match delta.kind:
        case "effect" if after in ("yes", "no"):
            return f"It is {'now' if after == 'yes' else 'no longer'} so that {delta.leaf}"
        case "effect":
            return f"{delta.leaf[0].upper()}{delta.leaf[1:]} went from {before} to {after}"
        case "exit":
            return f"For `codex exec`, {delta.leaf} now gives “{after}”, in place of “{before}”"
        case "call":
            return f"app-server now answers {_names(group)} with “{after}”, in place of “{before}”{said}"
    return f"In config.toml, {_names(group)} {_is(group)} now {after}, in place of {before}{said}"


def listed(names: Sequence[str], most: int = _MOST_NAMES, word: str = "and") -> str:
    quoted = [f"`{name.replace('`', chr(39))}`" for name in names[:most]]
    if len(names) > most:
        quoted.append(f"{len(names) - most} more")
    return f"{', '.join(quoted[:-1])} {word} {quoted[-1]}" if len(quoted) > 1 else quoted[0]


def _leaves(group: Sequence[Delta]) -> list[str]:
    names = (f"codex {delta.fact.partition(':')[2]}" if delta.kind == "command" else delta.leaf for delta in group)
    return list(dict.fromkeys(name.replace("\n", ", ") for name in names))


def _names(group: Sequence[Delta]) -> str:
    return listed(_leaves(group))


def _is(group: Sequence[Delta]) -> str:
    return "are" if len(_leaves(group)) > 1 else "is"


def _default(facts: Facts) -> str:
    return {True: "on", False: "off", None: f"`{facts.default_value}`" if facts.default_value else "unset"}[
        facts.default
    ]


def _marks(facts: Facts) -> str:
    return facts.stage or ("hidden" if facts.hidden else "experimental" if facts.experimental else "listed")
