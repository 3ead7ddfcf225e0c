"""The smallest differences between two releases' items, each seen once however many scenarios show it."""

import dataclasses
import functools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, auto
from typing import Literal

from msgspec.structs import replace

from matrix.analysis.changes.side_requests import CHOSEN_FOR_EACH_REQUEST, apart_from_side_requests, of_the_turn
from matrix.facts.kinds import KINDS, Trait
from matrix.facts.names import in_scenario, kind_of, name_of, parent_of, scope_of, split_scenario
from matrix.facts.outcomes import IGNORED, NOT_IMPLEMENTED
from matrix.facts.scenarios import CUSTOM_MODEL, DEFAULTS, TUNED
from matrix.results.items import Facts
from matrix.results.surface import Surfaces
from matrix.versions import Version

What = Literal["removed", "added", "required", "types", "values", "default", "marks", "size", "closed", "opened"]
_SIZE_TOLERANCE = 0.01
_FROM_APP_SERVER = ("reply", "message")
_OF_A_METHOD = ("method", "field", "schema")
_COST_STEP = 1.25
# A peak includes the mapped pages of the binary, so one build reads up to a third higher just after it is unpacked.
_MEMORY_STEP = 1.4
_PASSED_ON_BY_A_SCRIPT = "effect:an MCP result's text reaches the model"
_ECHOED = re.compile(
    r"(request|rollout):.*(function|custom_tool)_call]?[ .]namespace"
    r"|(screen|shows):.*(Weighing it up|It cannot run in the sandbox).*"
    r"|reply:mcpServerStatus/list data\[]\.tools\..*|warning:Under-development features enabled.*"
)
_BOUNDARY = re.compile(r"[ .\[/]")


class Given(Flag):
    """What else is known of the two releases, that bears on a change."""

    NOTHING = 0
    SHOWN_ELSEWHERE = auto()  # what is new here, the older release showed in another scenario or in its schema
    STILL_DECLARED = auto()  # app-server no longer sent it, but the newer release's schema still has it
    FOR_A_TITLE = auto()  # the model or effort of the terminal's request for a title, and not of a turn
    ONLY_A_STUB = auto()  # the older release listed its method, and answered that it does not implement it
    NOW_IN_A_SCRIPT = auto()  # the tool is no longer offered by itself, but the model's scripts can call it
    NOW_AN_OBJECT = auto()  # the values that an enum has lost are now the keys of objects
    ANSWERS_A_NEW_VARIANT = auto()  # a reply's new variant, whose namesake in the params is new as well
    NOT_REWORDED = auto()  # a line that a subcommand printed is gone, and no new one begins with the same word
    AFTER_A_MENDED_USE = auto()  # only a walk shows it, in which a tool now takes the arguments that it refused
    KEPT_ELSEWHERE = auto()  # an event that one scenario has lost, another still shows
    STOPS_NOTHING = auto()  # the probe says that its failure is only risky
    LEFT_OUT_ELSEWHERE = auto()  # in another scenario, the older release sent the field's owner without it
    A_REQUEST = auto()  # the older schema lists this message as a request of the server, and not as a notification
    MERGED = auto()  # a feature's name now sets another feature, which the older release had beside it
    NAMESAKE_OF_ANOTHER_TYPE = auto()  # a new key has the last word of an older key, and refuses that key's type


@dataclass(frozen=True)
class Delta:
    """One thing that changed about one `fact`. `owner` is the fact that it is part of, or nothing."""

    fact: str
    owner: str
    what: What
    before: Facts
    after: Facts
    scenarios: tuple[str, ...] = ()
    given: Given = Given.NOTHING

    @functools.cached_property
    def kind(self) -> str:
        return kind_of(self.fact)

    @functools.cached_property
    def leaf(self) -> str:
        """Its name within its owner."""
        name, owner = name_of(self.fact), name_of(self.owner)
        return re.sub("^[ ./]", "", name.removeprefix(owner)) if owner else name

    @property
    def gone(self) -> list[str]:
        return [value for value in self.before.values if value not in self.after.values]

    @property
    def come(self) -> list[str]:
        return [value for value in self.after.values if value not in self.before.values]


