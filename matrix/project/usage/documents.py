"""Files that are no source code: config.toml, hooks, plugins, skills, workflows and a package's scripts."""

import json
import re
import shlex
import tomllib
from collections.abc import Iterator
from typing import Any

import yaml

from matrix.analysis.impact.mentions import Mentions, Tie, Word
from matrix.project.usage.shell import read_shell
from matrix.project.usage.toml_text import settings_in_text

_HANDLER_KEYS = frozenset(["type", "command", "commandWindows", "timeout", "async", "statusMessage"])
_FENCE = re.compile(r"^[ \t]*```(\w*)[^\n]*\n(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)
_INLINE = re.compile(r"^(.*?)`(codex [^`\n]+)`", re.MULTILINE)
_WARNS_AGAINST = re.compile(r"(?i)\b(not|never|avoid|deprecated|removed|instead|older|legacy|no longer)\b|n't")
_LONGEST_DESCRIPTION = 1024
_RUNS_UNTRUSTED = "effect:a hook runs before it is trusted"


def read_config(text: str, mentions: Mentions) -> bool:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return False
    settings = list(settings_in_text(text, 1, Tie.PROGRAM))
    mentions.settings += settings
    for setting in settings:
        match setting.key:
            case ("mcp_servers", name, "args") if isinstance(servers := document.get("mcp_servers"), dict):
                _read_server(servers.get(name), mentions, setting.line)
            case ("hooks", _, "hooks", "command"):
                mentions.shapes.append(Word(_RUNS_UNTRUSTED, setting.line))
    return True


def read_hooks(text: str, mentions: Mentions) -> bool:
    """Its shapes, by the names under which the scenarios try them."""
    if not isinstance(document := _json(text), dict):
        return False
    events = document.get("hooks")
    shapes = [
        ("a `description`" if key == "description" else "an unknown key at its top", key)
        for key in document
        if key != "hooks"
    ]
    for event, groups in events.items() if isinstance(events, dict) else ():
        mentions.shapes.append(Word(f"hook:{event}", _line_of(f'"{event}"', text)))
        for group in _tables(groups):
            shapes += [("an unknown key in a group", key) for key in group.keys() - {"hooks", "matcher"}]
            for handler in _tables(group.get("hooks")):
                shapes += [("an unknown key in a handler", key) for key in handler.keys() - _HANDLER_KEYS]
                shapes += [("an `async` handler", "async")] if handler.get("async") else []
                if isinstance(command := handler.get("command"), str) and "codex " in command:
                    read_shell(command, mentions, _line_of(f'"{event}"', text))
    if isinstance(events, dict):
        mentions.shapes += [
            Word(f"effect:a hooks.json with {shape} is loaded", _line_of(f'"{key}"', text)) for shape, key in shapes
        ]
        mentions.shapes.append(Word(_RUNS_UNTRUSTED, _line_of('"hooks"', text)))
    return True


def read_plugin(text: str, mentions: Mentions) -> bool:
    if not isinstance(document := _json(text), dict):
        return False
    if "skills" in document:
        shape = "its skills as a list" if isinstance(document["skills"], list) else "its skills as a path"
        mentions.shapes.append(Word(f"loads:plugin.json with {shape}", _line_of('"skills"', text)))
    return True


def read_skill_shape(text: str, mentions: Mentions) -> bool:
    head = text.partition("\n---")[0]
    description = re.search(r"^description:(.*)", head, re.MULTILINE)
    has = {
        "no name": not re.search(r"^name:", head, re.MULTILINE),
        "no description": not description,
        "a long description": description and len(description[1]) > _LONGEST_DESCRIPTION,
        "a colon in its description": description and re.match(r" *[^\"' ].*: ", description[1]),
    }
    mentions.shapes += [Word(f"effect:a SKILL.md with {shape} is loaded", 1) for shape in has if has[shape]]
    return True


def read_instructions(text: str, mentions: Mentions) -> bool:
    """A skill or a slash command has an agent run what stands in its blocks of code."""
    for fence in _FENCE.finditer(text):
        if fence[1].lower() in ("", "bash", "sh", "shell", "zsh", "console") and "codex" in fence[2].lower():
            # Placeholders such as <prompt> are no redirections.
            code = re.sub(r"^[ \t]*\$ ", "", re.sub(r"<[\w -]+>", "X", fence[2]), flags=re.MULTILINE)
            read_shell(code, mentions, text.count("\n", 0, fence.start(2)) + 1)
    for inline in _INLINE.finditer(text):
        if not _WARNS_AGAINST.search(text[inline.start() : inline.end() + 200].partition("\n")[0]):
            read_shell(inline[2], mentions, text.count("\n", 0, inline.start()) + 1, Tie.FILE)
    return True


def read_workflow(text: str, mentions: Mentions) -> bool:
    try:
        waiting = [node for node in yaml.compose_all(text, yaml.BaseLoader) if node]
    except (yaml.YAMLError, RecursionError):
        return False
    seen = set()  # an alias can lead back to a node that has been read
    while waiting:
        node = waiting.pop()
        if id(node) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ((None, one) for one in node.value):
            waiting.append(value)
            for step in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if key and isinstance(step, yaml.ScalarNode) and (code := _code_of(key.value, step.value)):
                    read_shell(code, mentions, step.start_mark.line + 1 + (step.style in ("|", ">")))
    return True


def _code_of(key: object, text: str) -> str:
    """The shell code that this value of a workflow stands for, or nothing."""
    if key == "uses":
        return "codex exec" if text.startswith("openai/codex-action") else ""
    if key == "codex-args":
        return "codex exec " + re.sub(r'[][",]', " ", text)
    return text if key in ("run", "command", "script", "before_script", "after_script") else ""


def read_package(text: str, mentions: Mentions) -> bool:
    if not isinstance(document := _json(text), dict):
        return False
    scripts = document.get("scripts")
    for name, script in scripts.items() if isinstance(scripts, dict) else ():
        read_shell(str(script), mentions, _line_of(f'"{name}"', text))
    return True


def read_server_list(text: str, mentions: Mentions) -> bool:
    """.mcp.json, in which Codex can be another host's server."""
    document = _json(text)
    servers = document.get("mcpServers", document) if isinstance(document, dict) else None
    for server in servers.values() if isinstance(servers, dict) else ():
        _read_server(server, mentions, _line_of("codex", text))
    return servers is not None


def _read_server(server: object, mentions: Mentions, line: int) -> None:
    if isinstance(server, dict) and isinstance(arguments := server.get("args"), list):
        read_shell(shlex.join(map(str, [server.get("command"), *arguments])), mentions, line)


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _tables(value: object) -> Iterator[dict[str, Any]]:
    return (one for one in (value if isinstance(value, list) else ()) if isinstance(one, dict))


def _line_of(written: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(written), 0)) + 1
