"""Scriptable stdio MCP servers that record their spawns and calls."""

import json
import socket
import time
from collections.abc import Sequence
from typing import Any

from matrix.harness import journal
from matrix.sandbox.cell import CellSandbox

Json = dict[str, Any]

_MAX_LINE = 1 << 20


def mcp_tool(name: str, *, read_only: bool = True) -> Json:
    """A tool without arguments. Unless it is read-only it has no annotations at all."""
    tool: Json = {
        "name": name,
        "description": f"The {name} tool.",
        "inputSchema": {"type": "object", "properties": {}},
    }
    return tool | {"annotations": {"readOnlyHint": True}} if read_only else tool


class McpServer:
    """A fake MCP server. Set `page_size`, `startup_seconds` and `result` to script it; the rest is its record."""

    def __init__(self, cell: CellSandbox, name: str, tools: Sequence[Json]) -> None:
        self.name = name
        self.tools = list(tools)
        self.page_size = 100
        self.startup_seconds = 0.0
        self.result: Json = {"content": [{"type": "text", "text": "The tool ran."}]}
        self.spawns = 0
        self.calls: list[str] = []
        self.methods: list[str] = []
        self.alive: list[str] = []
        self._cell = cell
        self._clients: list[socket.socket] = []
        self.port = cell.serve(self._converse)
        journal.current.get().attach("mcp-methods.txt", lambda: "\n".join(self.methods))

    def change_tools(self, tools: Sequence[Json]) -> None:
        """Replace the tools and send `notifications/tools/list_changed`."""
        self.tools = list(tools)
        journal.note(f"MCP server {self.name} sent tools/list_changed to {len(self._clients)} client(s)")
        for client in self._clients:
            _send(client, {"method": "notifications/tools/list_changed"})

    def _converse(self, connection: socket.socket) -> None:
        with connection.makefile("rb") as stream:
            role = stream.readline(_MAX_LINE).decode().strip()
            with self._cell.changed:
                self.alive.append(role)
                if role == "server":
                    self.spawns += 1
                    self._clients.append(connection)
                self._cell.announce()
            try:
                while (line := stream.readline(_MAX_LINE)).endswith(b"\n"):
                    self._handle(connection, json.loads(line))
                    self._cell.announce()
            finally:
                with self._cell.changed:
                    self.alive.remove(role)
                    self._clients = [client for client in self._clients if client is not connection]

    def _handle(self, connection: socket.socket, message: Json) -> None:
        method, params = message.get("method"), message.get("params") or {}
        self.methods.append(str(method))
        if method and "id" in message:
            result = self._result(method, params)
            error = {"code": -32601, "message": f"no method {method}"}
            _send(
                connection,
                {"id": message["id"]} | ({"error": error} if result is None else {"result": result}),
            )

    def _result(self, method: str, params: Json) -> Json | None:
        match method:
            case "initialize":
                if self.startup_seconds:
                    # Counted from when Codex has nothing else to do, so that load cannot hide the delay.
                    self._cell.settle()
                    time.sleep(self.startup_seconds)
                return {
                    "protocolVersion": params["protocolVersion"],
                    "capabilities": {"tools": {"listChanged": True}},
                    "serverInfo": {"name": self.name, "version": "1"},
                }
            case "tools/list":
                start = int(params.get("cursor") or 0)
                end = start + self.page_size
                return {"tools": self.tools[start:end]} | ({"nextCursor": str(end)} if end < len(self.tools) else {})
            case "tools/call":
                self.calls.append(params["name"])
                return self.result
            case "ping":
                return {}
        return None


def _send(connection: socket.socket, message: Json) -> None:
    connection.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
