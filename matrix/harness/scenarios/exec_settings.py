"""A turn with every setting of the model that people tune, several calls at once, and then a compaction."""

import json

from matrix.harness.fakes import reply
from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import message
from matrix.harness.recording.facts import Recording
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.harness.verdict import control
from matrix.results.model import Setup

_SETTINGS = {
    "model_reasoning_effort": "high",
    "model_reasoning_summary": "detailed",
    "model_verbosity": "high",
    "service_tier": "fast",
    "model_auto_compact_token_limit": 50_000,
}
# No setting here bears on these, and other scenarios record them.
_ELSEWHERE = ("model", "instructions", "input", "tools", "client_metadata")
_IN_THE_ANSWER = {"message": "its words", "call": "a call", "output": "a result"}


@scenario(Setup.SIGNED_IN)
def record(recording: Recording, scene: Scene) -> None:
    codex, model = scene.codex, scene.model
    codex.configure(**{key: value for key, value in _SETTINGS.items() if codex.knows_key(key)})
    model.websocket = False  # as behind most gateways
    model.script(_words_and_two_calls, _a_call_that_passes_the_limit)
    codex.try_exec(*codex.full_access, "Hello")
    control(len(model.requests) > 1, "the model is told what its calls gave")
    for request in model.requests:
        body = json.loads(request.exchange.body)
        if request.exchange.route.endswith("/compact"):
            recording.shape("request:(a compaction)", dict.fromkeys(body, ""))
        else:  # our own choice of a tier is no default
            recording.shape("request:", body | dict.fromkeys(body.keys() & {"service_tier"}, ""), without=_ELSEWHERE)
    order = ", ".join(filter(None, map(_part_of_the_answer, model.requests[1].input)))
    recording.add("handling:an answer with words and then two calls", f"comes back in the next request as {order}")


def _words_and_two_calls(request: Request) -> reply.Response:
    (call,) = reply.run("true")(request).output
    calls = [call | {"call_id": f"call_{name}"} for name in ("one", "two")]
    return reply.items(message("msg_1", "First I look around."), *calls)(request)


def _a_call_that_passes_the_limit(request: Request) -> reply.Response:
    return reply.items(*reply.run("true")(request).output, input_tokens=60_000)(request)


def _part_of_the_answer(item: dict[str, object]) -> str:
    is_the_models = item.get("role") == "assistant" or "call_id" in item
    return _IN_THE_ANSWER[str(item.get("type")).rpartition("_")[2]] if is_the_models else ""
