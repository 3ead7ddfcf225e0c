"""Scriptable MCP servers, over stdio or HTTP, that record their spawns and calls."""

import json
import socket
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from matrix.harness import journal
from matrix.harness.wire.exchange import NOT_FOUND, Answer, Exchange, json_answer
from matrix.harness.wire.server import HttpServer
from matrix.sandbox.cell import CellSandbox

Json = dict[str, Any]

_MAX_LINE = 1 << 20
_STATELESS_PROTOCOL = "2026-07-28"


def mcp_tool(name: str, *, read_only: bool = True) -> Json:
    """A tool without arguments. Unless it is read-only it has no annotations at all."""
    tool: Json = {
        "name": name,
        "description": f"The {name} tool.",
        "inputSchema": {"type": "object", "properties": {}},
    }
    return tool | {"annotations": {"readOnlyHint": True}} if read_only else tool


class McpServer:
    """A fake MCP server. `page_size`, `startup_seconds`, `result` and `resources` script it; the rest is a record.

    With `stateless` it also speaks the protocol that opens with `server/discover`.
    """

    def __init__(self, cell: CellSandbox, name: str, tools: Sequence[Json]) -> None:
        self.name = name
        self.tools = list(tools)
        self.page_size = 100
        self.stateless = False
        self.startup_seconds = 0.0
        self.result: Json = {"content": [{"type": "text", "text": "The tool ran."}]}
        self.resources: dict[str, str] = {}
        self.spawns = 0
        self.calls: list[str] = []
        self.methods: list[str] = []
        self.received: list[Json] = []
        self.alive: list[str] = []
        self.exchanges: list[Exchange] = []
        self._cell = cell
        self._clients: list[socket.socket] = []
        journal.current.get().attach("mcp-methods.txt", lambda: "\n".join(self.methods))

    def serve_stdio(self) -> int:
        """Listen for the relay that Codex starts. Returns the port."""
        return self._cell.serve(self._converse)

    def serve_http(self) -> str:
        """Listen for streamable HTTP. Returns the URL."""
        http = HttpServer(self._cell, "mcp", self.answer_http)
        self.exchanges = http.exchanges
        return f"{http.url}/mcp"

    def answer_http(self, exchange: Exchange) -> Answer:
        if not exchange.route.endswith(("/mcp", "/apps")):
            return NOT_FOUND
        if exchange.method != "POST":
            return Answer(HTTPStatus.METHOD_NOT_ALLOWED)
        answer = self._handle(json.loads(exchange.body))
        return json_answer(HTTPStatus.OK, {"jsonrpc": "2.0", **answer}) if answer else Answer(HTTPStatus.ACCEPTED)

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
                    if answer := self._handle(json.loads(line)):
                        _send(connection, answer)
                    self._cell.announce()
            finally:
                with self._cell.changed:
                    self.alive.remove(role)
                    self._clients = [client for client in self._clients if client is not connection]

    def _handle(self, message: Json) -> Json | None:
        """The answer to a request. None for any other message."""
        method, params = message.get("method"), message.get("params") or {}
        self.methods.append(str(method))
        self.received.append(message)
        if not (method and "id" in message):
            return None
        result = self._result(method, params)
        if result is not None and self.stateless and "initialize" not in self.methods:
            result = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", **result}
        error = {"code": -32601, "message": f"no method {method}"}
        return {"id": message["id"]} | ({"error": error} if result is None else {"result": result})

    def _result(self, method: str, params: Json) -> Json | None:
        match method:
            case "initialize":
                if self.startup_seconds:
                    # Counted from when Codex has nothing else to do, so that load cannot hide the delay.
                    self._cell.note(f"MCP server {self.name} takes {self.startup_seconds:g} s to start")
                    self._cell.hold_back(self.startup_seconds)
                return {
                    "protocolVersion": params["protocolVersion"],
                    "capabilities": {"tools": {"listChanged": True}} | ({"resources": {}} if self.resources else {}),
                    "serverInfo": {"name": self.name, "version": "1"},
                }
            case "server/discover" if self.stateless:
                return {
                    "supportedVersions": [_STATELESS_PROTOCOL],
                    "capabilities": {"tools": {}},
                    "_meta": {"io.modelcontextprotocol/serverInfo": {"name": self.name, "version": "1"}},
                }
            case "tools/list":
                start = int(params.get("cursor") or 0)
                end = start + self.page_size
                if end < len(self.tools):
                    self._cell.note(f"MCP server {self.name} lists {end} of its {len(self.tools)} tools, and a cursor")
                return {"tools": self.tools[start:end]} | ({"nextCursor": str(end)} if end < len(self.tools) else {})
            case "tools/call":
                self.calls.append(params["name"])
                self._cell.note(f"MCP server {self.name} answers {params['name']} with {json.dumps(self.result)}")
                return self.result
            case "resources/list" if self.resources:
                return {"resources": [{"uri": uri, "name": uri} for uri in self.resources]}
            case "resources/templates/list" if self.resources:
                return {"resourceTemplates": []}
            case "resources/read" if params.get("uri") in self.resources:
                return {"contents": [{"uri": params["uri"], "text": self.resources[params["uri"]]}]}
            case "ping":
                return {}
        return None


def _send(connection: socket.socket, message: Json) -> None:
    connection.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
