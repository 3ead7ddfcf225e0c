"""Dress a scripted response as the real service sends one: in pieces, with reasoning, a phase and rate limits."""

import re
from collections.abc import Iterator
from dataclasses import replace

from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import Event, Response
from matrix.harness.wire.exchange import WEBSOCKET_MESSAGE

_ITEM_DONE = "response.output_item.done"
_THOUGHT = "**Weighing it up**"
_FAR_AHEAD = 4_102_444_800  # a fixed moment, so that two runs record the same
_WINDOWS = {
    "primary": {"used_percent": 12.0, "window_minutes": 300, "reset_at": _FAR_AHEAD},
    "secondary": {"used_percent": 34.0, "window_minutes": 10_080, "reset_at": _FAR_AHEAD},
}
_HEADERS_FOR_AN_ACCOUNT = {
    f"x-codex-{window}-{key.replace('_', '-')}": str(value)
    for window, limits in _WINDOWS.items()
    for key, value in limits.items()
}
_HEADERS_FOR_A_KEY = {
    f"x-ratelimit-{key}-{unit}": value
    for unit in ("requests", "tokens")
    for key, value in (("limit", "1000000"), ("remaining", "999000"), ("reset", "1s"))
}


def streamed(response: Response, request: Request, *, signed_in: bool) -> Response:
    """A response with no output, or one that a probe has streamed by itself, stays as it is."""
    if not response.output or any(event["type"].endswith(".delta") for event in response.events):
        return response
    events = [event for event in response.events if event["type"] != _ITEM_DONE]
    first = next(index for index, event in enumerate(response.events) if event["type"] == _ITEM_DONE)
    phase = "commentary" if response.calls_a_tool else "final_answer"
    items = [{"phase": phase, **item} if item.get("type") == "message" else item for item in response.output]
    if request.body.get("reasoning") and not any(item.get("type") == "reasoning" for item in items):
        items.insert(0, _reasoning(request))
    events[first:first] = [event for index, item in enumerate(items) for event in _in_pieces(item, index)]
    if signed_in and request.exchange.method == WEBSOCKET_MESSAGE:
        events.insert(0, {"type": "codex.rate_limits", "plan_type": "pro", "rate_limits": _WINDOWS})
    limits = _HEADERS_FOR_AN_ACCOUNT if signed_in else _HEADERS_FOR_A_KEY
    return replace(response, events=events, headers={**limits, **response.headers})


def _reasoning(request: Request) -> Event:
    """A summary, and the encrypted thought, come only when they are asked for."""
    wants_summary = request.body["reasoning"].get("summary") not in (None, "none")
    summary = [{"type": "summary_text", "text": _THOUGHT}] if wants_summary else []
    item = {"type": "reasoning", "id": f"rs_{request.number}", "summary": summary}
    if "reasoning.encrypted_content" in (request.body.get("include") or ()):
        item["encrypted_content"] = "made-up-thought"
    return item


def _in_pieces(item: Event, index: int) -> Iterator[Event]:
    where = {"output_index": index, "item_id": item.get("id")}
    added = {"type": "response.output_item.added", "output_index": index}
    if item.get("type") == "message":
        yield {**added, "item": {**item, "content": []}}
        for number, part in enumerate(item.get("content", ())):
            for word in _words(part.get("text", "")):
                yield {"type": "response.output_text.delta", **where, "content_index": number, "delta": word}
    elif item.get("type") == "reasoning":
        yield {**added, "item": {**item, "summary": []}}
        for number, part in enumerate(item.get("summary", ())):
            place = {**where, "summary_index": number}
            yield {"type": "response.reasoning_summary_part.added", **place, "part": {**part, "text": ""}}
            for word in _words(part["text"]):
                yield {"type": "response.reasoning_summary_text.delta", **place, "delta": word}
            yield {"type": "response.reasoning_summary_text.done", **place, "text": part["text"]}
    yield {"type": _ITEM_DONE, "output_index": index, "item": item}


def _words(text: str) -> list[str]:
    return re.findall(r"\S+\s*|\s+", text)