def deltas(surfaces: Surfaces, old: Version, new: Version) -> list[Delta]:
    """What is unknown on either side is left out, and so are the parts of something that came or went whole."""
    candidates = {
        item
        for item in surfaces.between(old, new)
        if Trait.NO_CHANGE not in KINDS[kind_of(item)].traits and surfaces.recorded_alike(scope_of(item), old, new)
    }

    @functools.cache
    def sides(item: str) -> tuple[Facts, Facts] | None:
        before, after = surfaces.facts(item, old), surfaces.facts(item, new)
        if before and after and before != after and not _is_our_own_doing(item):
            if _is_no_news(item, before, surfaces, old, new) or _is_history_not_resent(item, after, surfaces, new):
                return None
            return _with_flow(item, before, surfaces), _with_flow(item, after, surfaces)
        return None

    @functools.cache
    def is_whole(item: str) -> bool:
        pair = sides(item) if item in candidates else None
        return bool(pair and (_comes_or_goes_whole(*pair) or _is_another_type(item, *pair)))

    seen_in: dict[tuple[str, str, What, Facts, Facts], list[str]] = defaultdict(list)
    for item in sorted(candidates):
        owners = owners_of(item, surfaces)
        if not any(map(is_whole, reversed(owners))) and (pair := sides(item)) and not _is_another_type(item, *pair):
            fact, scenario = split_scenario(item)
            owner = split_scenario(owners[0])[0] if owners else ""
            for part in apart_from_side_requests(fact, pair, surfaces, (old, new)):
                for what in differences(fact, *part):
                    seen_in[fact, owner, what, *part].append(scenario)
    every = (Delta(*key, tuple(filter(None, scenarios))) for key, scenarios in seen_in.items())
    # By itself, `follows:METHOD` says only that the walk could tell which notifications belong to the call.
    found = (delta for delta in every if delta.owner or delta.kind != "follows")
    older, newer = _Release(surfaces, old), _Release(surfaces, new)
    return [dataclasses.replace(delta, given=_given(delta, older, newer)) for delta in found]


def _given(delta: Delta, older: "_Release", newer: "_Release") -> Given:
    if delta.kind == "request" and delta.what == "removed" and older.has_left_out(delta):
        return Given.LEFT_OUT_ELSEWHERE
    if delta.kind == "event" and delta.what == "removed" and newer.shows_anywhere(delta.fact):
        return Given.KEPT_ELSEWHERE
    if delta.kind == "config" and delta.what == "added" and older.has_a_namesake(delta):
        return Given.NAMESAKE_OF_ANOTHER_TYPE
    if delta.kind in _OF_A_METHOD and delta.what not in ("added", "marks") and older.has_only_a_stub(delta):
        return Given.ONLY_A_STUB
    if delta.kind in _FROM_APP_SERVER and delta.what == "removed" and newer.declares(delta):
        return Given.STILL_DECLARED
    if delta.kind == "offered" and delta.what == "removed" and not delta.owner and newer.has_in_a_script(delta):
        return Given.NOW_IN_A_SCRIPT
    if delta.kind == "printed" and delta.what == "removed" and "“" in delta.leaf and not newer.rewords(delta, older):
        return Given.NOT_REWORDED
    if delta.kind == "schema" and delta.what == "values" and newer.has_as_keys(delta):
        return Given.NOW_AN_OBJECT
    if delta.kind == "schema" and delta.what == "added" and _answers_a_new_variant(delta, older, newer):
        return Given.ANSWERS_A_NEW_VARIANT
    if delta.kind == "feature" and delta.after.hidden and older.has(f"feature:{alias_target(delta)}"):
        return Given.MERGED
    if older.has_shown(delta):
        return Given.SHOWN_ELSEWHERE
    if delta.kind == "message" and delta.what == "added" and older.has(f"method:{name_of(delta.fact)}"):
        return Given.A_REQUEST
    if _follows_a_mended_use(delta, older, newer):
        return Given.AFTER_A_MENDED_USE
    return Given.FOR_A_TITLE if _is_for_a_title(delta, older, newer) else Given.NOTHING


def _follows_a_mended_use(delta: Delta, older: "_Release", newer: "_Release") -> bool:
    """Whether each scenario that shows it has a call to a tool that failed before and now works."""
    if delta.kind not in ("rollout", "event", "message") or delta.what == "removed" or not delta.scenarios:
        return False
    return all(older.uses_that_end("fails", at) & newer.uses_that_end("ok", at) for at in delta.scenarios)


def _answers_a_new_variant(delta: Delta, older: "_Release", newer: "_Release") -> bool:
    of_params = delta.fact.replace("Response[", "Params[")
    return of_params != delta.fact and delta.fact.endswith("]") and newer.has(of_params) and not older.has(of_params)


def alias_target(feature: Delta) -> str:
    """The feature that this one's name now sets, from the reader's note."""
    return (feature.after.note or "").partition("`")[2].rstrip("`")


def slash_command_of(label: Delta) -> str:
    """For a delta of the kind `shows`."""
    return label.leaf[1:].partition(")")[0]


def _is_for_a_title(delta: Delta, older: "_Release", newer: "_Release") -> bool:
    if delta.what != "values" or delta.fact not in CHOSEN_FOR_EACH_REQUEST:
        return False
    return older.is_aside(delta.fact, delta.before, delta.gone) and newer.is_aside(delta.fact, delta.after, delta.come)


