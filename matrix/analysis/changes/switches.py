"""Defaults that a release changed and that a line of config.toml can set back, and the changes that each one caused."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from matrix.analysis.changes.conditions import is_always_on
from matrix.analysis.changes.deltas import Delta, slash_command_of
from matrix.facts.names import kind_of, name_of
from matrix.facts.scenarios import DEFAULTS
from matrix.results.surface import Surfaces
from matrix.versions import Version

UNDO = "undo"
ON_THE_OLDER = " on the release before"
SETTING_KEYS = {
    "request:model": "model",
    "request:reasoning.effort": "model_reasoning_effort",
    "rollout:turn_context approval_policy": "approval_policy",
    "rollout:turn_context approvals_reviewer": "approvals_reviewer",
}


@dataclass(frozen=True)
class Switch:
    """`trigger` is the change of the default, and `setting` the line that sets it back.

    A feature that `is_retired` can no longer be set. Its `setting` makes the same change to the older release instead.
    """

    trigger: Delta
    setting: str

    @property
    def key(self) -> str:
        return self.setting.partition(" = ")[0]

    @property
    def is_retired(self) -> bool:
        return self.trigger.what == "removed"

    @property
    def item(self) -> str:
        """Its values are the facts in which the two releases no longer differed once one of them had the setting."""
        return f"{UNDO}:{self.setting}{ON_THE_OLDER if self.is_retired else ''}"


@dataclass(frozen=True)
class Cause:
    """A switch with what an experiment showed it to cause. Any `undo` is the setting that was tried, on `tested`."""

    trigger: Delta
    effects: list[Delta]
    undo: str | None
    tested: Version


def switches(found: Sequence[Delta]) -> list[Switch]:
    """The narrowest first: features, then other keys, and last the model, which takes so much with it."""
    by_key = {switch.key: switch for delta in found for switch in _switches_of(delta)}
    return sorted(
        by_key.values(), key=lambda switch: (switch.key == "model", switch.trigger.kind != "feature", switch.key)
    )


def _switches_of(delta: Delta) -> Iterator[Switch]:
    name, before, after = name_of(delta.fact), delta.before, delta.after
    if delta.kind == "feature" and after.usable and not after.hidden and delta.what in ("default", "added"):
        if bool(before.default) != bool(after.default):
            yield Switch(delta, f"features.{name} = {json.dumps(not after.default)}")
    elif delta.kind == "feature" and delta.what == "removed":
        if before.usable and not before.hidden and bool(before.default) != is_always_on(delta):
            yield Switch(delta, f"features.{name} = {json.dumps(not before.default)}")
    elif delta.kind == "config" and delta.what == "default" and before.default_value and after.default_value:
        yield Switch(delta, f"{name} = {before.default_value}")
    elif delta.fact in SETTING_KEYS and DEFAULTS in delta.scenarios and delta.come and len(delta.gone) == 1:
        yield Switch(delta, f"{SETTING_KEYS[delta.fact]} = {json.dumps(delta.gone[0])}")


def known_causes(found: Sequence[Delta], surfaces: Surfaces, old: Version, new: Version) -> list[Cause]:
    """From the experiments on the releases after `old`, up to `new`. Each change goes to one cause at most."""
    causes, all_switches = [], switches(found)
    others = (delta for delta in found if all(delta is not switch.trigger for switch in all_switches))
    unclaimed = [delta for delta in others if _can_be_traced(delta, found)]
    for switch in all_switches:
        spans = surfaces.items.get(switch.item, ())
        tests = [(surfaces.first_of(span), span.facts.values) for span in spans if old < surfaces.first_of(span) <= new]
        if tests and switch.trigger.fact in (undone := tests[-1][1]):
            effects = _effects_among(unclaimed, undone)
            if switch.trigger.kind != "feature" or any(delta.fact != switch.trigger.fact for delta in effects):
                claimed = set(effects)
                unclaimed = [delta for delta in unclaimed if delta not in claimed]
                undo = None if switch.is_retired else switch.setting
                causes.append(Cause(switch.trigger, effects, undo, tests[-1][0]))
    return causes


def _effects_among(found: Sequence[Delta], undone: Collection[str]) -> list[Delta]:
    """An experiment traces the labels that a slash command lost. Those that took their place go with them."""
    commands = {slash_command_of(delta) for delta in found if delta.kind == "shows" and delta.fact in undone}
    return [
        delta
        for delta in found
        if delta.fact in undone or (delta.kind == "shows" and slash_command_of(delta) in commands)
    ]


def _can_be_traced(delta: Delta, found: Sequence[Delta]) -> bool:
    """An experiment does not say in which scenario a size went back, and a mark after a slash command may blink."""
    if delta.kind == "size":
        return sum(other.fact == delta.fact for other in found) == 1
    return not (delta.kind == "shows" and "(the mark " in delta.fact)


def is_still_in_effect(retired: Delta, surfaces: Surfaces, old: Version, new: Version) -> bool:
    """Whether what a feature was seen to bring, when it became a default, shows on both releases alike."""
    spans = surfaces.items.get(f"{UNDO}:features.{retired.leaf} = false", ())
    brought = [fact for span in spans if surfaces.first_of(span) <= old for fact in span.facts.values]
    items = [item for fact in brought if kind_of(fact) != "size" for item in surfaces.recorded.get(fact, ())]
    states = [(surfaces.facts(item, old), surfaces.facts(item, new)) for item in items]
    known = [(before, after) for before, after in states if before and after]
    return any(after.usable for _, after in known) and all(before == after for before, after in known)
