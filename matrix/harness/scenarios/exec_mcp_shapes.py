"""MCP tools with unusual names, schemas and results, and what of each reaches the model."""

import json
from typing import Any

from matrix.harness.drivers.extensions import Mcp
from matrix.harness.fakes import reply
from matrix.harness.fakes.mcp import mcp_tool
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.furniture import ONE_PIXEL
from matrix.harness.recording.work import if_offered
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_TEXT = {"type": "string"}
# A parameter's schema, by the keyword that it is about.
_PARAMETERS: dict[str, dict[str, Any]] = {
    "$ref": {"$ref": "#/$defs/word"},
    **{keyword: {keyword: [_TEXT, {"type": "number"}]} for keyword in ("anyOf", "oneOf", "allOf")},
    "enum": _TEXT | {"enum": ["a", "b"]},
    "const": _TEXT | {"const": "a"},
    "default": _TEXT | {"default": "a"},
    "pattern": _TEXT | {"pattern": "^a"},
    "minimum": {"type": "number", "minimum": 1},
    "additionalProperties": {"type": "object", "additionalProperties": _TEXT},
}
_NAMES = ("with-dash", "with.dot")
_PARTS: dict[str, tuple[dict[str, Any], str]] = {
    "image": ({"data": ONE_PIXEL, "mimeType": "image/png"}, "data:image/"),
    "resource": ({"resource": {"uri": "file:///a", "text": "The Embedded Words"}}, "The Embedded Words"),
    "resource_link": ({"uri": "file:///the-linked-file", "name": "a"}, "the-linked-file"),
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, model = scene.codex, scene.model
    tools = [mcp_tool(f"takes_{number}") | _schema(inner) for number, inner in enumerate(_PARAMETERS.values())]
    server = Mcp(scene.cell, codex).server("mine", "look_up", *_NAMES, *tools)
    server.result = {"content": [{"type": kind, **part} for kind, (part, _) in _PARTS.items()]}
    model.script(if_offered(reply.call("look_up")))
    control(codex.try_exec(*codex.full_access, "Hello").requests, "the model is asked")
    request = model.last
    for kind, (_, sign) in _PARTS.items() if server.calls else ():
        fate = "reaches the model" if sign in request else "stays behind"
        recording.add(f"handling:a part of the type `{kind}` in an MCP tool's result", fate)
    if not request.tool("look_up") or request.tool("tool_search"):
        return  # a search shows only the tools that match it
    for name in _NAMES:
        offered = next(
            (tool for tool in request.tools if f"The {name} tool." in tool.spec.get("description", "")), None
        )
        fate = f"reaches the model as “{offered.name.rpartition('__')[2]}”" if offered else "stays behind"
        recording.add(f"handling:an MCP tool with the name `{name}`", fate)
    for number, keyword in enumerate(_PARAMETERS):
        if not (offered := request.tool(f"takes_{number}")):
            fate = "keeps that tool from the model"
        else:
            is_kept = f'"{keyword}"' in json.dumps(offered.spec["parameters"].get("properties"))
            fate = "reaches the model" if is_kept else "stays behind"
        recording.add(f"handling:the keyword `{keyword}` in the schema of an MCP tool's parameter", fate)


def _schema(parameter: dict[str, Any]) -> dict[str, Any]:
    return {"inputSchema": {"type": "object", "properties": {"value": parameter}, "$defs": {"word": _TEXT}}}
