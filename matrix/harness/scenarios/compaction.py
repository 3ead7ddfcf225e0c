"""A turn that passes its token limit."""

from matrix.harness.fakes import reply
from matrix.harness.fakes.request import Request
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.files import record_home
from matrix.harness.recording.traffic import record_model
from matrix.harness.recording.turns import json_flag
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    scene.codex.require("config:model_auto_compact_token_limit")
    scene.codex.configure(model_auto_compact_token_limit=50_000)

    def run_and_report_much(request: Request) -> reply.Response:
        return reply.items(*reply.run("echo bulky-$((1+1))")(request).output, input_tokens=60_000)(request)

    scene.model.unhurried = True
    scene.model.script(run_and_report_much)
    finish(recording, scene, "a turn", scene.codex.start_exec(*json_flag(scene), *scene.codex.full_access, "Hello"))
    record_effect(recording, "a long turn is compacted", "bulky-2" not in scene.model.last)
    record_model(recording, scene)
    record_home(recording, scene.codex)
