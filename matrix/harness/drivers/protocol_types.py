"""app-server's JSON Schema to its full depth, type by type, so that a type which many methods share is read once."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from matrix.harness.drivers.protocol_schema import Schema, constants, declared, resolve, variants
from matrix.results.items import Facts

_TAGS = ("type", "method", "kind", "mode")
_NEWER_PROTOCOL = "#/definitions/v2/"


def type_items(bundle: Schema) -> dict[str, Facts]:
    """`schema:Type` has the methods that reach it as its note. `schema:Type[variant].field` is a part of it."""
    users: dict[str, set[str]] = defaultdict(set)
    flows: dict[str, set[str]] = defaultdict(set)
    references: dict[str, set[str]] = {}
    for method, reference, flow in _entry_points(bundle):
        for reached in _reachable(reference, bundle, references):
            users[reached].add(method)
            flows[reached].add(flow)
    items: dict[str, Facts] = {}
    for reference in sorted(users):
        flow = "both" if len(flows[reference]) > 1 else min(flows[reference])
        name = type_item(reference, bundle)
        whole = _with_members(resolve(reference, bundle) or {}, bundle)
        items |= dict(_parts(name, [whole], bundle, flow, required=False))
        items[name] = replace(items[name], types=(), note=" ".join(sorted(users[reference])))
    return items


def type_item(reference: str, bundle: Schema) -> str:
    """Two protocols share the schema. Where each has a type of one name, the older protocol's is `v1/Name`."""
    name = reference.rpartition("/")[2]
    is_shadowed = not reference.startswith(_NEWER_PROTOCOL) and resolve(_NEWER_PROTOCOL + name, bundle)
    return f"schema:v1/{name}" if is_shadowed else f"schema:{name}"


def _entry_points(bundle: Schema) -> Iterator[tuple[str, str, str]]:
    """Each method's params and reply, and whether the client sends or receives them."""
    for message in declared(bundle):
        outward, back = ("sent", "received") if message.from_client else ("received", "sent")
        yield from ((message.name, reference, outward) for reference in _references(message.params))
        if message.reply:
            yield message.name, message.reply, back


def _with_members(schema: Schema, bundle: Schema) -> Schema:
    """A type that is a union has the fields and values of its members, whether or not they have names of their own."""
    unions = {
        keyword: [resolve(member["$ref"], bundle) or member if "$ref" in member else member for member in members]
        for keyword in ("oneOf", "anyOf", "allOf")
        if (members := [member for member in schema.get(keyword, ()) if isinstance(member, dict)])
    }
    return schema | unions


def _reachable(start: str, bundle: Schema, references: dict[str, set[str]]) -> set[str]:
    found, waiting = {start}, [start]
    while waiting:
        reference = waiting.pop()
        if reference not in references:
            references[reference] = set(_references(resolve(reference, bundle)))
        waiting += references[reference] - found
        found |= references[reference]
    return found


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and isinstance(node.get("$ref"), str):
        yield node["$ref"]
    elif isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _references(inner)


def _parts(
    name: str, schemas: list[Schema], bundle: Schema, flow: str, *, required: bool
) -> Iterator[tuple[str, Facts]]:
    """A value, and what is declared within it. A named type inside it has items of its own."""
    inline = [shape for schema in schemas for shape in _inline_variants(schema)]
    values = sorted({value for shape in inline for value in constants(shape)})
    types = sorted({kind for schema in schemas for kind in _json_types(schema, bundle)})
    default = next((schema["default"] for schema in schemas if "default" in schema), None)
    facts = Facts(
        required=required,
        values=tuple(values),
        types=tuple(types),
        flow=flow,
        default_value=json.dumps(default) if isinstance(default, bool | int | str) else None,
        closed=bool(inline) and all(shape.get("additionalProperties") is False for shape in inline),
        extensible=bool(values) and any(map(_is_any_string, inline)),
    )
    yield name, facts
    for keyword, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        contents = (shape.get(keyword) for schema in schemas for shape in variants(schema, {}, arrays=False))
        if held := sorted({kind for content in contents for kind in _json_types(content, bundle)}):
            yield name + suffix, Facts(types=tuple(held), flow=flow)
    objects = defaultdict(list)
    for shape in (shape for shape in inline if "properties" in shape):
        tags = [constants(shape["properties"][tag]) for tag in _TAGS if isinstance(shape["properties"].get(tag), dict)]
        objects[next((f"[{tag[0]}]" for tag in tags if len(tag) == 1), "")].append(shape)
    for variant, shapes in objects.items():
        if variant:
            yield name + variant, Facts(flow=flow)
        alternatives = shapes if variant else [shape for shape in inline if shape.get("type") != "null"]
        for field in dict.fromkeys(field for shape in shapes for field in shape["properties"]):
            own = [shape["properties"][field] for shape in shapes if isinstance(shape["properties"].get(field), dict)]
            needed = all(field in shape.get("required", ()) for shape in alternatives)
            yield from _parts(f"{name}{variant}.{field}", own, bundle, flow, required=needed)


def _is_any_string(shape: Schema) -> bool:
    return "string" in _json_types(shape, {}) and not constants(shape)


def _inline_variants(schema: Schema) -> Iterator[Schema]:
    return variants(schema, {})  # with no bundle, references lead nowhere


def _json_types(schema: object, bundle: Schema, depth: int = 0) -> Iterator[str]:
    if not isinstance(schema, dict) or depth > 8:
        return
    if "$ref" in schema:
        yield from _json_types(resolve(schema["$ref"], bundle), bundle, depth + 1)
    declared = schema.get("type", [])
    yield from [declared] if isinstance(declared, str) else declared
    for part in (*schema.get("oneOf", ()), *schema.get("anyOf", ()), *schema.get("allOf", ())):
        yield from _json_types(part, bundle, depth + 1)
