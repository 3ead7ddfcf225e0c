"""Join what was seen in several places, and has one cause: the same name that leaves, or a probe and a fact."""

import re
from collections.abc import Sequence

from matrix.analysis.changes.causes import is_an_error, last_word
from matrix.analysis.changes.conditions import is_an_error_item
from matrix.analysis.changes.deltas import Delta
from matrix.analysis.changes.grading import Level
from matrix.analysis.changes.ranking import weight
from matrix.analysis.changes.rules import rule_for
from matrix.facts.names import name_of
from matrix.facts.scenarios import PACKAGE

Group = list[Delta]
_IN_WORDS = (
    "effect",
    "handling",
    "exit",
    "loads",
    "screen",
    "shows",
    "warning",
    "logged",
    "permission",
    "cost",
    "probe",
)
_FILLERS = frozenset(["a", "an", "the", "is", "its", "to", "of", "in", "on", "with", "for", "that", "can", "and"])
_LEAST_WORDS = 3
_LONG_WORD = 10


def joined(groups: Sequence[Group]) -> list[list[Group]]:
    """Each group goes to the first, of another kind, that has all its telling names. The gravest come first."""
    entries: list[list[Group]] = []
    owners: dict[tuple[str, ...], list[Group]] = {}
    for group in sorted(groups, key=lambda group: (_level(group).rank, -weight(group), -len(_telling(group)))):
        names = _telling(group)
        hosts: Sequence[list[Group] | None] = [owners.get(name) for name in names]
        if is_an_error(group[0]) or (group[0].kind, group[0].scenarios) == ("warning", (PACKAGE,)):
            # Codex's own words for why a command now ends as it does
            hosts = [entry for entry in entries if _ends_beside(entry[0][0], group[0])][:1]
        elif (group[0].kind, group[0].what) == ("warning", "added"):
            hosts = [entry for entry in entries if _carries(entry[0][0], group)][:1]
        if hosts and hosts[0] and all(host is hosts[0] for host in hosts):
            hosts[0].append(group)
        else:
            entries.append([group])
            for name in names:
                owners.setdefault(name, entries[-1])
    return entries


def shows_all_of(first: Group, others: Sequence[Group]) -> bool:
    """Whether the groups that joined `first` have all of its telling names between them."""
    return _telling(first) <= {name for group in others for name in _telling(group)}


def saw_the_same(probe_words: str, group: Group) -> bool:
    """Whether a probe's sentence and message name what went or is refused, or have all of an effect's words."""
    return any(_is_named(delta, probe_words) or _is_described(delta, probe_words) for delta in group)


def _ends_beside(outcome: Delta, error: Delta) -> bool:
    is_an_ending = outcome.kind == "exit" or (outcome.kind, outcome.scenarios) == ("effect", (PACKAGE,))
    return is_an_ending and outcome.scenarios == error.scenarios


def _carries(item: Delta, warnings: Group) -> bool:
    """Whether `item` is a new item of the type `error` in every run that shows these warnings, or only in those."""
    is_new = item.what == "added" and is_an_error_item(item)
    warned = {scenario for warning in warnings for scenario in warning.scenarios}
    return is_new and (warned.issubset(item.scenarios) or warned.issuperset(item.scenarios))


def _is_named(delta: Delta, probe_words: str) -> bool:
    if delta.kind in ("call", "run") and len((delta.after.note or "").split()) > _LEAST_WORDS:
        return str(delta.after.note) in probe_words
    if delta.kind == "flag" and delta.what == "values" and delta.gone:
        return all(_is_telling(value) and f"`{value}`" in probe_words for value in delta.gone)
    if delta.what != "removed" and delta.after.values != ("refused",):
        return False
    names = {"command": f"codex {name_of(delta.fact)}", "flag": delta.leaf, "method": delta.leaf, "config": delta.leaf}
    names["offered"] = delta.leaf.removeprefix("calls.")
    name = delta.leaf if delta.kind == "setting" else names.get(delta.kind, "")
    return _is_telling(name) and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w/-])", probe_words))


def _is_described(delta: Delta, probe_words: str) -> bool:
    name = name_of(delta.fact) if delta.kind == "mcp" else delta.leaf.partition(" at the effort ")[0]
    own = _words(name) - {"loaded"}
    return delta.kind in ("effect", "loads", "exit", "mcp") and len(own) >= _LEAST_WORDS and own <= _words(probe_words)


def _level(group: Group) -> Level:
    return min((rule_for(delta).level for delta in group), key=lambda level: level.rank)


def _telling(group: Group) -> set[tuple[str, ...]]:
    """What went, or else what came or changed. Nothing unless each is a name that chance would not repeat."""
    if group[0].kind in _IN_WORDS:
        return set()
    deltas = [delta for delta in group if delta.what == "removed"] or group
    names = {_mark(delta) for delta in deltas}
    return names if all(_is_telling(name[1]) for name in names) else set()


def _mark(delta: Delta) -> tuple[str, ...]:
    name = _in_snake_case(delta.leaf if delta.kind in ("flag", "method", "notification") else last_word(delta.fact))
    if delta.what == "values":  # a list of values has other names in other places
        return (
            "values",
            "_".join(["", *map(_in_snake_case, (*delta.gone, "to", *delta.come))]),
            *_unless_long(delta, name),
        )
    return delta.what, name


def _unless_long(delta: Delta, name: str) -> list[str]:
    """A short value, such as `true`, means the same only under the same name."""
    values = [*delta.gone, *delta.come]
    return [] if len(values) > 2 or all(_is_telling(value) or len(value) >= _LONG_WORD for value in values) else [name]


def _in_snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().replace("-", "_")


def _is_telling(name: str) -> bool:
    return bool(re.search(r"\w[-_/ ]\w|[a-z][A-Z]|^--", name))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z_]+", text.lower()) if word not in _FILLERS}
