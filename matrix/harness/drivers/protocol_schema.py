"""Reduce the app-server's JSON Schema to its methods, notifications and their fields."""

from collections.abc import Iterator
from typing import Any

from matrix.results.items import Facts

Schema = dict[str, Any]

UNIONS = {
    "ClientRequest": "method",
    "ServerRequest": "method",
    "ClientNotification": "notification",
    "ServerNotification": "notification",
}
_DEPTH = 2


def protocol_items(bundle: Schema) -> dict[str, Facts]:
    """Fields are named `METHOD path.to.field`; those of a reply, if it can be found, lie below `result`."""
    items = {}
    for union, kind in UNIONS.items():
        for message in variants(bundle["definitions"][union], bundle):
            (method,) = constants(message["properties"]["method"])
            items[f"{kind}:{method}"] = Facts()
            params = message["properties"].get("params", {})
            fields = dict(_fields([params], bundle, "", sent=union == "ClientRequest"))
            if kind == "method" and (reply := response_name(params)) and (response := resolve(reply, bundle)):
                fields["result"] = Facts()
                fields |= _fields([response], bundle, "result.", sent=union == "ServerRequest")
            items |= {f"field:{method} {path}": facts for path, facts in fields.items()}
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


def variants(schema: object, bundle: Schema, seen: tuple[str, ...] = ()) -> Iterator[Schema]:
    """The concrete shapes that a value can take, looking through references, unions and arrays."""
    if not isinstance(schema, dict):
        return
    if reference := schema.get("$ref"):
        if reference not in seen:
            yield from variants(resolve(reference, bundle), bundle, (*seen, reference))
        return
    inner = [
        *schema.get("oneOf", ()),
        *schema.get("anyOf", ()),
        *schema.get("allOf", ()),
        schema.get("items"),
    ]
    shapes = [shape for part in inner for shape in variants(part, bundle, seen)]
    if not shapes:
        yield schema
    for shape in shapes:
        if "properties" in schema:  # fields that every member of a union has
            shape = {
                "properties": schema["properties"] | shape.get("properties", {}),
                "required": [*schema.get("required", ()), *shape.get("required", ())],
            }
        yield shape


def constants(schema: Schema) -> list[str]:
    return [value for value in schema.get("enum", [schema.get("const")]) if isinstance(value, str)]


def resolve(reference: str, bundle: Schema) -> Schema | None:
    node: Any = bundle
    for step in reference.split("/")[1:]:
        node = node.get(step, {})
    return node or None


def response_name(params: object) -> str:
    """The schema does not link a method to its reply, but names `XParams` and `XResponse` alike."""
    if not isinstance(params, dict):
        return ""
    references = [part.get("$ref", "") for part in (params, *params.get("anyOf", ()))]
    named = [reference.removesuffix("Params") for reference in references if reference.endswith("Params")]
    return f"{named[0]}Response" if named else ""
