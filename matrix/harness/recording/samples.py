"""Values that fit a JSON Schema, with real ids and paths wherever a field's name calls for one."""

from collections.abc import Iterator, Mapping
from typing import Any

from matrix.harness.drivers.protocol_schema import Schema, constants, variants, words_of
from matrix.harness.recording.facts import MADE_UP

_PLAIN: dict[str, Any] = {"boolean": True, "integer": 1, "number": 1, "null": None}
_PYTHON_TYPES = {"string": str, "boolean": bool, "integer": int, "number": int, "array": list, "object": dict}
_DEEPEST = 6
_MOST_CHOICES = 3
_MOST_OPTIONAL = 6
NO_SUCH_ID = "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee"


class Samples:
    """`known` has real values by the last words of a field's name: `turn id` serves `expectedTurnId` and `turn_ids`.

    Each name has a tuple of choices, since a `path` must be a file for one call and a folder for the next.
    """

    def __init__(self, known: Mapping[str, tuple[Any, ...]], bundle: Schema | None = None) -> None:
        self.known = dict(known)
        self._learnt: dict[str, tuple[Any, ...]] = {}
        self._bundle = bundle or {}

    def attempts(self, schema: Schema) -> Iterator[Any]:
        """Distinct values, the plainest first. The later ones have one optional field each, for calls that need one."""
        plain = [self.of(schema, choice=choice) for choice in range(_MOST_CHOICES)]
        shapes = list(variants(schema, self._bundle, arrays=False))
        fields = shapes[0].get("properties", {}) if shapes else {}
        optional = sorted(fields.keys() - (plain[0] or {}).keys(), key=lambda field: (not self._choices(field), field))
        fuller = [plain[0] | {field: self.of(fields[field], field)} for field in optional[:_MOST_OPTIONAL]]
        values = [*plain, *fuller]
        return (value for index, value in enumerate(values) if value not in values[:index])

    def of(self, schema: object, name: str = "", *, choice: int = 0, depth: int = 0) -> Any:
        """A value of the first shape that the schema allows, with only its required fields."""
        anything: list[Schema] = [{}] if schema is True else []
        shapes = [shape for shape in variants(schema, self._bundle, arrays=False) if shape.get("type") != "null"]
        if not (shapes := shapes or anything) or depth > _DEEPEST:
            return None
        shape = shapes[0]
        if values := constants(shape):
            return values[0]
        kind = _type_of(shape)
        if real := [value for value in self._choices(name) if isinstance(value, _PYTHON_TYPES.get(kind, object))]:
            return real[min(choice, len(real) - 1)]
        if kind == "array":
            return [self.of(shape.get("items", True), name, choice=choice, depth=depth + 1)]
        if kind == "object":
            return {
                field: self.of(inner, field, choice=choice, depth=depth + 1)
                for field, inner in shape.get("properties", {}).items()
                if field in shape.get("required", ())
            }
        return max(_PLAIN[kind], shape["minimum"]) if shape.get("minimum", 0) > 1 else _PLAIN.get(kind, MADE_UP)

    def learn(self, answer: object, owner: str = "") -> None:
        """Take the ids in an answer for later calls. The `id` of a `project` is a `project id`."""
        if isinstance(answer, list):
            for element in answer:
                self.learn(element, owner)
        elif isinstance(answer, dict):
            for key, value in answer.items():
                if isinstance(value, dict | list):
                    self.learn(value, owner if key == "data" else key)
                elif value and words_of(key)[-1:] in (["id"], ["revision"]):
                    name = " ".join(words_of(f"{owner} id" if key == "id" else key))
                    self._learnt[name] = (value, *self._learnt.get(name, ())[:1])

    def _choices(self, name: str) -> tuple[Any, ...]:
        words = words_of(name)
        endings = [" ".join(words[start:]) for start in range(len(words))]
        for ending in (form for plural in endings for form in (plural, plural.removesuffix("s"))):
            if ending in self.known:
                return self.known[ending]
            if ending in self._learnt and ending != "id":
                return (*self._learnt[ending], MADE_UP)
        return (MADE_UP, NO_SUCH_ID, "1") if words[-1:] == ["id"] else ()


def _type_of(shape: Schema) -> str:
    stated = shape.get("type", "object" if "properties" in shape else "")
    return str(next(kind for kind in stated if kind != "null") if isinstance(stated, list) else stated)
