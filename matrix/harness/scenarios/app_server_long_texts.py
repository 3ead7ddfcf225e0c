"""Long instructions, skills, descriptions and results, and how much of each reaches the model."""

import json

from matrix.harness.drivers.extensions import Hooks, Mcp
from matrix.harness.fakes import reply
from matrix.harness.fakes.mcp import mcp_tool
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.long_text import LongText
from matrix.harness.recording.threads import FULL_ACCESS, server_with_threads
from matrix.harness.recording.work import if_offered
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_PROMPT, _INSTRUCTIONS = LongText("prompt", 60), LongText("developer", 60)
_OWN, _PROJECTS = LongText("own", 60), LongText("project", 60)
_SKILL, _ABOUT_SKILL = LongText("skill", 60), LongText("about", 1)
_ABOUT_TOOL, _ABOUT_PARAMETER, _RESULT = LongText("tool", 10), LongText("parameter", 10), LongText("result", 200)
_CONTEXT = LongText("hook", 60)
_TEXTS = {
    "a prompt": _PROMPT,
    "a `developer_instructions`": _INSTRUCTIONS,
    "a user's own AGENTS.md": _OWN,
    "a project's AGENTS.md": _PROJECTS,
    "a named skill's text": _SKILL,
    "a skill's description": _ABOUT_SKILL,
    "an MCP tool's description": _ABOUT_TOOL,
    "an MCP parameter's description": _ABOUT_PARAMETER,
    "an MCP tool's result": _RESULT,
    "a SessionStart hook's context": _CONTEXT,
}


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.require("app-server generate-json-schema")
    _write_files(scene)
    parameters = {"type": "object", "properties": {"query": {"type": "string", "description": str(_ABOUT_PARAMETER)}}}
    tool = mcp_tool("look_up") | {"description": str(_ABOUT_TOOL), "inputSchema": parameters}
    Mcp(scene.cell, codex).server("my-server", tool).result = {"content": [{"type": "text", "text": str(_RESULT)}]}
    scene.model.script(if_offered(reply.call("look_up")))
    thread = server_with_threads(codex).start_thread(**FULL_ACCESS)
    thread.turn(f"$long-skill {_PROMPT}", decision="accept")
    control("prompt0" in scene.model.last, "the model is sent the start of the prompt")
    lacking = [] if codex.has("method:skills/list") else [_SKILL, _ABOUT_SKILL]
    lacking += [] if codex.home.exists("hooks.json") else [_CONTEXT]
    for what, text in _TEXTS.items():
        if text not in lacking:
            recording.add(f"handling:{what} of {text.kilobytes} kB", text.fate(scene.model.last))


def _write_files(scene: Scene) -> None:
    codex = scene.codex
    codex.configure(developer_instructions=str(_INSTRUCTIONS))
    codex.home.write("AGENTS.md", str(_OWN))
    codex.project.write("AGENTS.md", str(_PROJECTS))
    codex.home.write("skills/long-skill/SKILL.md", f"---\nname: long-skill\ndescription: Words.\n---\n{_SKILL}\n")
    codex.home.write("skills/other/SKILL.md", f"---\nname: other\ndescription: {_ABOUT_SKILL}\n---\n")
    if {"hooks", "codex_hooks"} & codex.features().keys():
        answer = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": str(_CONTEXT)}}
        hooks = Hooks(codex)
        # A hook that leaves its input unread fails at times, when Codex writes to a closed pipe.
        hooks.on_session_start(f"cat > /dev/null; cat {codex.outside.write('answer.json', json.dumps(answer))}")
        hooks.trust()
