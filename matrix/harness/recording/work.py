"""The work that the fake model does in a recorded turn, and facts from how a command ended."""

import json
import re
from dataclasses import replace

from matrix.harness.drivers.extensions import Mcp
from matrix.harness.drivers.run import Run, arrives
from matrix.harness.fakes import reply
from matrix.harness.fakes.mcp import McpServer, mcp_tool
from matrix.harness.fakes.request import Request
from matrix.harness.recording.facts import Recording, sentence
from matrix.harness.recording.traffic import record_variables
from matrix.harness.scene import Scene
from matrix.sandbox.cell import CellError
from matrix.text import printable

_PARAMETERS = {
    "type": "object",
    "properties": {
        "query": {"type": "string"},
        "count": {"type": "integer"},
        "key": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    },
    "required": ["query"],
}
_REASONING = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [{"type": "summary_text", "text": "First I look around."}],
    "encrypted_content": "made up",
}
SERVER = "my-server"
RESOURCE = "file:///made-up.txt"
_USUAL_EXIT_SECONDS = 3
_WARNING = re.compile(r"^(?:\[[\d:T-]+\] )?((?:warning|deprecated|error|notice)\b.*)", re.IGNORECASE | re.MULTILINE)


def add_server(scene: Scene) -> McpServer:
    server = Mcp(scene.cell, scene.codex).server(SERVER, mcp_tool("look_up") | {"inputSchema": _PARAMETERS})
    server.resources = {RESOURCE: "The resource's text."}
    server.result = {
        "content": [{"type": "text", "text": "The text part."}],
        "structuredContent": {"part": "structured"},
    }
    return server


def script_a_turn(scene: Scene) -> None:
    """A command, a patch, an MCP call and an answer, from a model that waits for Codex's background work."""
    command = f"env -0 > {scene.codex.outside}/variables; echo early; exit 3"
    calls = [reply.run(command), reply.patch("*** Add File: made.txt\n+text"), reply.call("look_up", {"query": "a b"})]
    scene.model.unhurried = True
    scene.model.script(_thinking_first(calls[0]), *map(if_offered, calls[1:]), reply.say("All done."))


def record_work(recording: Recording, scene: Scene, server: McpServer) -> None:
    outside = scene.codex.outside
    done = {
        "a command runs": outside.exists("variables"),
        "a patch applies": scene.codex.project.exists("made.txt"),
        "an MCP tool is called": server.calls,
        "an MCP result's text reaches the model": any("The text part." in request for request in scene.model.requests),
    }
    for what, happened in done.items():
        record_effect(recording, what, happened)
    if outside.exists("variables"):
        record_variables(recording, "command", variable_names(outside.read("variables")))


def variable_names(listing: str) -> list[str]:
    return [entry.partition("=")[0] for entry in listing.split("\0") if entry]


def record_effect(recording: Recording, what: str, happened: object) -> None:
    recording.add(f"effect:{what}", "yes" if happened else "no")


def finish(recording: Recording, scene: Scene, label: str, run: Run) -> Run:
    """Let a command end, unless it only idles. Record how, its warnings, and any `--json` events."""
    ended = ends(scene, run) and run.wait()
    recording.add(f"exit:{label}", f"exit {run.exit_code}" if ended else "never exits")
    for line in _WARNING.findall(printable(run.stderr)):
        recording.add(f"warning:{sentence(line)}")
    for line in run.stdout.split("\n"):
        if line.startswith("{") and "--json" in run.command:
            record_event(recording, json.loads(line))
    return run


def ends(scene: Scene, run: Run) -> bool:
    """Patience counts from the last request, since Codex can sit out a timer after a long turn, as for MCP servers."""
    while True:
        asked = len(scene.model.requests)
        if arrives(scene.cell, lambda: run.exit_code is not None, f"`{run.command}` to exit", _USUAL_EXIT_SECONDS):
            return True
        if len(scene.model.requests) == asked:
            return False


def record_event(recording: Recording, event: dict[str, object]) -> None:
    inner = event.get("msg")
    if isinstance(inner, dict):
        recording.shape(f"event:msg/{inner.get('type')}", inner, without=["type"])
        return
    recording.shape(f"event:{event.get('type', 'untyped')}", event, without=["type"])
    item = event.get("item")
    if isinstance(item, dict) and item.get("type") == "error":
        recording.add(f"warning:{sentence(str(item.get('message')))}")


def _thinking_first(call: reply.Reply) -> reply.Reply:
    return lambda request: reply.items(_REASONING, *if_offered(call)(request).output)(request)


def if_offered(call: reply.Reply) -> reply.Reply:
    """A recording expects nothing, so a tool that is missing ends the turn and not the recording."""

    def respond(request: Request) -> reply.Response:
        try:
            response = call(request)
        except CellError:
            return reply.say("That tool is missing.")(request)
        return replace(response, then=response.then and if_offered(response.then))

    return respond
