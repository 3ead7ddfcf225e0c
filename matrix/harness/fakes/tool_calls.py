"""A call to a tool, spelled as the request allows: as a function, as free text, or from a script in code mode."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from matrix.harness.fakes.request import CODE_MODE_LISTING, Request, Tool
from matrix.harness.fakes.response import Response, completed

WAIT_MILLISECONDS = 30_000
# A script's result becomes the text that the same tool would give as a function, as nearly as we can make it.
_CALL = """
const found = ALL_TOOLS.find(({ name }) => name === wanted || name.endsWith(`__${wanted}`));
if (!found) throw new Error(`no tool is named ${wanted}`);
const result = await tools[found.name](input);
if (result?.content) {
  for (const part of result.content) text(part.text ?? part);
  if (result.structuredContent) text(result.structuredContent);
} else if (typeof result?.output === "string") text(`Process exited with code ${result.exit_code}\\n${result.output}`);
else text(result);
"""


def direct(request: Request, tool: Tool, arguments: Mapping[str, Any] | str) -> Response:
    """Text goes to a freeform tool."""
    if isinstance(arguments, str):
        item = {"type": "custom_tool_call", "input": arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(arguments)}
    namespace = {"namespace": tool.namespace} if tool.namespace else {}
    return _calling(request, {**item, "name": tool.name, **namespace})


def from_a_script(request: Request, runner: Tool, name: str, arguments: Mapping[str, Any] | str) -> Response:
    source = f"const wanted = {json.dumps(name)}, input = {json.dumps(arguments)};{_CALL}"
    return replace(script(request, runner, source), summary=f"a script that calls {name} {json.dumps(arguments)}")


def listing(request: Request, runner: Tool) -> Response:
    mcp_tools = "ALL_TOOLS.filter(({ name }) => name.startsWith('mcp__'))"
    source = f"text({json.dumps(CODE_MODE_LISTING)} + JSON.stringify({mcp_tools}));"
    return replace(script(request, runner, source), summary="a script that lists the MCP tools")


def search(request: Request, query: str) -> Response:
    return _calling(request, {"type": "tool_search_call", "execution": "client", "arguments": {"query": query}})


def script(request: Request, runner: Tool, source: str) -> Response:
    return direct(request, runner, f'// @exec: {{"yield_time_ms": {WAIT_MILLISECONDS}}}\n{source}')


def _calling(request: Request, item: Mapping[str, Any]) -> Response:
    return completed(f"resp_{request.number}", request.tokens, [{**item, "call_id": f"call_{request.number}"}])
