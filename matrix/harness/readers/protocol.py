"""app-server's methods, notifications and fields, from the JSON Schema that it generates."""

import json

from msgspec.structs import replace

from matrix.harness.drivers.codex import Codex
from matrix.harness.drivers.protocol_schema import protocol_items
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
    stable = _generate(codex, "stable")
    control("method:initialize" in stable, "the schema describes `initialize`")
    try:
        codex.require("app-server generate-json-schema --experimental")
    except Unsupported:
        return ReadingResult(stable)
    everything = _generate(codex, "everything", "--experimental")
    return ReadingResult({name: replace(facts, experimental=True) for name, facts in everything.items()} | stable)


def _generate(codex: Codex, name: str, *flags: str) -> dict[str, Facts]:
    folder = codex.outside / name
    codex.start("app-server", "generate-json-schema", "--out", folder.path, *flags).check()
    return protocol_items(json.loads(folder.read("codex_app_server_protocol.schemas.json")))


READER = Reader(kinds=("method", "notification", "field"), revision=1, read=read)
