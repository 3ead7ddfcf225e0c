"""The server's side of a WebSocket, once HTTP has read its handshake."""

import socket
from collections.abc import Iterator

from wsproto import ConnectionType, WSConnection, events

from matrix.harness.wire.exchange import Exchange

_READ_BYTES = 1 << 18


class WebSocket:
    """An accepted connection that carries text messages."""

    def __init__(self, client: socket.socket, handshake: Exchange) -> None:
        self._client = client
        self._protocol = WSConnection(ConnectionType.SERVER)
        headers = [(name.encode(), value.encode("latin-1")) for name, value in handshake.headers.items()]
        self._protocol.initiate_upgrade_connection(headers, handshake.path)
        list(self._protocol.events())  # the handshake again
        client.sendall(self._protocol.send(events.AcceptConnection()))

    def messages(self, most_bytes: int) -> Iterator[bytes]:
        """Each whole message until the client leaves. One that passes `most_bytes` is given as far as it has come."""
        message = bytearray()
        while received := self._client.recv(_READ_BYTES):
            self._protocol.receive_data(received)
            for event in self._protocol.events():
                if isinstance(event, events.Ping):
                    self._client.sendall(self._protocol.send(event.response()))
                elif isinstance(event, events.CloseConnection):
                    self._client.sendall(self._protocol.send(event.response()))
                    return
                elif isinstance(event, events.Message):
                    message += event.data.encode() if isinstance(event.data, str) else event.data
                    if event.message_finished or len(message) > most_bytes:
                        yield bytes(message)
                        message.clear()

    def send(self, message: bytes) -> None:
        self._client.sendall(self._protocol.send(events.TextMessage(message.decode())))
