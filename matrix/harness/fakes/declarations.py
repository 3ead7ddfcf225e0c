"""The tools that a script can call in code mode. They are declared in TypeScript, in the description of `exec`."""

import re
from collections import deque
from typing import Any

_DECLARATION = re.compile(r"declare const tools: \{ (\w+)\(\w+: (.*?)\): Promise<", re.DOTALL)
_COMMENT = re.compile(r"^\s*//.*$", re.MULTILINE)
_TOKEN = re.compile(r'"[^"]*"|[\w-]+|\S')
_PLAIN_TYPES = ("string", "number", "boolean", "null")


def script_tools(description: str) -> dict[str, dict[str, Any]]:
    """The JSON Schema of each tool's argument, by the tool's name."""
    declarations = _DECLARATION.findall(_COMMENT.sub("", description))
    return {name: _union(deque(_TOKEN.findall(argument))) for name, argument in declarations}


def _union(tokens: deque[str]) -> dict[str, Any]:
    members = [_member(tokens)]
    while _take(tokens, "|"):
        members.append(_member(tokens))
    return {"anyOf": members} if len(members) > 1 else members[0]


def _member(tokens: deque[str]) -> dict[str, Any]:
    token = tokens.popleft() if tokens else ""
    if token == "{":
        return _object(tokens)
    if _take(tokens, "<"):
        element = _union(tokens)
        _skip_past(tokens, ">")
        return {"type": "array", "items": element} if token == "Array" else {"type": "object"}
    if token.startswith('"'):
        return {"const": token.strip('"')}
    return {"type": token} if token in _PLAIN_TYPES else {}


def _object(tokens: deque[str]) -> dict[str, Any]:
    properties, required = {}, []
    while tokens and not _take(tokens, "}"):
        name = tokens.popleft().strip('"')
        if name == "[":  # any key at all
            _skip_past(tokens, "]")
        elif not _take(tokens, "?"):
            required.append(name)
        _take(tokens, ":")
        properties[name] = _union(tokens)
        _take(tokens, ";")
    properties.pop("[", None)
    return {"type": "object", "properties": properties, "required": required}


def _take(tokens: deque[str], token: str) -> bool:
    return bool(tokens and tokens[0] == token and tokens.popleft())


def _skip_past(tokens: deque[str], token: str) -> None:
    while tokens and tokens.popleft() != token:
        pass
