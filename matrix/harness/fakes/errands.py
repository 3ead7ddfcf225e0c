"""Requests that are no turn of the conversation, and so never use up a scripted reply."""

import json

from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import Response, completed, message

_COMPACTED = {"type": "compaction", "encrypted_content": "made-up-summary"}


def answer(request: Request, serial: int, title: str) -> Response | None:
    """The answer to a prewarm or a request for a title. None for any other request."""
    if request.body.get("generate") is False:
        return completed(f"errand_{serial}", 0, [])
    if _asks_for_a_title(request):
        return completed(f"errand_{serial}", 0, [message(f"title_{serial}", json.dumps({"title": title}))])
    return None


def compact(request: Request, *, echoes: bool) -> Response | None:
    """The answer to a request that the built-in provider compact the history. None for any other request."""
    if request.exchange.route.endswith("/compact"):
        prompts = [item for item in request.input if item.get("role") == "user"] if echoes else []
        return Response(body={"output": [*prompts, _COMPACTED]})
    if any(item.get("type") == "compaction_trigger" for item in request.input[-1:]):
        return completed(f"resp_{request.number}", request.tokens, [_COMPACTED])
    return None


def _asks_for_a_title(request: Request) -> bool:
    """A user's own output schema may have a title too, but does not come from the terminal interface."""
    schema = ((request.body.get("text") or {}).get("format") or {}).get("schema") or {}
    return "title" in schema.get("properties", {}) and "tui" in request.headers.get("originator", "")
