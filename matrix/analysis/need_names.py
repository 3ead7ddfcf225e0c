"""From a need as someone typed it to the names that the results use."""

import fnmatch
import re
from collections.abc import Collection

from matrix.analysis.judge import as_setting, name_and_value
from matrix.errors import UsageError, did_you_mean
from matrix.facts.kinds import KINDS, RECORDED_KINDS, Use
from matrix.facts.names import HIDDEN_ALIASES, kind_of, split_scenario
from matrix.results.surface import Surfaces


def resolve_use(typed: str, surfaces: Surfaces) -> list[str]:
    """The needs that a name or a glob stands for. Raises UsageError if no release has it."""
    kind, colon, rest = typed.partition(":")
    name = f"{kind.strip().lower()}:{rest.strip()}" if colon else typed
    name = re.sub(r"^(command|flag):codex ", r"\1:", " ".join(name.split()))
    if kind_of(name) == "setting" and name not in surfaces.items:
        name = re.sub(" ?= ?", " = ", name, count=1)
    if name in surfaces.items or name in HIDDEN_ALIASES:
        return [name]
    if kind_of(name) in RECORDED_KINDS:
        return _resolve_recorded(name, surfaces)
    is_glob = not set(name).isdisjoint("*?[")
    if is_glob and (matched := _matching(name, surfaces.items)):
        return matched
    item, _, value = name.partition("=")
    if item in surfaces.items:
        values = {listed for span in surfaces.items[item] for listed in span.facts.values}
        if value in values or as_setting(name) in surfaces.items:
            return [name]
        raise UsageError(f"No release lists {value!r} as a value of {item!r}.{did_you_mean(value, values)}")
    if not surfaces.items:
        raise UsageError(f"Cannot look up {typed!r}: these results record no surface. Run `codex-matrix sweep`.")
    if kind_of(name) in KINDS:
        hint = did_you_mean(name, surfaces.of_kind(kind_of(name)))
    else:
        hint = did_you_mean(name, (known for known in surfaces.listed() if kind_of(known) != "field"))
        hint += f" A name starts with one of {', '.join(f'{prefix}:' for prefix in KINDS)}"
    if kind_of(name) in ("command", "flag") and not is_glob:  # Codex also takes some that its help leaves out
        raise UsageError(f"{typed!r} was never listed in a release's help, so it is not known where it works.{hint}")
    raise UsageError(f"No measured release has {typed!r}.{hint}")


def _resolve_recorded(name: str, surfaces: Surfaces) -> list[str]:
    scenario = split_scenario(name.partition("=")[0])[1] or split_scenario(name)[1]
    if scenario and scenario not in surfaces.scenarios:
        raise UsageError(f"No scenario is called {scenario!r}.{did_you_mean(scenario, surfaces.scenarios)}")
    if name not in surfaces.items:
        name = re.sub(r"(=[^=]*)( @\S+)$", r"\2\1", name)  # the scenario is part of the item's name
    fact, value = name_and_value(surfaces, name)
    if fact in surfaces.items or fact in surfaces.recorded:
        if value and KINDS[kind_of(fact)].use is Use.OUTCOME:
            _check_outcome(value, kind_of(fact), surfaces)
        return [name]
    if matched := _matching(name, surfaces.items if scenario else surfaces.recorded):
        return matched
    hint = did_you_mean(name, (known for known in surfaces.recorded if kind_of(known) == kind_of(name)))
    raise UsageError(f"No recording shows {name!r}.{hint}")


def _matching(pattern: str, names: Collection[str]) -> list[str]:
    """Many names have brackets of their own, so those are tried as text before they are tried as a glob's."""
    for spelling in (pattern.replace("[", "[[]"), pattern):
        if matched := [name for name in names if fnmatch.fnmatchcase(name, spelling)]:
            return sorted(matched)
    return []


def _check_outcome(typed: str, kind: str, surfaces: Surfaces) -> None:
    spans = (span for item, own in surfaces.items.items() if kind_of(item) == kind for span in own)
    if typed not in (outcomes := {outcome for span in spans for outcome in span.facts.values}):
        raise UsageError(
            f"Nothing of the kind {kind!r} ended as {typed!r}. Choose from: {', '.join(sorted(outcomes))}."
        )
