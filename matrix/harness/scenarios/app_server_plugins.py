"""Plugins with each kind of manifest, installed; and which of their skills, commands, servers and hooks then work."""

import json
from typing import Any

from matrix.harness.drivers.app_server import AppServer
from matrix.harness.recording import furniture
from matrix.harness.recording.calls import complaint
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.long_text import STAYS_BEHIND, LongText
from matrix.harness.recording.threads import server_with_threads, try_a_turn
from matrix.harness.recording.work import record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported, control
from matrix.results.model import Setup

_SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
_NAMED_PARTS = {"skills": "./skills/", "mcpServers": "./.mcp.json", "hooks": "./hooks/hooks.json"}
# By the plugin's name: how it is described, and the files of its manifest with what each adds.
_PLUGINS: dict[str, tuple[str, dict[str, dict[str, Any]]]] = {
    "bare": ("a bare .codex-plugin/plugin.json", {furniture.PLUGIN_FILE: {}}),
    "full": ("a .codex-plugin/plugin.json that names its parts", {furniture.PLUGIN_FILE: _NAMED_PARTS}),
    "claude": ("only a .claude-plugin/plugin.json", {".claude-plugin/plugin.json": {}}),
    "both": (
        "an Agent Plugins plugin.json beside Codex's own",
        {furniture.PLUGIN_FILE: _NAMED_PARTS, "plugin.json": {"$schema": _SCHEMA}},
    ),
}
_SKILL_KILOBYTES = 20


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.require("method:plugin/install")
    furniture.stay_on_loopback(scene)
    codex.configure(features=dict.fromkeys({"plugins", "hooks", "codex_hooks"} & codex.features().keys(), True))
    server = server_with_threads(codex)
    installed = _install(recording, scene, server)
    server.restart()
    scene.model.unhurried = True  # the servers start in the background
    mentions = " ".join(f"${name}:{name}-skill ${name}-skill" for name in installed)
    control(not try_a_turn(server, mentions, cwd=codex.project.path), "a turn starts")
    skills, hooks = (server.call(f"{what}/list", params={"cwds": [codex.project.path]}) for what in ("skills", "hooks"))
    for name in installed:
        plugin, request = f"a plugin with {_PLUGINS[name][0]}", scene.model.last
        record_effect(recording, f"the `skills` of {plugin} are loaded", f"{name}-skill" in str(skills))
        record_effect(recording, f"the `.mcp.json` of {plugin} is started", codex.outside.exists(f"started-{name}"))
        if not complaint(hooks):
            record_effect(recording, f"the `hooks` of {plugin} are loaded", f"{name}-hook" in str(hooks))
        command = "becomes a skill" if f"{name}-command" in str(skills) else "stays out of the skills"
        recording.add(f"handling:a file in `commands` of {plugin}", command)
        if (fate := LongText(name, _SKILL_KILOBYTES).fate(request)) != STAYS_BEHIND:
            recording.add(f"handling:a named skill of {_SKILL_KILOBYTES} kB in {plugin}", fate)


def _install(recording: Recording, scene: Scene, server: AppServer) -> list[str]:
    """Returns those that Codex took."""
    entries = [{"name": name, "source": {"source": "local", "path": f"./{name}"}} for name in _PLUGINS]
    listing = json.dumps({"name": furniture.MARKETPLACE, "plugins": entries})
    market = furniture.marketplace_of(scene).write(furniture.MARKETPLACE_FILE, listing)
    installed = []
    for name, (described, _) in _PLUGINS.items():
        _write_plugin(scene, name)
        why = complaint(server.call("plugin/install", params={"marketplacePath": market, "pluginName": name}))
        recording.outcome(f"loads:a plugin with {described}", "refused" if why else "loaded", why)
        installed += [] if why else [name]
    if not installed:
        raise Unsupported("`plugin/install` takes no plugin from a local marketplace by its path")
    return installed


def _write_plugin(scene: Scene, name: str) -> None:
    folder = (furniture.marketplace_of(scene) / name).unrecorded
    for file, extra in _PLUGINS[name][1].items():
        folder.write(file, json.dumps({"name": name, "version": "1.0.0", "description": "Words.", **extra}))
    skill = f"---\nname: {name}-skill\ndescription: Words.\n---\n{LongText(name, _SKILL_KILOBYTES)}\n"
    folder.write(f"skills/{name}-skill/SKILL.md", skill)
    folder.write(f"commands/{name}-command.md", "---\ndescription: Words.\n---\nWords.\n")
    server = {"command": "touch", "args": [scene.codex.outside.locate(f"started-{name}")]}
    folder.write(".mcp.json", json.dumps({"mcpServers": {f"{name}-server": server}}))
    hook = {"type": "command", "command": f"echo {name}-hook"}
    folder.write("hooks/hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
