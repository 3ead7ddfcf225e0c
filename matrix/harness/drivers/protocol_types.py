"""app-server's JSON Schema to its full depth, type by type, so that a type which many methods share is read once."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from matrix.harness.drivers.protocol_schema import UNIONS, Schema, constants, resolve, response_name, variants
from matrix.results.items import Facts

_TAGS = ("type", "method", "kind", "mode")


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
        name = f"schema:{reference.rpartition('/')[2]}"
        items |= dict(_parts(name, [resolve(reference, bundle) or {}], bundle, flow, required=False))
        items[name] = Facts(values=items[name].values, flow=flow, note=" ".join(sorted(users[reference])))
    return items


def _entry_points(bundle: Schema) -> Iterator[tuple[str, str, str]]:
    """Each method's params and reply, and whether the client sends or receives them."""
    for union, kind in UNIONS.items():
        outward, back = ("sent", "received") if union.startswith("Client") else ("received", "sent")
        for message in variants(bundle["definitions"][union], bundle):
            (method,) = constants(message["properties"]["method"])
            params = message["properties"].get("params", {})
            yield from ((method, reference, outward) for reference in _references(params))
            if kind == "method" and (reply := response_name(params)) and resolve(reply, bundle):
                yield method, reply, back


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
    yield name, Facts(required=required, values=tuple(values), types=tuple(types), flow=flow)
    objects = defaultdict(list)
    for shape in (shape for shape in inline if "properties" in shape):
        tags = [constants(shape["properties"][tag]) for tag in _TAGS if isinstance(shape["properties"].get(tag), dict)]
        objects[next((f"[{tag[0]}]" for tag in tags if len(tag) == 1), "")].append(shape)
    for variant, shapes in objects.items():
        if variant:
            yield name + variant, Facts(flow=flow)
        alternatives = shapes if variant else [shape for shape in inline if shape.get("type") != "null"]
        for field in dict.fromkeys(field for shape in shapes for field in shape["properties"]):
            declared = [
                shape["properties"][field] for shape in shapes if isinstance(shape["properties"].get(field), dict)
            ]
            needed = all(field in shape.get("required", ()) for shape in alternatives)
            yield from _parts(f"{name}{variant}.{field}", declared, bundle, flow, required=needed)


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
