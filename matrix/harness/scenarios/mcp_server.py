"""Codex as an MCP server: its tools, and a turn through the first of them."""

import json
from typing import Any

from matrix.harness.drivers.run import Run
from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported, control
from matrix.results.model import Setup

_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "codex_matrix", "version": "1"}}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    if not scene.codex.help("mcp-server"):
        raise Unsupported("it has no command `mcp-server`")
    run = scene.codex.start("mcp-server", open_stdin=True)
    _ask(scene, run, "initialize", _HELLO)
    run.write(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}) + "\n")
    tools = _ask(scene, run, "tools/list", {}).get("tools", ())
    control(tools, "it lists some tool")
    for tool in tools:
        recording.add(f"served:({tool['name']})")
        for name, schema in tool["inputSchema"].get("properties", {}).items():
            recording.add(f"served:({tool['name']}) {name}", *schema.get("enum", ()))
    scene.model.unhurried = True
    scene.model.script(reply.run("true"))
    arguments = {"prompt": "hello", "sandbox": "danger-full-access", "approval-policy": "never"}
    recording.shape(
        "served:(a result)", _ask(scene, run, "tools/call", {"name": tools[0]["name"], "arguments": arguments})
    )
    for message in _messages(run):
        if event := (message.get("params") or {}).get("msg"):
            recording.add(f"served:({message['method']} {event.get('type')})")


def _ask(scene: Scene, run: Run, method: str, params: dict[str, Any]) -> dict[str, Any]:
    def answers() -> list[dict[str, Any]]:
        return [message for message in _messages(run) if message.get("id") == method and "method" not in message]

    run.write(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}) + "\n")
    scene.codex.eventually(answers, f"an answer to {method}")
    return dict(answers()[0].get("result", {})) if answers() else {}


def _messages(run: Run) -> list[dict[str, Any]]:
    return [json.loads(line) for line in run.stdout.split("\n")[:-1] if line.startswith("{")]
