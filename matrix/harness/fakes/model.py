"""A scripted Responses API on the cell's loopback, which records what it is asked."""

import json
from collections import deque
from http import HTTPStatus

from matrix.harness import journal
from matrix.harness.fakes import reply
from matrix.harness.fakes.reply import Reply, Response
from matrix.harness.fakes.request import Request
from matrix.harness.verdict import ControlFailed
from matrix.harness.wire.exchange import NOT_FOUND, Answer, Exchange
from matrix.harness.wire.server import HttpServer
from matrix.sandbox.cell import CellSandbox


class Model:
    """The fake model. It answers with the scripted replies in order, and after them with `default`.

    With `unhurried` set it first lets Codex finish its background work, as a real model's latency does.
    """

    def __init__(self, cell: CellSandbox) -> None:
        self.requests: list[Request] = []
        self.default: Reply = lambda request: reply.say(f"Reply number {request.number}.")(request)
        self.context_limit: int | None = None
        self.unhurried = False
        self._cell = cell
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
        if exchange.method != "POST" or not exchange.route.endswith("/responses"):
            return NOT_FOUND
        response = self._respond(exchange)
        if self.unhurried:
            self._cell.settle()
        return _as_http(response)

    def _respond(self, exchange: Exchange) -> Response:
        with self._cell.changed:
            request = Request(len(self.requests) + 1, exchange, json.loads(exchange.body), len(exchange.body))
            self.requests.append(request)
            self._cell.announce()
            if self.context_limit and request.tokens > self.context_limit:
                self._cell.note(f"the model refuses request {request.number} as too long for its window")
                return _too_long(request)
            scripted = bool(self._script)
            response = (self._script.popleft() if scripted else self.default)(request)
            if scripted or response.status != HTTPStatus.OK:
                self._cell.note(f"the model answers request {request.number} with {response}")
            return response

    def _dump(self) -> str:
        return json.dumps([{"headers": request.headers, "body": request.body} for request in self.requests], indent=1)


def _too_long(request: Request) -> Response:
    error = {"code": "context_length_exceeded", "message": "Your input exceeds the context window of this model."}
    failed = {"id": f"resp_{request.number}", "status": "failed", "error": error}
    return Response([{"type": "response.failed", "response": failed}])


def _as_http(response: Response) -> Answer:
    if response.status == HTTPStatus.OK:
        content_type = "text/event-stream"
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in response.events)
    else:
        content_type = "application/json"
        body = json.dumps(response.body)
    return Answer(response.status, body.encode(), {"Content-Type": content_type, **response.headers}, response.stall)
