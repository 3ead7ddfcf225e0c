"""The record of one request and its answer."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Stall = Literal["before headers", "after events"]
WEBSOCKET_MESSAGE = "MESSAGE"


@dataclass(frozen=True)
class Answer:
    """What a fake sends back. With `stall` it goes silent at that point, until the client hangs up.

    Status 101 accepts a WebSocket. In an answer to one of its messages, each line of `body` is a message.
    `pause` is the seconds between two messages, or two events of a stream.
    """

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    stall: Stall | None = None
    hang_up: bool = False
    pause: float = 0


def json_answer(status: int, document: object, headers: Mapping[str, str] | None = None) -> Answer:
    return Answer(status, json.dumps(document).encode(), {"Content-Type": "application/json", **(headers or {})})


NOT_FOUND = json_answer(404, {"error": {"message": "not found"}})


@dataclass
class Exchange:
    """A request and our answer to it.

    Header names are lower-case, and `body` has been decompressed. `abandoned` means that the client hung up on a
    stalled answer. A WebSocket's message has the method MESSAGE, and the path and headers of its handshake.
    """

    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes
    answer: Answer | None = None
    abandoned: bool = False

    @property
    def route(self) -> str:
        """The path without its query."""
        return self.path.partition("?")[0]

    def as_json(self) -> dict[str, Any]:
        answer = None
        if self.answer:
            answer = vars(self.answer) | {"body": _readable(self.answer.body)}
        return vars(self) | {"body": _readable(self.body), "answer": answer}


def _readable(body: bytes) -> object:
    """A JSON body as its value, and any other as text."""
    try:
        return json.loads(body)
    except ValueError:
        return body.decode(errors="replace")
