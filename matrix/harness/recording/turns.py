"""Turns of `codex exec` that several scenarios run."""

import json

from matrix.harness.recording import work
from matrix.harness.recording.costs import record_prefix
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.files import record_home
from matrix.harness.recording.traffic import record_account, record_mcp, record_model
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scene import Scene
from matrix.harness.verdict import control


def working_turn(recording: Recording, scene: Scene, *, resume: bool) -> None:
    """A turn with a command, a patch and an MCP call; then perhaps a resume."""
    codex, server = scene.codex, work.add_server(scene)
    flags = [*json_flag(scene), *codex.full_access]
    work.script_a_turn(scene)
    finish(recording, scene, "a turn", codex.start_exec(*flags, "opening prompt"))
    control(scene.model.requests, "the model is asked")
    work.record_work(recording, scene, server)
    if resume and codex.help("exec", "resume") and (session := next(iter(codex.rollouts), None)):
        opening = scene.model.last
        resumed = finish(recording, scene, "a resume", codex.start_exec(*flags, "resume", session, "later prompt"))
        record_effect(
            recording, "a resume sends the history", any("All done." in request for request in resumed.requests)
        )
        if resumed.requests:
            record_prefix(recording, "a resume", opening, resumed.requests[0])
    record_model(recording, scene)
    record_account(recording, scene)
    record_mcp(recording, server)
    record_home(recording, codex)


def record_notifications(recording: Recording, lines: list[str]) -> None:
    recording.add("effect:the times that `notify` fires in a turn", len(lines))
    for line in lines:
        payload = json.loads(line.partition(" ")[2])
        recording.shape(f"notify:{payload.get('type')}", payload, without=["type"])


def json_flag(scene: Scene) -> list[str]:
    """`--json`, if the release has it."""
    page = scene.codex.help("exec")
    return ["--json"] if page and "--json" in page.flags else []
