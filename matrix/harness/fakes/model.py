"""A scripted Responses API on the cell's loopback, which records what it is asked."""

import contextlib
import json
import socket
from collections import deque
from http import HTTPStatus
from io import BufferedReader

from matrix.harness import journal
from matrix.harness.fakes import reply
from matrix.harness.fakes.reply import Reply, Response
from matrix.harness.fakes.request import Request
from matrix.harness.verdict import ControlFailed
from matrix.sandbox.cell import CellError, CellSandbox

_MAX_RECORDED_BYTES = 32 << 20
_MAX_LINE = 1 << 16


class Model:
    """Answers with the scripted replies in order, and after them with `default`.

    With `unhurried` set it first lets Codex finish its background work, as a real model's latency does.
    """

    def __init__(self, cell: CellSandbox) -> None:
        self.requests: list[Request] = []
        self.default: Reply = lambda request: reply.say(f"Reply number {request.number}.")(request)
        self.context_limit: int | None = None
        self.unhurried = False
        self._cell = cell
        self._script: deque[Reply] = deque()
        self.url = f"http://127.0.0.1:{cell.serve(self._converse)}/v1"
        journal.current.get().attach("requests.json", self._dump)

    def script(self, *replies: Reply) -> None:
        """Set the next replies, dropping any that were not used."""
        self._script = deque(replies)

    @property
    def last(self) -> Request:
        if not self.requests:
            raise ControlFailed("control failed: Codex sent the model no request")
        return self.requests[-1]

    def wait_for_request(self, number: int) -> Request:
        """Wait until the model has been asked `number` times."""
        self._cell.wait(lambda: len(self.requests) >= number, f"request {number} to the model")
        return self.requests[number - 1]

    def _converse(self, connection: socket.socket) -> None:
        with connection.makefile("rb") as stream:
            method, path, headers, body = _read_http(stream)
            if body is None:
                return
            if method != "POST" or not path.partition("?")[0].endswith("/responses"):
                connection.sendall(_encode(Response(status=404, body={"error": {"message": "not found"}})))
                return
            request, response = self._respond(headers, body)
            if self.unhurried:
                self._cell.settle()
            if response.stall != "before headers":
                connection.sendall(_encode(response))
            if response.stall:
                with contextlib.suppress(ConnectionError):
                    stream.read(_MAX_LINE)
                request.abandoned = True

    def _respond(self, headers: dict[str, str], body: bytes) -> tuple[Request, Response]:
        with self._cell.changed:
            if sum(request.size for request in self.requests) > _MAX_RECORDED_BYTES:
                raise CellError(f"Codex sent the model more than {_MAX_RECORDED_BYTES >> 20} MiB")
            request = Request(len(self.requests) + 1, headers, json.loads(body), len(body))
            self.requests.append(request)
            self._cell.announce()
            if self.context_limit and request.tokens > self.context_limit:
                return request, _too_long(request)
            return request, (self._script.popleft() if self._script else self.default)(request)

    def _dump(self) -> str:
        return json.dumps([{"headers": request.headers, "body": request.body} for request in self.requests], indent=1)


def _too_long(request: Request) -> Response:
    error = {
        "code": "context_length_exceeded",
        "message": "Your input exceeds the context window of this model.",
    }
    failed = {
        "type": "response.failed",
        "response": {"id": f"resp_{request.number}", "status": "failed", "error": error},
    }
    return Response([failed])


def _read_http(stream: BufferedReader) -> tuple[str, str, dict[str, str], bytes | None]:
    """The body is None if the client left before sending all of it."""
    method, _, rest = stream.readline(_MAX_LINE).decode("latin-1").partition(" ")
    headers: dict[str, str] = {}
    while (line := stream.readline(_MAX_LINE).decode("latin-1").strip()) and len(headers) < 200:
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    length = int(headers.get("content-length", 0))
    if length > _MAX_RECORDED_BYTES or "transfer-encoding" in headers or "content-encoding" in headers:
        raise CellError("the fake model cannot read a chunked, compressed or oversized request")
    body = stream.read(length)
    return method, rest.partition(" ")[0], headers, body if method and len(body) == length else None


def _encode(response: Response) -> bytes:
    if response.status == HTTPStatus.OK:
        kind = "text/event-stream"
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in response.events)
    else:
        kind, body = "application/json", json.dumps(response.body)
    headers = {"Content-Type": kind, "Connection": "close", **response.headers}
    if not response.stall:
        headers["Content-Length"] = str(len(body))
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}\r\n{head}\r\n{body}".encode()
