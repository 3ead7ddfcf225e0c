"""An HTTP/1.1 and WebSocket server on a cell's loopback."""

import contextlib
import json
import re
import socket
import time
from collections.abc import Callable, Iterator
from http import HTTPStatus

import h11

from matrix.harness import journal
from matrix.harness.wire.compression import decompress
from matrix.harness.wire.exchange import WEBSOCKET_MESSAGE, Answer, Exchange
from matrix.sandbox.cell import CellError, CellSandbox

MAX_RECORDED_BYTES = 32 << 20
_MAX_HEAD_BYTES = 1 << 16
_READ_BYTES = 1 << 18
_REASONS = {status.value: status.phrase for status in HTTPStatus}


class HttpServer:
    """Answers each request with `respond`, and keeps it in `exchanges`."""

    def __init__(self, cell: CellSandbox, name: str, respond: Callable[[Exchange], Answer]) -> None:
        self.exchanges: list[Exchange] = []
        self._cell = cell
        self._name = name
        self._respond = respond
        self._recorded_bytes = 0
        self.url = f"http://127.0.0.1:{cell.serve(self._converse)}"
        journal.current.get().attach(f"{name}-exchanges.json", self._dump)

    def _converse(self, client: socket.socket) -> None:
        http = h11.Connection(h11.SERVER, max_incomplete_event_size=_MAX_HEAD_BYTES)
        while exchange := self._receive(http, client):
            exchange.answer = self._respond(exchange)
            if exchange.answer.status == HTTPStatus.SWITCHING_PROTOCOLS:
                self._converse_over_websocket(client, exchange)
                return
            _send(http, client, exchange.answer, with_body=exchange.method != "HEAD")
            if exchange.answer.stall:
                _wait_for_hang_up(client)
                exchange.abandoned = True
            if (http.our_state, http.their_state) != (h11.DONE, h11.DONE):
                return
            http.start_next_cycle()

    def _converse_over_websocket(self, client: socket.socket, handshake: Exchange) -> None:
        from matrix.harness.wire.websocket import WebSocket  # only signed-in cells pay for the import

        websocket = WebSocket(client, handshake)
        stalled = []
        try:
            for message in websocket.messages(MAX_RECORDED_BYTES):
                exchange = self._record(Exchange(WEBSOCKET_MESSAGE, handshake.path, handshake.headers, message))
                answer = exchange.answer = self._respond(exchange)
                if answer.stall != "before headers":
                    for text in _paced(answer.body.splitlines(), answer.pause):
                        websocket.send(text)
                if answer.stall:
                    stalled.append(exchange)
                if answer.hang_up:
                    return
                self._cell.announce()
        finally:
            for exchange in stalled:
                exchange.abandoned = True

    def _receive(self, http: h11.Connection, client: socket.socket) -> Exchange | None:
        """The next request. None if the client left before it had sent a whole one."""
        head = _next_event(http, client)
        if not isinstance(head, h11.Request):
            return None
        if http.they_are_waiting_for_100_continue:
            client.sendall(http.send(h11.InformationalResponse(status_code=100, headers=[])))
        body = bytearray()
        while isinstance(event := _next_event(http, client), h11.Data):
            body += event.data
            self._check_room(len(body))
        if not isinstance(event, h11.EndOfMessage):
            return None
        headers = _header_table(head)
        plain = decompress(bytes(body), headers.get("content-encoding", ""), MAX_RECORDED_BYTES + 1)
        return self._record(Exchange(head.method.decode(), head.target.decode("latin-1"), headers, plain))

    def _record(self, exchange: Exchange) -> Exchange:
        size = len(exchange.path) + sum(map(len, exchange.headers.values())) + len(exchange.body)
        with self._cell.changed:
            self._check_room(size)
            self._recorded_bytes += size
            self.exchanges.append(exchange)
            self._cell.announce()
        return exchange

    def _check_room(self, size: int) -> None:
        if self._recorded_bytes + size > MAX_RECORDED_BYTES:
            raise CellError(f"Codex sent the {self._name} more than {MAX_RECORDED_BYTES >> 20} MiB")

    def _dump(self) -> str:
        return json.dumps([exchange.as_json() for exchange in self.exchanges], indent=1)


def _next_event(http: h11.Connection, client: socket.socket) -> object:
    """h11's next event, or None once the client has hung up."""
    while (event := http.next_event()) is h11.NEED_DATA:
        received = client.recv(_READ_BYTES)
        if not received:
            return None
        http.receive_data(received)
    return event


def _header_table(head: h11.Request) -> dict[str, str]:
    """A header that was sent several times has its values joined, as HTTP allows."""
    values: dict[str, list[str]] = {}
    for name, value in head.headers:
        values.setdefault(name.decode(), []).append(value.decode("latin-1"))
    return {name: ", ".join(parts) for name, parts in values.items()}


def _send(http: h11.Connection, client: socket.socket, answer: Answer, *, with_body: bool) -> None:
    if answer.stall == "before headers":
        return
    headers = dict(answer.headers)
    if not answer.stall:
        headers["Content-Length"] = str(len(answer.body))
    reason = _REASONS.get(answer.status, "")
    sent = http.send(h11.Response(status_code=answer.status, reason=reason, headers=list(headers.items())))
    if with_body and answer.pause:
        for event in _paced(re.split(rb"(?<=\n\n)", answer.body), answer.pause):
            client.sendall(sent + http.send(h11.Data(event)))
            sent = b""
    elif with_body:
        sent += http.send(h11.Data(answer.body))
    if not answer.stall:
        sent += http.send(h11.EndOfMessage())
    client.sendall(sent)


def _paced(parts: list[bytes], pause: float) -> Iterator[bytes]:
    for index, part in enumerate(parts):
        if index and part:
            time.sleep(pause)
        yield part


def _wait_for_hang_up(client: socket.socket) -> None:
    with contextlib.suppress(ConnectionError):
        while client.recv(_READ_BYTES):
            pass
