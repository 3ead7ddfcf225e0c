"""Send app-server what older releases listed and this one does not: a method, a field, a value or an untagged form."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from matrix.facts.names import kind_of, name_of
from matrix.facts.outcomes import IGNORED
from matrix.harness.drivers.config_loader import WRONG_FOR_ANY_KEY
from matrix.harness.drivers.protocol_schema import Schema, declared, variants
from matrix.harness.drivers.protocol_types import type_item
from matrix.harness.recording import furniture, order
from matrix.harness.recording.calls import complaint, is_unknown
from matrix.harness.recording.facts import MADE_UP, sentence
from matrix.harness.recording.samples import Samples
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult
from matrix.results.items import Facts

_WITHDRAWN = re.compile(r"no longer|removed|not supported|unsupported", re.IGNORECASE)
_DOES_NOT_PARSE = re.compile(r"invalid type|unknown variant|invalid value|any variant|invalid length")
_VALUES_OF_EACH_TYPE: tuple[object, ...] = (False, MADE_UP, 1, [], {})
_DEEPEST = 4
_TAG = "type"


@dataclass(frozen=True)
class _Spot:
    """A place within a method's params. `params` gives the whole of them, with a value in that place."""

    method: str
    schema: Schema
    params: Callable[[Any], Any]


def try_unlisted(scene: Scene, bundle: Schema, listed: Mapping[str, Facts], former: Sequence[str]) -> ReadingResult:
    """`listed`, with what still works put back, and with Codex's word on what does not."""
    trial, items = _Trial(scene, bundle), dict(listed)
    for tag in (item for item in listed if item.endswith(f".{_TAG}") and listed[item].required):
        if trial.needs_no_tag(tag.removesuffix(f".{_TAG}")):
            items[tag] = replace(listed[tag], required=False)
    for name in former:
        item, _, value = name.partition("=")
        if not value and item not in listed and (facts := trial.of_item(item)):
            items[item] = facts
        elif value and item in listed and listed[item].values and value not in listed[item].values:
            items[item] = trial.with_value(item, items[item], value)
    # Nothing says what lies within something that is no longer described.
    hidden = tuple(_prefix_of_parts(item) for item, facts in items.items() if facts.hidden)
    unknown = [name for name in former if name.startswith(hidden) and "=" not in name and name not in items]
    return ReadingResult(items, tuple(unknown))


def _prefix_of_parts(item: str) -> str:
    return f"field:{name_of(item)} " if kind_of(item) == "method" else f"{item}."


class _Trial:
    def __init__(self, scene: Scene, bundle: Schema) -> None:
        furniture.stay_on_loopback(scene)
        self._bundle = bundle
        self._server = scene.codex.app_server(experimental=True)
        started = self._server.call("thread/start", params={}) or {}
        known = {"cwd": (scene.codex.project.path,), "path": (scene.codex.project.path,), "command": (["true"],)}
        self._samples = Samples(known | {"schema": ({},)}, bundle)
        self._samples.learn(started.get("result"))
        self._spots: dict[str, _Spot] = {}
        for method in sorted(declared(bundle), key=lambda method: ("/" not in method.name, order.phase(method.name))):
            if method.kind == "method" and method.from_client and not order.why_left_out(method.name):
                self._explore(_Spot(method.name, method.params, lambda value: value), f"field:{method.name} ", 0)

    def of_item(self, item: str) -> Facts | None:
        """None where trying shows nothing."""
        if kind_of(item) == "method":
            return self._of_method(name_of(item))
        owner, field = re.split(r"[ .](?=[^ .]*$)", item) if re.search("[ .]", item) else (item, "")
        spot = self._spots.get(f"{owner} " if kind_of(item) == "field" and " " not in owner else owner)
        return self._of_field(spot, field) if spot and field.isidentifier() else None

    def needs_no_tag(self, item: str) -> bool:
        """An object that has become a union of tagged variants may still be taken in its old form."""
        spot = self._spots.get(item)
        return bool(spot and self._untagged(spot) is not None)

    def with_value(self, item: str, facts: Facts, value: str) -> Facts:
        """The value counts again if it is taken where a made-up one is not."""
        spot = self._spots.get(item)
        if spot and self._complaint(spot, MADE_UP) and not self._complaint(spot, value):
            return replace(facts, values=tuple(sorted({*facts.values, value})))
        return facts

    def _of_method(self, method: str) -> Facts | None:
        if order.why_left_out(method) or order.phase(method) >= order.phase("login"):
            return None
        answer = self._server.call(method, params={})
        if is_unknown(method, answer) or not answer:
            return None
        said = complaint(answer)
        return Facts(rejected=True, note=sentence(said)) if _WITHDRAWN.search(said) else Facts(hidden=True)

    def _of_field(self, owner: _Spot, field: str) -> Facts | None:
        if not isinstance(whole := self._untagged(owner) or self._samples.of(owner.schema), dict):
            return None
        said = self._complaint(owner, whole | {field: WRONG_FOR_ANY_KEY})
        if not said:
            return Facts(rejected=True, note=IGNORED)
        if field in said and not _DOES_NOT_PARSE.search(said):
            return Facts(rejected=True, note=sentence(said.partition(", expected")[0]))
        is_read = _DOES_NOT_PARSE.search(said) and not self._complaint(owner, whole)
        works = is_read and any(not self._complaint(owner, whole | {field: value}) for value in _VALUES_OF_EACH_TYPE)
        return Facts(hidden=True, flow="sent") if works else None

    def _untagged(self, spot: _Spot) -> dict[str, Any] | None:
        """A tagged object without its tag, if app-server takes that."""
        whole = self._samples.of(spot.schema)
        if not (isinstance(whole, dict) and _TAG in whole):
            return None
        rest = {field: value for field, value in whole.items() if field != _TAG}
        return None if self._complaint(spot, rest) else rest

    def _complaint(self, spot: _Spot, value: object) -> str:
        return complaint(self._server.call(spot.method, params=spot.params(value)))

    def _explore(self, spot: _Spot, item: str, depth: int) -> None:
        """Note the first way to reach each field and each type."""
        self._spots.setdefault(item, spot)
        for reference in _named_types(spot.schema):
            self._spots.setdefault(type_item(reference, self._bundle), spot)
        for name, inner in self._within(spot) if depth < _DEEPEST else ():
            if not name:  # the fields and values that an item has are those of its list's elements
                self._spots[item] = inner
            self._explore(inner, f"{item}{'.' if name and not item.endswith(' ') else ''}{name}", depth + 1)

    def _within(self, spot: _Spot) -> Iterator[tuple[str, _Spot]]:
        """Each field by its name, and a list's element by none."""

        def inner(schema: Schema, around: Callable[[Any], Any]) -> _Spot:
            return _Spot(spot.method, schema, lambda value: spot.params(around(value)))

        def field_of(shape: Schema, name: str) -> _Spot:
            return inner(shape["properties"][name], lambda value: self._samples.of(shape) | {name: value})

        for shape in variants(spot.schema, self._bundle, arrays=False):
            if isinstance(shape.get("items"), dict):
                yield "", inner(shape["items"], lambda value: [value])
            for name, schema in shape.get("properties", {}).items():
                if isinstance(schema, dict):
                    yield name, field_of(shape, name)


def _named_types(schema: Schema) -> list[str]:
    members = (schema, *schema.get("anyOf", ()), *schema.get("allOf", ()))
    return [member["$ref"] for member in members if isinstance(member, dict) and "$ref" in member]
