"""The process that Codex starts as an MCP server. It relays stdio to the worker, which answers.

It is copied into the cell. Its connection lasts exactly as long as it does.
"""

import _socket  # importing `socket` would double the cost of a start
import os
import select
import sys


def connect(role: bytes) -> _socket.socket:
    connection = _socket.socket()
    connection.connect(("127.0.0.1", int(sys.argv[1])))
    connection.sendall(role + b"\n")
    return connection


def main() -> None:
    stubborn = sys.argv[2:] == ["stubborn"]
    if stubborn:
        child = connect(b"child")
        if os.fork() == 0:
            os.closerange(0, 3)
            child.recv(1)
            return
        child.close()
    worker = connect(b"server")
    sources = [0, worker.fileno()]
    while True:
        ready, _, _ = select.select(sources, [], [])
        if 0 in ready:
            if data := os.read(0, 1 << 16):
                worker.sendall(data)
            elif stubborn:
                sources.remove(0)
            else:
                return
        if worker.fileno() in ready:
            if not (data := worker.recv(1 << 16)):
                return
            sys.stdout.buffer.write(data)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
