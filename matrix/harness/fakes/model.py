"""A scripted Responses API on the cell's loopback, which records what it is asked."""

import json
from collections import deque
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from matrix.harness import journal
from matrix.harness.fakes import errands, reply
from matrix.harness.fakes.history import Conversations
from matrix.harness.fakes.reply import Reply, Response
from matrix.harness.fakes.request import Request
from matrix.harness.fakes.response import encode
from matrix.harness.fakes.streaming import streamed
from matrix.harness.verdict import ControlFailed
from matrix.harness.wire.exchange import NOT_FOUND, WEBSOCKET_MESSAGE, Answer, Exchange, json_answer
from matrix.harness.wire.server import HttpServer
from matrix.sandbox.cell import CellSandbox

_UNAUTHORISED = Response(status=401, body={"error": {"code": "token_expired", "message": "The token is not valid."}})


class Model:
    """The fake model. It answers with the scripted replies in order, and after them with `default`.

    With `unhurried` set it first lets Codex finish its background work, as a real model's latency does. Without
    `websocket` it asks for HTTP. What Codex asks for itself, such as a title, is among `errands` and not `requests`.
    `pace` is the seconds between two events of a stream, and `listed` is what `/models` answers. Any other route
    answers with `elsewhere`, or else is not found.
    """

    def __init__(self, cell: CellSandbox) -> None:
        self.requests: list[Request] = []
        self.default: Reply = lambda request: reply.say(f"Reply number {request.number}.")(request)
        self.context_limit: int | None = None
        self.unhurried = False
        self.websocket = True
        self.title = "A title"
        self.pace = 0.001
        self.listed: list[dict[str, Any]] | None = None
        self.elsewhere: object = None
        self.authorised: Callable[[Exchange], bool] | None = None
        self.errands: list[Request] = []
        self._history = Conversations()
        self._cell = cell
        self._echoes = not journal.current.get().attack.no_echo
        self._script: deque[Reply] = deque()
        journal.current.get().attach("requests.json", self._dump)
        self._server = HttpServer(cell, "model", self._answer)
        self.url = f"{self._server.url}/v1"

    def script(self, *replies: Reply) -> None:
        """Set the next replies, dropping any that were not used."""
        self._script = deque(replies)

    @property
    def last(self) -> Request:
        if not self.requests:
            raise ControlFailed("control failed: Codex sent the model no request")
        return self.requests[-1]

    @property
    def exchanges(self) -> list[Exchange]:
        """Everything that was sent to the model's address, on any route."""
        return self._server.exchanges

    def wait_for_request(self, number: int) -> Request:
        """Wait until the model has been asked `number` times."""
        what = f"request {number} to the model"
        if not self._cell.wait_while_occupied(lambda: len(self.requests) >= number, what):
            raise ControlFailed(f"every process ended before {what}")
        return self.requests[number - 1]

    def _answer(self, exchange: Exchange) -> Answer:
        over_websocket = exchange.method == WEBSOCKET_MESSAGE
        if exchange.route.endswith("/models"):
            return (
                json_answer(HTTPStatus.OK, {"models": self.listed or []})
                if self.authorised or self.listed
                else NOT_FOUND
            )
        if not exchange.route.endswith(("/responses", "/responses/compact")):
            return json_answer(HTTPStatus.OK, self.elsewhere) if self.elsewhere else NOT_FOUND
        if self.authorised and not self.authorised(exchange):
            self._cell.note("the model refuses a token with HTTP 401")
            return encode(_UNAUTHORISED, over_websocket=over_websocket)
        if exchange.headers.get("upgrade", "").lower() == "websocket" and not over_websocket:
            return Answer(HTTPStatus.SWITCHING_PROTOCOLS if self.websocket else HTTPStatus.UPGRADE_REQUIRED)
        if exchange.method == "GET":
            return NOT_FOUND
        response = self._respond(exchange)
        if self.unhurried:
            self._cell.hold_back()
        return encode(response, over_websocket=over_websocket, pace=self.pace)

    def _respond(self, exchange: Exchange) -> Response:
        with self._cell.changed:
            sent = json.loads(exchange.body)
            if sent.get("type", "response.create") != "response.create":
                return Response(stall="before headers")  # such as a word that the last turn was interrupted
            body = self._history.whole(sent)
            size = (
                len(json.dumps(body, separators=(",", ":"))) if "previous_response_id" in sent else len(exchange.body)
            )
            request = Request(len(self.requests) + 1, exchange, body, size)
            if response := errands.answer(request, len(self.exchanges), self.title):
                self.errands.append(request)
            else:
                self.requests.append(request)
                response = self._reply_to(request)
            request.finished = not response.stall and not response.calls_a_tool
            if exchange.method == WEBSOCKET_MESSAGE or body.get("store"):
                self._history.remember(body, response)
            self._cell.announce()
            return response

    def _reply_to(self, request: Request) -> Response:
        if self.context_limit and request.tokens > self.context_limit:
            self._cell.note(f"the model refuses request {request.number} as too long for its window")
            return _too_long(request)
        if compacted := errands.compact(request, echoes=self._echoes):
            self._cell.note(f"the model compacts the conversation, in request {request.number}")
            return compacted
        scripted = bool(self._script)
        response = (self._script.popleft() if scripted else self.default)(request)
        if response.then:
            self._script.appendleft(response.then)
        if scripted or response.status != HTTPStatus.OK:
            self._cell.note(f"the model answers request {request.number} with {response}")
        return streamed(response, request, signed_in=bool(self.authorised))

    def _dump(self) -> str:
        return json.dumps([{"headers": request.headers, "body": request.body} for request in self.requests], indent=1)


def _too_long(request: Request) -> Response:
    error = {"code": "context_length_exceeded", "message": "Your input exceeds the context window of this model."}
    failed = {"id": f"resp_{request.number}", "status": "failed", "error": error}
    return Response([{"type": "response.failed", "response": failed}])
