"""app-server's methods, notifications and fields, from the JSON Schema that it generates."""

from msgspec.structs import replace

from matrix.harness.drivers.protocol_schema import Schema, protocol_items
from matrix.harness.drivers.protocol_types import type_items
from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import Unsupported, control
from matrix.results.items import Facts


def read(scene: Scene, _: ReadingTask) -> ReadingResult:
    codex = scene.codex
    if not codex.help("app-server"):
        return ReadingResult()
    codex.require("app-server generate-json-schema")
    stable = _items(codex.abilities.schema())
    control("method:initialize" in stable, "the schema describes `initialize`")
    try:
        codex.require("app-server generate-json-schema --experimental")
    except Unsupported:
        return ReadingResult(stable)
    everything = _items(codex.abilities.schema("--experimental"))
    return ReadingResult({name: replace(facts, experimental=True) for name, facts in everything.items()} | stable)


def _items(schema: Schema) -> dict[str, Facts]:
    return protocol_items(schema) | type_items(schema)


READER = Reader(kinds=("method", "notification", "field", "schema"), revision=3, read=read)
