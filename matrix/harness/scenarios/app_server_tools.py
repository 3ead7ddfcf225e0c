"""Every tool of the default model in app-server, with a tool of the client's own, and each request that follows."""

from typing import Any

from matrix.harness.drivers.protocol_schema import protocol_items
from matrix.harness.fakes.mcp import mcp_tool
from matrix.harness.recording.calls import Answerer, record_messages
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.tool_walk import ToolWalk
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_OWN_TOOL = {"type": "function", "name": "clients_tool", "description": "Words.", "inputSchema": {"type": "object"}}


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    bundle = codex.abilities.whole_schema()
    fields = protocol_items(bundle)
    walk, answerer = ToolWalk(recording, scene), Answerer(bundle)
    walk.mcp_server.tools = [mcp_tool("look_up", read_only=False)]  # so that its call needs approval
    codex.configure(approvals_reviewer="user")
    server = codex.app_server(experimental=True)
    own_tools = {"dynamicTools": [_OWN_TOOL]} if "field:thread/start dynamicTools" in fields else {}
    thread = server.start_thread(sandbox="read-only", approvalPolicy="on-request", **own_tools)
    turns: list[dict[str, Any]] = [{}]
    if "field:turn/start collaborationMode" in fields:  # some tools work only while planning
        turns.append({"collaborationMode": {"mode": "plan", "settings": {"model": thread.reply["model"]}}})
    for params in turns:
        walk.begin_again(failing=False)
        answerer.through_a_turn(thread, **params)
        codex.settle()  # older releases end a turn with two messages, and the second must not end the next turn
    record_messages(recording, server.messages)
