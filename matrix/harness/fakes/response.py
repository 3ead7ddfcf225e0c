"""What the model answers to one request, and how that travels over HTTP and over a WebSocket."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any

from matrix.harness.fakes.request import Request
from matrix.harness.wire.exchange import Answer, Stall, json_answer

Event = dict[str, Any]
Reply = Callable[[Request], "Response"]
_LAST_EVENTS = ("response.completed", "response.failed", "response.incomplete")


@dataclass(frozen=True)
class Response:
    """A stream of `events`, or else a JSON `body`, usually with an error `status`.

    `then` answers the next request, ahead of the script. `summary` stands for the events in the evidence.
    """

    events: list[Event] = field(default_factory=list)
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: object = None
    stall: Stall | None = None
    then: Reply | None = None
    summary: str = ""

    @property
    def output(self) -> list[Event]:
        return [event["item"] for event in self.events if event["type"] == "response.output_item.done"]

    @property
    def calls_a_tool(self) -> bool:
        return any(str(item.get("type")).endswith("_call") for item in self.output)

    def __str__(self) -> str:
        if self.summary:
            return self.summary
        if self.stall:
            return f"silence, {self.stall}"
        if not self.events:
            return ", ".join([f"HTTP {self.status}", *(f"{name}: {value}" for name, value in self.headers.items())])
        parts, ending = list(map(_describe, self.output)), self.events[-1]["type"]
        return ", ".join(parts if ending == "response.completed" else [*parts, f"a stream that ends at {ending}"])


def message(item_id: str, text: str) -> Event:
    return {"type": "message", "role": "assistant", "id": item_id, "content": [{"type": "output_text", "text": text}]}


def created(response_id: str) -> Event:
    return {"type": "response.created", "response": {"id": response_id}}


def completed(response_id: str, tokens: int, output: Sequence[Mapping[str, Any]], /, **overrides: Any) -> Response:
    """Keywords replace fields of the usage report."""
    usage: dict[str, Any] = {
        "input_tokens": tokens,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 5,
        "output_tokens_details": {"reasoning_tokens": 0},
        **overrides,
    }
    usage.setdefault("total_tokens", usage["input_tokens"] + usage["output_tokens"])
    items = [
        {"type": "response.output_item.done", "output_index": index, "item": dict(item)}
        for index, item in enumerate(output)
    ]
    end = {"type": "response.completed", "response": {"id": response_id, "status": "completed", "usage": usage}}
    summary = ", ".join([*map(_describe, output), f"usage {json.dumps(overrides)}"]) if overrides else ""
    return Response([created(response_id), *items, end], summary=summary)


def encode(response: Response, *, over_websocket: bool, pace: float = 0) -> Answer:
    if over_websocket:
        return replace(_as_messages(response), pause=pace)
    if response.body is not None or response.status != HTTPStatus.OK:
        return json_answer(response.status, response.body, response.headers)
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in response.events)
    return Answer(
        response.status,
        stream.encode(),
        {"Content-Type": "text/event-stream", **response.headers},
        response.stall,
        pause=pace,
    )


def _as_messages(response: Response) -> Answer:
    events = response.events
    if response.status != HTTPStatus.OK:
        details = response.body if isinstance(response.body, dict) else {}
        events = [{"type": "error", "status": response.status, "headers": dict(response.headers), **details}]
    # A stream that stops short ends with its connection.
    cut = (
        response.status == HTTPStatus.OK and not response.stall and not (events and events[-1]["type"] in _LAST_EVENTS)
    )
    return Answer(response.status, "\n".join(map(json.dumps, events)).encode(), stall=response.stall, hang_up=cut)


def _describe(item: Mapping[str, Any]) -> str:
    if item.get("type") == "message":
        return repr("".join(part.get("text", "") for part in item.get("content", ())))
    return f"{item.get('name') or item.get('type')} {item.get('arguments') or item.get('input') or ''}"