@dataclass
class _Release:
    surfaces: Surfaces
    version: Version

    def has(self, item: str) -> bool:
        return self._usable(item) is not None

    def has_shown(self, delta: Delta) -> bool:
        items = (item for fact in self._places_of(delta) for item in self.surfaces.recorded.get(fact, ()))
        others = [facts for item in items if split_scenario(item)[1] != TUNED and (facts := self._usable(item))]
        declared = self._declared_words if delta.kind in _FROM_APP_SERVER else {}
        if delta.what == "added":
            return bool(others) or (delta.leaf.startswith("[") and delta.leaf.strip("[]") in declared)
        if delta.what == "types":
            return declared.get(delta.leaf, set()).issuperset(delta.after.types)
        known = {value for facts in others for value in facts.values}
        return delta.what == "values" and not delta.gone and all(one in known or one in declared for one in delta.come)

    def shows_anywhere(self, fact: str) -> bool:
        return any(map(self.has, self.surfaces.recorded[fact]))

    def has_left_out(self, delta: Delta) -> bool:
        """Whether the field's owner stood without it in the turn of the default or of the custom model."""
        places = [(in_scenario(delta.owner, at), in_scenario(delta.fact, at)) for at in (DEFAULTS, CUSTOM_MODEL)]
        is_a_field = bool(delta.owner) and "[" not in delta.fact
        return is_a_field and any(self.has(owner) and not self.has(field) for owner, field in places)

    def declares(self, delta: Delta) -> bool:
        if delta.owner:
            return delta.leaf == "[]" or delta.leaf.strip("[]") in self._declared_words
        return any(self._usable(f"{kind}:{delta.leaf}") for kind in ("method", "notification"))

    def is_aside(self, fact: str, facts: Facts, changed: list[str]) -> bool:
        """Whether the values that changed stand beside the turn's own."""
        own = of_the_turn(fact, facts, self.surfaces, self.version)
        return not changed or (bool(own) and {*own}.isdisjoint(changed))

    def has_in_a_script(self, delta: Delta) -> bool:
        ending = f" calls.{delta.leaf}"
        facts = (fact for fact in self.surfaces.recorded if fact.endswith(ending))
        return any(self._usable(in_scenario(fact, scenario)) for fact in facts for scenario in delta.scenarios)

    def uses_that_end(self, outcome: str, scenario: str) -> set[str]:
        return self._uses.get((scenario, (outcome,)), set())

    def rewords(self, delta: Delta, older: "_Release") -> bool:
        """Whether it prints a new line that begins with the same word as the line that went."""
        start = f"{delta.owner} {delta.leaf.partition(' ')[0]}"
        alike = (items for fact, items in self.surfaces.recorded.items() if fact.startswith(start))
        return any(self.has(item) and not older.has(item) for items in alike for item in items)

    def has_as_keys(self, delta: Delta) -> bool:
        return bool(delta.gone) and not delta.come and all(self._usable(f"{delta.fact}.{one}") for one in delta.gone)

    def has_only_a_stub(self, delta: Delta) -> bool:
        methods = name_of(delta.fact).split()[:1]
        if delta.kind == "schema":  # a type's note has the methods that use it
            whole_type = self._usable(re.split(r"[.\[]", delta.fact)[0])
            methods = (whole_type.note or "").split() if whole_type else []
        return bool(methods) and all(self._outcomes_of(method) == {(NOT_IMPLEMENTED,)} for method in methods)

    def has_a_namesake(self, delta: Delta) -> bool:
        ending = "." + re.split("[:.]", delta.fact)[-1]
        keys = (key for key in self.surfaces.of_kind("config") if key.endswith(ending))
        types = {kind for key in keys if ".NAME." not in key and (facts := self._usable(key)) for kind in facts.types}
        return bool(not delta.owner and delta.after.types and types - {*delta.after.types})

    def _outcomes_of(self, method: str) -> set[tuple[str, ...]]:
        calls = self.surfaces.recorded.get(f"call:{method}", ())
        return {facts.values for item in calls if (facts := self._usable(item))}

    def _places_of(self, delta: Delta) -> list[str]:
        """Several records of a session file hold the same setting, with the same values and variants."""
        name = re.split("[ .]", delta.fact)[-1]
        if delta.kind == "rollout" and "_" in name and (delta.what == "values" or name.endswith("]")):
            return [delta.fact, f"rollout:turn_context {name}"]
        # A request that had a call's output shows that the call had been made.
        if item := re.fullmatch(r"request:input\[(\w+)_call]", delta.fact):
            return [delta.fact, f"request:input[{item[1]}_output]"]
        return [delta.fact]

    @functools.cached_property
    def _uses(self) -> dict[tuple[str, tuple[str, ...]], set[str]]:
        """The calls to the model's tools, by their scenario and by how they ended."""
        found = defaultdict(set)
        for item in self.surfaces.of_kind("use"):
            if facts := self._usable(item):
                found[split_scenario(item)[1], facts.values].add(item)
        return dict(found)

    @functools.cached_property
    def _declared_words(self) -> dict[str, set[str]]:
        """The fields, variants and enums' values in app-server's schema, each with the types that it has there."""
        words: dict[str, set[str]] = defaultdict(set)
        for item in self.surfaces.of_kind("schema"):
            if facts := self._usable(item):
                words[item.replace("[", ".").rpartition(".")[2].rstrip("]")].update(facts.types)
                for value in facts.values:
                    words[value].add("string")
        return dict(words)

    def _usable(self, item: str) -> Facts | None:
        facts = self.surfaces.stored(item, self.version)
        return facts if facts and facts.usable else None


