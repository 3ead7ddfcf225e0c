"""A plain turn; turns that meet HTTP errors, a cut stream, no repository, an unknown key or an idle stdin."""

import re

from matrix.harness.fakes import reply
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.turns import json_flag
from matrix.harness.recording.work import finish, record_effect
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup
from matrix.text import printable

_LABEL = re.compile(r"^(?:\[[\d:T-]+\] )?([a-z][a-z ]{2,24})(?::|$)", re.MULTILINE)


@scenario(Setup.CUSTOM)
def record(recording: Recording, scene: Scene) -> None:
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
        run = finish(recording, scene, f"a turn that meets {what}", codex.start_exec(*json_flag(scene), "Hello"))
        record_effect(recording, f"{what} is retried", len(run.requests) > 1)
    model.default = reply.say("Done.")
    finish(recording, scene, "a turn outside git", codex.start("exec", "Hello"))
    finish(recording, scene, "a turn with an unknown -c key", codex.start_exec("-c", "made_up_key=1", "Hello"))
    finish(recording, scene, "a turn with an open, idle stdin", codex.start_exec("Hello", open_stdin=True))
