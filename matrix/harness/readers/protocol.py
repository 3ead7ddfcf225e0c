"""app-server's methods, notifications and fields, from the JSON Schema that it generates."""

from msgspec.structs import replace

from matrix.harness.readers import Reader
from matrix.harness.scene import Scene
from matrix.harness.tasks import ReadingResult, ReadingTask
from matrix.harness.verdict import Unsupported, control


def read(scene: Scene, _: ReadingTask) -> ReadingResult:
    codex = scene.codex
    if not codex.help("app-server"):
        return ReadingResult()
    codex.require("app-server generate-json-schema")
    stable = codex.abilities.protocol()
    control("method:initialize" in stable, "the schema describes `initialize`")
    try:
        codex.require("app-server generate-json-schema --experimental")
    except Unsupported:
        return ReadingResult(stable)
    everything = codex.abilities.protocol("--experimental")
    return ReadingResult({name: replace(facts, experimental=True) for name, facts in everything.items()} | stable)


READER = Reader(kinds=("method", "notification", "field"), revision=2, read=read)
