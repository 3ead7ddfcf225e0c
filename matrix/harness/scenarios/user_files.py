"""hooks.json and SKILL.md in several shapes, and which of them app-server has loaded."""

import json
from typing import Any

from matrix.harness.drivers.app_server import AppServer
from matrix.harness.drivers.extensions import Hooks
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_HANDLER = {"type": "command", "command": "true"}
_HOOK_FILES: dict[str, dict[str, Any]] = {
    "the plain shape": {"hooks": {"Stop": [{"hooks": [_HANDLER]}]}},
    "a `description`": {"description": "x", "hooks": {"Stop": [{"hooks": [_HANDLER]}]}},
    "an unknown key at its top": {"madeUp": "x", "hooks": {"Stop": [{"hooks": [_HANDLER]}]}},
    "an unknown event beside a known one": {"hooks": {"MadeUp": [], "Stop": [{"hooks": [_HANDLER]}]}},
    "an unknown key in a group": {"hooks": {"Stop": [{"madeUp": "x", "hooks": [_HANDLER]}]}},
    "an unknown key in a handler": {"hooks": {"Stop": [{"hooks": [_HANDLER | {"madeUp": "x"}]}]}},
    "an `async` handler": {"hooks": {"Stop": [{"hooks": [_HANDLER | {"async": True}]}]}},
    "the matcher `*`": {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [_HANDLER]}]}},
}
_SKILL_FILES = {
    "the plain shape": "---\nname: NAME\ndescription: Words.\n---\n",
    "an unknown key": "---\nname: NAME\ndescription: Words.\nmade-up: x\n---\n",
    "no name": "---\ndescription: Words.\n---\n",
    "no description": "---\nname: NAME\n---\n",
    "a long description": f"---\nname: NAME\ndescription: {'Words. ' * 200}\n---\n",
    "a colon in its description": "---\nname: NAME\ndescription: Use when: ever.\n---\n",
    "CRLF": "---\r\nname: NAME\r\ndescription: Words.\r\n---\r\n",
    "a BOM": "\ufeff---\nname: NAME\ndescription: Words.\n---\n",
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.require("app-server")
    if {"hooks", "codex_hooks"} & codex.features().keys():
        Hooks(codex)
    skills = {f"skill-{number}": shape for number, shape in enumerate(_SKILL_FILES)}
    for name, shape in skills.items():
        codex.home.write(f"skills/{name}/SKILL.md", _SKILL_FILES[shape].replace("NAME", name))
    server = codex.app_server(experimental=True)

    if (listed := _list(scene, server, "skills")) is not None:
        for name, shape in skills.items():
            loaded = any(f"/{name}/" in skill["path"] for skill in listed)
            record_effect(recording, f"a SKILL.md with {shape} is loaded", loaded)
    for shape, content in _HOOK_FILES.items():
        codex.home.write("hooks.json", json.dumps(content))
        if (listed := _list(scene, server, "hooks")) is not None:
            record_effect(recording, f"a hooks.json with {shape} is loaded", listed)


def _list(scene: Scene, server: AppServer, what: str) -> list[dict[str, Any]] | None:
    """None if the release cannot list them."""
    answer = server.call(f"{what}/list", params={"cwds": [scene.codex.project.path]})
    return [one for entry in answer["result"]["data"] for one in entry[what]] if answer and "result" in answer else None
