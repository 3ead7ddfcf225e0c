"""Ask a release what it offers."""

import contextvars
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from matrix import Codex, Folder, Model, control
from matrix.harness import journal
from matrix.harness.plugin.fixtures import PLAN
from matrix.harness.readers.command_line import CommandLine
from matrix.harness.readers.protocol import protocol_items
from matrix.harness.verdict import ControlFailed, Unsupported
from matrix.results.surface import Facts, Surface
from matrix.sandbox.cell import CellSandbox

Items = dict[str, Facts]


def test_surface(codex: Codex, model: Model, cell: CellSandbox, request: pytest.FixtureRequest) -> None:
    items: Items = {}
    unknown: list[str] = []
    failures = []
    spellings = request.config.stash[PLAN].spellings
    aside = cell.cleanup.enter_context(ThreadPoolExecutor(1))
    schema = aside.submit(contextvars.copy_context().run, protocol, codex)  # the slowest, so it starts first
    readers: dict[tuple[str, ...], Callable[[], Items]] = {
        ("command", "flag"): lambda: CommandLine(codex, cell, spellings, unknown).read(),
        ("method", "notification", "field"): schema.result,
        ("feature",): lambda: features(codex),
        ("tool",): lambda: tools(codex, model),
        ("file",): lambda: files(Folder(cell, "/opt/codex")),
    }
    for kinds, read in readers.items():
        try:
            items |= read()
        except Unsupported:
            unknown += kinds
        except (ControlFailed, OSError, LookupError, TypeError, ValueError) as error:
            unknown += kinds
            failures.append(f"{kinds[0]}: {error}")
    journal.current.get().data = Surface(items=items, unknown=tuple(sorted(unknown)))
    control(not failures, f"the surface can be read ({'; '.join(failures)})")


def protocol(codex: Codex) -> Items:
    if not codex.help("app-server"):
        return {}
    codex.require("app-server generate-json-schema")

    def generate(name: str, *flags: str) -> Items:
        folder = codex.outside / name
        codex.start("app-server", "generate-json-schema", "--out", folder.path, *flags).check()
        return protocol_items(json.loads(folder.read("codex_app_server_protocol.schemas.json")))

    stable = generate("stable")
    control("method:initialize" in stable, "the schema describes `initialize`")
    try:
        codex.require("app-server generate-json-schema --experimental")
    except Unsupported:
        return stable
    everything = generate("everything", "--experimental")
    return {name: replace(facts, experimental=True) for name, facts in everything.items()} | stable


def features(codex: Codex) -> Items:
    codex.require("features list")
    control(codex.features(), "`features list` lists something")
    return {f"feature:{name}": Facts(stage=one.stage, default=one.default) for name, one in codex.features().items()}


def tools(codex: Codex, model: Model) -> Items:
    codex.exec("hello")
    control(model.last.tools, "the model is offered some tool")
    return {f"tool:{'.'.join(filter(None, (tool.namespace, tool.name)))}": Facts() for tool in model.last.tools}


def files(package: Folder) -> Items:
    return {f"file:{name}": Facts() for name in package.list() if "/" in name and package.kind(name) != "folder"}
