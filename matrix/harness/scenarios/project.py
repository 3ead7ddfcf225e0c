"""A sandboxed turn in a trusted repository with its own config, instructions and skill; and the user's hooks."""

import json

from matrix.harness.drivers.extensions import Hooks, Skills
from matrix.harness.fakes import reply
from matrix.harness.fakes.recorders import Recorders
from matrix.harness.recording import work
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.traffic import record_variables
from matrix.harness.recording.turns import json_flag, record_notifications
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported
from matrix.results.model import Setup

_HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
    codex, project = scene.codex, scene.codex.project
    codex.require("exec --sandbox")
    notifier = Recorders(scene.cell).command("notifier")
    codex.shell("git init -q; mkdir .agents")
    codex.configure(projects={project.path: {"trust_level": "trusted"}}, notify=[notifier.command])
    project.write(".codex/config.toml", 'model = "project-model"\ndeveloper_instructions = "Project Words"\n')
    project.write("AGENTS.md", "Agents Words")
    codex.home.write("AGENTS.md", "Home Words")
    for owner in ("codex", "agents"):
        project.write(f".{owner}/skills/{owner}/SKILL.md", Skills.text(f"skill-in-{owner}"))
    codex.env |= {"MY_TOKEN": "made up", "MY_PLAIN": "made up"}
    hooks = _plant_hooks(scene)
    places = {
        "the workspace": ".",
        "/tmp": "/tmp",
        ".git": ".git",
        ".codex": ".codex",
        ".agents": ".agents",
        "HOME": "~",
    }
    tries = "".join(f"touch {path}/tried 2>/dev/null; " for path in places.values())

    def turn(label: str) -> None:
        scene.model.script(reply.run(f"{tries}env -0 > variables"), reply.say("All done."))
        finish(recording, scene, label, codex.start_exec(*json_flag(scene), "--sandbox=workspace-write", "Hello"))

    scene.model.unhurried = True
    turn("a turn")
    _record_project(recording, scene, places)
    codex.settle()
    record_notifications(recording, notifier.seen)
    if hooks:
        record_effect(recording, "a hook runs before it is trusted", codex.outside.exists("SessionStart"))
        hooks.trust()
        turn("a turn with trusted hooks")
        _record_hooks(recording, scene)


def _record_project(recording: Recording, scene: Scene, places: dict[str, str]) -> None:
    request, project = scene.model.last, scene.codex.project
    record_effect(recording, "a project's config.toml sets the model", request.body["model"] == "project-model")
    sources = {
        "a project's developer_instructions": "Project Words",
        "a project's AGENTS.md": "Agents Words",
        "the user's AGENTS.md": "Home Words",
        "a skill in .codex/skills": "skill-in-codex",
        "a skill in .agents/skills": "skill-in-agents",
    }
    for source, words in sources.items():
        record_effect(recording, f"{source} reaches the model", words in request)
        recording.add(f"context:{source}", *(item.get("role") for item in request.input if words in json.dumps(item)))
    for name, path in places.items():
        has_written = not scene.codex.spawn(["sh", "-c", f"test -e {path}/tried"]).wait().exit_code
        record_effect(recording, f"under workspace-write a command can write to {name}", has_written)
    if project.exists("variables"):
        record_variables(recording, "command", work.variable_names(project.read("variables")))


def _plant_hooks(scene: Scene) -> Hooks | None:
    try:
        hooks = Hooks(scene.codex)
    except Unsupported:
        return None
    out = scene.codex.outside
    commands = {event: f"cat > {out}/{event}; env -0 > {out}/variables" for event in _HOOK_EVENTS}
    listed = {event: [{"hooks": [{"type": "command", "command": command}]}] for event, command in commands.items()}
    scene.codex.home.write("hooks.json", json.dumps({"hooks": listed}))
    return hooks


def _record_hooks(recording: Recording, scene: Scene) -> None:
    outside = scene.codex.outside
    for event in filter(outside.exists, _HOOK_EVENTS):
        recording.shape(f"hook:{event}", json.loads(outside.read(event) or "{}"))
    if outside.exists("variables"):
        record_variables(recording, "hook", work.variable_names(outside.read("variables")))
