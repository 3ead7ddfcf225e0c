"""Streams as gateways send them, with parts that the real service has left out or added."""

from collections.abc import Callable
from typing import Any

from matrix.harness.fakes import reply
from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import Event, message
from matrix.harness.recording.facts import Recording
from matrix.harness.recording.output import record_log
from matrix.harness.recording.turns import json_flag
from matrix.harness.recording.work import ends
from matrix.harness.scenarios import scenario
from matrix.harness.scene import Scene
from matrix.results.model import Setup

_WORDS = "The Final Words"
_ITEM = message("msg_1", _WORDS)
_USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
_CREATED: Event = {"type": "response.created", "response": {"id": "resp_1"}}
_ADDED: Event = {"type": "response.output_item.added", "item": _ITEM | {"content": []}}
_DELTA: Event = {"type": "response.output_text.delta", "delta": _WORDS}
_THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm."}]}


def _done(item: dict[str, Any]) -> Event:
    return {"type": "response.output_item.done", "item": item}


def _completed(**response: Any) -> Event:
    return {"type": "response.completed", "response": {"id": "resp_1", **response}}


_STREAMS: dict[str, list[Event]] = {
    "only the totals of its usage": [_CREATED, _ADDED, _DELTA, _done(_ITEM), _completed(usage=_USAGE)],
    "no usage": [_CREATED, _ADDED, _DELTA, _done(_ITEM), _completed()],
    "a delta before its item": [_CREATED, _DELTA, _done(_ITEM), _completed(usage=_USAGE)],
    "no start and no ids": [_ADDED, _DELTA, _done({**_ITEM, "id": None}), _completed(usage=_USAGE)],
    "raw reasoning": [_CREATED, _done(_THOUGHT), _ADDED, _DELTA, _done(_ITEM), _completed(usage=_USAGE)],
    "an unknown event and an unknown item": [
        *(_CREATED, {"type": "made_up"}, _done({"type": "made_up"})),
        *(_ADDED, _DELTA, _done(_ITEM), _completed(usage=_USAGE)),
    ],
}


@scenario(Setup.DEFAULT_MODEL)
def record(recording: Recording, scene: Scene) -> None:
    codex = scene.codex
    codex.configure_provider(request_max_retries=0, stream_max_retries=0)
    for shape, events in _STREAMS.items():
        scene.model.default = _sending(events)
        run = codex.start_exec(*json_flag(scene), "Hello")
        if not ends(scene, run):
            run.kill()
        is_read = run.exit_code == 0 and _WORDS in run.output
        recording.outcome(f"stream:{shape}", "accepted" if is_read else "refused", "" if is_read else run.error)
        record_log(recording, f"for a stream with {shape}", run.stderr)


def _sending(events: list[Event]) -> Callable[[Request], reply.Response]:
    return lambda _: reply.Response(events)
