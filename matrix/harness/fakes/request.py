"""A request that Codex sent to the model, read the same way in every era."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matrix.harness.wire.exchange import Exchange

CODE_MODE_LISTING = "tools in code mode: "
_CODE_MODE = "code mode"


@dataclass(frozen=True, repr=False)
class Tool:
    """A tool that a request offers. `where` is its place in the body, and `spec` its declaration."""

    name: str
    namespace: str | None
    where: str
    spec: dict[str, Any]

    @property
    def in_code_mode(self) -> bool:
        """Whether only a script can call it."""
        return self.where == _CODE_MODE

    def __repr__(self) -> str:
        return f"<tool {'.'.join(filter(None, (self.namespace, self.name)))}>"


@dataclass(repr=False)
class Request:
    """One request for a response. `"text" in request` and `request.count("text")` search every string of its body.

    `answer` is the text that the model replied with, if any. It is `finished` once the model has answered in full
    without calling a tool. Over a WebSocket, `body` has the history that the message left out.
    """

    number: int
    exchange: Exchange
    body: dict[str, Any]
    size: int
    answer: str = ""
    finished: bool = False

    def __repr__(self) -> str:
        return f"<request {self.number}>"

    def __contains__(self, text: str) -> bool:
        return text in self.text

    def count(self, text: str) -> int:
        return self.text.count(text)

    @property
    def headers(self) -> Mapping[str, str]:
        return self.exchange.headers

    @property
    def abandoned(self) -> bool:
        """Whether Codex hung up on a stalled reply."""
        return self.exchange.abandoned

    @cached_property
    def text(self) -> str:
        return "\n".join(_strings(self.body))

    @property
    def tokens(self) -> int:
        """The fake model's measure of the request: a token for every four bytes."""
        return self.size // 4

    @property
    def input(self) -> list[dict[str, Any]]:
        return input_items(self.body)

    @cached_property
    def tools(self) -> list[Tool]:
        """Every tool and namespace on offer, wherever in the request it is declared."""
        found = list(_tools(self.body.get("tools"), "tools", None))
        for index, item in enumerate(self.input):
            if item.get("type") in ("additional_tools", "tool_search_output"):
                found += _tools(item.get("tools"), f"input[{index}].tools", None)
        _, listed, listing = self.tool_output.partition(CODE_MODE_LISTING)
        if listed:
            found += [Tool(spec["name"], None, _CODE_MODE, spec) for spec in json.JSONDecoder().raw_decode(listing)[0]]
        return found

    @property
    def script_runner(self) -> Tool | None:
        """In code mode, the tool that runs the model's scripts."""
        return next((tool for tool in self.tools if (tool.name, tool.spec.get("type")) == ("exec", "custom")), None)

    def can_call(self, name: str) -> bool:
        """Whether one of Codex's own tools is on offer, directly or to a script."""
        runner = self.script_runner
        return bool(self.tool(name) or (runner and f"{{ {name}(" in runner.spec.get("description", "")))

    def tool(self, name: str) -> Tool | None:
        """The tool of that name, with or without the prefix that Codex gives an MCP server's tools."""
        return next((tool for tool in self.tools if tool.name == name or tool.name.endswith(f"__{name}")), None)

    @property
    def tool_output(self) -> str:
        """What the latest tool call returned, or "" if there was none."""
        outputs = [item.get("output") for item in self.input if str(item.get("type")).endswith("call_output")]
        if not outputs:
            return ""
        text = "\n".join(_strings(outputs[-1]))
        try:  # the `shell` tool wraps its output in JSON
            return str(json.loads(text)["output"])
        except (ValueError, KeyError, TypeError):
            return text


def input_items(body: dict[str, Any]) -> list[dict[str, Any]]:
    """The API also takes a bare string, which stands for one message from the user."""
    items = body.get("input", [])
    if isinstance(items, str):
        return [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": items}]}]
    return list(items)


def _tools(specs: list[dict[str, Any]] | None, where: str, namespace: str | None) -> Iterator[Tool]:
    for index, spec in enumerate(specs or []):
        name = spec.get("name") or spec.get("type", "")
        yield Tool(name, namespace, f"{where}[{index}]", spec)
        yield from _tools(spec.get("tools"), f"{where}[{index}].tools", name)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
