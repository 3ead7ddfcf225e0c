"""What the fake model can answer. Tool calls are spelled from the tools in the request."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from matrix.harness.fakes.request import Request
from matrix.harness.wire.exchange import Stall
from matrix.sandbox.cell import CellError

Event = dict[str, Any]


@dataclass(frozen=True)
class Response:
    """What the model answers to one request: a stream of `events`, or else an HTTP error with a JSON `body`."""

    events: list[Event] = field(default_factory=list)
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: object = None
    stall: Stall | None = None
    remark: str = ""

    def __str__(self) -> str:
        """For the evidence."""
        if self.stall:
            return f"silence, {self.stall}"
        if not self.events:
            return ", ".join([f"HTTP {self.status}", *(f"{name}: {value}" for name, value in self.headers.items())])
        output = [_describe(event["item"]) for event in self.events if event["type"] == "response.output_item.done"]
        ending = self.events[-1]["type"]
        if ending != "response.completed":
            output.append(f"a stream that ends at {ending}")
        return ", ".join(filter(None, [*output, self.remark]))


Reply = Callable[[Request], Response]


def say(text: str, **usage: Any) -> Reply:
    """An assistant message. Keywords replace fields of the usage report, such as `input_tokens`."""

    def respond(request: Request) -> Response:
        request.answer = text
        return _completed(request, _message(request, text), **usage)

    return respond


def items(*output: Mapping[str, Any], **usage: Any) -> Reply:
    """A completed response made of these raw output items. Keywords replace fields of the usage report."""
    return lambda request: _completed(request, *output, **usage)


def call(tool: str, arguments: Mapping[str, Any] | None = None) -> Reply:
    """Call a function tool, an MCP server's included, by its bare name."""

    def respond(request: Request) -> Response:
        offered = request.tool(tool)
        if not offered:
            raise CellError(f"the model was to call {tool}, which request {request.number} does not offer")
        item = {"type": "function_call", "name": offered.name, "arguments": json.dumps(arguments or {})}
        if offered.namespace:
            item["namespace"] = offered.namespace
        return _completed(request, item | {"call_id": f"call_{request.number}"})

    return respond


def run(command: str, *, login: bool | None = None, escalate: bool = False) -> Reply:
    """Run a shell command, allowing it long enough that a slow machine does not cut it short.

    With `escalate`, the model asks to run it outside the sandbox, which takes the user's approval.
    """

    def respond(request: Request) -> Response:
        escalation = _escalation(request) if escalate else {}
        options = escalation if login is None else {"login": login, **escalation}
        if request.tool("exec_command"):
            return call("exec_command", {"cmd": command, "yield_time_ms": 30_000, **options})(request)
        if request.tool("shell_command"):
            return call("shell_command", {"command": command, "timeout_ms": 30_000, **options})(request)
        argv = ["bash", "-c" if login is False else "-lc", command]
        return call("shell", {"command": argv, "timeout_ms": 30_000, **escalation})(request)

    return respond


def patch(body: str) -> Reply:
    """Apply a patch. `body` is what stands between `*** Begin Patch` and `*** End Patch`."""
    text = "\n".join(["*** Begin Patch", body.strip("\n"), "*** End Patch"])

    def respond(request: Request) -> Response:
        offered = request.tool("apply_patch")
        if offered and offered.spec.get("type") == "custom":
            item = {"type": "custom_tool_call", "name": offered.name, "input": text}
            return _completed(request, item | {"call_id": f"call_{request.number}"})
        if offered:
            return call("apply_patch", {"input": text})(request)
        if request.tool("shell"):
            return call("shell", {"command": ["apply_patch", text]})(request)
        return run(f"apply_patch <<'EOF'\n{text}\nEOF")(request)

    return respond


def http_error(status: int, message: str = "", *, headers: Mapping[str, str] | None = None, **details: str) -> Reply:
    """Keywords such as `code` join the error object."""
    error = {"message": message or f"simulated HTTP {status}", **details}
    return lambda _: Response(status=status, headers=headers or {}, body={"error": error})


def stall(*, before_headers: bool = False) -> Reply:
    """Keep the connection open and silent until Codex gives up."""
    return lambda request: Response([_created(request)], stall="before headers" if before_headers else "after events")


def cut() -> Reply:
    """End the stream before the response completes."""
    return lambda request: Response([_created(request)])


def incomplete(reason: str) -> Reply:
    """Some text, then `response.incomplete`."""

    def respond(request: Request) -> Response:
        *start, end = say("The answer begins")(request).events
        response = end["response"] | {"status": "incomplete", "incomplete_details": {"reason": reason}}
        return Response([*start, {"type": "response.incomplete", "response": response}])

    return respond


def _describe(item: Event) -> str:
    if item.get("type") == "message":
        return repr("".join(part.get("text", "") for part in item["content"]))
    return f"{item.get('name') or item.get('type')} {item.get('arguments') or item.get('input') or ''}"


def _escalation(request: Request) -> dict[str, Any]:
    reason = {"justification": "It cannot run in the sandbox."}
    if any("with_escalated_permissions" in json.dumps(tool.spec) for tool in request.tools):
        return {"with_escalated_permissions": True, **reason}
    return {"sandbox_permissions": "require_escalated", **reason}


def _message(request: Request, text: str) -> Event:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "id": f"msg_{request.number}", "content": content}


def _created(request: Request) -> Event:
    return {"type": "response.created", "response": {"id": f"resp_{request.number}"}}


def _completed(request: Request, /, *output: Mapping[str, Any], **overrides: Any) -> Response:
    usage: dict[str, Any] = {
        "input_tokens": request.tokens,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 5,
        "output_tokens_details": {"reasoning_tokens": 0},
        **overrides,
    }
    usage.setdefault("total_tokens", usage["input_tokens"] + usage["output_tokens"])
    done = {"id": f"resp_{request.number}", "status": "completed", "usage": usage}
    item_events = [
        {"type": "response.output_item.done", "output_index": index, "item": dict(item)}
        for index, item in enumerate(output)
    ]
    return Response(
        [_created(request), *item_events, {"type": "response.completed", "response": done}],
        remark=f"usage {json.dumps(overrides)}" if overrides else "",
    )
