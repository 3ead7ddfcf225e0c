"""Scenarios for `codex exec`."""

import json
import re

from matrix.harness.drivers.extensions import Hooks, Skills
from matrix.harness.fakes import reply
from matrix.harness.fakes.recorders import Recorders
from matrix.harness.fakes.request import Request
from matrix.harness.scenarios import work
from matrix.harness.scenarios.files import record_home
from matrix.harness.scenarios.recording import Recording
from matrix.harness.scenarios.traffic import record_account, record_mcp, record_model, record_variables
from matrix.harness.scenarios.work import finish, record_effect
from matrix.harness.scene import Scene
from matrix.harness.verdict import Unsupported, control
from matrix.results.model import Setup
from matrix.text import printable

_HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_LABEL = re.compile(r"^(?:\[[\d:T-]+\] )?([a-z][a-z ]{2,24})(?::|$)", re.MULTILINE)


def working_turn(recording: Recording, scene: Scene) -> None:
    """A turn with a command, a patch and an MCP call; then, except to save time on the default model, a resume."""
    codex, server = scene.codex, work.add_server(scene)
    flags = [*_json_flag(scene), *codex.full_access]
    work.script_a_turn(scene)
    finish(recording, scene, "a turn", codex.start_exec(*flags, "opening prompt"))
    control(scene.model.requests, "the model is asked")
    work.record_work(recording, scene, server)
    if (
        scene.codex.setup is not Setup.DEFAULT_MODEL
        and codex.help("exec", "resume")
        and (session := next(iter(codex.rollouts), None))
    ):
        resumed = finish(recording, scene, "a resume", codex.start_exec(*flags, "resume", session, "later prompt"))
        record_effect(
            recording, "a resume sends the history", any("All done." in request for request in resumed.requests)
        )
    record_model(recording, scene)
    record_account(recording, scene)
    record_mcp(recording, server)
    record_home(recording, codex)


def failures(recording: Recording, scene: Scene) -> None:
    """What a script sees of a plain turn, and of turns that go wrong."""
    codex, model = scene.codex, scene.model
    codex.configure_provider(request_max_retries=1, stream_max_retries=1)
    model.script(reply.say("The Final Words"))
    plain = finish(recording, scene, "a plain turn", codex.start_exec("Hello"))
    control(plain.requests, "the model is asked")
    for stream, text in (("stdout", plain.stdout), ("stderr", plain.stderr)):
        record_effect(recording, f"the final message is on {stream}", "The Final Words" in text)
        for label in _LABEL.findall(printable(text)):
            recording.add(f"output:{label}", stream)
    refusals = {"HTTP 400": reply.http_error(400), "HTTP 429": reply.http_error(429), "a cut stream": reply.cut()}
    for what, refusal in refusals.items():
        model.default = refusal
        run = finish(recording, scene, f"a turn that meets {what}", codex.start_exec(*_json_flag(scene), "Hello"))
        record_effect(recording, f"{what} is retried", len(run.requests) > 1)
    model.default = reply.say("Done.")
    finish(recording, scene, "a turn outside git", codex.start("exec", "Hello"))
    finish(recording, scene, "a turn with an unknown -c key", codex.start_exec("-c", "made_up_key=1", "Hello"))
    finish(recording, scene, "a turn with an open, idle stdin", codex.start_exec("Hello", open_stdin=True))


def compaction(recording: Recording, scene: Scene) -> None:
    """A turn that passes its token limit."""
    scene.codex.require("config:model_auto_compact_token_limit")
    scene.codex.configure(model_auto_compact_token_limit=50_000)

    def run_and_report_much(request: Request) -> reply.Response:
        return reply.items(*reply.run("echo bulky-$((1+1))")(request).output, input_tokens=60_000)(request)

    scene.model.unhurried = True
    scene.model.script(run_and_report_much)
    finish(recording, scene, "a turn", scene.codex.start_exec(*_json_flag(scene), *scene.codex.full_access, "Hello"))
    record_effect(recording, "a long turn is compacted", "bulky-2" not in scene.model.last)
    record_model(recording, scene)
    record_home(recording, scene.codex)


def trusted_project(recording: Recording, scene: Scene) -> None:
    """A sandboxed turn in a trusted repository with its own config, instructions and skill; and the user's hooks."""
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
    tries = "".join(f"touch {path}/tried 2>/dev/null && echo 'wrote to {name};'; " for name, path in places.items())

    def turn(label: str) -> None:
        scene.model.script(reply.run(f"{tries}env -0 > variables"), reply.say("All done."))
        finish(recording, scene, label, codex.start_exec(*_json_flag(scene), "--sandbox=workspace-write", "Hello"))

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


def record_notifications(recording: Recording, lines: list[str]) -> None:
    recording.add("effect:the times that `notify` fires in a turn", len(lines))
    for line in lines:
        payload = json.loads(line.partition(" ")[2])
        recording.shape(f"notify:{payload.get('type')}", payload, without=["type"])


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
    for name in places:
        record_effect(
            recording,
            f"under workspace-write a command can write to {name}",
            f"wrote to {name};" in request.tool_output,
        )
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


def _json_flag(scene: Scene) -> list[str]:
    page = scene.codex.help("exec")
    return ["--json"] if page and "--json" in page.flags else []
