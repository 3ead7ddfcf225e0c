"""Reduce the app-server's JSON Schema to its methods, notifications and their fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from matrix.results.items import Facts

Schema = dict[str, Any]

_UNIONS = {
    "ClientRequest": "method",
    "ServerRequest": "method",
    "ClientNotification": "notification",
    "ServerNotification": "notification",
}
_DEPTH = 2
_LEAST_LIKENESS = 0.4


@dataclass(frozen=True)
class Declared:
    """A method or a notification. `reply` is the reference of its result's type, if that can be found."""

    kind: str
    name: str
    from_client: bool
    params: Schema
    reply: str


def declared(bundle: Schema) -> list[Declared]:
    """Everything that either side can send, in the schema's order."""
    messages = [
        (union, constants(message["properties"]["method"])[0], message["properties"].get("params", {}))
        for union in _UNIONS
        for message in variants(bundle["definitions"][union], bundle)
    ]
    replies = _replies(bundle, {name: params for union, name, params in messages if _UNIONS[union] == "method"})
    return [
        Declared(_UNIONS[union], name, union.startswith("Client"), params, replies.get(name, ""))
        for union, name, params in messages
    ]


def protocol_items(bundle: Schema) -> dict[str, Facts]:
    """Fields are named `METHOD path.to.field`; those of a reply, if it can be found, lie below `result`.

    Only a request that the server sends, and its fields, have a `flow`.
    """
    items = {}
    for message in declared(bundle):
        is_call = message.kind == "method" and message.from_client
        is_request = message.kind == "method" and not message.from_client
        items[f"{message.kind}:{message.name}"] = Facts(flow="received" if is_request else None)
        fields = dict(_fields([message.params], bundle, "", sent=is_call))
        if message.reply:
            fields["result"] = Facts()
            fields |= _fields([{"$ref": message.reply}], bundle, "result.", sent=is_request)
        for path, facts in fields.items():
            flow = "sent" if path.startswith("result") else "received"
            items[f"field:{message.name} {path}"] = replace(facts, flow=flow) if is_request else facts
    return items


def _fields(
    schemas: list[Schema], bundle: Schema, prefix: str, *, sent: bool, depth: int = 1
) -> Iterator[tuple[str, Facts]]:
    """The fields of these schemas. One is `required` if a client must send it whichever alternative it takes."""
    alternatives = [
        variant for schema in schemas for variant in variants(schema, bundle) if variant.get("type") != "null"
    ]
    objects = [variant for variant in alternatives if "properties" in variant]
    for name in dict.fromkeys(name for variant in objects for name in variant["properties"]):
        shapes = [variant["properties"][name] for variant in objects if name in variant["properties"]]
        values = {value for shape in shapes for variant in variants(shape, bundle) for value in constants(variant)}
        required = sent and all(name in variant.get("required", ()) for variant in alternatives)
        yield prefix + name, Facts(required=required, values=tuple(sorted(values)))
        if depth < _DEPTH:
            yield from _fields(shapes, bundle, f"{prefix}{name}.", sent=sent, depth=depth + 1)


def variants(schema: object, bundle: Schema, seen: tuple[str, ...] = (), *, arrays: bool = True) -> Iterator[Schema]:
    """The concrete shapes that a value can take, looking through references, unions and perhaps `arrays`."""
    if not isinstance(schema, dict):
        return
    if reference := schema.get("$ref"):
        if reference not in seen:
            yield from variants(resolve(reference, bundle), bundle, (*seen, reference), arrays=arrays)
        return
    members = [*schema.get("oneOf", ()), *schema.get("anyOf", ()), *schema.get("allOf", ())]
    inner = [*filter(_is_a_shape, members), schema.get("items") if arrays else None]
    shapes = [shape for part in inner for shape in variants(part, bundle, seen, arrays=arrays)]
    if not shapes:
        yield schema
    for shape in shapes:
        if "properties" in schema:  # fields that every member of a union has
            shape = {
                "properties": schema["properties"] | shape.get("properties", {}),
                "required": [*schema.get("required", ()), *shape.get("required", ())],
            }
        yield shape


def _is_a_shape(member: object) -> bool:
    """False for a member of a union that only says which fields, declared elsewhere, go together."""
    return not (isinstance(member, dict) and "required" in member and member.keys() <= {"required", "title"})


def constants(schema: Schema) -> list[str]:
    return [value for value in schema.get("enum", [schema.get("const")]) if isinstance(value, str)]


def resolve(reference: str, bundle: Schema) -> Schema | None:
    node: Any = bundle
    for step in reference.split("/")[1:]:
        node = node.get(step, {})
    return node or None


def _replies(bundle: Schema, methods: dict[str, Schema]) -> dict[str, str]:
    """The schema links no method to its reply. Most `XParams` have an `XResponse`, and the rest go by their words."""
    named = {method: _named_like(params) for method, params in methods.items()}
    replies = {method: reference for method, reference in named.items() if reference and resolve(reference, bundle)}
    definitions = bundle["definitions"]
    types = [*definitions, *(f"v2/{name}" for name in definitions.get("v2", ()))]
    spare = {f"#/definitions/{name}" for name in types if name.endswith("Response")} - set(replies.values())
    for method in methods.keys() - replies.keys():
        ranked = sorted(((_likeness(method, reference), reference) for reference in spare), reverse=True)
        best, second = [*ranked, (0, ""), (0, "")][:2]
        if best[0] >= _LEAST_LIKENESS and best[0] > second[0]:
            replies[method] = best[1]
    return replies


def _named_like(params: object) -> str:
    parts = (params, *params.get("anyOf", ())) if isinstance(params, dict) else ()
    references = (part.get("$ref", "") for part in parts)
    return next((name.removesuffix("Params") + "Response" for name in references if name.endswith("Params")), "")


def _likeness(method: str, reference: str) -> float:
    ours, theirs = (
        {word.removesuffix("s") for word in words_of(name)} - {"get", "read", "response"}
        for name in (method, reference.rpartition("/")[2])
    )
    return len(ours & theirs) / len(ours | theirs)


def words_of(name: str) -> list[str]:
    """`thread/setName` has the words `thread`, `set` and `name`."""
    return [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)]
