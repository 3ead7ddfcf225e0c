"""Facts from what Codex sent to the model, the account service and MCP servers."""

import hashlib
import json
import re
from collections.abc import Iterable

from matrix.harness.fakes.mcp import McpServer
from matrix.harness.fakes.request import Request, Tool
from matrix.harness.recording.facts import Recording
from matrix.harness.scene import Scene
from matrix.harness.wire.exchange import WEBSOCKET_MESSAGE, Exchange
from matrix.results.items import Facts

_STEADY_HEADERS = ("accept", "content-encoding", "content-type", "originator", "openai-beta", "upgrade", "connection")
_TAG = re.compile(r"\s*<([a-z][a-z_ -]{2,40})[ >]")
_NESTED_TOOL = re.compile(r"^#+ `(\w+)`", re.MULTILINE)
_TIMESTAMP = re.compile(r"\b\d{10}\.\d+")
_TIMESTAMP_WIDTH = 18
_SIZE_STEP = 100


def record_model(recording: Recording, scene: Scene) -> None:
    model = scene.model
    for exchange in model.exchanges:
        _endpoint(recording, "model", exchange)
        if exchange.route.endswith("/responses") and exchange.method != WEBSOCKET_MESSAGE:
            _headers(recording, exchange)
    prewarms = [errand for errand in model.errands if errand.body.get("generate") is False]
    for request in (*prewarms, *model.requests):
        _request(recording, request)
    for errand in model.errands:
        recording.add("endpoint:model, a prewarm" if errand in prewarms else "endpoint:model, a title")
    if model.requests:
        first = model.requests[0]
        recording.put("size:the first request", Facts(size=_steady_size(first)))
        if instructions := first.body.get("instructions"):
            recording.add(
                "context:instructions", f"sha256 {hashlib.sha256(str(instructions).encode()).hexdigest()[:8]}"
            )


def record_account(recording: Recording, scene: Scene) -> None:
    """Only what Codex needs in order to work. Its other calls run in the background, and an exit can cut them off."""
    for exchange in scene.account.exchanges if scene.account else ():
        if exchange.answer and exchange.answer.status < 300:
            _endpoint(recording, "account", exchange)


def record_mcp(recording: Recording, server: McpServer) -> None:
    for message in server.received:
        recording.shape(f"mcp:{message.get('method', 'a reply')}", message.get("params"))


def record_variables(recording: Recording, whose: str, names: Iterable[str]) -> None:
    for name in names:
        recording.add(f"variable:{name}" if whose == "command" else f"variable:{name} (for a {whose})")


def _steady_size(request: Request) -> int:
    """Timestamps are printed with as few digits as they need, so each is counted at its full width."""
    padding = sum(_TIMESTAMP_WIDTH - len(stamp) for stamp in _TIMESTAMP.findall(json.dumps(request.body)))
    return round((request.size + padding) / _SIZE_STEP) * _SIZE_STEP


def _endpoint(recording: Recording, server: str, exchange: Exchange) -> None:
    if exchange.method != WEBSOCKET_MESSAGE:
        method = "WebSocket" if "upgrade" in exchange.headers else exchange.method
        recording.add(f"endpoint:{server}, {method} {exchange.route.removeprefix('/v1')}")


def _headers(recording: Recording, exchange: Exchange) -> None:
    for name, value in exchange.headers.items():
        is_steady = name in _STEADY_HEADERS or name.endswith("beta-features")
        recording.add(f"header:{name}", *(value.replace(" ", "").split(",") if is_steady else ()))
        if value.startswith("{"):
            recording.shape(f"header:{name}", dict.fromkeys(json.loads(value), ""))


def _request(recording: Recording, request: Request) -> None:
    sent = json.loads(request.exchange.body)  # as it travelled, without any history that we rebuilt
    items = [{**item, "tools": []} if "tools" in item else item for item in sent.get("input", ())]
    body = {**sent, "input": items}
    if isinstance(body.get("tools"), list):
        body["tools"] = [{"type": tool.get("type")} for tool in body["tools"]]
    recording.shape("request:", body)
    for tool in request.tools:
        _tool(recording, tool)
    for item in request.input:
        for part in item.get("content") or () if item.get("type") == "message" else ():
            if isinstance(part, dict) and (tag := _TAG.match(str(part.get("text", "")))):
                recording.add(f"context:<{tag[1]}>", item.get("role"))


def _tool(recording: Recording, tool: Tool) -> None:
    name = ".".join(filter(None, (tool.namespace, tool.name)))
    declared = {key: value for key, value in tool.spec.items() if key not in ("name", "parameters", "tools", "type")}
    recording.shape(f"offered:{name}", declared)
    recording.add(f"offered:{name}", tool.spec.get("type"))
    if tool.spec.get("description") == "":
        recording.add(f"offered:{name} description", "empty")
    if (tool.name, tool.spec.get("type")) == ("exec", "custom"):
        for nested in _NESTED_TOOL.findall(tool.spec.get("description", "")):
            recording.add(f"offered:{name} calls.{nested}")
    _parameters(recording, f"parameter:{name} ", tool.spec.get("parameters") or {})


def _parameters(recording: Recording, prefix: str, schema: dict[str, object]) -> None:
    properties, required = schema.get("properties"), schema.get("required")
    for name, inner in properties.items() if isinstance(properties, dict) else ():
        types = inner.get("type") or [key for key in ("anyOf", "oneOf", "$ref") if key in inner]
        facts = Facts(
            types=(types,) if isinstance(types, str) else tuple(types),
            required=isinstance(required, list) and name in required,
            values=tuple(sorted(map(str, inner.get("enum", ())))),
        )
        recording.put(prefix + name, facts)
        _parameters(recording, f"{prefix}{name}.", inner.get("items") or inner)
