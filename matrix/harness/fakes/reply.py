"""What the fake model can answer. Tool calls are spelled from the tools in the request."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from matrix.harness.fakes import tool_calls
from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import Event, Reply, Response, completed, created, message
from matrix.harness.fakes.tool_calls import WAIT_MILLISECONDS
from matrix.sandbox.cell import CellError

__all__ = ["Event", "Reply", "Response"]


def say(text: str, **usage: Any) -> Reply:
    """An assistant message. Keywords replace fields of the usage report, such as `input_tokens`."""

    def respond(request: Request) -> Response:
        request.answer = text
        return items(message(f"msg_{request.number}", text), **usage)(request)

    return respond


def items(*output: Mapping[str, Any], **usage: Any) -> Reply:
    """A completed response made of these raw output items. Keywords replace fields of the usage report."""
    return lambda request: completed(f"resp_{request.number}", request.tokens, output, **usage)


def call(tool: str, arguments: Mapping[str, Any] | None = None) -> Reply:
    """Call a function tool, an MCP server's included, by its bare name. If need be, it is searched for first."""
    return _call(tool, arguments or {}, may_search=True)


def look_for(*tools: str) -> Reply:
    """Have these MCP tools shown, on a release that holds them back, so that `request.tool` sees them from then on."""

    def respond(request: Request) -> Response:
        if runner := request.script_runner:
            return tool_calls.listing(request, runner)
        if request.tool("tool_search"):
            return tool_calls.search(request, " ".join(tools))
        return say(f"Reply number {request.number}.")(request)

    return respond


def run(command: str, *, login: bool | None = None, escalate: bool = False) -> Reply:
    """Run a shell command, allowing it long enough that a slow machine does not cut it short.

    With `escalate`, the model asks to run it outside the sandbox, which takes the user's approval.
    """

    def respond(request: Request) -> Response:
        escalation = _escalation(request) if escalate else {}
        options = escalation if login is None else {"login": login, **escalation}
        if request.can_call("exec_command"):
            return call("exec_command", {"cmd": command, "yield_time_ms": WAIT_MILLISECONDS, **options})(request)
        if request.can_call("shell_command"):
            return call("shell_command", {"command": command, "timeout_ms": WAIT_MILLISECONDS, **options})(request)
        argv = ["bash", "-c" if login is False else "-lc", command]
        if request.tool("local_shell"):
            action = {"type": "exec", "command": argv, "timeout_ms": WAIT_MILLISECONDS}
            shell_call = {"type": "local_shell_call", "call_id": f"call_{request.number}", "status": "completed"}
            return items({**shell_call, "action": action})(request)
        return call("shell", {"command": argv, "timeout_ms": WAIT_MILLISECONDS, **escalation})(request)

    return respond


def patch(body: str) -> Reply:
    """Apply a patch. `body` is what stands between `*** Begin Patch` and `*** End Patch`."""
    text = "\n".join(["*** Begin Patch", body.strip("\n"), "*** End Patch"])

    def respond(request: Request) -> Response:
        if offered := request.tool("apply_patch"):
            return tool_calls.direct(
                request, offered, text if offered.spec.get("type") == "custom" else {"input": text}
            )
        if request.script_runner and request.can_call("apply_patch"):
            return tool_calls.from_a_script(request, request.script_runner, "apply_patch", text)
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
    return lambda request: replace(cut()(request), stall="before headers" if before_headers else "after events")


def cut() -> Reply:
    """End the stream before the response completes."""
    return lambda request: Response([created(f"resp_{request.number}")])


def incomplete(reason: str) -> Reply:
    """Some text, then `response.incomplete`."""

    def respond(request: Request) -> Response:
        *start, end = say("The answer begins")(request).events
        response = end["response"] | {"status": "incomplete", "incomplete_details": {"reason": reason}}
        return Response([*start, {"type": "response.incomplete", "response": response}])

    return respond


def _call(tool: str, arguments: Mapping[str, Any], *, may_search: bool) -> Reply:
    def respond(request: Request) -> Response:
        offered = request.tool(tool)
        if offered and not offered.in_code_mode:
            return tool_calls.direct(request, offered, arguments)
        if runner := request.script_runner:
            return tool_calls.from_a_script(request, runner, tool, arguments)
        if may_search and request.tool("tool_search"):
            return replace(tool_calls.search(request, tool), then=_call(tool, arguments, may_search=False))
        raise CellError(f"the model was to call {tool}, which request {request.number} does not offer")

    return respond


def _escalation(request: Request) -> dict[str, Any]:
    reason = {"justification": "It cannot run in the sandbox."}
    if any("with_escalated_permissions" in json.dumps(tool.spec) for tool in request.tools):
        return {"with_escalated_permissions": True, **reason}
    return {"sandbox_permissions": "require_escalated", **reason}
