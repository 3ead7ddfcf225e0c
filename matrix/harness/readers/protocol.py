"""app-server's methods, notifications and fields, from its JSON Schema and from trying what that leaves out."""

from msgspec.structs import replace

from matrix.harness.drivers.app_server import ServerExited
from matrix.harness.drivers.protocol_schema import Schema, protocol_items
from matrix.harness.drivers.protocol_types import type_items
from matrix.harness.readers import Reader
from matrix.harness.readers._unlisted import try_unlisted
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import control
from matrix.results.items import Facts


def read(scene: Scene, task: ReadingTask) -> ReadingResult:
    codex = scene.codex
    if not codex.help("app-server"):
        return ReadingResult()
    codex.require("app-server generate-json-schema")
    bundle = codex.abilities.schema()
    items = _items(bundle)
    control("method:initialize" in items, "the schema describes `initialize`")
    if codex.has("app-server generate-json-schema --experimental"):
        bundle = codex.abilities.whole_schema()
        items = {name: replace(facts, experimental=True) for name, facts in _items(bundle).items()} | items
    try:
        return try_unlisted(scene, bundle, items, task.former)
    except ServerExited:  # that it does not start is another reader's finding
        return ReadingResult(items)


def _items(schema: Schema) -> dict[str, Facts]:
    return protocol_items(schema) | type_items(schema)


READER = Reader(kinds=("method", "notification", "field", "schema"), revision=5, read=read)
