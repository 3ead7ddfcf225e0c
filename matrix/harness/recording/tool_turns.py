"""The walk of the tools, in two turns of `codex exec`."""

from matrix.harness.recording.facts import Recording
from matrix.harness.recording.files import record_rollouts
from matrix.harness.recording.output import record_log
from matrix.harness.recording.tool_walk import ToolWalk
from matrix.harness.recording.traffic import record_model
from matrix.harness.recording.turns import json_flag
from matrix.harness.recording.work import finish
from matrix.harness.scene import Scene


def walk_tools_in_exec(recording: Recording, scene: Scene) -> None:
    codex, walk = scene.codex, ToolWalk(recording, scene)
    if codex.knows_key("web_search"):
        codex.configure(web_search="live")
    flags = [*json_flag(scene), *codex.full_access]
    finish(recording, scene, "a turn that uses every tool", codex.start_exec(*flags, "Hello").wait())
    walk.record_role()
    walk.begin_again(failing=True)
    run = finish(recording, scene, "a turn in which every tool fails", codex.start_exec(*flags, "Hello").wait())
    record_log(recording, "when a tool fails", run.stderr)
    record_model(recording, scene)
    record_rollouts(recording, codex)
