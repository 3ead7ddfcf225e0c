"""The smallest differences between two releases' items, each seen once however many scenarios show it."""

import functools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from matrix.facts.kinds import KINDS, Trait
from matrix.facts.names import kind_of, name_of, parent_of, split_scenario
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version

What = Literal["removed", "added", "required", "types", "values", "default", "marks", "size"]
_SIZE_TOLERANCE = 0.01
_BOUNDARY = re.compile(r"[ .\[/]")


@dataclass(frozen=True)
class Delta:
    """One thing that changed about one `fact`. `owner` is the fact that it is part of, or nothing."""

    fact: str
    owner: str
    what: What
    before: Facts
    after: Facts
    scenarios: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return kind_of(self.fact)

    @property
    def leaf(self) -> str:
        """Its name within its owner."""
        name, owner = name_of(self.fact), name_of(self.owner)
        return name.removeprefix(owner).lstrip(" ./") if owner else name

    @property
    def gone(self) -> list[str]:
        return [value for value in self.before.values if value not in self.after.values]

    @property
    def come(self) -> list[str]:
        return [value for value in self.after.values if value not in self.before.values]


def deltas(surfaces: Surfaces, old: Version, new: Version) -> list[Delta]:
    """What is unknown on either side is left out, and so are the parts of something that came or went whole."""
    candidates = surfaces.between(old, new)

    @functools.cache
    def sides(item: str) -> tuple[Facts, Facts] | None:
        before, after = surfaces.facts(item, old), surfaces.facts(item, new)
        if before and after and before != after and not _is_no_news(item, before, surfaces, old, new):
            return _with_flow(item, before, surfaces), _with_flow(item, after, surfaces)
        return None

    @functools.cache
    def is_whole(item: str) -> bool:
        return bool(item in candidates and (pair := sides(item)) and _comes_or_goes_whole(*pair))

    seen_in: dict[tuple[str, str, What, Facts, Facts], list[str]] = defaultdict(list)
    for item in sorted(candidates):
        owners = _owners(item, surfaces)
        if not any(map(is_whole, reversed(owners))) and (pair := sides(item)):
            fact, scenario = split_scenario(item)
            owner = split_scenario(owners[0])[0] if owners else ""
            for what in differences(*pair):
                seen_in[fact, owner, what, *pair].append(scenario)
    return [Delta(*key, tuple(filter(None, scenarios))) for key, scenarios in seen_in.items()]


def _is_no_news(item: str, before: Facts, surfaces: Surfaces, old: Version, new: Version) -> bool:
    """A setting that only a later release brought, which nobody had yet; or an event that another scenario had."""
    if kind_of(item) == "setting" and before.values == ("ignored",):
        later = (span for span in surfaces.items[item] if surfaces.first_of(span) > max(old, new))
        return any(span.facts.values == ("accepted",) for span in later)
    if kind_of(item) == "event" and not before.usable:
        elsewhere = (surfaces.facts(other, old) for other in surfaces.recorded.get(split_scenario(item)[0], ()))
        return any(facts and facts.usable for facts in elsewhere)
    return False


def _with_flow(item: str, facts: Facts, surfaces: Surfaces) -> Facts:
    """A field's name does not say that it is a notification's, which clients only read."""
    is_read = kind_of(item) == "field" and parent_of(item)[-1] in surfaces.items
    return replace(facts, flow="received") if is_read else facts


def _comes_or_goes_whole(before: Facts, after: Facts) -> bool:
    containers = {"object", "array"}
    return before.usable != after.usable or containers & {*before.types} != containers & {*after.types}


def _owners(item: str, surfaces: Surfaces) -> list[str]:
    """The items that this one lies within, nearest first."""
    kind = kind_of(item)
    traits = KINDS[kind].traits
    if Trait.PATHS not in traits:
        return [parent for parent in parent_of(item) if parent in surfaces.items]
    fact, _ = split_scenario(item)
    if Trait.DOTTED_NAMES in traits and " " not in fact:
        return []
    suffix = item.removeprefix(fact)
    prefixes = [fact[: found.start()] for found in _BOUNDARY.finditer(fact) if found[0] != "/" or kind == "home"][::-1]
    if kind == "parameter":
        prefixes += [prefix.replace("parameter:", "offered:", 1) for prefix in prefixes]
    return [prefix + suffix for prefix in prefixes if prefix + suffix in surfaces.items]


def differences(before: Facts, after: Facts) -> Iterator[What]:
    """What changed in one item. A new one that has to be sent is `required`, since that is what matters about it."""
    if before.usable and not after.usable:
        yield "removed"
    elif after.usable and not before.usable:
        yield "required" if after.required and after.flow != "received" else "added"
    if not (before.usable and after.usable):
        return
    if after.required != before.required:
        yield "required"
    if before.types and after.types and before.types != after.types:
        yield "types"
    if before.values and after.values and before.values != after.values:
        yield "values"
    if (before.default, before.default_value) != (after.default, after.default_value):
        yield "default"
    if (before.stage, before.hidden, before.experimental) != (after.stage, after.hidden, after.experimental):
        yield "marks"
    if before.size and after.size and not math.isclose(before.size, after.size, rel_tol=_SIZE_TOLERANCE):
        yield "size"