def _is_our_own_doing(item: str) -> bool:
    """What only gives back our own words, tools and settings, or is passed on by the fake model's own script."""
    fact, scenario = split_scenario(item)
    return bool(_ECHOED.fullmatch(fact)) or (fact == _PASSED_ON_BY_A_SCRIPT and scenario != CUSTOM_MODEL)


def _is_no_news(item: str, before: Facts, surfaces: Surfaces, old: Version, new: Version) -> bool:
    """A setting that only a later release brought, which nobody had yet."""
    if kind_of(item) == "setting" and before.values == ("ignored",):
        later = (span for span in surfaces.items[item] if surfaces.first_of(span) > max(old, new))
        return any(span.facts.values == ("accepted",) for span in later)
    return False


def _is_history_not_resent(item: str, after: Facts, surfaces: Surfaces, new: Version) -> bool:
    """Over a WebSocket, a request may leave out what the server has seen. A resumed session sends all of it."""
    if after.usable or not item.startswith("request:input["):
        return False
    resumed = surfaces.stored(in_scenario(split_scenario(item)[0], DEFAULTS), new)
    return bool(resumed and resumed.usable)


def _is_another_type(item: str, before: Facts, after: Facts) -> bool:
    """A type's note has the methods that use it. With none in common, only its name is the same."""
    is_a_type = kind_of(item) == "schema" and before.usable and after.usable and before.note and after.note
    return bool(is_a_type) and {*str(before.note).split()}.isdisjoint(str(after.note).split())


def _with_flow(item: str, facts: Facts, surfaces: Surfaces) -> Facts:
    """A field's name does not say that it is a notification's, which clients only read."""
    is_read = kind_of(item) == "field" and parent_of(item)[-1] in surfaces.items
    return replace(facts, flow="received") if is_read else facts


def _comes_or_goes_whole(before: Facts, after: Facts) -> bool:
    containers = {"object", "array"}
    return before.usable != after.usable or containers & {*before.types} != containers & {*after.types}


def owners_of(item: str, surfaces: Surfaces) -> list[str]:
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
    if name_of(fact).startswith("("):  # its subject stands in brackets, and a label after that is one thing
        subject = fact[: fact.find(") ") + 1]
        prefixes = [subject] if kind in ("screen", "shows") or f"{subject} “" in fact else prefixes
    if kind == "parameter":
        prefixes += [prefix.replace("parameter:", "offered:", 1) for prefix in prefixes]
    return [prefix + suffix for prefix in prefixes if prefix + suffix in surfaces.items]


def differences(fact: str, before: Facts, after: Facts) -> Iterator[What]:
    """What changed in one item. A new one that has to be sent is `required`, since that is what matters about it."""
    if (before.usable and not after.usable) or turns_refused(before, after):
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
    if (before.default, before.default_value) != (after.default, after.default_value) and not after.hidden:
        yield "default"
    if (before.stage, before.hidden, before.experimental) != (after.stage, after.hidden, after.experimental):
        yield "marks"
    if before.values and not (after.values or after.hidden) and kind_of(fact) == "field":
        yield "opened"
    if before.closed != after.closed:
        yield "closed"
    if before.size and after.size and _differs_in_size(fact, before.size, after.size):
        yield "size"


def turns_refused(before: Facts, after: Facts) -> bool:
    """A name that had gone did no harm while it was ignored."""
    return not before.usable and before.note == IGNORED and after.rejected and after.note not in (None, IGNORED)


def _differs_in_size(fact: str, before: int, after: int) -> bool:
    if kind_of(fact) == "cost":
        step = _MEMORY_STEP if "memory" in fact else _COST_STEP
        return max(before, after) >= step * min(before, after)
    return not math.isclose(before, after, rel_tol=_SIZE_TOLERANCE)
